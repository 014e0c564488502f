//! Finds the samples of a WAV or an AIFF file.
//!
//! A program that writes to a pipe, or that is stopped, leaves the lengths in the header wrong. symphonia's readers
//! refuse such a file, and do not know RF64. This reader ignores the length in the RIFF header, and the tags.

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_PCM_ALAW, CODEC_ID_PCM_F32BE, CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F64BE, CODEC_ID_PCM_F64LE,
    CODEC_ID_PCM_MULAW, CODEC_ID_PCM_S8, CODEC_ID_PCM_S16BE, CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S24BE,
    CODEC_ID_PCM_S24LE, CODEC_ID_PCM_S32BE, CODEC_ID_PCM_S32LE, CODEC_ID_PCM_U8,
};

use super::part::{self, Part};
use crate::sound::error::SoundError;
use crate::sound::tags;

/// A writer that does not know the length states 0, or about the most that 31 or 32 bits hold. The least such number
/// is the one that sox puts in an AIFF.
const UNKNOWN_LENGTH: u64 = 0x7F00_0000;

pub fn read_wav(file: &[u8]) -> Result<Part<'_>, SoundError> {
    const EXTENSIBLE: u64 = 0xFFFE;

    let order = if file.starts_with(b"RIFX") { ByteOrder::Big } else { ByteOrder::Little };
    let chunks = Chunks { file, order };
    let header = chunks.find(b"fmt ").ok_or_else(|| missing("fmt"))?.body();
    let field = |at, bytes| order.number(header, at, bytes).ok_or(SoundError::EndsEarly);
    let mut tag = field(0, 2)?;
    let stored_bits = field(14, 2)? as u32;
    let mut bits = stored_bits;
    let mut mask = 0;
    if tag == EXTENSIBLE {
        bits = field(18, 2)? as u32;
        mask = field(20, 4)? as u32;
        tag = field(24, 2)?;
    }
    let sample_type = match tag {
        1 if stored_bits <= 8 => SampleType::Unsigned,
        1 => SampleType::Signed,
        3 => SampleType::Float,
        6 => SampleType::ALaw,
        7 => SampleType::MuLaw,
        2 | 0x11 => return Err(SoundError::Unreadable("a WAV of ADPCM".into())),
        0x55 => return Err(SoundError::Unreadable("a WAV with an MP3 inside".into())),
        _ => return Err(SoundError::Unreadable(format!("a WAV in the coding {tag:#06x}"))),
    };
    let mut data = chunks.find(b"data").ok_or_else(|| missing("data"))?;
    // RF64 has the length in a chunk of its own, with 64 bits.
    if data.length == u64::from(u32::MAX) {
        let long = chunks.find(b"ds64").and_then(|sizes| order.number(sizes.body(), 8, 8));
        data.length = long.unwrap_or(data.length);
    }
    let channels = field(2, 2)? as u16;
    let rate = field(4, 4)? as u32;
    SampleLayout { sample_type, order, bytes: stored_bits.div_ceil(8), bits, channels, rate, mask }
        .read(chunks.samples(data, 0))
}

pub fn read_aiff(file: &[u8]) -> Result<Part<'_>, SoundError> {
    let chunks = Chunks { file, order: ByteOrder::Big };
    let header = chunks.find(b"COMM").ok_or_else(|| missing("COMM"))?.body();
    let field = |at, bytes| ByteOrder::Big.number(header, at, bytes).ok_or(SoundError::EndsEarly);
    let bits = field(6, 2)? as u32;
    // Only AIFF-C names a compression type.
    let (sample_type, order, bits) = match header.get(18..22).unwrap_or(b"NONE") {
        b"NONE" | b"twos" | b"in24" | b"in32" => (SampleType::Signed, ByteOrder::Big, bits),
        b"sowt" => (SampleType::Signed, ByteOrder::Little, bits),
        b"raw " => (SampleType::Unsigned, ByteOrder::Big, bits),
        b"fl32" | b"FL32" => (SampleType::Float, ByteOrder::Big, 32),
        b"fl64" | b"FL64" => (SampleType::Float, ByteOrder::Big, 64),
        b"alaw" | b"ALAW" => (SampleType::ALaw, ByteOrder::Big, 8),
        b"ulaw" | b"ULAW" => (SampleType::MuLaw, ByteOrder::Big, 8),
        other => {
            return Err(SoundError::Unreadable(format!("an AIFF in the coding `{}`", other.escape_ascii())));
        }
    };
    // The rate is a float of 80 bits: a biased exponent, and a mantissa with 63 bits after its point.
    let rate = (field(10, 8)? as f64 * 2_f64.powi(field(8, 2)? as i32 - 16_383 - 63)).round() as u32;
    let mask = chunks.find(b"CHAN").and_then(|layout| core_audio_mask(layout.body())).unwrap_or(0);
    let data = chunks.find(b"SSND").ok_or_else(|| missing("SSND"))?;
    // The chunk starts with two numbers. The first is how many more bytes come before the samples.
    let skipped = 8 + ByteOrder::Big.number(data.rest, 0, 4).ok_or(SoundError::EndsEarly)?;
    let channels = field(0, 2)? as u16;
    SampleLayout { sample_type, order, bytes: bits.div_ceil(8), bits, channels, rate, mask }
        .read(chunks.samples(data, skipped))
}

