//! `pngine unpack`

use std::path::PathBuf;

use anyhow::{Context, bail};

use super::input::{Input, is_standard};
use super::terminal;
use super::writing::Writing;
use crate::formats::Format;
use crate::{LoadError, Program, SourceError, Unpacked};

/// Write the program in a packed PNG as an editable document, with its assets beside it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine unpack art.png                 write art.sjon, unless one is there already
  pngine unpack art.png -o - | less     just read it
  pngine unpack art.png --expanded      see the pipelines that a pass graph stands for")]
pub struct Args {
    /// A packed PNG, or a page that `pngine html` wrote
    image: PathBuf,
    /// Give the forms that the program is made of, rather than what its author wrote
    #[arg(long)]
    expanded: bool,
    /// Give the source that the file holds, even if it does not compile to the program there
    #[arg(long, conflicts_with = "expanded")]
    unchecked: bool,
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
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let written = match args {
        Args { expanded: true, .. } => None,
        Args { unchecked: true, .. } => {
            Some(program.unpack_unchecked(&stem).with_context(|| input.name.clone())?)
        }
        _ => as_written(&program, &stem, &input.name, is_standard(&path)),
    };
    let unpacked = written.unwrap_or_else(|| program.unpack_expanded(&stem));
    let inputs = input.files();
    args.writing.save_document(&path, &unpacked.document, &unpacked.assets, &args.image, &inputs)
}

/// What the author wrote, if that can be given. Otherwise it says why not, unless the file has no source at all.
fn as_written(program: &Program, stem: &str, name: &str, is_piped: bool) -> Option<Unpacked> {
    let reason = match program.unpack_as_written(stem) {
        // Shaders go inside the expanded forms, so those may need no file beside them.
        Ok(written)
            if is_piped && !written.assets.is_empty() && program.unpack_expanded(stem).assets.is_empty() =>
        {
            "its source is several files, which need `-o` to name a document".into()
        }
        Ok(written) => return Some(written),
        Err(SourceError::Absent) => return None,
        Err(error) if program.unpack_unchecked(stem).is_ok() => {
            format!("{error} (`--unchecked` gives it anyway)")
        }
        Err(error) => error.to_string(),
    };
    terminal::warning(&format!("{name}: {reason}; these are the expanded forms"));
    None
}
