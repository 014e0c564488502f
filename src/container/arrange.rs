//! Chooses how each blob is laid out in the bytecode. The choice depends only on the unpacked bytes and
//! on how the program uses them, so packing an unpacked program chooses the same again.

use std::collections::HashMap;
use std::ops::Range;

use super::{deflate, wire};
use crate::program::schema::{Schema, Value};
use crate::program::{Blob, Coding, Forms, Id, Kind, Table};

/// Below this, the keys that describe a layout cost more than it saves.
const SMALLEST: usize = 64;
/// Layouts are compared on this many bytes from the start.
const SAMPLE: usize = 128 << 10;

/// `forms` with each table of numbers in whichever layout deflates best.
pub fn blobs(forms: &Forms) -> Forms {
    let mut strides = forms.blobs.map(|_| None);
    for (data, stride) in forms.data.iter().zip(forms.row_sizes().iter()) {
        if let Some(blob) = data.file {
            strides[blob] = Some(*stride as usize);
        }
    }
    let is_compressed = compressed(forms);
    let arranged = forms.blobs.entries().map(|(id, blob)| match strides[id] {
        Some(stride) if !is_compressed[id] && blob.size() >= SMALLEST => best(&blob.unpacked(), stride),
        _ => blob.clone(),
    });
    Forms { blobs: arranged.collect(), ..forms.clone() }
}

/// Where the already compressed blobs lie in the bytecode. `value` is `forms` as a value.
pub fn compressed_ranges(forms: &Forms, value: &Value) -> Vec<Range<usize>> {
    let is_compressed = compressed(forms);
    let sizes = forms.blobs.map(|blob| wire::size(Blob::TYPE, &blob.to_value()));
    let mut end = wire::end_of_field(Forms::TYPE, value, Kind::Blob.list()) - sizes.iter().sum::<usize>();
    let ranges = forms.blobs.entries().filter_map(|(id, blob)| {
        // A blob's bytes are its last field.
        end += sizes[id];
        // Tiny files are mostly headers, which do deflate.
        (is_compressed[id] && blob.bytes.len() >= 1024).then(|| end - blob.bytes.len()..end)
    });
    ranges.collect()
}

/// Which blobs are compressed already, such as images and sounds. The schema marks the fields that name those.
fn compressed(forms: &Forms) -> Table<Blob, bool> {
    let mut is_compressed = forms.blobs.map(|_| false);
    for id in forms.ids().filter(|id| id.kind.ty().fields().iter().any(|field| field.is_compressed)) {
        let fields = id.kind.ty().fields().iter().zip(forms.value(id).into_parts());
        let blobs = fields.filter(|(field, _)| field.is_compressed).filter_map(|(_, value)| match value {
            Value::Id(Kind::Blob, index) => Some(Id::new(index as usize)),
            Value::Id(Kind::Data, index) => forms.data[Id::new(index as usize)].file,
            _ => None,
        });
        blobs.for_each(|blob| is_compressed[blob] = true);
    }
    // A Radiance file is stored flat, and deflates well channel by channel.
    let flat = forms.images.iter().filter(|image| image.coding == Coding::Rgbe);
    flat.filter_map(|image| forms[image.data].file).for_each(|blob| is_compressed[blob] = false);
    is_compressed
}

type Arrangement = fn(&[u8], usize) -> Blob;

fn best(bytes: &[u8], stride: usize) -> Blob {
    if !(2..=256).contains(&stride) || !bytes.len().is_multiple_of(stride) {
        return plain(bytes, stride);
    }
    let sample = &bytes[..bytes.len().min(SAMPLE / stride * stride)];
    let cost = |arrange: &Arrangement| {
        deflate::estimate(&wire::encode(Blob::TYPE, &arrange(sample, stride).to_value()))
    };
    let candidates: [Arrangement; 3] = [plain, columns, distinct_rows];
    candidates.into_iter().min_by_key(cost).unwrap_or(plain)(bytes, stride)
}

fn plain(bytes: &[u8], _stride: usize) -> Blob {
    Blob::plain(bytes.into())
}

/// Transposes the rows into byte planes. A byte tends to resemble the same byte of the next row more than its
/// neighbours.
fn columns(bytes: &[u8], stride: usize) -> Blob {
    let mut planes = Vec::with_capacity(bytes.len());
    for column in 0..stride {
        planes.extend(bytes.chunks_exact(stride).map(|row| row[column]));
    }
    Blob { stride: stride as u32, ..Blob::plain(planes.into()) }
}

/// As [`columns`], but a row that was seen recently is stored as its distance back. An unindexed mesh repeats each
/// vertex about six times.
fn distinct_rows(bytes: &[u8], stride: usize) -> Blob {
    let mut table = Vec::new();
    let mut positions = HashMap::new();
    let order = bytes.chunks_exact(stride).map(|row| {
        let next = table.len() / stride;
        if let Some(position) = positions.get(row)
            && let Ok(distance) = u8::try_from(next - position)
        {
            return distance;
        }
        positions.insert(row, next);
        table.extend_from_slice(row);
        0
    });
    Blob { order: order.collect(), ..columns(&table, stride) }
}
