//! Takes the forms of one piece out of a linked program.

use std::collections::HashMap;
use std::ops::Range;

use super::relocated;
use crate::program::schema::Schema;
use crate::program::{FormId, Forms, Id, Invalid, Kind, Layer, Uniform};

/// The forms that are in no layer, with the layers emptied.
pub fn own(linked: &Forms) -> Result<Forms, Invalid> {
    let range = |kind| {
        let starts = linked.layers.iter().filter_map(|layer| layer.range(kind).next());
        0..starts.min().unwrap_or(linked.count(kind) as u32)
    };
    let mut forms = extract(linked, range, &[], "")?;
    for layer in forms.layers.iter_mut() {
        let Layer { name, picture, during, feeds, .. } = layer.clone();
        *layer = Layer { name, picture, during, feeds, ..Layer::blank() };
    }
    let settings = linked.settings.iter().filter(|it| linked.layer_of_uniform(&it.name).is_none());
    Ok(Forms {
        canvas: linked.canvas.clone(),
        limits: linked.limits.clone(),
        timeline: linked.timeline.clone(),
        settings: settings.cloned().collect(),
        ..forms
    })
}

/// The forms of the piece that `layer` was made of.
pub fn piece(linked: &Forms, layer: &Layer) -> Result<Forms, Invalid> {
    let mut forms = extract(linked, |kind| layer.range(kind), &layer.fed, &format!("{}.", layer.name))?;
    for nested in forms.layers.iter_mut() {
        for (range, kind) in nested.ranges.iter_mut().zip(Kind::ALL) {
            *range = range.map(|index| index.saturating_sub(layer.range(*kind).start));
        }
    }
    let Layer { canvas, limits, timeline, settings, .. } = layer.clone();
    Ok(Forms { canvas, limits, timeline, settings, ..forms })
}

/// The forms in `range`, numbered from 0, with the blobs that they use and their uniforms, whose names lose `prefix`.
/// `fed` is as in [`Layer::fed`].
fn extract(
    linked: &Forms,
    range: impl Fn(Kind) -> Range<u32>,
    fed: &[u32],
    prefix: &str,
) -> Result<Forms, Invalid> {
    let ranges: Vec<_> = Kind::ALL.iter().map(|kind| range(*kind)).collect();
    let local = |FormId { kind, index }| {
        let range = &ranges[kind as usize];
        range.contains(&index).then(|| index - range.start)
    };
    let mut forms = Forms::blank();
    let mut blobs = HashMap::new();
    let mut fed = fed.iter().copied();
    let mut is_closed = true;
    for form in linked.ids().filter(|form| local(*form).is_some()) {
        let value = relocated(linked, form, |target, is_read| {
            if target.kind == Kind::Blob {
                let add = || forms.blobs.add(linked.blobs[target.typed()].clone()).index() as u32;
                return *blobs.entry(target.index).or_insert_with(add);
            }
            let index = local(target).or_else(|| if is_read { fed.next() } else { None });
            is_closed &= index.is_some();
            index.unwrap_or(0)
        });
        forms.add(form.kind, value);
    }
    if !is_closed {
        return Err(Invalid::whole("the forms of the program's layers refer to each other"));
    }
    let own_uniform = |uniform: &Uniform| {
        let buffer = Id::new(local(uniform.buffer.into())? as usize);
        Some(Uniform { name: uniform.name.strip_prefix(prefix)?.into(), buffer, ..uniform.clone() })
    };
    forms.uniforms = linked.uniforms.iter().filter_map(own_uniform).collect();
    forms.number_wasm_instances();
    Ok(forms)
}
