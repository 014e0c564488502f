//! Decodes packets with symphonia, and mixes their channels to stereo.

use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_AC3, CODEC_ID_ALAC, CODEC_ID_EAC3, CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_OPUS,
};
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use super::downmix::Downmix;
use super::error::SoundError;
use crate::limits::SOUND_RATES;

pub struct Codec {
    decoder: Box<dyn AudioDecoder>,
    /// Frames a second. A frame has a sample for each channel.
    pub rate: u32,
    pub downmix: Downmix,
    interleaved: Vec<f32>,
}

impl Codec {
    pub fn new(parameters: &AudioCodecParameters) -> Result<Self, SoundError> {
        // Callers count frames from the start of the first packet, so the decoder must not trim any.
        let options = AudioDecoderOptions::default().gapless(false);
        let decoder = match symphonia::default::get_codecs().make_audio_decoder(parameters, &options) {
            Ok(decoder) => decoder,
            Err(Error::Unsupported(_)) => return Err(unsupported(parameters.codec)),
            Err(error) => return Err(error.into()),
        };
        let found = decoder.codec_params();
        let rate = found.sample_rate.or(parameters.sample_rate).unwrap_or(0);
        if !SOUND_RATES.contains(&rate) {
            return Err(SoundError::Rate(rate));
        }
        // symphonia gives no channels for an MP3 in an MP4, so it counts as stereo until a packet is decoded.
        let channels = found.channels.as_ref().or(parameters.channels.as_ref()).map_or(2, |it| it.count());
        let downmix = Downmix::standard(channels).ok_or(SoundError::Channels(channels))?;
        Ok(Self { decoder, rate, downmix, interleaved: Vec::new() })
    }

    /// Clears the decoder's state, as is needed after a seek.
    pub fn reset(&mut self) {
        self.decoder.reset();
    }

    /// The frames of `packet`, as stereo.
    pub fn decode(&mut self, packet: &[u8]) -> Result<impl Iterator<Item = [f32; 2]> + use<'_>, Error> {
        let decoded = self.decoder.decode_ref(&PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, packet))?;
        // Each packet of an MP3 states its own channels.
        if decoded.num_planes() != self.downmix.channels() {
            self.downmix =
                Downmix::standard(decoded.num_planes()).ok_or(Error::DecodeError("its channels change"))?;
        }
        decoded.copy_to_vec_interleaved(&mut self.interleaved);
        Ok(self.interleaved.chunks_exact(self.downmix.channels()).map(|frame| self.downmix.apply(frame)))
    }
}

/// The error for a codec that has no decoder here.
pub fn unsupported(codec: AudioCodecId) -> SoundError {
    let name = match codec {
        CODEC_ID_OPUS => "Opus",
        CODEC_ID_AAC => "HE-AAC or another extended AAC, or AAC with more than two channels",
        CODEC_ID_ALAC => "Apple Lossless (ALAC)",
        CODEC_ID_AC3 | CODEC_ID_EAC3 => "Dolby Digital (AC-3)",
        CODEC_ID_MP1 => "MP1",
        CODEC_ID_MP2 => "MP2",
        _ => "sound in a coding that cannot be read",
    };
    SoundError::Unreadable(name.into())
}
