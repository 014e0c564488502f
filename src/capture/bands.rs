//! Compresses one large picture on every core: bands of rows are deflated apart, and their streams are joined.
//!
//! The bands depend on the picture alone, so it gives the same bytes on any number of cores.

use std::ops::Range;

use libdeflater::{CompressionLvl, Compressor};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::{
    TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
};
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};
use rayon::prelude::{IntoParallelIterator as _, ParallelIterator as _};

use super::filter::Filter;
use super::pixels::Layout;

/// Deflate cannot refer back to an earlier band, so smaller bands would cost bytes; larger ones would leave cores idle.
const BAND_BYTES: usize = 384 << 10;
/// The level at which each filter is tried.
const TRIAL_LEVEL: i32 = 3;
/// Up to this level, trying five filters on a whole band would take most of the time. So they get a quarter of it.
const QUICK_LEVEL: i32 = 5;
/// Deflate with a 32 KiB window, at maximum compression.
const ZLIB_HEADER: [u8; 2] = [0x78, 0xda];
/// The last block of a stream: fixed codes, and nothing in it.
const EMPTY_FINAL_BLOCK: [u8; 2] = [0x03, 0x00];

/// The zlib stream of a picture's filtered rows, at that level of libdeflate's.
pub fn compress(layout: Layout, pixels: &[u8], level: i32) -> Vec<u8> {
    let mut stream = Stream::new(level);
    let mut bytes = stream.add(layout, pixels);
    bytes.extend(stream.finish());
    bytes
}

/// Such a stream, for a picture that comes a strip of rows at a time.
pub struct Stream {
    level: i32,
    header: Option<[u8; 2]>,
    checksum: libdeflater::Adler32,
}

impl Stream {
    pub fn new(level: i32) -> Self {
        Self { level, header: Some(ZLIB_HEADER), checksum: libdeflater::Adler32::new() }
    }

    /// The part of the stream for the next strip. Its first row gets a filter that does not read the row above.
    pub fn add(&mut self, layout: Layout, pixels: &[u8]) -> Vec<u8> {
        let (height, band_rows) = (layout.size.height as usize, BAND_BYTES.div_ceil(layout.row_bytes()));
        let level = self.level;
        let band = |index: usize| {
            let rows = index * band_rows..height.min((index + 1) * band_rows);
            let tried = if level <= QUICK_LEVEL { rows.len().div_ceil(4) } else { rows.len() };
            let filter = best_filter(layout, pixels, rows.end - tried..rows.end);
            let filtered = filter_rows(layout, pixels, rows, filter);
            (to_non_final_blocks(deflate(&filtered, level), filtered.len()), filtered)
        };
        let bands: Vec<_> = (0..height.div_ceil(band_rows)).into_par_iter().map(band).collect();
        let mut stream = self.header.take().map_or(Vec::new(), Vec::from);
        for (blocks, filtered) in bands {
            stream.extend(blocks);
            self.checksum.update(&filtered);
        }
        stream
    }

    /// The end of the stream.
    pub fn finish(self) -> Vec<u8> {
        [&EMPTY_FINAL_BLOCK[..], &self.checksum.sum().to_be_bytes()].concat()
    }
}

/// The filter that makes those rows deflate best.
fn best_filter(layout: Layout, pixels: &[u8], rows: Range<usize>) -> Filter {
    let size =
        |filter: &Filter| deflate(&filter_rows(layout, pixels, rows.clone(), *filter), TRIAL_LEVEL).len();
    let filters = [Filter::None, Filter::Sub, Filter::Up, Filter::Average, Filter::Paeth];
    filters.into_iter().min_by_key(size).unwrap_or(Filter::None)
}

fn filter_rows(layout: Layout, pixels: &[u8], rows: Range<usize>, filter: Filter) -> Vec<u8> {
    let row = |y: usize| &pixels[y * layout.row_bytes()..][..layout.row_bytes()];
    let mut filtered = Vec::with_capacity(rows.len() * (layout.row_bytes() + 1));
    for y in rows {
        filter.apply(row(y), y.checked_sub(1).map(row), layout.channels.bytes(), &mut filtered);
    }
    filtered
}

fn deflate(bytes: &[u8], level: i32) -> Vec<u8> {
    let mut compressor = Compressor::new(CompressionLvl::new(level).unwrap_or_default());
    let mut stream = vec![0; compressor.deflate_compress_bound(bytes.len())];
    let length = compressor.deflate_compress(bytes, &mut stream);
    stream.truncate(length.expect("libdeflate's own bound should be room enough"));
    stream
}

/// Turns a whole deflate stream of `length` bytes into blocks that another stream can follow.
///
/// libdeflate always ends its stream. So this clears each block's "final" bit, inflating to find where the next one
/// starts, and then fills the last byte with an empty stored block, as zlib's sync flush does.
fn to_non_final_blocks(mut stream: Vec<u8>, length: usize) -> Vec<u8> {
    const FLAGS: u32 = TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;

    let mut inflated = vec![0; length];
    let mut inflater = DecompressorOxide::new();
    let mut read = 0;
    let mut written = 0;
    // The position in `stream` of the next block's first bit.
    let mut bit = 0;
    while written < length {
        stream[bit / 8] &= !(1 << (bit % 8));
        // The inflater may hold the block's first bits already, with the one that has just been cleared.
        if let Some(mut boundary) = inflater.block_boundary_state() {
            boundary.bit_buf &= !1;
            inflater = DecompressorOxide::from_block_boundary_state(&boundary);
        }
        let (status, consumed, produced) =
            decompress(&mut inflater, &stream[read..], &mut inflated, written, FLAGS);
        let boundary =
            if status == TINFLStatus::BlockBoundary { inflater.block_boundary_state() } else { None };
        let unread_bits = boundary.expect("libdeflate's blocks should inflate").num_bits;
        read += consumed;
        written += produced;
        bit = read * 8 - usize::from(unread_bits);
    }
    // A stored block starts with three bits of zeros, as the padding does, and then goes on from a whole byte.
    stream.resize((bit + 3).div_ceil(8), 0);
    stream.extend([0x00, 0x00, 0xff, 0xff]);
    stream
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn open_streams_join_wherever_their_blocks_end() {
        let noise = |seed: usize| crc32fast::hash(&(seed * seed).to_le_bytes());
        let (mut joined, mut whole) = (Vec::new(), Vec::new());
        for length in (1..40).chain([700_000]) {
            // The kind of data changes as it goes, which makes libdeflate start new blocks.
            let bytes: Vec<_> = (0..length).map(|at| (noise(at) % (2 << (at / 70_000 % 8))) as u8).collect();
            joined.extend(to_non_final_blocks(deflate(&bytes, length as i32 % 7), length));
            whole.extend(bytes);
        }
        joined.extend(EMPTY_FINAL_BLOCK);
        assert!(miniz_oxide::inflate::decompress_to_vec(&joined).unwrap() == whole);
    }
}
