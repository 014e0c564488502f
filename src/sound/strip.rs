//! Makes of a sound file what is to travel: the same sound, with no tags, cover or video.
//!
//! Packets are copied and never coded again. A stripped file strips to itself.

use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_FLAC, CODEC_ID_MP3, CODEC_ID_VORBIS,
};
use symphonia::core::formats::well_known::{FORMAT_ID_ADTS, FORMAT_ID_ISOMP4, FORMAT_ID_MP3};
use symphonia::core::packet::Packet;

use super::mp4;
use super::ogg::Ogg;
use super::open::{Opened, damaged};
use super::tags::Trim;
use super::wav::{Depth, Wav};
use crate::limits::{FILE_BYTES, TRACK_SAMPLES};
use crate::program::SAMPLE_RATE;
use crate::program::schema::Bytes;
use crate::workers;

/// The frames in a packet of AAC.
const AAC_FRAMES: u64 = 1024;
/// The rates that an ADTS header can state, by their numbers there.
const ADTS_RATES: [u32; 12] =
    [96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8000];

/// A file that is ready to travel. Its lengths are at [`SAMPLE_RATE`].
#[derive(Clone)]
pub struct Stripped {
    pub bytes: Bytes,
    pub samples: u32,
    /// What it decodes to before those samples, and after them.
    pub lead: u32,
    pub tail: u32,
}

/// The error says what is wrong with the file.
pub fn strip(file: &Bytes) -> Result<Stripped, String> {
    workers::survive(|| copy(file)).unwrap_or_else(|_| Err("this sound file is damaged".into()))
}

/// The file name extension for what [`strip`] wrote, if `bytes` look like that.
#[cfg(feature = "compiler")]
pub fn extension(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => "wav",
        [b'f', b'L', b'a', b'C', ..] => "flac",
        [b'O', b'g', b'g', b'S', ..] => "ogg",
        // The tag's length ends its header. The first packet follows, and ADTS has 0 for MPEG's layer.
        [b'I', b'D', b'3', _, _, _, 0, 0, 0, length, rest @ ..] => {
            match rest.get(usize::from(*length) + 1)? & 6 {
                0 => "aac",
                _ => "mp3",
            }
        }
        _ => return None,
    })
}

/// The container that is being written.
enum Output {
    /// Packets end to end, after a header: FLAC, or MP3.
    Plain(Vec<u8>),
    /// AAC, with a header before each packet. The number is its rate's.
    Adts(Vec<u8>, u8),
    Ogg(Ogg),
    Wav(Vec<u8>, Wav),
}

fn copy(file: &Bytes) -> Result<Stripped, String> {
    let mut sound = Opened::new(file)?;
    let rate = u64::from(sound.rate);
    let longest = u64::from(TRACK_SAMPLES) * rate / u64::from(SAMPLE_RATE);
    let too_long = || format!("this sound passes the limit of {} hours", TRACK_SAMPLES / SAMPLE_RATE / 3600);
    // An MP4 may count its time in other units than frames.
    let unit = sound.track.time_base.map(|base| (u128::from(base.numer.get()), u128::from(base.denom.get())));
    let (numerator, denominator) = unit.unwrap_or((1, rate.into()));
    let in_frames = |time: u64| u64::try_from(u128::from(time) * numerator * u128::from(rate) / denominator);
    let in_frames = |time| in_frames(time).unwrap_or(u64::MAX);

    let mut output = Output::new(&sound)?;
    let (mut decoded, mut timed, mut is_proven) = (0, 0_u64, false);
    while let Some(packet) = sound.next_packet().map_err(|error| damaged(&error))? {
        // One packet that decodes shows that the file is what it claims. A bad one later is played as silence.
        is_proven = is_proven || sound.decode(&packet).is_ok();
        decoded += output.add(&packet, &mut sound)?;
        timed = timed.saturating_add(packet.dur.get());
        if decoded > longest {
            return Err(too_long());
        }
    }
    if !is_proven || decoded == 0 {
        return Err("this sound file is damaged, or has no sound in it".into());
    }
    let format = sound.reader.format_info().format;
    // With no header to state it, the length of a bare stream is only symphonia's guess.
    let is_guess = format == FORMAT_ID_ADTS || format == FORMAT_ID_MP3 && sound.track.delay.is_none();
    let stated = sound.track.num_frames.filter(|_| !is_guess).map(in_frames);
    if let Some(stated) = stated.filter(|stated| *stated > decoded + rate) {
        let [stated, found] = [stated, decoded].map(|frames| frames as f64 / rate as f64);
        return Err(format!("this sound file is cut short: it claims {stated:.1} s, and has {found:.1} s"));
    }

    let is_lossy_stream = matches!(sound.codec.codec, CODEC_ID_MP3 | CODEC_ID_AAC);
    let (lead, frames) = match Trim::from_tag(file) {
        _ if !is_lossy_stream => (0, decoded),
        Some(trim) => (trim.lead.into(), trim.frames.into()),
        None if format == FORMAT_ID_ISOMP4 => {
            let lead = mp4::lead(file).unwrap_or(0);
            (in_frames(lead), in_frames(timed.saturating_sub(lead)))
        }
        None => (sound.track.delay.unwrap_or(0).into(), stated.unwrap_or(decoded)),
    };
    let lead = lead.min(decoded - 1);
    let frames = frames.clamp(1, decoded - lead);
    let trim = u32::try_from(lead).and_then(|lead| Ok(Trim { lead, frames: frames.try_into()? }));
    let tag = if is_lossy_stream { trim.map_err(|_| too_long())?.to_tag() } else { Vec::new() };

    let samples = |frames: u64| ((frames * u64::from(SAMPLE_RATE) + rate / 2) / rate) as u32;
    Ok(Stripped {
        bytes: tag.into_iter().chain(output.finish(decoded)).collect(),
        samples: samples(frames).max(1),
        lead: samples(lead),
        tail: samples(decoded - lead - frames),
    })
}

