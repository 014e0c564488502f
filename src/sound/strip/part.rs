//! A sound file once it has been read: its packets, and which of their frames are played.

use std::borrow::Cow;
use std::ops::Range;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters};

use super::{mp3, rescale};
use crate::limits::TRACK_SAMPLES;
use crate::program::SAMPLE_RATE;
use crate::sound::codec::Codec;
use crate::sound::downmix::Downmix;
use crate::sound::error::SoundError;

/// A stretch of a file that has one codec, rate and set of channels. Most files are one part.
pub struct Part<'a> {
    pub parameters: AudioCodecParameters,
    /// Frames a second.
    pub rate: u32,
    pub downmix: Downmix,
    pub packets: Vec<Packet<'a>>,
    /// The frames that are played, in order, out of those that the packets decode to.
    pub played: Vec<Range<u64>>,
    /// Whether some of its packets were too damaged to be found.
    pub has_lost_packets: bool,
}

pub struct Packet<'a> {
    pub data: Cow<'a, [u8]>,
    /// The frames that it decodes to, counted from the start of its part.
    pub frames: Range<u64>,
}

/// The parameters of a codec that needs no extra data.
pub fn parameters(codec: AudioCodecId, rate: u32, channels: u16) -> AudioCodecParameters {
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(codec).with_sample_rate(rate).with_channels(Channels::Discrete(channels));
    parameters
}

impl<'a> Part<'a> {
    /// A part with no packets yet, if there is a decoder for these parameters.
    pub fn new(parameters: AudioCodecParameters) -> Result<Self, SoundError> {
        let Codec { rate, downmix, .. } = Codec::new(&parameters)?;
        Ok(Self {
            parameters,
            rate,
            downmix,
            packets: Vec::new(),
            played: Vec::new(),
            has_lost_packets: false,
        })
    }

    /// Adds a packet that decodes to that many frames.
    pub fn push(&mut self, data: impl Into<Cow<'a, [u8]>>, frames: u32) -> Result<(), SoundError> {
        // This only bounds memory. The real limit is on what is played, so an extra minute is allowed for padding.
        let longest = u64::from(TRACK_SAMPLES / SAMPLE_RATE + 60) * u64::from(self.rate);
        let frames = self.frames()..self.frames() + u64::from(frames);
        if frames.end > longest {
            return Err(SoundError::TooLong);
        }
        self.packets.push(Packet { data: data.into(), frames });
        Ok(())
    }

    /// How many frames its packets decode to.
    pub fn frames(&self) -> u64 {
        self.packets.last().map_or(0, |packet| packet.frames.end)
    }

    /// Appends `frames` to what is played, cut at the end of the packets.
    pub fn play(&mut self, frames: Range<u64>) {
        let frames = frames.start..frames.end.min(self.frames());
        match self.played.last_mut() {
            _ if frames.is_empty() => {}
            Some(last) if last.end == frames.start => last.end = frames.end,
            _ => self.played.push(frames),
        }
    }

    /// How many frames are played, once they are converted to `rate`.
    pub fn played_at(&self, rate: u32) -> u64 {
        self.played.iter().map(|frames| rescale(frames.end - frames.start, self.rate, rate)).sum()
    }

    /// Refuses a file whose header claims over a second more than it has.
    pub fn check_length(&self, claimed: u64) -> Result<(), SoundError> {
        if claimed <= self.frames() + u64::from(self.rate) {
            return Ok(());
        }
        let [claimed, found] = [claimed, self.frames()].map(|frames| frames as f64 / f64::from(self.rate));
        Err(SoundError::CutShort { claimed, found })
    }

    /// A new decoder for its packets.
    pub fn codec(&self) -> Result<Codec, SoundError> {
        let mut codec = Codec::new(&self.parameters)?;
        codec.downmix = self.downmix.clone();
        Ok(codec)
    }

    /// One packet that decodes shows that the file is what it claims. A bad one elsewhere is played as silence.
    pub fn decodes(&self) -> bool {
        self.codec()
            .is_ok_and(|mut codec| self.packets.iter().any(|packet| codec.decode(&packet.data).is_ok()))
    }

    pub fn is_mp3_or_aac(&self) -> bool {
        matches!(self.parameters.codec, CODEC_ID_MP3 | CODEC_ID_AAC)
    }

    /// The packets that a decoder needs in order to give `frames`, which are played.
    pub fn packets_for(&self, frames: &Range<u64>) -> &[Packet<'a>] {
        let mut first = self.packets.partition_point(|packet| packet.frames.end <= frames.start);
        let mut end = self.packets.partition_point(|packet| packet.frames.start < frames.end);
        if self.is_mp3_or_aac() {
            // A packet's transform overlaps those before it, and a resampler reads a little past the last frame.
            first = first.saturating_sub(2);
            end = (end + 1).min(self.packets.len());
        }
        if self.parameters.codec == CODEC_ID_MP3 {
            first -= mp3::reservoir_packets(self.packets[..first].iter().map(|packet| packet.data.len()));
        }
        &self.packets[first..end]
    }
}
