//! Copies packets to the plainest container that browsers decode.

use std::ops::Range;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_FLAC, CODEC_ID_VORBIS};

use super::ogg::Ogg;
use super::part::Part;
use super::{Stripped, adts, flac};
use crate::sound::downmix::Downmix;
use crate::sound::error::SoundError;
use crate::sound::tags::Trim;

/// `None` if no such container can express the part's edits or its layout of channels.
pub fn copy(part: &Part<'_>) -> Result<Option<Stripped>, SoundError> {
    let [played] = &part.played[..] else { return Ok(None) };
    if part.is_mp3_or_aac() {
        return raw_stream(part, played).map(Some);
    }
    let has_standard_speakers = Downmix::standard(part.downmix.channels()).as_ref() == Some(&part.downmix);
    if *played != (0..part.frames()) || !has_standard_speakers {
        return Ok(None);
    }
    let headers = part.parameters.extra_data.as_deref().unwrap_or_default();
    let bytes = match part.parameters.codec {
        CODEC_ID_FLAC => flac::write(headers, &part.packets)?,
        CODEC_ID_VORBIS => {
            let mut ogg = Ogg::new(headers);
            for packet in &part.packets {
                ogg.add(&packet.data, packet.frames.end - packet.frames.start);
            }
            ogg.finish()
        }
        _ => return Ok(None),
    };
    Ok(Some(Stripped::new(bytes, part.rate, [0, part.frames(), 0])))
}

/// MP3 or AAC, after a tag that says which frames are played. Packets that those do not need are left out.
fn raw_stream(part: &Part<'_>, played: &Range<u64>) -> Result<Stripped, SoundError> {
    let packets = part.packets_for(played);
    let (first, last) = packets.first().zip(packets.last()).ok_or(SoundError::Undecodable)?;
    let lead = played.start - first.frames.start;
    let frames = played.end - played.start;
    let tail = last.frames.end - played.end;
    let narrow = |frames: u64| u32::try_from(frames).map_err(|_| SoundError::TooLong);
    let mut bytes = Trim { lead: narrow(lead)?, frames: narrow(frames)? }.to_tag();
    for packet in packets {
        if part.parameters.codec == CODEC_ID_AAC {
            bytes.extend(adts::header(part.rate, part.downmix.channels(), packet.data.len())?);
        }
        bytes.extend_from_slice(&packet.data);
    }
    Ok(Stripped::new(bytes, part.rate, [lead, frames, tail]))
}
