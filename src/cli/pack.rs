//! `pngine pack`

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use super::flags::{Reading, Recording, Running};
use super::input::Input;
use super::render::Job;
use super::replace::Product;
use super::writing::Writing;
use crate::images::decode_file;
use crate::{Png, capture};

/// Compile a document into a PNG: a poster with the program inside
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine pack art.sjon                          write art.png
  pngine pack art.sjon -s 1280x720 -t 4 --minify
  pngine pack art.sjon --duration 3             an animated poster
  pngine pack art.sjon --poster none            needs no GPU")]
pub struct Args {
    /// The document, or a packed PNG to pack again
    #[arg(value_name = "DOC")]
    input: PathBuf,
    #[command(flatten)]
    writing: Writing,
    /// Use this image as the poster, or `none` for one pixel; neither needs a GPU
    #[arg(long, value_name = "FILE|none", conflicts_with = "duration")]
    poster: Option<PathBuf>,
    /// Drop names and unused forms, and shrink the WGSL
    #[arg(long)]
    minify: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    recording: Recording,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let clip = args.recording.clip(&args.running)?;
    let input = Input::read(&args.input, args.reading.root.as_deref())?;
    let loaded = input.load_to_draw(&args.reading, args.running.size)?;
    let inputs: Vec<_> = input.files().into_iter().chain(args.poster.clone()).collect();
    let output =
        args.writing.output(&input.beside("png"), Product::Piece, &args.input, &inputs)?.for_binary()?;

    let target = loaded.target;
    let program = loaded.finish(args.minify);
    let poster = match &args.poster {
        Some(path) if path == Path::new("none") => capture::blank(),
        Some(path) => poster_from(path)?,
        None => {
            let job = Job { program: &program, target, running: &args.running };
            match &clip {
                Some(clip) => return job.stream(&output, |capture, out| capture.packed_apng(clip, out)),
                None => job.still()?,
            }
        }
    };
    output.write(&program.embed(&poster)?)
}

/// A PNG keeps its pixels as they are encoded, animation and all; another picture is converted.
fn poster_from(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = Input::read(path, None)?;
    let unusable = || format!("cannot use {} as a poster", file.name);
    let image = decode_file(&file.bytes).map_err(|problem| anyhow!(problem)).with_context(unusable)?;
    Ok(if Png::parse(&file.bytes).is_ok() { file.bytes } else { capture::encode(&image) })
}
