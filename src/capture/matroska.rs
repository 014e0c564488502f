//! Wraps raw frames in the least of Matroska that ffmpeg reads, since bare frames cannot have a variable rate.

use std::io::{self, Write};
use std::ops::Range;

use crate::program::Size;

const TICKS_PER_SECOND: f64 = 1e6;

/// What comes before the frames. `fourcc` names their pixel format, and `rate` is their usual rate.
pub fn header(size: Size, fourcc: [u8; 4], rate: f64) -> Vec<u8> {
    const EBML: u32 = 0x1A45_DFA3;
    const DOC_TYPE: u32 = 0x4282;
    const SEGMENT_OF_UNKNOWN_SIZE: [u8; 5] = [0x18, 0x53, 0x80, 0x67, 0xFF];
    const INFO: u32 = 0x1549_A966;
    const TIMESTAMP_SCALE: u32 = 0x2A_D7B1;
    const TRACKS: u32 = 0x1654_AE6B;
    const TRACK_ENTRY: u32 = 0xAE;
    const TRACK_NUMBER: u32 = 0xD7;
    const TRACK_TYPE: u32 = 0x83;
    const CODEC_ID: u32 = 0x86;
    const DEFAULT_DURATION: u32 = 0x23_E383;
    const VIDEO: u32 = 0xE0;
    const PIXEL_WIDTH: u32 = 0xB0;
    const PIXEL_HEIGHT: u32 = 0xBA;
    const UNCOMPRESSED_FOURCC: u32 = 0x2E_B524;

    let video = [
        number(PIXEL_WIDTH, size.width.into()),
        number(PIXEL_HEIGHT, size.height.into()),
        element(UNCOMPRESSED_FOURCC, &fourcc),
    ];
    let track = [
        number(TRACK_NUMBER, 1),
        number(TRACK_TYPE, 1),
        element(CODEC_ID, b"V_UNCOMPRESSED"),
        number(DEFAULT_DURATION, (1e9 / rate).round() as u64),
        element(VIDEO, &video.concat()),
    ];
    [
        element(EBML, &element(DOC_TYPE, b"matroska")),
        SEGMENT_OF_UNKNOWN_SIZE.into(),
        element(INFO, &number(TIMESTAMP_SCALE, (1e9 / TICKS_PER_SECOND) as u64)),
        element(TRACKS, &element(TRACK_ENTRY, &track.concat())),
    ]
    .concat()
}

/// Writes a frame that is shown during those seconds, as a cluster of its own.
pub fn write_frame(out: &mut impl Write, seconds: Range<f64>, pixels: &[u8]) -> io::Result<()> {
    const CLUSTER: u32 = 0x1F43_B675;
    const TIMESTAMP: u32 = 0xE7;
    const BLOCK_GROUP: u32 = 0xA0;
    const BLOCK_DURATION: u32 = 0x9B;
    const BLOCK: u32 = 0xA1;
    /// Track 1, at the cluster's own time, with no flags.
    const BLOCK_HEADER: [u8; 4] = [0x81, 0, 0, 0];

    let [start, end] = [seconds.start, seconds.end].map(|time| (time * TICKS_PER_SECOND).round() as u64);
    // The pixels come last in each of these elements, so they need not be copied.
    let before_pixels = |id, first: &[u8]| [&head(id, first.len() + pixels.len()), first].concat();
    let group = [number(BLOCK_DURATION, end - start), before_pixels(BLOCK, &BLOCK_HEADER)].concat();
    let cluster = [number(TIMESTAMP, start), before_pixels(BLOCK_GROUP, &group)].concat();
    out.write_all(&before_pixels(CLUSTER, &cluster))?;
    out.write_all(pixels)
}

/// An element's id, and its length in EBML's widest form.
fn head(id: u32, length: usize) -> Vec<u8> {
    [&id.to_be_bytes()[id.leading_zeros() as usize / 8..], &(1 << 56 | length as u64).to_be_bytes()].concat()
}

fn element(id: u32, contents: &[u8]) -> Vec<u8> {
    [&head(id, contents.len()), contents].concat()
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}
