//! Reads the containers that symphonia opens: FLAC, Ogg and MP4.

use symphonia::core::codecs::audio::CODEC_ID_NULL_AUDIO;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_FLAC, CODEC_ID_MP2, CODEC_ID_MP3, CODEC_ID_VORBIS,
};
use symphonia::core::formats::well_known::{FORMAT_ID_FLAC, FORMAT_ID_ISOMP4, FORMAT_ID_OGG};
use symphonia::core::meta::RawValue;

use super::part::{Packet, Part};
use super::{adts, flac, mp3, mp4, rescale};
use crate::limits::FILE_BYTES;
use crate::program::schema::Bytes;
use crate::sound::codec::unsupported;
use crate::sound::error::SoundError;
use crate::sound::open::Opened;
use crate::sound::tags;

/// How many frames an undamaged Ogg's timestamps may be off by. It is Vorbis's longest usual block.
const OGG_TOLERANCE: u64 = 2048;

pub fn read(file: &Bytes) -> Result<Part<'_>, SoundError> {
    let body = &file[tags::untagged(file)];
    let mut opened = match Opened::new(file) {
        // symphonia skips a track whose codec it does not know.
        Err(SoundError::NoSound) if mp4::has_sound(body) => return Err(unsupported(CODEC_ID_NULL_AUDIO)),
        opened => opened?,
    };
    let format = opened.reader.format_info().format;
    if format == FORMAT_ID_FLAC && flac::is_chained(body) {
        return Err(SoundError::Chained);
    }
    if let Some(codec) = mp4::big_endian_codec(body, opened.track.id) {
        opened.parameters.codec = codec;
    }
    let mut part = Part::new(opened.parameters.clone())?;
    if part.parameters.codec == CODEC_ID_FLAC
        && let Some(mask) = channel_mask(&mut opened)
    {
        part.downmix = part.downmix.with_mask(mask);
    }
    if format == FORMAT_ID_FLAC {
        flac::read(body, opened.track.num_frames, &mut part)?;
        return Ok(part);
    }
    // An MP4 may count its time in other units than frames.
    let timescale = opened.track.time_base.map_or(part.rate, |base| base.denom.get() / base.numer.get());
    // When each packet starts, and then when the last one ends.
    let mut times = vec![0_u64];
    let mut time = 0_u64;
    let mut cut_off = 0;
    let mut memory = 0;
    let mut previous_end = None::<i64>;
    while let Some(packet) = opened.next_packet()? {
        // An MP4's tables can name the same bytes any number of times, so the file's size is no bound.
        memory += packet.data.len() + size_of::<Packet<'_>>();
        if memory > 2 * FILE_BYTES {
            return Err(SoundError::TooLarge);
        }
        let frames = match part.parameters.codec {
            CODEC_ID_AAC => Some(adts::FRAMES),
            // An MP4 has one name for all three layers of MPEG audio.
            CODEC_ID_MP3 if mp3::is_layer_2(&packet.data) && part.packets.is_empty() => {
                return Err(unsupported(CODEC_ID_MP2));
            }
            CODEC_ID_MP3 => mp3::parse(&packet.data).map(|header| header.frames),
            CODEC_ID_FLAC => flac::frames(&packet.data),
            _ => rescale(packet.dur.get(), timescale, part.rate).try_into().ok(),
        };
        time = time.saturating_add(packet.dur.get());
        let end = packet
            .pts
            .get()
            .saturating_add_unsigned(packet.trim_start.get().saturating_add(packet.dur.get()));
        // symphonia skips an Ogg page whose checksum is wrong, and the timestamps then jump.
        if format == FORMAT_ID_OGG
            && let Some(previous_end) = previous_end
        {
            part.has_lost_packets |= packet.pts.get() > previous_end.saturating_add_unsigned(OGG_TOLERANCE);
        }
        previous_end = Some(end);
        if format == FORMAT_ID_OGG && end <= 0 {
            // What lies before time 0 has been cut off (Vorbis I, A.2). Vorbis needs the last such packet, which gives
            // no frames when it comes first.
            cut_off = time;
            part.packets.clear();
            if part.parameters.codec == CODEC_ID_VORBIS {
                part.push(packet.data.into_vec(), 0)?;
            }
        } else if let Some(frames) = frames {
            times.push(time);
            part.push(packet.data.into_vec(), frames)?;
        }
    }

    if let Some(claimed) = opened.track.num_frames {
        let claimed = rescale(claimed.saturating_sub(cut_off), timescale, part.rate);
        part.check_length(claimed)?;
        part.has_lost_packets |= format == FORMAT_ID_OGG && claimed > part.frames() + OGG_TOLERANCE;
    }
    if format != FORMAT_ID_ISOMP4 {
        part.play(0..part.frames());
        return Ok(part);
    }
    for edit in mp4::edits(body, opened.track.id, timescale, time) {
        let [start, end] = [edit.start, edit.end].map(|time| frame_at(&part, &times, timescale, time));
        part.play(start..end);
    }
    Ok(part)
}

/// The frame that plays at `time`, given when each packet starts.
fn frame_at(part: &Part<'_>, times: &[u64], timescale: u32, time: u64) -> u64 {
    let index = times.partition_point(|start| *start < time).saturating_sub(1);
    let Some(Packet { frames, .. }) = part.packets.get(index) else { return part.frames() };
    frames.start.saturating_add(rescale(time - times[index], timescale, part.rate)).min(frames.end)
}

/// The tag in which a FLAC names its speakers, if they are not the standard ones (RFC 9639, 8.6.2).
fn channel_mask(opened: &mut Opened) -> Option<u32> {
    let mut metadata = opened.reader.metadata();
    let mut tags = metadata.skip_to_latest()?.media.tags.iter().map(|tag| &tag.raw);
    let tag = tags.find(|tag| tag.key.eq_ignore_ascii_case("WAVEFORMATEXTENSIBLE_CHANNEL_MASK"))?;
    let RawValue::String(text) = &tag.value else { return None };
    u32::from_str_radix(text.to_ascii_lowercase().strip_prefix("0x")?, 16).ok()
}
