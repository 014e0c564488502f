//! OpenEXR files of one part, with 32-bit floats in scan lines and lossless ZIP compression.
//!
//! The `exr` crate would need the whole picture in memory, or an output that can seek.

use std::io::{self, Write};

use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::{ParallelIterator as _, ParallelSlice as _};

use super::pixels::Layout;

/// The scan lines in a block, which ZIP compression fixes.
pub const BLOCK_ROWS: usize = 16;
const SAMPLE_BYTES: usize = 4;
/// OpenEXR's own default.
const LEVEL: i32 = 4;

/// The blocks of a picture, or of a strip that starts at a multiple of [`BLOCK_ROWS`].
pub fn compress(layout: Layout, pixels: &[u8]) -> Vec<Vec<u8>> {
    pixels.par_chunks(BLOCK_ROWS * layout.row_bytes()).map(|rows| block(layout, rows)).collect()
}

fn block(layout: Layout, rows: &[u8]) -> Vec<u8> {
    // A scan line holds one channel after another, in the order of their names: A, B, G, R.
    let (channels, mut raw) = (layout.channels.bytes() / SAMPLE_BYTES, Vec::<u8>::with_capacity(rows.len()));
    for row in rows.chunks(layout.row_bytes()) {
        for channel in (0..channels).rev() {
            raw.extend(row.as_chunks::<SAMPLE_BYTES>().0[channel..].iter().step_by(channels).flatten());
        }
    }
    // The even bytes go before the odd ones, and each is stored as its difference from the one before, plus 128.
    let mut before = 128_u8;
    let reordered = raw.iter().step_by(2).chain(raw[1..].iter().step_by(2));
    let differences: Vec<_> = reordered
        .map(|byte| byte.wrapping_sub(std::mem::replace(&mut before, *byte)).wrapping_add(128))
        .collect();
    // A reader takes a block that is no shorter than its samples to be those samples.
    let mut packed = vec![0; raw.len() - 1];
    match Compressor::new(CompressionLvl::new(LEVEL).unwrap_or_default())
        .zlib_compress(&differences, &mut packed)
    {
        Ok(length) => packed[..length].to_vec(),
        Err(_) => raw,
    }
}

/// Writes the file of a picture with that layout, from all its blocks.
pub fn write(layout: Layout, dpi: Option<u16>, blocks: &[Vec<u8>], mut out: impl Write) -> io::Result<()> {
    let mut head = header(layout, dpi);
    let mut offset = head.len() + blocks.len() * size_of::<u64>();
    for block in blocks {
        head.extend((offset as u64).to_le_bytes());
        offset += 2 * size_of::<u32>() + block.len();
    }
    out.write_all(&head)?;
    for (top, block) in (0..).step_by(BLOCK_ROWS).zip(blocks) {
        out.write_all(&integers(&[top, block.len() as u32]))?;
        out.write_all(block)?;
    }
    Ok(())
}

fn header(Layout { size, channels }: Layout, dpi: Option<u16>) -> Vec<u8> {
    const MAGIC_AND_VERSION: [u32; 2] = [20_000_630, 2];
    /// A channel's type, which is `FLOAT`, its flags, and its sampling each way.
    const CHANNEL: [u32; 4] = [2, 0, 1, 1];
    const ZIP: u8 = 3;
    const INCREASING_Y: u8 = 0;
    /// The red, green, blue and white of sRGB and BT.709.
    const CHROMATICITIES: [f32; 8] = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];

    let names = &b"ABGR"[4 - channels.bytes() / SAMPLE_BYTES..];
    let list =
        names.iter().flat_map(|name| [*name, 0].into_iter().chain(integers(&CHANNEL))).chain([0]).collect();
    let window = integers(&[0, 0, size.width - 1, size.height - 1]);
    let attributes = [
        ("channels", "chlist", list),
        ("chromaticities", "chromaticities", floats(&CHROMATICITIES)),
        ("compression", "compression", vec![ZIP]),
        ("dataWindow", "box2i", window.clone()),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", vec![INCREASING_Y]),
        ("pixelAspectRatio", "float", floats(&[1.0])),
        ("screenWindowCenter", "v2f", floats(&[0.0; 2])),
        ("screenWindowWidth", "float", floats(&[1.0])),
    ];
    let density = dpi.map(|dpi| ("xDensity", "float", floats(&[dpi.into()])));
    let mut header = integers(&MAGIC_AND_VERSION);
    for (name, kind, value) in attributes.into_iter().chain(density) {
        header
            .extend(format!("{name}\0{kind}\0").bytes().chain(integers(&[value.len() as u32])).chain(value));
    }
    header.push(0);
    header
}

fn integers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().copied().flat_map(u32::to_le_bytes).collect()
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().copied().flat_map(f32::to_le_bytes).collect()
}