fn missing(chunk: &str) -> SoundError {
    SoundError::Damaged(format!("it has no `{chunk}` chunk"))
}

/// The WAV channel mask for a Core Audio channel layout, unless that has the standard speakers or another order.
fn core_audio_mask(layout: &[u8]) -> Option<u32> {
    Some(match ByteOrder::Big.number(layout, 0, 2)? {
        1 => ByteOrder::Big.number(layout, 4, 4)? as u32, // a mask follows
        115 => 0x107,                                     // 4.0
        126 => 0xFF,                                      // 7.1, with five speakers in front
        131 => 0x103,                                     // stereo, and one speaker behind
        133 => 0xB,                                       // 2.1
        134 => 0x10B,                                     // 2.1, and one speaker behind
        135 => 0x3B,                                      // 2.1, and two speakers behind
        136 => 0xF,                                       // 3.1
        137 => 0x10F,                                     // 4.1
        _ => return None,
    })
}

#[derive(Clone, Copy)]
enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    fn number(self, bytes: &[u8], at: usize, count: usize) -> Option<u64> {
        let bytes = bytes.get(at..at + count)?.iter();
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        Some(match self {
            Self::Little => bytes.rfold(0, append),
            Self::Big => bytes.fold(0, append),
        })
    }
}

#[derive(Clone, Copy)]
struct Chunks<'a> {
    file: &'a [u8],
    order: ByteOrder,
}

struct Chunk<'a> {
    /// The length that it states.
    length: u64,
    /// All that follows its header.
    rest: &'a [u8],
}

impl<'a> Chunk<'a> {
    fn body(&self) -> &'a [u8] {
        &self.rest[..self.length.min(self.rest.len() as u64) as usize]
    }
}

/// The bytes of a file's samples, and how many of them its header claims.
struct Samples<'a> {
    bytes: &'a [u8],
    claimed: u64,
}

impl<'a> Chunks<'a> {
    fn first_in(self, bytes: &'a [u8]) -> Option<(&'a [u8], Chunk<'a>)> {
        Some((bytes.get(..4)?, Chunk { length: self.order.number(bytes, 4, 4)?, rest: bytes.get(8..)? }))
    }

