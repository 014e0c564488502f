//! Carries the chunks that hold the authors' text, without looking inside them.

use std::sync::Arc;

use super::chunk::{Chunk, LAYER_SOURCE, Png, SOURCE};
use crate::limits::SOURCE_BYTES;
use crate::program::{Forms, Program, SourceChunks};

/// Appends the program's source and those of its layers. A program that holds no source of its own passes on none.
pub fn write(program: &Program, file: &mut Vec<u8>) {
    let Some(own) = program.source_chunk().filter(|source| !source.is_empty()) else { return };
    Chunk::new(SOURCE, own).write(file);
    for (layer, source) in program.sources().layers.iter().filter(|(_, source)| !source.is_empty()) {
        Chunk::new(LAYER_SOURCE, &[&layer.to_le_bytes(), &**source].concat()).write(file);
    }
}

/// The first chunk for each part of the program counts.
pub fn read(png: &Png<'_>, forms: &Forms) -> SourceChunks {
    let mut sources = SourceChunks::default();
    for chunk in png.chunks() {
        if chunk.kind == SOURCE {
            sources.own.get_or_insert_with(|| usable(chunk, chunk.data));
        } else if chunk.kind == LAYER_SOURCE
            && let Some((layer, data)) = chunk.data.split_first_chunk()
            && let layer = u32::from_le_bytes(*layer)
            && (layer as usize) < forms.layers.len()
        {
            sources.layers.entry(layer).or_insert_with(|| usable(chunk, data));
        }
    }
    sources
}

/// A source that is damaged or too large is kept as an empty one, so that `unpack` can say so.
fn usable(chunk: Chunk<'_>, data: &[u8]) -> Arc<[u8]> {
    if data.len() <= SOURCE_BYTES && chunk.is_intact() { data.into() } else { Arc::default() }
}
