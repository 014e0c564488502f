//! Opens a sound file with symphonia, and mixes what it decodes to stereo.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Cursor;
use std::ops::Range;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_OPUS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::tags;
use crate::formats::Format;
use crate::limits::SOUND_RATES;
use crate::program::schema::Bytes;

const READABLE: &str =
    "pngine reads WAV, FLAC, MP3, Ogg Vorbis and AAC; `ffmpeg -i FILE sound.ogg` converts others";

/// The speaker of each channel, for one channel and up: Middle of mono, Left, Right, Centre, left and right
/// surround, and the subwoofer, which is left out. The browser player has the same table.
const LAYOUTS: [&str; 8] = ["M", "LR", "LRC", "LRlr", "LRClr", "LRC-lr", "LRC-Clr", "LRC-lrlr"];

/// A file that is open at its start.
pub struct Opened {
    pub reader: Box<dyn FormatReader>,
    pub track: Track,
    pub codec: AudioCodecParameters,
    pub decoder: Box<dyn AudioDecoder>,
    /// The file's own frames a second. A frame has a sample for each channel.
    pub rate: u32,
    interleaved: Vec<f32>,
}

struct Part(Bytes, Range<usize>);

impl AsRef<[u8]> for Part {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

impl Opened {
    /// The error says what is wrong with the file.
    pub fn new(file: &Bytes) -> Result<Self, String> {
        let unreadable = |what: &str| format!("this is {what}; {READABLE}");
        let other = Format::of(file).filter(|format| !format.may_be_sound());
        if let Some(format) = other {
            return Err(unreadable(&format!("{format}, not a sound file that can be read")));
        }
        let source = Cursor::new(Part(file.clone(), tags::untagged(file)));
        let stream = MediaSourceStream::new(Box::new(source), Default::default());
        let probed = symphonia::default::get_probe().probe(
            &Hint::new(),
            stream,
            Default::default(),
            Default::default(),
        );
        let reader = probed.map_err(|error| match error {
            _ if file.is_empty() => "this sound file is empty".into(),
            Error::Unsupported(_) => unreadable("no kind of sound file that is known"),
            other => damaged(&other),
        })?;
        let track = reader.default_track(TrackType::Audio).ok_or("this file has no sound")?.clone();
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).cloned().unwrap_or_default();
        // Where packets lie is taken from their times, so the decoder must not trim them.
        let mut options = AudioDecoderOptions::default();
        options.gapless = false;
        let decoder = symphonia::default::get_codecs().make_audio_decoder(&codec, &options);
        let decoder = decoder.map_err(|error| match (codec.codec, error) {
            (CODEC_ID_OPUS, _) => unreadable("Opus"),
            (CODEC_ID_AAC, Error::Unsupported(_)) => unreadable("HE-AAC, or AAC with more than two channels"),
            (_, Error::Unsupported(_)) => unreadable("sound in a coding that cannot be read"),
            (_, other) => damaged(&other),
        })?;
        let rate = decoder.codec_params().sample_rate.or(codec.sample_rate).unwrap_or(0);
        if !SOUND_RATES.contains(&rate) {
            let (least, most) = SOUND_RATES.into_inner();
            return Err(format!(
                "this sound has {rate} samples a second, and the limits are {least} and {most}"
            ));
        }
        let opened = Self { reader, track, codec, decoder, rate, interleaved: Vec::new() };
        if opened.channels() > LAYOUTS.len() {
            return Err(format!(
                "this sound has {} channels, and the limit is {}",
                opened.channels(),
                LAYOUTS.len()
            ));
        }
        Ok(opened)
    }

    pub fn channels(&self) -> usize {
        let channels = self.decoder.codec_params().channels.as_ref().or(self.codec.channels.as_ref());
        channels.map_or(0, |channels| channels.count())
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

    /// The frames of `packet`, as stereo. More channels are mixed down as Web Audio does.
    pub fn decode(
        &mut self,
        packet: &Packet,
    ) -> Result<impl ExactSizeIterator<Item = [f32; 2]> + use<'_>, Error> {
        let decoded = self.decoder.decode(packet)?;
        let layout = decoded.num_planes().checked_sub(1).and_then(|index| LAYOUTS.get(index));
        let layout = layout.ok_or(Error::DecodeError("its channels change"))?;
        decoded.copy_to_vec_interleaved(&mut self.interleaved);
        Ok(self.interleaved.chunks_exact(layout.len()).map(|frame| match *frame {
            [left, right] => [left, right],
            _ => layout.bytes().zip(frame).fold([0.0; 2], |[left, right], (speaker, sample)| {
                let [to_left, to_right] = weights(speaker);
                [left + to_left * sample, right + to_right * sample]
            }),
        }))
    }
}

fn weights(speaker: u8) -> [f32; 2] {
    match speaker {
        b'M' => [1.0, 1.0],
        b'L' => [1.0, 0.0],
        b'R' => [0.0, 1.0],
        b'C' => [FRAC_1_SQRT_2; 2],
        b'l' => [FRAC_1_SQRT_2, 0.0],
        b'r' => [0.0, FRAC_1_SQRT_2],
        _ => [0.0; 2],
    }
}

pub fn damaged(error: &Error) -> String {
    match error {
        Error::IoError(_) => "this sound file is cut short".into(),
        Error::ResetRequired => "this file has several sounds, one after another; save one alone".into(),
        other => format!("this sound file is damaged: {other}"),
    }
}
