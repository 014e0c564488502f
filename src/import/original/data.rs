//! Guesses what the numbers in a buffer's data are, so that the document can spell them out. The bytes are the same
//! whatever the guess.

use std::collections::{HashMap, HashSet};

use crate::program::{BufferUsage, Element, Forms, IndexFormat};

pub fn choose_elements(forms: &mut Forms) {
    let images: HashSet<_> = forms.images.iter().map(|image| image.data).collect();
    let mut indices = HashMap::new();
    for buffer in forms.buffers.iter().filter(|buffer| buffer.usage.has(BufferUsage::Index)) {
        let Some(data) = buffer.data else { continue };
        let element = match buffer.index_format {
            IndexFormat::Uint16 => Element::Uint16,
            IndexFormat::Uint32 => Element::Uint32,
        };
        // Integers settle an index buffer's format, so data that is read in both formats stays a file.
        let agreed = indices.entry(data).or_insert(element);
        if *agreed != element {
            *agreed = Element::Byte;
        }
    }
    for id in forms.data.ids().filter(|id| !images.contains(id)) {
        let Some(blob) = forms[id].file else { continue };
        if let (words @ [_, ..], []) = forms[blob].bytes.as_chunks() {
            forms[id].element = indices.get(&id).copied().unwrap_or_else(|| guess(words));
        }
    }
}

/// Read as floats, small integers are subnormal and negative ones are NaN.
fn guess(words: &[[u8; 4]]) -> Element {
    let mut floats = words.iter().map(|word| f32::from_le_bytes(*word));
    if floats.all(|float| float == 0.0 || float.is_normal()) { Element::Float32 } else { Element::Uint32 }
}