    fn find(self, wanted: &[u8; 4]) -> Option<Chunk<'a>> {
        let mut rest = self.file.get(12..)?;
        loop {
            let (name, chunk) = self.first_in(rest)?;
            if name == wanted {
                return Some(chunk);
            }
            rest = &chunk.rest[chunk.body().len()..];
            // A chunk of odd length is followed by a byte of padding, which some writers forget.
            if chunk.length % 2 == 1 && !starts_with_known_chunk(rest) {
                rest = rest.get(1..)?;
            }
        }
    }

    /// The samples in `data`, which follow `skipped` bytes of it.
    fn samples(self, data: Chunk<'a>, skipped: u64) -> Samples<'a> {
        let after = |bytes: &'a [u8]| &bytes[skipped.min(bytes.len() as u64) as usize..];
        let claimed = data.length.saturating_sub(skipped);
        let is_unknown =
            data.length >= UNKNOWN_LENGTH || claimed == 0 && !starts_with_known_chunk(after(data.rest));
        // If the chunk runs to the end of the file, tags that were added there must not become sound.
        let is_open_ended = is_unknown || data.length > data.rest.len() as u64;
        let bytes = if is_open_ended {
            self.without_trailing(tags::without_trailing(data.rest))
        } else {
            data.body()
        };
        Samples { bytes: after(bytes), claimed: if is_unknown { 0 } else { claimed } }
    }

    /// `bytes` without the chunks that they end with. GStreamer writes its tags there, even into a pipe.
    fn without_trailing(self, mut bytes: &'a [u8]) -> &'a [u8] {
        const SEARCHED_BYTES: usize = 4 << 20;

        for start in (bytes.len().saturating_sub(SEARCHED_BYTES)..bytes.len()).rev() {
            let Some((name, Chunk { length, rest })) = self.first_in(&bytes[start..]) else { continue };
            let reaches_the_end = [length, length + length % 2].contains(&(rest.len() as u64));
            if reaches_the_end && starts_with_known_chunk(name) {
                bytes = &bytes[..start];
            }
        }
        bytes
    }
}

fn starts_with_known_chunk(bytes: &[u8]) -> bool {
    let wav = [b"fmt ", b"data", b"fact", b"LIST", b"cue ", b"bext", b"iXML", b"id3 "];
    let aiff = [b"COMM", b"SSND", b"NAME", b"AUTH", b"(c) ", b"ANNO", b"COMT", b"ID3 "];
    wav.iter().chain(&aiff).any(|name| bytes.starts_with(*name))
}

#[derive(Clone, Copy)]
enum SampleType {
    Signed,
    Unsigned,
    Float,
    ALaw,
    MuLaw,
}

/// How samples are stored.
struct SampleLayout {
    sample_type: SampleType,
    order: ByteOrder,
    /// The size of one sample.
    bytes: u32,
    /// How many of a sample's bits are used, from the highest. 0 means all.
    bits: u32,
    channels: u16,
    rate: u32,
    /// A WAV channel mask, or 0.
    mask: u32,
}

impl SampleLayout {
    fn codec(&self) -> Option<AudioCodecId> {
        let (little, big) = match (self.sample_type, self.bytes) {
            (SampleType::Unsigned, 1) => return Some(CODEC_ID_PCM_U8),
            (SampleType::Signed, 1) => return Some(CODEC_ID_PCM_S8),
            (SampleType::ALaw, 1) => return Some(CODEC_ID_PCM_ALAW),
            (SampleType::MuLaw, 1) => return Some(CODEC_ID_PCM_MULAW),
            (SampleType::Signed, 2) => (CODEC_ID_PCM_S16LE, CODEC_ID_PCM_S16BE),
            (SampleType::Signed, 3) => (CODEC_ID_PCM_S24LE, CODEC_ID_PCM_S24BE),
            (SampleType::Signed, 4) => (CODEC_ID_PCM_S32LE, CODEC_ID_PCM_S32BE),
            (SampleType::Float, 4) => (CODEC_ID_PCM_F32LE, CODEC_ID_PCM_F32BE),
            (SampleType::Float, 8) => (CODEC_ID_PCM_F64LE, CODEC_ID_PCM_F64BE),
            _ => return None,
        };
        Some(match self.order {
            ByteOrder::Little => little,
            ByteOrder::Big => big,
        })
    }

    fn read<'a>(&self, samples: Samples<'a>) -> Result<Part<'a>, SoundError> {
        const PACKET_FRAMES: usize = 4096;

        let stored_bits = self.bytes * 8;
        let codec = self.codec().ok_or_else(|| SoundError::Unreadable(format!("{stored_bits}-bit sound")))?;
        let mut parameters = part::parameters(codec, self.rate, self.channels);
        parameters.with_bits_per_sample(match self.sample_type {
            SampleType::ALaw | SampleType::MuLaw => 16,
            SampleType::Signed if (1..stored_bits).contains(&self.bits) => self.bits,
            _ => stored_bits,
        });
        let mut part = Part::new(parameters)?;
        part.downmix = part.downmix.with_mask(self.mask);
        let frame_bytes = self.bytes as usize * part.downmix.channels();
        for packet in samples.bytes.chunks(PACKET_FRAMES * frame_bytes) {
            part.push(packet, (packet.len() / frame_bytes) as u32)?;
        }
        part.check_length(samples.claimed / frame_bytes as u64)?;
        part.play(0..part.frames());
        Ok(part)
    }
}
