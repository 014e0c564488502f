//! `pngine html`

use std::path::{Path, PathBuf};

use super::flags::{Reading, Storing};
use super::input::Input;
use super::replace::Product;
use super::writing::Writing;
use crate::{capture, page};

/// Export one self-contained web page that plays the program
#[derive(clap::Args)]
#[command(after_help = "\
The page works from disk and makes no request. Without WebGPU it shows a packed PNG's poster; a
document has none, so pack it first if that matters.

Examples:
  pngine html art.png                       write art.html
  pngine html art.sjon --minify --set speed=2 -o index.html")]
pub struct Args {
    /// A document or a packed PNG
    input: PathBuf,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    storing: Storing,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let input = Input::read(&args.input, args.reading.root.as_deref())?;
    let loaded = input.load_to_draw(&args.reading, None)?;
    let output = args.writing.output(&input.beside("html"), Product::Page, &input.files())?;

    let program = loaded.finish(&args.storing);
    let blank = capture::blank();
    let png = program.embed(if input.has_poster() { &input.bytes } else { &blank })?;
    // The input's name may be private, while visitors see the page's own anyway.
    let name = output.path().and_then(Path::file_stem).map_or("pngine".into(), |stem| stem.to_string_lossy());
    output.write(page::export(&program, &png, &name).as_bytes())
}
