//! `pngine unpack`

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::input::{Input, is_standard};
use super::terminal;
use super::writing::Writing;
use crate::Program;
use crate::container::LoadError;
use crate::decompile::UnpackWarning;
use crate::formats::Format;
use crate::import::{Importer, Options};
use crate::text::printable;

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
    /// Give the source as it is stored, without compiling it to compare it with the program
    #[arg(long, conflicts_with = "expanded")]
    unchecked: bool,
    #[command(flatten)]
    writing: Writing,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let input = Input::read(&args.image, None)?;
    let path = args.writing.output.clone().unwrap_or_else(|| input.beside("sjon"));
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let (mut document, assets) = match Importer::direct(&input.name, &input.bytes) {
        Some(importer) if input.has_poster() => {
            convert(importer, &input, &stem).with_context(|| input.name.clone())?
        }
        _ => unpack(args, &input, &path, &stem)?,
    };
    if is_standard(&path) && io::stdout().is_terminal() {
        document = for_terminal(&document);
    }
    args.writing.save_document(&path, &document, &assets, &input.files())
}

/// A document's text, and the name and the bytes of each file beside it.
type Written = (String, Vec<(String, Vec<u8>)>);

/// The document of a PNG that the original pngine packed. It holds no source, so there is only one to give.
fn convert(importer: &Importer, input: &Input, stem: &str) -> anyhow::Result<Written> {
    let works = importer.open(&input.name, &input.bytes)?;
    let imported = works[0].convert(Options::new(stem, &HashMap::new()))?;
    imported.warnings.iter().for_each(|warning| terminal::warning(&format!("{}: {warning}", input.name)));
    Ok((imported.document, imported.assets))
}

fn unpack(args: &Args, input: &Input, path: &Path, stem: &str) -> anyhow::Result<Written> {
    let program = match Program::from_png(&input.bytes) {
        Err(LoadError::NotPng) => {
            let what = Format::of(&input.bytes).map_or(String::new(), |format| format!("{format}, "));
            bail!("{}: this is {what}not a PNG; `unpack` takes what `pack` or `html` wrote", input.name)
        }
        other => other.with_context(|| input.name.clone())?,
    };
    let mut unpacked = if args.expanded {
        program.unpack_expanded(stem)
    } else if args.unchecked {
        program.unpack_unchecked(stem).with_context(|| input.name.clone())?
    } else {
        program.unpack(stem)
    };
    if is_standard(path) && !args.unchecked && !unpacked.assets.is_empty() {
        // Shaders go inside the expanded forms, so those may need no file beside them.
        let expanded = program.unpack_expanded(stem);
        if expanded.assets.is_empty() {
            let reason = "its source is several files, which need `-o` to name a document";
            terminal::warning(&format!("{}: {reason}; these are the expanded forms", input.name));
            unpacked = expanded;
        }
    }
    for warning in &unpacked.warnings {
        let is_mismatch = matches!(warning, UnpackWarning::OtherProgram | UnpackWarning::HasErrors);
        let remedy = if is_mismatch { ". `--expanded` gives the forms that the file plays" } else { "" };
        terminal::warning(&format!("{}: {warning}{remedy}", input.name));
    }
    Ok((unpacked.document, unpacked.assets))
}

/// `document` with every character that a terminal would interpret escaped, except tabs and line breaks.
fn for_terminal(document: &str) -> String {
    let shown = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t") + "\n";
    document.lines().map(shown).collect()
}

#[test]
fn a_terminal_is_shown_the_characters_that_it_would_obey() {
    assert_eq!(for_terminal("\ta \u{1b}[2J\r\nb\rc \u{202e}"), "\ta \\u{1b}[2J\nb\\rc \\u{202e}\n");
}
