//! Opens a sound file with symphonia.

use std::io::Cursor;
use std::ops::Range;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::codec::Codec;
use super::error::SoundError;
use super::tags;
use crate::program::schema::Bytes;

/// A file that is open at its start.
pub struct Opened {
    pub reader: Box<dyn FormatReader>,
    pub track: Track,
    pub parameters: AudioCodecParameters,
    pub codec: Codec,
}

struct Slice(Bytes, Range<usize>);

impl AsRef<[u8]> for Slice {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

impl Opened {
    pub fn new(file: &Bytes) -> Result<Self, SoundError> {
        let source = Cursor::new(Slice(file.clone(), tags::untagged(file)));
        let stream = MediaSourceStream::new(Box::new(source), Default::default());
        let probed = symphonia::default::get_probe().probe(
            &Hint::new(),
            stream,
            Default::default(),
            Default::default(),
        );
        let reader = probed.map_err(|error| match error {
            Error::Unsupported(_) => SoundError::Unreadable("no kind of sound file that is known".into()),
            other => other.into(),
        })?;
        let track = reader.default_track(TrackType::Audio).ok_or(SoundError::NoSound)?.clone();
        let parameters = track.codec_params.as_ref().and_then(|it| it.audio()).cloned().unwrap_or_default();
        Ok(Self { reader, track, codec: Codec::new(&parameters)?, parameters })
    }

    /// The next packet of the sound, or `None` at the end of the file.
    pub fn next_packet(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Err(Error::IoError(_)) => return Ok(None),
                result => return result,
            }
        }
    }
}
