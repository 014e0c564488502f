//! Restores the files that the author wrote from a program's source chunk, which may be damaged or crafted.

use std::collections::{HashMap, HashSet};

use super::template::{File, Hole, Segment, Series, Template, text_extension};
use super::wire::{self, DAMAGED};
use super::{SourceError, UnpackWarning};
use crate::decompile::{Excerpts, Unpacked, print_value};
use crate::link::Unlinked;
use crate::program::{Blob, Data, Id, Program, Table};
use crate::text::is_unprintable;
use crate::{limits, sjon};

/// The document in the program's source chunk, and the files that it names, directly or through each other.
pub fn read(program: &Program, stem: &str) -> Result<Unpacked, SourceError> {
    let chunk = program.source_chunk().ok_or(SourceError::Absent)?;
    let Unlinked { own: program, pieces, .. } = &program.unlink().map_err(|_| DAMAGED)?;
    let templates = wire::decode(chunk, program.forms())?;
    let mut filler = Filler::new(program, pieces, stem, &templates);
    // A file of a series may also be named on its own, and earlier, so the series get their names first.
    for segment in &templates[0].segments {
        if let Segment::Hole(Hole::Series(series)) = segment {
            filler.name_series(series)?;
        }
    }
    let document = filler.fill(&templates[0])?;
    let mut texts = Vec::new();
    while let Some(&index) = filler.named_texts.get(texts.len()) {
        texts.push((filler.names[&File::Text(index)].clone(), filler.fill(&templates[index])?));
    }

    let find_invisible =
        |text: &String| text.chars().find(|c| is_unprintable(*c) && !c.is_ascii_whitespace());
    let invisible = texts.iter().map(|(_, text)| text).chain([&document]).find_map(find_invisible);
    let mut assets = std::mem::take(&mut filler.excerpts.assets().files);
    assets.extend(texts.into_iter().map(|(name, text)| (name, text.into_bytes())));
    let mut warnings = filler.warnings;
    warnings.extend(invisible.map(UnpackWarning::Invisible));
    warnings.dedup();
    Ok(Unpacked { document, assets, warnings })
}

/// The document of a layer, or its expanded forms if that cannot be read.
fn read_layer(piece: &Program, stem: &str) -> Unpacked {
    read(piece, stem).unwrap_or_else(|error| Unpacked {
        warnings: vec![UnpackWarning::LayerExpanded(error)],
        ..piece.unpack_expanded(stem)
    })
}

/// Fills holes, within a budget, since a short chunk can ask for the same large thing many times.
struct Filler<'a> {
    program: &'a Program,
    pieces: &'a [Program],
    templates: &'a [Template],
    excerpts: Excerpts<'a>,
    shaders: String,
    /// The name of each file so far.
    names: HashMap<File, String>,
    /// The text files among those, as indices of templates, in the order in which they were named.
    named_texts: Vec<usize>,
    /// The stem and the extension of each series.
    series: HashMap<usize, (String, &'static str)>,
    /// The name of the first form that refers to each blob.
    owners: Table<Blob, &'a str>,
    /// The `data` forms whose numbers have been written out.
    printed: HashSet<Id<Data>>,
    text_left: usize,
    /// Those about the documents of its layers.
    warnings: Vec<UnpackWarning>,
}

impl<'a> Filler<'a> {
    fn new(program: &'a Program, pieces: &'a [Program], stem: &str, templates: &'a [Template]) -> Self {
        let forms = program.forms();
        let mut owners = forms.blobs.map(|_| "");
        for id in forms.ids().collect::<Vec<_>>().into_iter().rev() {
            if let Some(blob) = forms.blob_of(id) {
                owners[blob] = forms.name(id);
            }
        }
        Self {
            program,
            pieces,
            templates,
            excerpts: Excerpts::new(forms, stem),
            shaders: wire::shader_text(forms),
            names: HashMap::new(),
            warnings: Vec::new(),
            named_texts: Vec::new(),
            series: HashMap::new(),
            owners,
            printed: HashSet::new(),
            // The new names of files may be longer than the author's were.
            text_left: 4 * limits::SOURCE_BYTES,
        }
    }

