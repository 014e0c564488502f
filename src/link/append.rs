//! Appends one piece's forms to a program.

use std::collections::{BTreeMap, HashMap};

use super::{relocated, settings};
use crate::program::schema::{Bytes, Schema, Value};
use crate::program::{
    Blob, ByContents, FormId, Forms, Id, Invalid, Kind, Layer, Limits, Program, Texture, Uniform,
};

/// The program's blobs by their contents, so that two copies of a piece store its files once.
pub struct Blobs(BTreeMap<ByContents<Bytes>, Id<Blob>>);

impl Blobs {
    pub fn of(forms: &Forms) -> Self {
        Self(forms.blobs.entries().map(|(id, blob)| (ByContents(blob.shared()), id)).collect())
    }

    fn intern(&mut self, forms: &mut Forms, blob: &Blob) -> Id<Blob> {
        let known = self.0.entry(ByContents(blob.shared()));
        *known.or_insert_with_key(|bytes| forms.blobs.add(Blob::plain(bytes.0.clone())))
    }
}

/// Fills the empty layer `id` with `piece`.
pub fn piece(forms: &mut Forms, id: Id<Layer>, piece: &Program, blobs: &mut Blobs) -> Result<(), Invalid> {
    let added = piece.forms();
    let feeds = feeds(forms, id, added)?;
    let starts: Vec<_> = Kind::ALL.iter().map(|kind| forms.count(*kind) as u32).collect();
    let blobs = added.blobs.map(|blob| blobs.intern(forms, blob));
    let first_instance =
        forms.wasm_calls.iter().map(|call| call.instance.saturating_add(1)).max().unwrap_or(0);

    let mut fed = Vec::new();
    for form in added.ids() {
        let value = relocated(added, form, |FormId { kind, index }, is_read| match feeds.get(&index) {
            Some(source) if is_read => {
                fed.push(index);
                source.index() as u32
            }
            _ if kind == Kind::Blob => blobs[Id::new(index as usize)].index() as u32,
            _ => starts[kind as usize] + index,
        });
        forms.add(form.kind, value);
    }
    for nested in forms.layers.iter_mut().skip(starts[Kind::Layer as usize] as usize) {
        for (range, start) in nested.ranges.iter_mut().zip(&starts).filter(|([from, to], _)| from < to) {
            *range = range.map(|index| index + start);
        }
    }
    // A piece that is the default of a fed input stays, for `unpack`, but is neither seen nor heard.
    for (nested, layer) in added.layers.entries() {
        if feeds.contains_key(&(layer.picture.index() as u32)) {
            forms.layers[Id::new(starts[Kind::Layer as usize] as usize + nested.index())].during =
                Some(Layer::NEVER);
        }
    }
    // Two copies of a piece must not share the memory of a WASM module.
    for call in forms.wasm_calls.iter_mut().skip(starts[Kind::WasmCall as usize] as usize) {
        call.instance = call.instance.saturating_add(first_instance);
    }

    let name = forms[id].name.clone();
    forms.uniforms.extend(added.uniforms.iter().map(|uniform| Uniform {
        name: format!("{name}.{}", uniform.name),
        buffer: Id::new(starts[Kind::Buffer as usize] as usize + uniform.buffer.index()),
        ..uniform.clone()
    }));
    forms.limits = best_of(&forms.limits, &added.limits);
    if added.frames.first().is_some_and(|frame| frame.stateful) {
        let running = forms.frames.iter_mut().filter(|frame| frame.layers.iter().any(|run| run.layer == id));
        running.for_each(|frame| frame.stateful = true);
    }

    let range = |(kind, start): (&Kind, &u32)| match added.count(*kind) as u32 {
        count @ 1.. if *kind != Kind::Blob => [*start, start + count],
        _ => [0; 2],
    };
    forms[id] = Layer {
        ranges: Kind::ALL.iter().zip(&starts).map(range).collect(),
        fed,
        canvas: added.canvas.clone(),
        limits: added.limits.clone(),
        timeline: added.timeline.clone(),
        settings: added.settings.clone(),
        meta: piece.meta().clone(),
        ..forms[id].clone()
    };
    forms.settings.extend(settings::of_piece(forms, id));
    Ok(())
}

/// The program's texture for each input that the layer feeds, by the position of that input among the piece's textures.
fn feeds(forms: &mut Forms, id: Id<Layer>, piece: &Forms) -> Result<HashMap<u32, Id<Texture>>, Invalid> {
    let mut sources = HashMap::new();
    for feed in forms[id].feeds.clone() {
        let input = piece.input(Some(&feed.input)).map_err(|invalid| Invalid::new(forms, id, invalid))?;
        // Any input may be read through a filtering sampler.
        let source = &mut forms[feed.from];
        source.filtered |= source.format.is_float32();
        sources.insert(input.index() as u32, feed.from);
    }
    Ok(sources)
}

/// Limits that satisfy both.
fn best_of(own: &Limits, other: &Limits) -> Limits {
    let pairs = own.to_value().into_parts().zip(other.to_value().into_parts());
    let best = Limits::TYPE.fields().iter().zip(pairs).map(|(field, pair)| match pair {
        (Value::U32(a), Value::U32(b)) if field.name.starts_with("min_") => Value::U32(a.min(b)),
        (Value::U32(a), Value::U32(b)) => Value::U32(a.max(b)),
        (Value::Absent, only) | (only, _) => only,
    });
    Limits::from_value(Value::Form(best.collect()))
}
