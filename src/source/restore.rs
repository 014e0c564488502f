//! Restores the document that the author wrote from a program's source chunk, and checks that it is true.

use std::collections::{HashMap, HashSet};

use super::record::Recorder;
use super::settings;
use super::template::{Hole, Piece, TEXT_EXTENSIONS, Template};
use super::wire::{self, DAMAGED, TOO_LARGE};
use crate::decompile::{Excerpts, Unpacked, print_value};
use crate::program::schema::Bytes;
use crate::program::{Blob, Data, Forms, Id, Kind, Program, Table};
use crate::text::is_unprintable;
use crate::{compile, limits, sjon};

const UNTRUE: &str = "it does not compile to the program in the file";

/// The document and the files in `chunk`, which may be a lie, or why it cannot be read.
pub fn read(program: &Program, chunk: &[u8], stem: &str) -> Result<Unpacked, &'static str> {
    let templates = wire::decode(chunk, program.forms())?;
    let mut filler = Filler::new(program, stem, &templates);
    let texts: Vec<_> = templates.iter().map(|template| filler.fill(template)).collect::<Result<_, _>>()?;
    // Such characters could act on a terminal, or make the code look other than it is.
    if texts.iter().flat_map(|text| text.chars()).any(|c| is_unprintable(c) && !c.is_ascii_whitespace()) {
        return Err("it holds control characters");
    }
    let mut texts = texts.into_iter();
    let document = texts.next().unwrap_or_default();
    let mut assets = std::mem::take(&mut filler.excerpts.assets().files);
    assets.extend(filler.names.into_iter().zip(texts.map(String::into_bytes)));
    Ok(Unpacked { document, assets })
}

/// What [`read`] gave, if it compiles to `program`.
pub fn check(
    program: &Program,
    Unpacked { mut document, mut assets }: Unpacked,
) -> Result<Unpacked, &'static str> {
    let shelf: HashMap<_, _> = assets.iter().cloned().collect();
    let files = Recorder::new(&shelf);
    let mut memory = compile::Memory::default();
    let mut build = |document: &str| {
        compile::compile("source.sjon", document.as_bytes(), &files, &mut memory, |_| Vec::new()).0
    };
    let mut compiled = build(&document).ok_or(UNTRUE)?;
    if compiled.forms().settings != program.forms().settings {
        // The file was packed with `--set`.
        document = settings::restate(&document, &compiled.forms().settings, program.forms()).ok_or(UNTRUE)?;
        compiled = build(&document).ok_or(UNTRUE)?;
    }
    if compiled.meta() != program.meta() {
        return Err("its credit is not the one in the file");
    }
    if *compiled.forms() != with_plain_blobs(program.forms()) {
        return Err(UNTRUE);
    }
    // A stranger must not be able to plant files that the document has no use for.
    assets.retain(|(name, _)| files.has_read(name));
    Ok(Unpacked { document, assets })
}

/// `forms` as the compiler makes them, before their blobs are laid out for the bytecode.
fn with_plain_blobs(forms: &Forms) -> Forms {
    let plain = |blob: &Blob| Blob::plain(Bytes::from(blob.unpacked()));
    Forms { blobs: forms.blobs.iter().map(plain).collect(), ..forms.clone() }
}

/// Fills holes, within a budget, since a short chunk can ask for the same large thing many times.
struct Filler<'a> {
    program: &'a Program,
    excerpts: Excerpts<'a>,
    shaders: String,
    /// The file name of each template after the first.
    names: Vec<String>,
    /// The name of the first form that refers to each blob.
    owners: Table<Blob, &'a str>,
    printed: HashSet<Id<Data>>,
    text_left: usize,
}

impl<'a> Filler<'a> {
    fn new(program: &'a Program, stem: &str, templates: &[Template]) -> Self {
        let forms = program.forms();
        let mut excerpts = Excerpts::new(forms, stem);
        let name = |template: &Template| {
            let (owner, extension) = template.label.rsplit_once('.').unwrap_or_default();
            excerpts
                .assets()
                .fresh_name(owner, if TEXT_EXTENSIONS.contains(&extension) { extension } else { "txt" })
        };
        let names = templates.iter().skip(1).map(name).collect();
        let mut owners = forms.blobs.map(|_| "");
        for id in forms.ids().collect::<Vec<_>>().into_iter().rev() {
            forms.value(id).each_id(&mut |kind, index| {
                if kind == Kind::Blob {
                    owners[Id::new(*index as usize)] = forms.name(id);
                }
            });
        }
        Self {
            program,
            excerpts,
            shaders: wire::shader_text(forms),
            names,
            owners,
            printed: HashSet::new(),
            // The new names of files may be longer than the author's were.
            text_left: 2 * limits::SOURCE_BYTES,
        }
    }

    fn fill(&mut self, template: &Template) -> Result<String, &'static str> {
        let mut text = String::new();
        for piece in &template.pieces {
            let before = text.len();
            match piece {
                Piece::Text(piece) => text += piece,
                Piece::Hole(hole) => self.hole(hole, &mut text).ok_or(DAMAGED)?,
            }
            // A mesh's numbers did not count when the source was stored. They come of its blob, once.
            if !matches!(piece, Piece::Hole(Hole::Numbers(_))) {
                self.text_left = self.text_left.checked_sub(text.len() - before).ok_or(TOO_LARGE)?;
            }
            if self.excerpts.assets().bytes > limits::PAYLOAD_BYTES {
                return Err(TOO_LARGE);
            }
        }
        Ok(text)
    }

    fn hole(&mut self, hole: &Hole, text: &mut String) -> Option<()> {
        match *hole {
            Hole::Shader(ref run) => *text += self.shaders.get(run.clone())?,
            Hole::TextPath(file) => *text += self.names.get(file.checked_sub(1)?)?,
            Hole::BlobPath(blob, copy) => *text += self.excerpts.assets().path(blob, copy, self.owners[blob]),
            Hole::Numbers(id) => *text += &self.printed.insert(id).then(|| self.excerpts.form(id.into()))?.0,
            Hole::Credit(part) => {
                let mut meta = self.program.meta().clone();
                let (.., credit) = meta.parts_mut().into_iter().nth(part)?;
                *text += &print_value(sjon::Kind::String(credit.as_str().into()));
            }
        }
        Some(())
    }
}
