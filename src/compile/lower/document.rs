//! Lowers a whole document, one form after another.

use std::collections::HashMap;

use super::{Lowering, images, meta, pictures, settings};
use crate::compile::assets::pieces::Piece;
use crate::compile::document::{Document, Origin};
use crate::compile::messages::place::Place;
use crate::compile::messages::sources::Sources;
use crate::compile::read::Reader;
use crate::compile::read::analysis::Analysis;
use crate::compile::read::names::Meaning;
use crate::compile::read::top::Top;
use crate::compile::surface::Head;
use crate::diagnostic::ErrorCode;
use crate::program::schema::{Schema, Spelling};
use crate::program::{FormId, Kind, Meta, Setting};

/// Numbers and names every form, then reads each after those that it may refer to.
pub fn lower<'a>(
    written: &[Top<'a>],
    generated: &[Top<'a>],
    shaders: HashMap<String, Analysis>,
    pieces: HashMap<String, Piece>,
    reader: &mut Reader<'_>,
) -> (Document<'a>, Vec<(Setting, Place<'a>)>) {
    // The frame of a `pass-graph` is the first.
    let leading = generated.iter().filter(|top| top.head == Head::Listed(Kind::Frame)).count();
    let mut counts = HashMap::<Kind, u32>::from([(Kind::Frame, leading as u32)]);
    let mut listed = Vec::new();
    for top in written.iter().chain(generated) {
        if let Head::Listed(kind) = top.head {
            let count = counts.entry(kind).or_default();
            let index = if top.at.is_generated() && kind == Kind::Frame {
                0
            } else {
                *count += 1;
                *count - 1
            };
            reader.names.declare(top.at, Meaning::Form(FormId { kind, index }), &mut reader.log);
            listed.push((FormId { kind, index }, top.at));
        }
    }
    listed.sort_by_key(|(id, ..)| *id);

    let mut lowering = Lowering::new(reader, shaders);
    let mut origins = HashMap::<FormId, Origin>::with_capacity(listed.len());
    for (id, at) in listed {
        let before = lowering.reader.log.failures();
        lowering.reader.log.set_default_code_for(id.kind);
        lowering.add(id.kind, at, |references| references.iter().all(|other| origins[other].is_valid));
        let references = std::mem::take(&mut lowering.reader.references);
        let is_valid = lowering.reader.log.failures() == before;
        origins.insert(id, Origin { at, references, is_valid });
    }

    let Lowering { mut forms, shaders, shapes, .. } = lowering;
    let pieces = pictures::lower(written, pieces, &mut forms, &mut origins, reader);
    if reader.log.failures() == 0 {
        let place = |id| origins.get(&id).map(|origin| origin.at);
        reader.log.extend(images::keep_precision(&mut forms, &mut reader.assets, place).err());
    }
    let mut settings = Vec::new();
    let mut meta = Meta::default();
    reader.log.set_default_code(ErrorCode::InvalidValue);
    forms.timeline = reader.timeline(written);
    for &Top { head, at } in written.iter().chain(generated) {
        match head {
            Head::Canvas => forms.canvas = reader.typed(at, Spelling::Plain).unwrap_or_else(Schema::blank),
            Head::Limits => {
                forms.limits = reader.typed(at, Spelling::Plain).unwrap_or_else(Schema::blank);
                reader.log.extend(
                    forms
                        .limits
                        .impossible()
                        .map(|(key, rule)| at.value(key).error(format!("`:{key}` must be {rule}"))),
                );
            }
            Head::Meta => meta = meta::read(at, reader),
            Head::Uniform => {
                settings.extend(settings::read(at, &forms.timeline, reader).map(|setting| (setting, at)))
            }
            Head::Define => drop(reader.form(at, &head.types(), Spelling::Plain)),
            Head::Timeline
            | Head::Repeat
            | Head::Init
            | Head::PassGraph
            | Head::Audio
            | Head::Snippet
            | Head::Camera
            | Head::Input
            | Head::Piece
            | Head::ComputeToy
            | Head::Listed(_) => {}
        }
    }
    // `--set` adds settings at the end, and `unpack` writes those as forms. A camera's have none, so they go first.
    settings.sort_by_key(|(setting, at)| !(setting.is_keyed() && at.is_generated()));
    if reader.log.failures() == 0 {
        images::raise_texture_limit(&mut forms);
    }
    (Document { forms, origins, shaders, shapes, sources: Sources::default(), meta, pieces }, settings)
}
