//! `pngine html`

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::flags::Reading;
use super::input::Input;
use super::replace::{PAGE_MARK, Product};
use super::writing::Writing;
use crate::capture;

const PAGE: &str = include_str!("templates/page.html");
const PLAYER: &str = include_str!("../../web/dist/pngine.js");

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
    /// Drop names and unused forms, and shrink the WGSL
    #[arg(long)]
    minify: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let input = Input::read(&args.input, args.reading.root.as_deref())?;
    let loaded = input.load_to_draw(&args.reading, None)?;
    let output = args.writing.output(&input.beside("html"), Product::Page, &args.input, &input.files())?;

    let program = loaded.finish(args.minify);
    let blank = capture::blank();
    let png = program.embed(if input.is_picture() { &input.bytes } else { &blank })?;
    let title =
        input.path.as_deref().and_then(Path::file_stem).map_or("pngine".into(), |s| s.to_string_lossy());
    output.write(page(&title, &png).as_bytes())
}

fn page(title: &str, png: &[u8]) -> String {
    let mut page = format!("<!doctype html>\n{PAGE_MARK}\n");
    // One pass, so that a title which looks like a slot is not filled in turn.
    for part in PAGE.split('@') {
        match part {
            "TITLE" => page.push_str(&escape(title)),
            "PNG" => BASE64_STANDARD.encode_string(png, &mut page),
            "PLAYER" => page.push_str(PLAYER),
            markup => page.push_str(markup),
        }
    }
    page
}

/// `text` as HTML that means the same in an element and in a quoted attribute.
fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '<' | '>' | '"' | '\'' => format!("&#{};", u32::from(c)),
        _ if crate::text::is_unprintable(c) => c.escape_default().to_string(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}
