//! `pngine pack`

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use bytesize::ByteSize;

use super::defaults::{self, Replacement};
use super::flags::{Reading, Recording, Running, Storing};
use super::given::Giving;
use super::input::Input;
use super::job::{Job, describe_size, warn_of_apng_rate, write_fitted};
use super::output::Output;
use super::replace::Product;
use super::writing::Writing;
use super::{looking, minifying, terminal};
use crate::capture::Clip;
use crate::images::decode_file;
use crate::{Png, Size, capture};

/// Compile a document into a PNG: a poster with the program inside
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine pack art.sjon                          write art.png
  pngine pack art.sjon -s 1280x720 -t 4 --minify
  pngine pack art.sjon --duration 3             an animated poster
  pngine pack art.sjon --duration 3 --fit 5MB   one that a site will accept
  pngine pack art.sjon --poster none            needs no GPU

A copy of each piece that is replaced is kept in ~/.local/state/pngine/replaced, or in pngine/replaced under
$XDG_STATE_HOME or %LOCALAPPDATA%.")]
pub struct Args {
    /// The document, or a packed PNG to pack again
    #[arg(value_name = "DOC")]
    input: PathBuf,
    #[command(flatten)]
    writing: Writing,
    /// Use this image as the poster, or `none` for one pixel; neither needs a GPU
    #[arg(long, value_name = "FILE|none", conflicts_with_all = ["duration", "fit", "supersample", "motion_blur"])]
    poster: Option<PathBuf>,
    /// Make the file at most this large, as in `--fit 5MB`, with fewer colours or frames in the poster if need be
    #[arg(long, value_name = "SIZE")]
    fit: Option<ByteSize>,
    /// Store an image or a piece as the default of the input of that name, or of the first; repeatable
    #[arg(long = "input", value_name = "[NAME=]FILE", allow_hyphen_values = true)]
    given: Vec<OsString>,
    #[command(flatten)]
    storing: Storing,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    recording: Recording,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let input =
        Input::read(&args.input, args.reading.root.as_deref())?.given_pictures(!args.given.is_empty());
    let loaded = input.load_to_draw(&args.reading, args.running.size)?;
    let given = Giving { given: args.given.clone() }.resolve(&loaded.program)?;
    let replacements = given.iter().map(|given| Replacement::read(given, &args.reading, &args.storing));
    let replacements = replacements.collect::<anyhow::Result<Vec<_>>>()?;
    let mut loaded = defaults::store(loaded, &replacements, &args.storing, args.running.size.is_none())?;
    if let Some(fps) = args.running.fps {
        loaded.program = loaded.program.with_fps(fps).context("cannot store `--fps`")?;
    }
    let clip = args.recording.clip(&args.running, &loaded.program)?;
    let inputs: Vec<_> = input
        .files()
        .into_iter()
        .chain(args.poster.clone())
        .chain(replacements.into_iter().flat_map(|it| it.files))
        .collect();
    let output = args.writing.output(&input.beside("png"), Product::Piece, &inputs)?.for_binary()?;

    let target = loaded.target;
    let running = &args.running;
    let recording = &args.recording;
    let (program, still) = if args.storing.minify && args.poster.is_none() {
        let (program, still) = minifying::checked(&Job::new(&loaded.scrubbed(), target, running, recording))?;
        (program, Some(still))
    } else {
        (loaded.finish(&args.storing), None)
    };
    let poster = match &args.poster {
        Some(path) if path == Path::new("none") => capture::blank(),
        Some(path) => poster_from(path, running.size)?,
        None => {
            let job = Job::new(&program, target, running, recording);
            let still = || {
                still
                    .map_or_else(|| job.still(), Ok)
                    .inspect(|still| looking::warn_if_flat(still, &input.name))
            };
            match (&clip, args.fit.map(|size| size.as_u64())) {
                (None, None) => capture::encode(&still()?),
                (None, Some(bytes)) => {
                    return write_fitted(capture::packed_still_within(&program, &still()?, bytes), &output);
                }
                (Some(clip), None) => return animate(&job, clip, &output),
                (Some(clip), Some(bytes)) => {
                    return write_fitted(
                        job.capture(|capture| capture.packed_apng_within(clip, bytes)),
                        &output,
                    );
                }
            }
        }
    };
    output.write(&program.embed(&poster)?)
}

/// An animated poster is often larger than a site will take, so its size is printed.
fn animate(job: &Job<'_>, clip: &Clip, output: &Output) -> anyhow::Result<()> {
    let mut bytes = 0;
    job.stream(output, |capture, file| capture.packed_apng(clip, Counted { file, bytes: &mut bytes }))?;
    warn_of_apng_rate(clip);
    terminal::note(&format!("{}; `--fit SIZE` makes it fit a limit", describe_size(output, bytes)));
    Ok(())
}

/// Counts what is written through it.
struct Counted<'a, W> {
    file: W,
    bytes: &'a mut usize,
}

impl<W: Write> Write for Counted<'_, W> {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        self.file.write(more).inspect(|written| *self.bytes += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// A PNG keeps its pixels as they are encoded, animation and all; another picture is converted.
fn poster_from(path: &Path, asked_size: Option<Size>) -> anyhow::Result<Vec<u8>> {
    let file = Input::read(path, None)?;
    let unusable = || format!("cannot use {} as a poster", file.name);
    let image = decode_file(&file.bytes).map_err(|problem| anyhow!(problem)).with_context(unusable)?;
    let own = Size::new(image.width(), image.height());
    if let Some(asked) = asked_size.filter(|asked| *asked != own) {
        terminal::warning(&format!(
            "the piece has its poster's size, {own}, and not the {asked} of `--size`"
        ));
    }
    Ok(if Png::parse(&file.bytes).is_ok() { file.bytes } else { capture::encode(&image) })
}