impl Output {
    fn new(sound: &Opened) -> Result<Self, String> {
        let headers = sound.codec.extra_data.as_deref().unwrap_or_default();
        Ok(match sound.codec.codec {
            CODEC_ID_MP3 => Self::Plain(Vec::new()),
            // The one block of metadata is the stream's own, of 34 bytes.
            CODEC_ID_FLAC => Self::Plain([b"fLaC\x80\0\0\x22", headers].concat()),
            CODEC_ID_VORBIS => Self::Ogg(Ogg::new(headers)),
            CODEC_ID_AAC => {
                let number = ADTS_RATES.iter().position(|rate| *rate == sound.rate);
                Self::Adts(
                    Vec::new(),
                    number.ok_or("this AAC has a rate that browsers cannot be told")? as u8,
                )
            }
            _ => {
                let depth = match sound.codec.bits_per_sample {
                    Some(0..=16) => Depth::Int16,
                    Some(17..=24) => Depth::Int24,
                    _ => Depth::Float,
                };
                Self::Wav(
                    vec![0; Wav::HEADER_BYTES],
                    Wav { rate: sound.rate, is_mono: sound.channels() == 1, depth },
                )
            }
        })
    }

    /// Returns the frames that a decoder makes of the packet.
    fn add(&mut self, packet: &Packet, sound: &mut Opened) -> Result<u64, String> {
        match self {
            Self::Plain(bytes) => {
                bytes.extend_from_slice(&packet.data);
                // symphonia is not consistent about counting an MP3's delay and padding in a packet's duration.
                Ok(match (sound.codec.codec, sound.rate) {
                    (CODEC_ID_MP3, 32_000..) => 1152,
                    (CODEC_ID_MP3, _) => 576,
                    _ => packet.dur.get().min(u32::MAX.into()),
                })
            }
            Self::Adts(bytes, rate_number) => {
                bytes.extend(adts_header(*rate_number, sound.channels(), packet.data.len())?);
                bytes.extend_from_slice(&packet.data);
                Ok(AAC_FRAMES)
            }
            Self::Ogg(ogg) => {
                ogg.add(&packet.data, packet.dur.get());
                Ok(packet.dur.get())
            }
            Self::Wav(bytes, _) if bytes.len() > FILE_BYTES => Err(format!(
                "this sound passes the limit of {} MiB; save it as FLAC or Ogg",
                FILE_BYTES >> 20
            )),
            Self::Wav(bytes, wav) => {
                let frames = sound.decode(packet).map_err(|error| damaged(&error))?;
                let count = frames.len();
                wav.append(frames, bytes);
                Ok(count as u64)
            }
        }
    }

    fn finish(self, frames: u64) -> Vec<u8> {
        match self {
            Self::Plain(bytes) | Self::Adts(bytes, _) => bytes,
            Self::Ogg(ogg) => ogg.finish(),
            Self::Wav(mut bytes, wav) => {
                bytes.splice(..Wav::HEADER_BYTES, wav.header(frames).unwrap_or_default());
                bytes
            }
        }
    }
}

/// The header of one packet of low-complexity AAC, with no checksum (ISO/IEC 14496-3, 1.A.2.2).
fn adts_header(rate_number: u8, channels: usize, packet_bytes: usize) -> Result<[u8; 7], String> {
    let length = packet_bytes as u64 + 7;
    if length >= 1 << 13 {
        return Err("this sound file is damaged: a packet is too long".into());
    }
    // Each field is a value and its width in bits: the sync word and version, the profile, the rate, the channels,
    // the length, and the mark of a variable bit rate.
    let fields =
        [(0xFFF1, 16), (1, 2), (rate_number.into(), 4), (channels as u64, 4), (length, 17), (0x7FF << 2, 13)];
    let [_, header @ ..] =
        fields.into_iter().fold(0_u64, |bits, (value, width)| bits << width | value).to_be_bytes();
    Ok(header)
}
