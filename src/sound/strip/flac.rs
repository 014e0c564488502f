//! Finds the packets of a FLAC file, and writes packets as a file of their own (RFC 9639).
//!
//! Each packet states its place in the sound, and the file's header states the length. Excerpts that were copied
//! out of other files still have the numbers of those, so both are written afresh. symphonia's reader would drop each
//! packet whose number does not rise.

use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi};
use symphonia::core::io::Monitor;

use super::part::{Packet, Part};
use crate::limits::FILE_BYTES;
use crate::sound::error::SoundError;

/// The signature, and the header of a block of stream information that is the only block of metadata.
const START: &[u8; 8] = b"fLaC\x80\0\0\x22";
const STREAM_INFO_BYTES: usize = 34;

/// Whether another FLAC file was joined to the end of this one.
pub fn is_chained(file: &[u8]) -> bool {
    let is_start = |bytes: &[u8]| matches!(bytes, [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 0x22]);
    file.windows(START.len()).skip(1).any(is_start)
}

/// Gives `part` the packets of `file`, whose header has `claimed` that many frames.
pub fn read<'a>(file: &'a [u8], claimed: Option<u64>, part: &mut Part<'a>) -> Result<(), SoundError> {
    let info = part.parameters.extra_data.as_deref().and_then(<[u8]>::first_chunk);
    let (_, longest) = StreamInfo(*info.ok_or(SoundError::Undecodable)?).packet_frames();
    let mut rest = after_metadata(file).ok_or(SoundError::EndsEarly)?;
    // The format of the first packet.
    let mut format = None;
    // The frame at which the previous packet ends, by its header.
    let mut end = 0;
    while let Some((skipped, packet)) = next_packet(rest) {
        rest = &rest[skipped + packet.len()..];
        let (fields, frames) = Fields::parse(packet).zip(frames(packet)).ok_or(SoundError::Undecodable)?;
        if *format.get_or_insert(fields.format()) != fields.format() || frames > longest.into() {
            return Err(SoundError::Chained);
        }
        let start = fields.first_frame(longest);
        if skipped > 0 && start != end {
            part.has_lost_packets = true;
            fill_gap(part, start.saturating_sub(end))?;
        }
        end = start + u64::from(frames);
        part.push(packet, frames)?;
        if part.packets.len() * size_of::<Packet<'_>>() > FILE_BYTES {
            return Err(SoundError::TooLarge);
        }
    }
    // An excerpt keeps the header of the whole. Unlike a download that broke off, it ends with a whole packet.
    if let Some(claimed) = claimed
        && !rest.is_empty()
    {
        part.check_length(claimed)?;
        part.has_lost_packets |= claimed > part.frames();
    }
    part.play(0..part.frames());
    Ok(())
}

fn after_metadata(file: &[u8]) -> Option<&[u8]> {
    const IS_LAST: u8 = 0x80;

    let signature = file.windows(4).position(|word| word == b"fLaC")?;
    let mut rest = &file[signature + 4..];
    loop {
        let (&[kind, high, middle, low], after) = rest.split_first_chunk()?;
        rest = after.get(u32::from_be_bytes([0, high, middle, low]) as usize..)?;
        if kind & IS_LAST != 0 {
            return Some(rest);
        }
    }
}

/// The first undamaged packet in `bytes`, and how many bytes come before it.
///
/// A packet does not state its length. It ends where another starts, or the file ends, if its checksum is right there.
fn next_packet(bytes: &[u8]) -> Option<(usize, &[u8])> {
    /// A packet's data may have bytes that look like a header, but hardly this many times.
    const MOST_FALSE_HEADERS: usize = 3;

    let headers = |from: usize| (from..bytes.len()).filter(|at| starts_with_header(&bytes[*at..]));
    headers(0).find_map(|start| {
        let mut ends = headers(start + 1).chain([bytes.len()]).take(MOST_FALSE_HEADERS + 1);
        let end = ends.find(|end| crc_16(&bytes[start..*end]) == 0)?;
        Some((start, &bytes[start..end]))
    })
}

fn starts_with_header(bytes: &[u8]) -> bool {
    Fields::parse(bytes).is_some_and(|fields| crc_8(fields.whole_header) == 0)
}

