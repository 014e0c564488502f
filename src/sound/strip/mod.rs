//! Strips a sound file down to the sound that is played, with no tags, cover art or video.
//!
//! A file is read into [`Part`]s. Their packets are then [copied](copy) to the plainest container that browsers decode
//! or, if none of those can express the file's edits or channels, [decoded](transcode) to a WAV. Nothing is re-encoded
//! with loss. Stripping a stripped file changes nothing.

mod adts;
mod container;
mod copy;
mod flac;
mod header;
mod mp3;
mod mp4;
mod ogg;
mod part;
mod pcm;
mod stream;
mod transcode;

use self::part::Part;
use super::error::SoundError;
use super::tags;
use crate::formats::Format;
use crate::limits::{SOUND_PARTS, TRACK_SAMPLES};
use crate::program::SAMPLE_RATE;
use crate::program::schema::Bytes;
use crate::workers;

/// A file that is ready to be stored in a program. Its lengths are at [`SAMPLE_RATE`].
#[derive(Clone)]
pub struct Stripped {
    pub bytes: Bytes,
    pub samples: u32,
    /// How many samples it decodes to before those that are played, and after them.
    pub lead: u32,
    pub tail: u32,
    /// Whether some of the sound was lost to damage in the file that this was made of.
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only the compiler gives warnings"))]
    pub is_damaged: bool,
}

impl Stripped {
    /// The lengths are in frames, of which the file has `rate` a second.
    fn new(bytes: Vec<u8>, rate: u32, [lead, played, tail]: [u64; 3]) -> Self {
        let samples = |frames| rescale(frames, rate, SAMPLE_RATE) as u32;
        let lead = samples(lead);
        let tail = samples(tail);
        Self { bytes: bytes.into(), samples: samples(played).max(1), lead, tail, is_damaged: false }
    }
}

/// The error says what is wrong with the file.
pub fn strip(file: &Bytes) -> Result<Stripped, String> {
    match workers::survive(|| write(&read(file)?)) {
        Ok(stripped) => stripped.map_err(|error| error.to_string()),
        Err(_) => Err(SoundError::Undecodable.to_string()),
    }
}

fn read(file: &Bytes) -> Result<Vec<Part<'_>>, SoundError> {
    if file.is_empty() {
        return Err(SoundError::Empty);
    }
    let body = &file[tags::untagged(file)];
    let mut parts = match Format::of(body) {
        Some(Format::WAV) => vec![pcm::read_wav(body)?],
        Some(Format::AIFF) => vec![pcm::read_aiff(body)?],
        Some(Format::FLAC | Format::OGG | Format::MP4) => vec![container::read(file)?],
        // MP3 and ADTS have no signature, and may start in the middle of a packet.
        None | Some(Format::BINARY | Format::MP3) => match stream::read(file)? {
            Some(parts) => parts,
            None => vec![container::read(file)?],
        },
        Some(other) => return Err(SoundError::Unreadable(other.to_string())),
    };
    parts.retain(|part| !part.played.is_empty());
    Ok(parts)
}

fn write(parts: &[Part<'_>]) -> Result<Stripped, SoundError> {
    if parts.iter().map(|part| part.played.len()).sum::<usize>() > SOUND_PARTS {
        return Err(SoundError::TooManyParts);
    }
    if parts.iter().map(|part| part.played_at(SAMPLE_RATE)).sum::<u64>() > TRACK_SAMPLES.into() {
        return Err(SoundError::TooLong);
    }
    if !parts.iter().any(Part::decodes) {
        return Err(SoundError::Undecodable);
    }
    let copied = if let [part] = parts { copy::copy(part)? } else { None };
    let stripped = match copied {
        Some(copied) => copied,
        None => transcode::to_wav(parts)?,
    };
    Ok(Stripped { is_damaged: parts.iter().any(|part| part.has_lost_packets), ..stripped })
}

/// `count` ticks at `from` a second, as the nearest number of ticks at `to` a second.
fn rescale(count: u64, from: u32, to: u32) -> u64 {
    let scaled = (u128::from(count) * u128::from(to) + u128::from(from / 2)) / u128::from(from.max(1));
    scaled.try_into().unwrap_or(u64::MAX)
}

/// The file name extension for what [`strip`] wrote, if `bytes` look like that.
#[cfg(feature = "compiler")]
pub fn extension(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => "wav",
        [b'f', b'L', b'a', b'C', ..] => "flac",
        [b'O', b'g', b'g', b'S', ..] => "ogg",
        // The first packet follows the ID3 tag. Its header's MPEG layer is 0 in ADTS.
        [b'I', b'D', b'3', _, _, _, 0, 0, 0, length, rest @ ..] => {
            match rest.get(usize::from(*length) + 1)? & 6 {
                0 => "aac",
                _ => "mp3",
            }
        }
        _ => return None,
    })
}
