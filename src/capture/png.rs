//! The chunks that stills and animations share.

use super::pixels::Layout;
use crate::container::{Chunk, SIGNATURE};

/// The signature and the `IHDR` chunk.
const HEAD_BYTES: usize = 33;

/// A PNG with that header and that zlib stream.
pub fn still(header: &[u8], stream: &[u8]) -> Vec<u8> {
    let mut file = start(header);
    Chunk::new(*b"IDAT", stream).write(&mut file);
    Chunk::new(*b"IEND", &[]).write(&mut file);
    file
}

pub fn start(header: &[u8]) -> Vec<u8> {
    let mut file = SIGNATURE.to_vec();
    Chunk::new(*b"IHDR", header).write(&mut file);
    file
}

/// Not interlaced.
pub fn header(Layout { size, channels }: Layout) -> Vec<u8> {
    let (bits, color_type) = match channels.bytes() {
        1 => (8, 3),
        3 => (8, 2),
        4 => (8, 6),
        6 => (16, 2),
        _ => (16, 6),
    };
    [words([size.width, size.height]), vec![bits, color_type, 0, 0, 0]].concat()
}

/// The chunk which says that a print has that many pixels to an inch. It is empty for `None`.
pub fn density_chunk(dpi: Option<u16>) -> Vec<u8> {
    const METRES_PER_INCH: f64 = 0.0254;
    const PER_METRE: u8 = 1;

    let mut chunk = Vec::new();
    if let Some(dpi) = dpi {
        let density = (f64::from(dpi) / METRES_PER_INCH).round() as u32;
        Chunk::new(*b"pHYs", &[words([density; 2]), vec![PER_METRE]].concat()).write(&mut chunk);
    }
    chunk
}

/// The chunk which says that the values are sRGB, as a browser's canvas takes them to be.
pub fn srgb_chunk() -> Vec<u8> {
    const PERCEPTUAL: u8 = 0;

    let mut chunk = Vec::new();
    Chunk::new(*b"sRGB", &[PERCEPTUAL]).write(&mut chunk);
    chunk
}

/// `file`, which has no colour space, as sRGB.
pub fn tagged(file: Vec<u8>) -> Vec<u8> {
    with_chunks(file, &srgb_chunk())
}

/// `file` with those finished chunks straight after its header.
pub fn with_chunks(mut file: Vec<u8>, chunks: &[u8]) -> Vec<u8> {
    file.splice(HEAD_BYTES..HEAD_BYTES, chunks.iter().copied());
    file
}

pub fn words<const N: usize>(words: [u32; N]) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_be_bytes).collect()
}
