//! What can be wrong with a sound file.

use symphonia::core::errors::Error;

use super::downmix::MOST_CHANNELS;
use crate::limits::{FILE_BYTES, SOUND_PARTS, SOUND_RATES, TRACK_SAMPLES};
use crate::program::SAMPLE_RATE;

#[derive(Debug, thiserror::Error)]
pub enum SoundError {
    #[error("this sound file is empty")]
    Empty,
    #[error("this file has no sound")]
    NoSound,
    /// The text names the format or the codec.
    #[error(
        "this is {0}; pngine reads WAV, AIFF, FLAC, MP3, Ogg Vorbis and AAC; \
         `ffmpeg -i FILE sound.ogg` converts others"
    )]
    Unreadable(String),
    #[error("this file has several sounds, one after another; save one alone")]
    Chained,
    #[error("this sound file is cut short")]
    EndsEarly,
    /// The lengths are in seconds.
    #[error("this sound file is cut short: it claims {claimed:.1} s, and has {found:.1} s")]
    CutShort { claimed: f64, found: f64 },
    #[error("this sound file is damaged: {0}")]
    Damaged(String),
    #[error("this sound file is damaged, or has no sound in it")]
    Undecodable,
    #[error(
        "this sound has {0} samples a second, and the limits are {least} and {most}",
        least = SOUND_RATES.start(),
        most = SOUND_RATES.end()
    )]
    Rate(u32),
    #[error("this sound has {0} channels, and the limit is {MOST_CHANNELS}")]
    Channels(usize),
    #[error("this sound passes the limit of {} hours", TRACK_SAMPLES / SAMPLE_RATE / 3600)]
    TooLong,
    #[error(
        "this sound would pass the limit of {} MiB once stored; `ffmpeg -i FILE -ac 2 sound.ogg` makes it smaller",
        FILE_BYTES >> 20
    )]
    TooLarge,
    #[error(
        "this sound passes the limit of {SOUND_PARTS} edits or changes of format; \
         `ffmpeg -i FILE sound.ogg` makes one piece of it"
    )]
    TooManyParts,
}

impl From<Error> for SoundError {
    fn from(error: Error) -> Self {
        match error {
            Error::IoError(_) => Self::EndsEarly,
            Error::ResetRequired => Self::Chained,
            other => Self::Damaged(other.to_string()),
        }
    }
}
