//! A program's [`Meta`] as the PNG's own text chunks, which any viewer can show.

use std::borrow::Cow;

use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use super::chunk::{Chunk, Png};
use crate::limits::META_BYTES;
use crate::program::Meta;

/// Appends a chunk for each part of `meta` that is stated.
pub fn write(meta: &Meta, file: &mut Vec<u8>) {
    for (_, keyword, text) in meta.clone().parts_mut().into_iter().filter(|(.., text)| !text.is_empty()) {
        // More programs read `tEXt`, but it cannot hold UTF-8. In `iTXt`, the four zeros after the keyword's terminator
        // say that the text is not compressed, and has no language and no translated keyword.
        let (kind, zeros) = if text.is_ascii() { (*b"tEXt", 1) } else { (*b"iTXt", 5) };
        Chunk::new(kind, &[keyword.as_bytes(), &[0; 5][..zeros], text.as_bytes()].concat()).write(file);
    }
}

/// The first chunk with each keyword counts. One that is damaged or too long is taken as empty.
pub fn read(png: &Png<'_>) -> Meta {
    let mut meta = Meta::default();
    for (_, keyword, part) in meta.parts_mut() {
        let found = png.chunks().filter(|chunk| matches!(&chunk.kind, b"tEXt" | b"zTXt" | b"iTXt")).find_map(
            |chunk| Some((chunk, chunk.data.strip_prefix(keyword.as_bytes())?.strip_prefix(b"\0")?)),
        );
        let text =
            found.filter(|(chunk, _)| chunk.is_intact()).and_then(|(chunk, rest)| text(chunk.kind, rest));
        *part = text.filter(|text| text.len() <= META_BYTES).unwrap_or_default();
        part.retain(Meta::allows);
    }
    meta
}

/// The text of a chunk, from what follows its keyword. PNG optimisers may compress it, so all three kinds are read.
fn text(kind: [u8; 4], rest: &[u8]) -> Option<String> {
    let (is_compressed, bytes) = match (&kind, rest) {
        (b"tEXt", bytes) => (false, bytes),
        (b"zTXt", [0, bytes @ ..]) => (true, bytes),
        (b"iTXt", [flag, 0, rest @ ..]) => (*flag != 0, rest.splitn(3, |byte| *byte == 0).nth(2)?),
        _ => return None,
    };
    let bytes = if is_compressed {
        Cow::Owned(decompress_to_vec_zlib_with_limit(bytes, META_BYTES).ok()?)
    } else if bytes.len() <= META_BYTES {
        Cow::Borrowed(bytes)
    } else {
        return None;
    };
    match &kind {
        b"iTXt" => String::from_utf8(bytes.into()).ok(),
        _ => Some(bytes.iter().copied().map(char::from).collect()),
    }
}
