//! The tags that stand before and after a bare stream of MP3 or AAC.

use std::ops::Range;

/// The start of the ID3 tag that a stripped stream has: one private frame, of two big-endian `u32`s.
const OWN_TAG: &[u8] = b"ID3\x04\0\0\0\0\0\x19PRIV\0\0\0\x0f\0\0pngine\0";

/// Which of the frames that a lossy stream decodes to are the sound. An encoder adds some at both ends.
#[derive(Clone, Copy)]
pub struct Trim {
    pub lead: u32,
    pub frames: u32,
}

impl Trim {
    /// Decoders differ over the usual ways to say this, but all pass over a tag that they do not know.
    pub fn to_tag(self) -> Vec<u8> {
        [OWN_TAG, &self.lead.to_be_bytes(), &self.frames.to_be_bytes()].concat()
    }

    pub fn from_tag(file: &[u8]) -> Option<Self> {
        let [lead, frames, ..] = file.strip_prefix(OWN_TAG)?.as_chunks().0 else { return None };
        Some(Self { lead: u32::from_be_bytes(*lead), frames: u32::from_be_bytes(*frames) })
    }
}

/// The part of `file` between its ID3 and APE tags. A cover in those may have bytes that pass for sound.
pub fn untagged(file: &[u8]) -> Range<usize> {
    let mut start = 0;
    while let Some([b'I', b'D', b'3', _, _, flags, size @ ..]) = file[start..].first_chunk::<10>() {
        let size = size.iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7F));
        let footer = if flags & 0x10 == 0 { 0 } else { 10 };
        start = (start + 10 + size + footer).min(file.len());
    }
    let mut rest = &file[start..];
    // Other formats say where their sound ends, and it may end in anything.
    if rest.first() == Some(&0xFF) {
        if let Some((before, _)) = rest.split_last_chunk::<128>().filter(|(_, tag)| tag.starts_with(b"TAG")) {
            rest = before;
        }
        if let Some(footer) = rest.last_chunk::<32>().filter(|footer| footer.starts_with(b"APETAGEX")) {
            let size = u32::from_le_bytes(footer.as_chunks().0[3]) as usize;
            rest = &rest[..rest.len().saturating_sub(size)];
        }
    }
    start..start + rest.len()
}