    fn fill(&mut self, template: &Template) -> Result<String, SourceError> {
        let mut text = String::new();
        for segment in &template.segments {
            let before = text.len();
            match segment {
                Segment::Text(segment) => text += segment,
                Segment::Hole(hole) => self.hole(hole, &mut text)?,
            }
            // A mesh's numbers did not count towards the limit when the source was stored, so they do not count here.
            // They are still bounded, since each `data` form may be printed only once.
            if !matches!(segment, Segment::Hole(Hole::Numbers(_))) {
                let left = self.text_left.checked_sub(text.len() - before);
                self.text_left = left.ok_or(SourceError::TooLarge)?;
            }
        }
        Ok(text)
    }

    fn hole(&mut self, hole: &Hole, text: &mut String) -> Result<(), SourceError> {
        match hole {
            Hole::Shader(run) => *text += self.shaders.get(run.clone()).ok_or(DAMAGED)?,
            Hole::Path(file) => {
                if !self.names.contains_key(file) {
                    let (owner, extension) = self.describe(*file)?;
                    let name = self.excerpts.assets().fresh_name(owner, extension);
                    self.name(*file, name)?;
                }
                *text += &self.names[file];
            }
            Hole::Series(Series { id, variables, .. }) => {
                let (stem, extension) = self.series.get(id).ok_or(DAMAGED)?;
                *text += &format!("{stem}.{variables}.{extension}");
            }
            Hole::Numbers(id) if self.printed.insert(*id) => *text += &self.excerpts.form((*id).into()).0,
            Hole::Numbers(_) => return Err(DAMAGED),
            Hole::Credit(part) => {
                let mut meta = self.program.meta().clone();
                let (.., credit) = meta.parts_mut().into_iter().nth(*part).ok_or(DAMAGED)?;
                *text += &print_value(sjon::Kind::String(credit.as_str().into()));
            }
        }
        Ok(())
    }

    /// Names the files that this use of a series lists, as in `art-tile.0.png`. No other name has two dots.
    fn name_series(&mut self, series: &Series) -> Result<(), SourceError> {
        let Some((_, first)) = series.files.first() else { return Ok(()) };
        let (owner, extension) = self.describe(*first)?;
        let stem = self.excerpts.assets().fresh_stem(owner.trim_end_matches(|c: char| c.is_ascii_digit()));
        let mut taken = HashSet::new();
        for (numbers, file) in &series.files {
            if !taken.insert(numbers) || self.names.contains_key(file) {
                return Err(DAMAGED);
            }
            self.name(*file, format!("{stem}.{numbers}.{extension}"))?;
        }
        self.series.insert(series.id, (stem, extension));
        Ok(())
    }

    /// The form that a file is named after, and its extension.
    fn describe(&self, file: File) -> Result<(&'a str, &'static str), SourceError> {
        Ok(match file {
            File::Text(index) => {
                let label = &self.templates.get(index).ok_or(DAMAGED)?.label;
                (label.rsplit_once('.').unwrap_or_default().0, text_extension(label))
            }
            File::Blob(blob, _) => (self.owners[blob], self.program.forms()[blob].extension()),
            File::Piece { layer, is_document } => {
                (&self.program.forms()[layer].name, if is_document { "sjon" } else { "png" })
            }
        })
    }

    /// Adds `file` to the assets, under this name.
    fn name(&mut self, file: File, name: String) -> Result<(), SourceError> {
        match file {
            File::Text(index) if (1..self.templates.len()).contains(&index) => self.named_texts.push(index),
            File::Text(_) => return Err(DAMAGED),
            File::Blob(blob, _) => self.excerpts.assets().add(blob, name.clone()),
            File::Piece { layer, is_document } => {
                let piece = &self.pieces[layer.index()];
                let assets = self.excerpts.assets();
                if is_document {
                    self.warnings.extend(assets.add_document(name.clone(), |stem| read_layer(piece, stem)));
                } else {
                    assets.add_piece(piece, name.clone());
                }
            }
        }
        self.names.insert(file, name);
        if self.excerpts.assets().bytes > limits::PAYLOAD_BYTES { Err(SourceError::TooLarge) } else { Ok(()) }
    }
}
