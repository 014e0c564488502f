//! Reads from an MP4 or a QuickTime file what symphonia does not tell: above all, which times of its sound are played.
//!
//! An encoder adds frames at both ends, and a tool that trims without re-encoding often keeps the trimmed packets. The
//! edit list says what to leave out.

use std::ops::Range;

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_PCM_F32BE, CODEC_ID_PCM_F64BE, CODEC_ID_PCM_S24BE, CODEC_ID_PCM_S32BE,
};

use super::rescale;

/// The boxes of that kind that are directly in `bytes`, each less its header.
fn boxes<'a>(mut bytes: &'a [u8], kind: &[u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let all = std::iter::from_fn(move || {
        let size = u32::from_be_bytes(*bytes.first_chunk()?);
        let own_kind = bytes.get(4..8)?;
        let (header, size) = match size {
            0 => (8, bytes.len()),
            1 => (16, usize::try_from(u64::from_be_bytes(*bytes.get(8..)?.first_chunk()?)).ok()?),
            _ => (8, size as usize),
        };
        let body = bytes.get(header..size)?;
        bytes = &bytes[size..];
        Some((own_kind, body))
    });
    all.filter(move |(own_kind, _)| own_kind == kind).map(|(_, body)| body)
}

fn inside<'a>(bytes: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |bytes, kind| boxes(bytes, kind).next())
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// The bytes in a time or a duration, which the version of their box decides.
fn time_bytes(body: &[u8]) -> usize {
    if body.first() == Some(&1) { 8 } else { 4 }
}

/// The number that follows the flags and the two dates of a header: the movie's timescale, or a track's id.
fn after_dates(header: &[u8]) -> Option<u32> {
    Some(u32::from_be_bytes(*header.get(4 + 2 * time_bytes(header)..)?.first_chunk()?))
}

fn track_with_id(movie: &[u8], id: u32) -> Option<&[u8]> {
    boxes(movie, b"trak").find(|track| inside(track, &[b"tkhd"]).and_then(after_dates) == Some(id))
}

/// Whether it has a track of sound, in whatever codec.
pub fn has_sound(file: &[u8]) -> bool {
    let movie = inside(file, &[b"moov"]).unwrap_or_default();
    let mut handlers = boxes(movie, b"trak").filter_map(|track| inside(track, &[b"mdia", b"hdlr"]));
    handlers.any(|handler| handler.get(8..12) == Some(b"soun"))
}

/// The codec of that track, if its samples have 24 bits or more and are big-endian. QuickTime's are, unless an `enda`
/// box says otherwise, but symphonia takes them all for little-endian.
pub fn big_endian_codec(file: &[u8], track: u32) -> Option<AudioCodecId> {
    const LITTLE_ENDIAN: &[u8] = b"enda\0\x01";

    let track = track_with_id(inside(file, &[b"moov"])?, track)?;
    let descriptions = inside(track, &[b"mdia", b"minf", b"stbl", b"stsd"])?;
    // The first description's kind follows the box's flags, the count, and its own length.
    let codec = match descriptions.get(12..16)? {
        b"in24" => CODEC_ID_PCM_S24BE,
        b"in32" => CODEC_ID_PCM_S32BE,
        b"fl32" => CODEC_ID_PCM_F32BE,
        b"fl64" => CODEC_ID_PCM_F64BE,
        _ => return None,
    };
    let is_little_endian = descriptions.windows(LITTLE_ENDIAN.len()).any(|bytes| bytes == LITTLE_ENDIAN);
    (!is_little_endian).then_some(codec)
}

/// The times that are played, in order, of the track with that id. It lasts `length` ticks, at `timescale` a second.
pub fn edits(file: &[u8], track: u32, timescale: u32, length: u64) -> Vec<Range<u64>> {
    let movie = inside(file, &[b"moov"]).unwrap_or_default();
    let mut edits = edit_list(movie, track, timescale, length).unwrap_or_default();
    if edits.is_empty() {
        edits.push(0..length);
    }
    // iTunes states the encoder's delay and padding in a tag of its own, and not in the edit list.
    if let [edit @ Range { start: 0, .. }] = &mut edits[..]
        && let Some(sound) = inside(movie, &[b"udta"]).and_then(itunes_range)
    {
        *edit = sound.start..sound.end.min(edit.end.saturating_add(sound.start)).min(length);
    }
    edits
}

/// ISO/IEC 14496-12, 8.6.6.
fn edit_list(movie: &[u8], track: u32, timescale: u32, length: u64) -> Option<Vec<Range<u64>>> {
    let movie_timescale = after_dates(inside(movie, &[b"mvhd"])?)?;
    let list = inside(track_with_id(movie, track)?, &[b"edts", b"elst"])?;
    let width = time_bytes(list);
    // An entry is a duration in the movie's ticks, a start in the track's, and a speed.
    let edits = list.get(8..)?.chunks_exact(2 * width + 4).filter_map(|entry| {
        let duration = number(&entry[..width]);
        let start = &entry[width..2 * width];
        // A negative start is an empty edit, which only delays the sound to match a video.
        if start[0] >= 0x80 {
            return None;
        }
        let start = number(start);
        let end_after = |duration| start.saturating_add(rescale(duration, movie_timescale, timescale));
        // The movie's ticks are coarse, often milliseconds, so an edit that ends within one tick of the track's end
        // means that end. A fragmented file has a duration of 0.
        let is_to_the_end = duration == 0 || end_after(duration.saturating_add(1)) > length;
        Some(start..if is_to_the_end { length } else { end_after(duration) })
    });
    Some(edits.collect())
}

fn itunes_range(tags: &[u8]) -> Option<Range<u64>> {
    const NAME: &[u8] = b"iTunSMPB";
    let after = tags.windows(NAME.len()).position(|word| word == NAME)? + NAME.len();
    // After eight bytes of flags, the value is a row of hexadecimal numbers: 0, the lead, the padding and the length.
    let text = std::str::from_utf8(inside(&tags[after..], &[b"data"])?.get(8..)?).ok()?;
    let field = |index| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    let lead = field(1)?;
    Some(lead..lead.saturating_add(field(3).filter(|length| *length > 0).unwrap_or(u64::MAX)))
}
