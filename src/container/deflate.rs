//! Raw deflate, primed with the format's preset dictionary.

use std::ops::Range;
use std::sync::LazyLock;

use miniz_oxide::deflate::core::{
    CompressionStrategy, CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
};
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};

use super::{LoadError, too_large};
use crate::limits;

/// What the stream may refer back to as if it had just been inflated. Part of the format.
pub static DICTIONARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    [
        &include_bytes!("../../format-spec/dictionary.bin")[..],
        include_bytes!("../../format-spec/dictionary.wgsl"),
    ]
    .concat()
});

/// Input up to this size gets the highest level of compression, and is tried with both dynamic and fixed Huffman codes.
const SMALL: usize = 256 << 10;

/// Appends the deflated `payload` to `out`. The ranges in `stored` are copied rather than compressed.
pub fn deflate(payload: &[u8], stored: &[Range<usize>], out: &mut Vec<u8>) {
    let mut done = 0;
    for range in stored {
        let primer: &[u8] = if done == 0 { &DICTIONARY } else { &[] };
        out.extend(smallest(primer, &payload[done..range.start], TDEFLFlush::Sync));
        store(&payload[range.clone()], out);
        done = range.end;
    }
    let primer: &[u8] = if done == 0 { &DICTIONARY } else { &[] };
    out.extend(smallest(primer, &payload[done..], TDEFLFlush::Finish));
}

/// Appends non-final stored blocks that hold `bytes` (RFC 1951, 3.2.4). miniz_oxide can write those, but slowly, a byte
/// at a time.
fn store(bytes: &[u8], out: &mut Vec<u8>) {
    for block in bytes.chunks(u16::MAX.into()) {
        let length = block.len() as u16;
        out.push(0);
        out.extend([length, !length].map(u16::to_le_bytes).as_flattened());
        out.extend_from_slice(block);
    }
}

/// A whole stream of `bytes`, which may refer back to `primer`.
#[cfg(feature = "compiler")]
pub fn deflate_after(primer: &[u8], bytes: &[u8]) -> Vec<u8> {
    smallest(primer, bytes, TDEFLFlush::Finish)
}

/// About how many bytes `bytes` deflate to.
pub fn estimate(bytes: &[u8]) -> usize {
    blocks(&[], bytes, 6, CompressionStrategy::Default, TDEFLFlush::Finish).len()
}

fn smallest(primer: &[u8], bytes: &[u8], end: TDEFLFlush) -> Vec<u8> {
    if bytes.len() > SMALL {
        return blocks(primer, bytes, 6, CompressionStrategy::Default, end);
    }
    let dynamic = blocks(primer, bytes, 10, CompressionStrategy::Default, end);
    let fixed = blocks(primer, bytes, 10, CompressionStrategy::Fixed, end);
    std::cmp::min_by_key(dynamic, fixed, Vec::len)
}

/// Deflate blocks for `bytes` that start and end on a byte boundary, and may refer back to `primer`.
fn blocks(
    primer: &[u8],
    bytes: &[u8],
    level: i32,
    strategy: CompressionStrategy,
    end: TDEFLFlush,
) -> Vec<u8> {
    let mut compressor =
        Box::new(CompressorOxide::new(create_comp_flags_from_zip_params(level, 0, strategy as i32)));
    if !primer.is_empty() {
        compress_to_output(&mut compressor, primer, TDEFLFlush::Sync, |_| true);
    }
    let mut out = Vec::new();
    compress_to_output(&mut compressor, bytes, end, |block| {
        out.extend_from_slice(block);
        true
    });
    out
}

pub fn inflate(stream: &[u8]) -> Result<Vec<u8>, LoadError> {
    inflate_after(&DICTIONARY, stream, limits::PAYLOAD_BYTES)
}

/// Inflates a stream that may refer back to `primer`, unless it holds more than `limit` bytes.
pub fn inflate_after(primer: &[u8], mut stream: &[u8], limit: usize) -> Result<Vec<u8>, LoadError> {
    let most = primer.len() + limit + 1;
    let mut inflater = Box::<DecompressorOxide>::default();
    let mut out = primer.to_vec();
    let mut filled = out.len();
    loop {
        out.resize((filled * 2).max(filled + stream.len()).min(most), 0);
        let flags = TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        let (status, read, written) = decompress(&mut inflater, stream, &mut out, filled, flags);
        stream = &stream[read..];
        filled += written;
        match status {
            _ if filled == most => return Err(too_large().into()),
            TINFLStatus::HasMoreOutput => {}
            TINFLStatus::Done if stream.is_empty() => break,
            TINFLStatus::Done => return Err(LoadError::Damaged("bytes follow the end of the program")),
            _ => return Err(LoadError::Damaged("the program does not inflate")),
        }
    }
    out.truncate(filled);
    out.drain(..primer.len());
    Ok(out)
}
