//! `pngine unpack`

use std::path::PathBuf;

use anyhow::{Context, bail};

use super::input::Input;
use super::writing::Writing;
use crate::formats::Format;
use crate::{LoadError, Program};

/// Write the program in a packed PNG as an editable document, with its assets beside it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine unpack art.png                 write art.sjon, unless one is there already
  pngine unpack art.png -o - | less     just read it")]
pub struct Args {
    /// A packed PNG
    image: PathBuf,
    #[command(flatten)]
    writing: Writing,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let input = Input::read(&args.image, None)?;
    let program = match Program::from_png(&input.bytes) {
        Err(LoadError::NotPng) => {
            let what = Format::of(&input.bytes).map_or(String::new(), |format| format!("{format}, "));
            bail!("{}: this is {what}not a PNG; `unpack` takes what `pack` or `html` wrote", input.name)
        }
        other => other.with_context(|| input.name.clone())?,
    };
    let path = args.writing.output.clone().unwrap_or_else(|| input.beside("sjon"));
    let unpacked = program.unpack(&path.file_stem().unwrap_or_default().to_string_lossy());
    let inputs = input.files();
    args.writing.save_document(&path, &unpacked.document, &unpacked.assets, &args.image, &inputs)
}
