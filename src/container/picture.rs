//! Strips a PNG of all that does not change its pixels: places, names, dates, thumbnails and programs.

use image::metadata::Orientation;

use super::chunk::{Chunk, Png, SIGNATURE};

/// The chunks that say what the pixels are. Decoders ignore them after the first `IDAT`.
const DESCRIPTIONS: [&[u8; 4]; 10] =
    [b"IHDR", b"PLTE", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"cICP", b"mDCV", b"cLLI", b"sBIT"];
const ANIMATION: [&[u8; 4]; 3] = [b"acTL", b"fcTL", b"fdAT"];

/// What becomes of an animated PNG's frames.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Frames {
    Keep,
    /// Leaves the picture that a viewer with no APNG support shows.
    #[cfg(any(feature = "compiler", feature = "footage"))]
    Drop,
}

impl Png<'_> {
    /// The file with only its picture, which is not encoded again. `inserted` is whole chunks to add.
    ///
    /// In a still picture those come first, so that they download first. In an animation they come last, since
    /// ffmpeg takes a file for a still unless the picture's data starts within its first 2 KB.
    pub(crate) fn stripped(&self, frames: Frames, inserted: &[u8]) -> Vec<u8> {
        let mut file = SIGNATURE.to_vec();
        let control = self.chunks().find(|chunk| chunk.kind == *b"acTL" && frames == Frames::Keep);
        self.chunks().take(1).chain(control).for_each(|chunk| chunk.write(&mut file));
        if control.is_none() {
            file.extend(inserted);
        }
        let mut is_before_pixels = true;
        for chunk in self.chunks().skip(1) {
            is_before_pixels &= chunk.kind != *b"IDAT";
            match &chunk.kind {
                b"IDAT" => chunk.write(&mut file),
                b"acTL" => {}
                kind if ANIMATION.contains(&kind) && frames == Frames::Keep => chunk.write(&mut file),
                _ if !is_before_pixels => {}
                kind if DESCRIPTIONS.contains(&kind) => chunk.write(&mut file),
                _ => {
                    if let Some(data) = without_metadata(chunk) {
                        Chunk::new(chunk.kind, &data).write(&mut file);
                    }
                }
            }
        }
        if control.is_some() {
            file.extend(inserted);
        }
        Chunk::new(*b"IEND", &[]).write(&mut file);
        file
    }

    /// The file with only the chunks that hold its samples.
    #[cfg(any(feature = "compiler", feature = "footage"))]
    pub(crate) fn samples_only(&self) -> Vec<u8> {
        let mut file = SIGNATURE.to_vec();
        let kept = self
            .chunks()
            .filter(|chunk| matches!(&chunk.kind, b"IHDR" | b"PLTE" | b"tRNS" | b"IDAT" | b"IEND"));
        kept.for_each(|chunk| chunk.write(&mut file));
        file
    }
}

/// The part of a chunk that changes pixels, for the chunks that also hold other things.
fn without_metadata(chunk: Chunk<'_>) -> Option<Vec<u8>> {
    match &chunk.kind {
        b"eXIf" if chunk.is_intact() => orientation_only(chunk.data),
        // The profile's name is free text, and often the path of a file.
        b"iCCP" if chunk.is_intact() => {
            let name_length = chunk.data.iter().position(|byte| *byte == 0)?;
            Some([b"_", &chunk.data[name_length..]].concat())
        }
        _ => None,
    }
}

/// EXIF data that holds nothing but the orientation that `exif` gives; `None` if that is upright.
pub fn orientation_only(exif: &[u8]) -> Option<Vec<u8>> {
    /// A little-endian TIFF header, then a directory of one entry: tag 0x112, one 16-bit number.
    const BEFORE: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0";

    let orientation = Orientation::from_exif_chunk(exif).filter(|it| *it != Orientation::NoTransforms)?;
    // The number is padded to four bytes, and four more say that no directory follows.
    Some([BEFORE, &u64::from(orientation.to_exif()).to_le_bytes()].concat())
}

/// The smallest PNG there is: one black pixel, in 67 bytes.
#[cfg(any(feature = "capture", feature = "compiler"))]
pub fn blank() -> Vec<u8> {
    /// 1x1, and one bit of grey.
    const HEADER: [u8; 13] = [0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0];
    /// Two zeros, a filter and a pixel, in deflate's fixed codes. libdeflate would store them, which is longer.
    const STREAM: [u8; 10] = [0x78, 0x01, 0x63, 0x60, 0x00, 0x00, 0x00, 0x02, 0x00, 0x01];
    let mut file = SIGNATURE.to_vec();
    for (kind, data) in [(b"IHDR", &HEADER[..]), (b"IDAT", &STREAM), (b"IEND", &[])] {
        Chunk::new(*kind, data).write(&mut file);
    }
    file
}
