//! `pack --input`: stores what each input is given as its default.
//!
//! The piece is unpacked in memory, given another `:file`, and compiled again. So the result, with its source, is just
//! what the author would have got by editing the document.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, bail};

use super::exit::Failure;
use super::flags::{Reading, Storing};
use super::given::{Given, Source};
use super::input::{Input, Loaded};
use super::terminal;
use crate::authoring::with_input_file;
use crate::decompile::UnpackWarning;
use crate::diagnostic::Severity;
use crate::formats::Format;
use crate::{Comments, Program, Size, Target, capture};

/// A file that is to be an input's default.
pub struct Replacement {
    input: String,
    bytes: Vec<u8>,
    /// The files that it was made of.
    pub files: Vec<PathBuf>,
}

impl Replacement {
    /// Reads an image as it is, and packs a piece.
    pub fn read(given: &Given, reading: &Reading, storing: &Storing) -> anyhow::Result<Self> {
        let (Source::File(path) | Source::Piece(path)) = &given.source else { return Err(not_still()) };
        let file = Input::read(path, None)?;
        let bytes = if matches!(given.source, Source::Piece(_)) {
            let piece = file.load_to_draw(&reading.for_another_program(), None)?;
            piece.with_source(storing).embed(&capture::blank())?
        } else {
            match Format::of(&file.bytes) {
                Some(Format::PNG | Format::JPEG | Format::WEBP | Format::RADIANCE) => file.bytes.clone(),
                Some(format) if format.is_footage() => return Err(not_still()),
                _ => bail!("{}: `pack` can store a PNG, JPEG, WebP or Radiance image, or a piece", file.name),
            }
        };
        Ok(Self { input: given.input.clone(), bytes, files: file.files() })
    }
}

fn not_still() -> anyhow::Error {
    let problem =
        "`pack --input` stores one image or piece, and never footage; for that, use `render` or `play`";
    Failure::Usage(problem.into()).into()
}

/// Gives `loaded` those defaults. If `takes_size`, its canvas takes the size of the first, if that is an image.
pub fn store(
    loaded: Loaded,
    replacements: &[Replacement],
    storing: &Storing,
    takes_size: bool,
) -> anyhow::Result<Loaded> {
    let Some(first) = replacements.first() else { return Ok(loaded) };
    let program = replaced(&loaded.with_source(storing), replacements, &loaded.target)?;
    let mut target = loaded.target;
    if let Some(size) = image_size(&program, &first.input).filter(|_| takes_size) {
        target.size = size;
        target.admit(&program).context("the poster cannot have the size of that image; give a `--size`")?;
    }
    Ok(Loaded::packed(program, target))
}

fn replaced(program: &Program, replacements: &[Replacement], target: &Target) -> anyhow::Result<Program> {
    let is_harmless = |warning: &UnpackWarning| matches!(warning, UnpackWarning::Invisible(_));
    let written = program.unpack_as_written("piece").ok().filter(|it| it.warnings.iter().all(is_harmless));
    let has_source = written.is_some();
    if !has_source && program.source_chunk().is_some() {
        terminal::warning("the piece's source does not give its program, so the new file holds no source");
    }
    let unpacked = written.unwrap_or_else(|| program.unpack_expanded("piece"));
    let mut document = unpacked.document;
    let mut files: HashMap<_, _> = unpacked.assets.into_iter().collect();
    for (index, Replacement { input, bytes, .. }) in replacements.iter().enumerate() {
        let path = format!("given-{index}");
        document = with_input_file(&document, input, &path)?;
        files.insert(path, bytes.clone());
    }
    let compiled = crate::compile("piece.sjon", document.as_bytes(), &files, target).map_err(|report| {
        let errors = report.messages().into_iter().filter(|it| it.severity == Severity::Error);
        anyhow::anyhow!("cannot store `--input`: {}", errors.map(|it| it.text).next().unwrap_or_default())
    })?;
    // The unpacked text has only the comments that were to be stored.
    Ok(if has_source {
        compiled.program.with_source(&compiled.source, Comments::Keep)
    } else {
        compiled.program
    })
}

/// The size of an input's default, if that is an image.
fn image_size(program: &Program, input: &str) -> Option<Size> {
    let forms = program.forms();
    let texture = &forms[forms.input(Some(input)).ok()?];
    texture.default_image().map(|_| forms.extent(texture, Size::DEFAULT).size())
}
