//! `pngine unpack`

use std::path::PathBuf;

use anyhow::{Context, bail};

use super::flags::Writing;
use super::input::Input;
use super::output::{Output, Staged};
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
            bail!("{}: this is not a PNG; `unpack` takes what `pack` wrote", input.name)
        }
        other => other.with_context(|| input.name.clone())?,
    };
    let path = args.writing.output.clone().unwrap_or_else(|| input.beside("sjon"));
    let unpacked = program.unpack(&path.file_stem().unwrap_or_default().to_string_lossy());
    let (text, mut inputs) = (unpacked.document.as_bytes(), input.files());
    let document = Output::choose(&args.writing, path.clone(), &inputs, &|old| old == text)?;
    let file = document.path().filter(|path| path.is_file() || !path.exists());
    if file.is_none() && !unpacked.assets.is_empty() {
        bail!("this program has assets, which go beside its document; name a file with `-o`");
    }

    let path = file.map_or(path, Into::into);
    inputs.push(path.clone());
    let mut files = Vec::new();
    for (name, bytes) in &unpacked.assets {
        files.push((
            Output::implied(&path.with_file_name(name), &inputs, args.writing.force, &|old| old == bytes)?,
            &bytes[..],
        ));
    }
    files.push((document, text));
    // Nothing is replaced until everything is written, and the document comes last.
    let staged: Vec<_> = files.iter().map(|(output, bytes)| output.stage(bytes)).collect::<Result<_, _>>()?;
    staged.into_iter().try_for_each(Staged::commit)
}
