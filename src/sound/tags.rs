//! Finds the ID3, APE and Lyrics3 tags before and after a sound, and writes the tag that says how to trim one.

use std::ops::Range;

/// The start of the ID3 tag that a stripped stream has: one private frame, of two big-endian `u32`s.
const OWN_TAG: &[u8] = b"ID3\x04\0\0\0\0\0\x19PRIV\0\0\0\x0f\0\0pngine\0";

/// Which decoded frames of a lossy stream are played. An encoder adds a delay at the start, and padding at the end.
#[derive(Clone, Copy)]
pub struct Trim {
    pub lead: u32,
    pub frames: u32,
}

impl Trim {
    /// A private ID3 tag. Decoders disagree about the standard gapless tags, but all skip a tag that they do not know.
    pub fn to_tag(self) -> Vec<u8> {
        [OWN_TAG, &self.lead.to_be_bytes(), &self.frames.to_be_bytes()].concat()
    }

    pub fn from_tag(file: &[u8]) -> Option<Self> {
        let [lead, frames, ..] = file.strip_prefix(OWN_TAG)?.as_chunks().0 else { return None };
        Some(Self { lead: u32::from_be_bytes(*lead), frames: u32::from_be_bytes(*frames) })
    }
}

const ID3V1_BYTES: usize = 128;
/// The size of an ID3v2 tag's header, and of its footer.
const ID3V2_HEADER_BYTES: usize = 10;
/// The size of an APE tag's header, and of its footer.
const APE_HEADER_BYTES: usize = 32;

/// The part of `file` between its tags. Cover art in a tag may have bytes that look like a packet.
pub fn untagged(file: &[u8]) -> Range<usize> {
    let mut start = 0;
    while let Some(length) = id3v2_length(&file[start..], b"ID3") {
        start = (start + length).min(file.len());
    }
    let rest = &file[start..];
    // Only MP3, ADTS and FLAC have no stated end. In other formats, what looks like a trailing tag may be samples.
    let is_open_ended = rest.starts_with(b"\xFF") || rest.starts_with(b"fLaC");
    start..start + if is_open_ended { without_trailing(rest).len() } else { rest.len() }
}

/// `bytes` without the tags that they end with.
pub fn without_trailing(mut bytes: &[u8]) -> &[u8] {
    while let Some(length) = trailing_length(bytes) {
        bytes = &bytes[..bytes.len().saturating_sub(length)];
    }
    bytes
}

/// The length of the tag that `bytes` start with. Files that were joined have such tags in their middle.
pub fn leading_length(bytes: &[u8]) -> Option<usize> {
    if bytes.starts_with(b"TAG") {
        return Some(ID3V1_BYTES);
    }
    match Ape::parse(bytes) {
        Some(ape) if ape.is_header => Some(ape.length),
        Some(_) => Some(APE_HEADER_BYTES),
        None => id3v2_length(bytes, b"ID3"),
    }
}

fn trailing_length(bytes: &[u8]) -> Option<usize> {
    let last = |count: usize| bytes.len().checked_sub(count).map_or(&[][..], |start| &bytes[start..]);
    if let Some(ape) = Ape::parse(last(APE_HEADER_BYTES)) {
        return Some(ape.length);
    }
    // Lyrics3 ends with its length in six digits, and then its name.
    if let Some(digits) = last(15).strip_suffix(b"LYRICS200") {
        return Some(str::from_utf8(digits).ok()?.parse::<usize>().ok()? + 15);
    }
    if last(ID3V1_BYTES).starts_with(b"TAG") {
        return Some(ID3V1_BYTES);
    }
    id3v2_length(last(ID3V2_HEADER_BYTES), b"3DI")
}

/// The whole length of an ID3v2 tag, from its header or its footer, which differ only in their `mark`.
fn id3v2_length(bytes: &[u8], mark: &[u8; 3]) -> Option<usize> {
    const HAS_FOOTER: u8 = 0x10;

    let [2..=4, 0, flags, size @ ..] = bytes.strip_prefix(mark)?.first_chunk::<7>()? else { return None };
    let size = size.iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7F));
    let footer = if flags & HAS_FOOTER == 0 { 0 } else { ID3V2_HEADER_BYTES };
    Some(ID3V2_HEADER_BYTES + size + footer)
}

/// The header or the footer of an APE tag.
struct Ape {
    /// The size of the whole tag.
    length: usize,
    is_header: bool,
}

impl Ape {
    fn parse(bytes: &[u8]) -> Option<Self> {
        const HAS_HEADER: u32 = 1 << 31;
        const IS_HEADER: u32 = 1 << 29;

        let [_version, size, _items, flags, ..] = bytes.strip_prefix(b"APETAGEX")?.as_chunks().0 else {
            return None;
        };
        let size = u32::from_le_bytes(*size) as usize;
        let flags = u32::from_le_bytes(*flags);
        // The size counts the footer, but not the header.
        let header = if flags & HAS_HEADER == 0 { 0 } else { APE_HEADER_BYTES };
        Some(Self {
            length: size.max(APE_HEADER_BYTES).saturating_add(header),
            is_header: flags & IS_HEADER != 0,
        })
    }
}
