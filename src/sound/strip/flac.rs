//! Writes packets of FLAC as a file of their own (RFC 9639).
//!
//! Each packet states its place in the sound, and the file's header states the length. An excerpt that was copied
//! out of a longer file still has the numbers of that, so both are written afresh.

use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi};
use symphonia::core::io::Monitor;

use super::part::Packet;
use crate::sound::error::SoundError;

/// The signature, and the header of a block of stream information that is the only block of metadata.
const START: &[u8; 8] = b"fLaC\x80\0\0\x22";
const STREAM_INFO_BYTES: usize = 34;

/// Whether another FLAC file was joined to the end of this one.
pub fn is_chained(file: &[u8]) -> bool {
    let is_start = |bytes: &[u8]| matches!(bytes, [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 0x22]);
    file.windows(START.len()).skip(1).any(is_start)
}

/// How many frames `packet` decodes to.
pub fn frames(packet: &[u8]) -> Option<u32> {
    let Fields { codes, sizes, .. } = Fields::parse(packet)?;
    Some(match (codes[0] >> 4, sizes) {
        (1, _) => 192,
        (code @ 2..=5, _) => 144 << code,
        (6, &[count, ..]) => u32::from(count) + 1,
        (7, &[high, low, ..]) => u32::from(u16::from_be_bytes([high, low])) + 1,
        (code @ 8.., _) => 1 << code,
        _ => return None,
    })
}

pub fn write(stream_info: &[u8], packets: &[Packet<'_>]) -> Result<Vec<u8>, SoundError> {
    let mut info = StreamInfo(*stream_info.first_chunk().ok_or(SoundError::Undecodable)?);
    let (last, others) = packets.split_last().ok_or(SoundError::Undecodable)?;
    // Packets are numbered by their count if all but the last have one length, and otherwise by their first frame.
    let (shortest, longest) = info.packet_frames();
    let is_regular = |packet: &Packet<'_>| packet.frames.end - packet.frames.start == u64::from(longest);
    let is_fixed = shortest == longest && others.iter().all(is_regular);
    if !is_fixed && shortest == longest {
        info.allow_short_packets();
    }

    let mut file = [&START[..], &info.0].concat();
    for (index, packet) in (0..).zip(packets) {
        let fields = Fields::parse(&packet.data).ok_or(SoundError::Undecodable)?;
        let header = fields.header(is_fixed, if is_fixed { index } else { packet.frames.start });
        if packet.data.starts_with(&header) {
            file.extend_from_slice(&packet.data);
            continue;
        }
        let start = file.len();
        file.extend(header);
        file.extend_from_slice(fields.body);
        let mut checksum = Crc16Ansi::new(0);
        checksum.process_buf_bytes(&file[start..]);
        file.extend(checksum.crc().to_be_bytes());
        info.forget_packet_bytes();
    }
    info.set_length(last.frames.end);
    file[START.len()..][..STREAM_INFO_BYTES].copy_from_slice(&info.0);
    Ok(file)
}

/// The block that describes the whole stream.
struct StreamInfo([u8; STREAM_INFO_BYTES]);

impl StreamInfo {
    /// The fewest and the most frames in a packet, the last one aside.
    fn packet_frames(&self) -> (u16, u16) {
        let words = self.0.as_chunks().0;
        (u16::from_be_bytes(words[0]), u16::from_be_bytes(words[1]))
    }

    fn allow_short_packets(&mut self) {
        const FEWEST_FRAMES: u16 = 16;

        self.0[..2].copy_from_slice(&FEWEST_FRAMES.to_be_bytes());
    }

    /// Marks the fewest and the most bytes in a packet as unknown.
    fn forget_packet_bytes(&mut self) {
        self.0[4..10].fill(0);
    }

    /// If that is not the length that it has, its MD5 is of another sound, and is marked as unknown.
    fn set_length(&mut self, frames: u64) {
        // The length has 36 bits, and shares its first byte with the depth.
        let [.., high, b, c, d, e] = frames.to_be_bytes();
        let length = [self.0[13] & 0xF0 | high & 0x0F, b, c, d, e];
        if self.0[13..18] != length {
            self.0[13..18].copy_from_slice(&length);
            self.0[18..].fill(0);
        }
    }
}

/// The fields of a packet that do not depend on its place.
struct Fields<'a> {
    /// The codes for its length, rate, channels and depth.
    codes: [u8; 2],
    /// Its length and its rate, if there is no code for them.
    sizes: &'a [u8],
    /// What lies between the checksum of its header and that of the whole.
    body: &'a [u8],
}

impl<'a> Fields<'a> {
    fn parse(packet: &'a [u8]) -> Option<Self> {
        let &[0xFF, 0xF8 | 0xF9, length_and_rate, channels_and_depth, number, ..] = packet else {
            return None;
        };
        let number_bytes = number.leading_ones().max(1) as usize;
        let length_bytes = match length_and_rate >> 4 {
            6 => 1,
            7 => 2,
            _ => 0,
        };
        let rate_bytes = match length_and_rate & 15 {
            12 => 1,
            13 | 14 => 2,
            _ => 0,
        };
        let (sizes, rest) = packet.get(4 + number_bytes..)?.split_at_checked(length_bytes + rate_bytes)?;
        let [_, body @ .., _, _] = rest else { return None };
        Some(Self { codes: [length_and_rate, channels_and_depth], sizes, body })
    }

    /// Its header, with another number.
    fn header(&self, is_fixed: bool, number: u64) -> Vec<u8> {
        let sync = [0xFF, if is_fixed { 0xF8 } else { 0xF9 }];
        let mut header = [&sync[..], &self.codes, &coded(number), self.sizes].concat();
        let mut checksum = Crc8Ccitt::new(0);
        checksum.process_buf_bytes(&header);
        header.push(checksum.crc());
        header
    }
}

/// A number of up to 36 bits, written as UTF-8 would write it.
fn coded(number: u64) -> Vec<u8> {
    if number < 0x80 {
        return vec![number as u8];
    }
    // Each byte after the first holds six bits, and takes one from the first.
    let more = (1..6).find(|more| number < 1 << (6 + 5 * more)).unwrap_or(6);
    let first = !(0x7F >> more) | (number >> (6 * more)) as u8;
    let rest = (0..more).rev().map(|index| 0x80 | (number >> (6 * index)) as u8 & 0x3F);
    std::iter::once(first).chain(rest).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_coded_as_in_utf_8() {
        for letter in ['\0', '\x7F', '\u{80}', '\u{7FF}', '\u{800}', '\u{FFFF}', '\u{10000}', char::MAX] {
            assert_eq!(super::coded(letter.into()), letter.to_string().as_bytes());
        }
        // The example in RFC 9639, 9.1.5.
        assert_eq!(super::coded(51_000_000_000), [0xFE, 0xAF, 0x9F, 0xB5, 0xA3, 0xB8, 0x80]);
    }
}
