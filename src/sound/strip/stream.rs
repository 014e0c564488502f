//! Reads a bare stream of MP3 or AAC, which is packets end to end.
//!
//! People join such files with `cat`, so a stream may change its format, and have tags in its middle. symphonia's
//! readers go by the first packet alone, and take for a packet whatever looks like one, even inside a cover.

use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;

use super::adts;
use super::header::{Coding, Header};
use super::mp3::{self, Info};
use super::part::{self, Part};
use crate::limits::SOUND_PARTS;
use crate::sound::codec::unsupported;
use crate::sound::error::SoundError;
use crate::sound::tags::{self, Trim};

/// The most frames that follow what is heard of a stripped file: an encoder's padding, or the packets at a cut.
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
    let (mut parts, mut coding) = (Vec::<Part<'_>>::new(), None);
    // The delay of the first of the joined files; and the tag of the last, with the frame of its part that follows it.
    let (mut delay, mut last_info) = (0, None);
    for Found { header, packet, follows_junk } in &mut packets {
        let is_first = parts.is_empty();
        if coding.replace(header.coding) != Some(header.coding) {
            if parts.len() == SOUND_PARTS {
                return Err(SoundError::TooManyParts);
            }
            parts.push(new_part(header.coding)?);
            last_info = None;
        }
        let part = parts.last_mut().ok_or(SoundError::Undecodable)?;
        let info = if header.coding.codec == CODEC_ID_MP3 { Info::parse(packet, &header) } else { None };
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
        part.hear(start..if index == last_index { end } else { part.frames() });
    }
    Ok(Some(parts))
}

fn new_part<'a>(coding: Coding) -> Result<Part<'a>, SoundError> {
    if !coding.is_supported {
        return Err(unsupported(coding.codec));
    }
    Part::new(part::parameters(coding.codec, coding.rate, coding.channels.into()))
}

/// The packets of a stream. Tags, and bytes of no known kind, are passed over.
struct Packets<'a> {
    rest: &'a [u8],
    /// Of the packet that ends where `rest` begins.
    previous: Option<Coding>,
    ends_inside_packet: bool,
}

struct Found<'a> {
    header: Header,
    packet: &'a [u8],
    /// Whether bytes of no known kind come before it, with no tag among them to mark the start of another file.
    follows_junk: bool,
}

impl<'a> Iterator for Packets<'a> {
    type Item = Found<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut has_junk, mut has_tag) = (false, false);
        while !self.rest.is_empty() {
            let previous = self.previous.take();
            if let Some(header) = Header::parse(self.rest)
                && (previous == Some(header.coding) || starts_run(self.rest, header.coding))
            {
                let Some((packet, after)) = self.rest.split_at_checked(header.length) else {
                    self.ends_inside_packet = true;
                    return None;
                };
                if !runs_into_tag(self.rest, header.length) {
                    (self.rest, self.previous) = (after, Some(header.coding));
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

/// Whether `bytes` start with several packets of one coding, or with fewer that end where the sound does. One header
/// alone proves little, since any large file has bytes that look like one.
fn starts_run(mut bytes: &[u8], coding: Coding) -> bool {
    const PACKETS: usize = 3;

    for index in 0..PACKETS {
        if ends_sound(bytes) {
            return true;
        }
        let Some(header) = Header::parse(bytes).filter(|header| header.coding == coding) else {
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
