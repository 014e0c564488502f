//! Reads a raw stream of MP3 or AAC, which is only packets, one after another.
//!
//! People join such files with `cat`, so a stream may change its format, and have tags in its middle. symphonia's
//! readers take the format from the first packet alone, and accept whatever looks like a packet, even in cover art.

use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;

use super::adts;
use super::header::{Header, PacketFormat};
use super::mp3::{self, Info};
use super::part::{self, Part};
use crate::limits::SOUND_PARTS;
use crate::sound::codec::unsupported;
use crate::sound::error::SoundError;
use crate::sound::tags::{self, Trim};

/// The most frames that a stripped file has after those that are played: an encoder's padding, or the packets at a cut.
const LONGEST_TAIL: u64 = 4096;

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        mp3::parse(bytes).or_else(|| adts::parse(bytes))
    }
}

/// `None` if the file has no such packets.
pub fn read(file: &[u8]) -> Result<Option<Vec<Part<'_>>>, SoundError> {
    let mut packets =
        Packets { rest: tags::without_trailing(file), previous: None, ends_inside_packet: false };
    let mut parts = Vec::<Part<'_>>::new();
    let mut format = None;
    // The encoder delay of the first of the joined files.
    let mut delay = 0;
    // The Xing or Info tag of the last of them, and the frame at which that file's sound starts in its part.
    let mut last_info = None;
    for Found { header, packet, follows_junk } in &mut packets {
        let is_first = parts.is_empty();
        if format.replace(header.format) != Some(header.format) {
            if parts.len() == SOUND_PARTS {
                return Err(SoundError::TooManyParts);
            }
            parts.push(new_part(header.format)?);
            last_info = None;
        }
        let part = parts.last_mut().ok_or(SoundError::Undecodable)?;
        let info = if header.format.codec == CODEC_ID_MP3 { Info::parse(packet, &header) } else { None };
        let Some(info) = info else {
            part.has_lost_packets |= follows_junk && !is_first;
            part.push(&packet[header.payload..], header.frames)?;
            continue;
        };
        if is_first {
            delay = info.delay;
        } else {
            // Other players decode a later tag to silence, so what follows it keeps the same time here.
            part.push(mp3::silenced(packet), header.frames)?;
        }
        last_info = Some((info, part.frames()));
    }

    let Some(last) = parts.last() else { return Ok(None) };
    let mut end = last.frames();
    if let Some((Info { frames: Some(frames), padding, .. }, start)) = last_info {
        // A file that ends with a whole packet was trimmed on purpose.
        if packets.ends_inside_packet {
            last.check_length(start + frames)?;
        }
        // If there is more than the tag counts, a file with no tag was joined on.
        if start + frames >= end {
            end = end.min((start + frames).saturating_sub(padding));
        }
    }
    if let (Some(Trim { lead, frames }), 1) = (Trim::from_tag(file), parts.len()) {
        delay = lead.into();
        // A longer tail is another file, which was joined to the stripped one.
        if last.frames() <= delay + u64::from(frames) + LONGEST_TAIL {
            end = delay + u64::from(frames);
        }
    }
    let last_index = parts.len() - 1;
    for (index, part) in parts.iter_mut().enumerate() {
        let start = if index == 0 { delay } else { 0 };
        part.play(start..if index == last_index { end } else { part.frames() });
    }
    Ok(Some(parts))
}

fn new_part<'a>(format: PacketFormat) -> Result<Part<'a>, SoundError> {
    if !format.is_supported {
        return Err(unsupported(format.codec));
    }
    Part::new(part::parameters(format.codec, format.rate, format.channels.into()))
}

/// The packets of a stream. Tags and unrecognised bytes are skipped.
struct Packets<'a> {
    rest: &'a [u8],
    /// The format of the packet that ends where `rest` begins.
    previous: Option<PacketFormat>,
    ends_inside_packet: bool,
}

struct Found<'a> {
    header: Header,
    packet: &'a [u8],
    /// Whether unrecognised bytes come before it, with no tag among them to mark the start of another file.
    follows_junk: bool,
}

impl<'a> Iterator for Packets<'a> {
    type Item = Found<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut has_junk = false;
        let mut has_tag = false;
        while !self.rest.is_empty() {
            let previous = self.previous.take();
            if let Some(header) = Header::parse(self.rest)
                && (previous == Some(header.format) || starts_run(self.rest, header.format))
            {
                let Some((packet, after)) = self.rest.split_at_checked(header.length) else {
                    self.ends_inside_packet = true;
                    return None;
                };
                if !runs_into_tag(self.rest, header.length) {
                    self.rest = after;
                    self.previous = Some(header.format);
                    return Some(Found { header, packet, follows_junk: has_junk && !has_tag });
                }
            }
            let tag_length = tags::leading_length(self.rest);
            has_tag |= tag_length.is_some();
            has_junk |= tag_length.is_none();
            self.rest = self.rest.get(tag_length.unwrap_or(1)..).unwrap_or_default();
        }
        None
    }
}

/// Whether `bytes` start with several packets of one format, or with fewer that end where the sound does. One header
/// alone proves little, since any large file has bytes that look like one.
fn starts_run(mut bytes: &[u8], format: PacketFormat) -> bool {
    const PACKETS: usize = 3;

    for index in 0..PACKETS {
        if ends_sound(bytes) {
            return true;
        }
        let Some(header) = Header::parse(bytes).filter(|header| header.format == format) else {
            return false;
        };
        let Some(rest) = bytes.get(header.length..) else { return index > 0 };
        bytes = rest;
    }
    true
}

fn ends_sound(bytes: &[u8]) -> bool {
    bytes.is_empty() || tags::leading_length(bytes).is_some()
}

/// Whether the packet of that length at the start of `bytes` was cut off, so that the next file's tag begins inside it.
fn runs_into_tag(bytes: &[u8], length: usize) -> bool {
    let is_whole = Header::parse(&bytes[length..]).is_some() || ends_sound(&bytes[length..]);
    !is_whole && (0..length).any(|at| tags::leading_length(&bytes[at..]).is_some())
}