/// Adds silence for the `frames` of damaged packets, so that what follows them keeps its time.
fn fill_gap(part: &mut Part<'_>, frames: u64) -> Result<(), SoundError> {
    const LONGEST_SECONDS: u64 = 10;

    if frames > LONGEST_SECONDS * u64::from(part.rate) {
        return Ok(());
    }
    let Some(last) = part.packets.last() else { return Ok(()) };
    let length = last.frames.end - last.frames.start;
    let bits = part.parameters.bits_per_sample.ok_or(SoundError::Undecodable)?;
    let silent = Fields::parse(&last.data).ok_or(SoundError::Undecodable)?.silenced(bits);
    (0..frames / length).try_for_each(|_| part.push(silent.clone(), length as u32))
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
        file.extend(with_checksum([&header, fields.body].concat()));
        info.clear_sizes_and_md5();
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

    /// Marks as unknown the fewest and the most bytes in a packet, and the MD5 of their sound.
    fn clear_sizes_and_md5(&mut self) {
        self.0[4..10].fill(0);
        self.0[18..].fill(0);
    }

    /// If this changes the length, the MD5 is no longer right, so it is marked as unknown.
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

/// The fields of a packet.
struct Fields<'a> {
    /// The header, with its checksum.
    whole_header: &'a [u8],
    /// Whether the block size is fixed. Its number then counts packets, and otherwise frames.
    is_fixed: bool,
    number: u64,
    /// The codes for its length, rate, channels and depth.
    codes: [u8; 2],
    /// Its length and its rate, if there is no code for them.
    sizes: &'a [u8],
    /// What lies between the checksum of its header and that of the whole.
    body: &'a [u8],
}

impl<'a> Fields<'a> {
    fn parse(packet: &'a [u8]) -> Option<Self> {
        let &[0xFF, sync @ (0xF8 | 0xF9), length_and_rate, channels_and_depth, lead, ..] = packet else {
            return None;
        };
        // No number starts with 0xFF.
        let number_bytes = Some(lead.leading_ones().max(1) as usize).filter(|bytes| *bytes < 8)?;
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
        let first_bits = u64::from(lead) & 0xFF >> lead.leading_ones();
        let more = packet[5..4 + number_bytes].iter();
        Some(Self {
            whole_header: &packet[..=packet.len() - rest.len()],
            is_fixed: sync == 0xF8,
            number: more.fold(first_bits, |number, byte| number << 6 | u64::from(byte & 0x3F)),
            codes: [length_and_rate, channels_and_depth],
            sizes,
            body,
        })
    }

    /// Its place in the sound, if a packet has at most `longest` frames.
    fn first_frame(&self, longest: u16) -> u64 {
        if self.is_fixed { self.number * u64::from(longest) } else { self.number }
    }

    /// How many channels it has, and whether one of them is the difference of two, which takes a bit more.
    fn channels(&self) -> (u32, bool) {
        match self.codes[1] >> 4 {
            code @ 0..=7 => (u32::from(code) + 1, false),
            _ => (2, true),
        }
    }

    /// What all the packets of one sound have in common: the channels, and the codes for the rate and the depth.
    fn format(&self) -> (u32, u8, u8) {
        (self.channels().0, self.codes[0] & 15, self.codes[1] & 15)
    }

    /// A packet that is as long, and decodes to silence. Its samples have that many `bits`.
    fn silenced(&self, bits: u32) -> Vec<u8> {
        // Zeros encode a constant subframe of silence: a header of 8 bits, and one sample.
        let (channels, has_difference) = self.channels();
        let body = vec![0; (channels * (8 + bits) + u32::from(has_difference)).div_ceil(8) as usize];
        with_checksum([self.whole_header, &body].concat())
    }

    /// Its header, with another number.
    fn header(&self, is_fixed: bool, number: u64) -> Vec<u8> {
        let sync = [0xFF, if is_fixed { 0xF8 } else { 0xF9 }];
        let mut header = [&sync[..], &self.codes, &utf8_number(number), self.sizes].concat();
        header.push(crc_8(&header));
        header
    }
}

/// The checksum of a header. It is 0 for one that ends with its own.
fn crc_8(header: &[u8]) -> u8 {
    let mut checksum = Crc8Ccitt::new(0);
    checksum.process_buf_bytes(header);
    checksum.crc()
}

/// The checksum of a packet. It is 0 for one that ends with its own.
fn crc_16(packet: &[u8]) -> u16 {
    let mut checksum = Crc16Ansi::new(0);
    checksum.process_buf_bytes(packet);
    checksum.crc()
}

fn with_checksum(mut packet: Vec<u8>) -> Vec<u8> {
    packet.extend(crc_16(&packet).to_be_bytes());
    packet
}

/// A number of up to 36 bits, written as UTF-8 would write it.
fn utf8_number(number: u64) -> Vec<u8> {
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
            assert_eq!(super::utf8_number(letter.into()), letter.to_string().as_bytes());
        }
        // The example in RFC 9639, 9.1.5.
        assert_eq!(super::utf8_number(51_000_000_000), [0xFE, 0xAF, 0x9F, 0xB5, 0xA3, 0xB8, 0x80]);
    }
}
