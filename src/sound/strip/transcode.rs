//! Decodes parts to one WAV file, in mono or stereo.

use std::ops::Range;

use super::part::Part;
use super::{Stripped, rescale};
use crate::limits::FILE_BYTES;
use crate::program::SAMPLE_RATE;
use crate::sound::codec::Codec;
use crate::sound::error::SoundError;
use crate::sound::resample::Resampler;
use crate::sound::wav::{Depth, Wav};

pub fn to_wav(parts: &[Part<'_>]) -> Result<Stripped, SoundError> {
    let first = parts.first().ok_or(SoundError::Undecodable)?;
    let wav = Wav {
        rate: if parts.iter().all(|part| part.rate == first.rate) { first.rate } else { SAMPLE_RATE },
        is_mono: parts.iter().all(|part| part.downmix.channels() == 1),
        depth: depth(first),
    };
    let frames = parts.iter().map(|part| part.played_at(wav.rate)).sum();
    let length = wav.file_bytes(frames);
    if length > FILE_BYTES as u64 {
        return Err(SoundError::TooLarge);
    }
    let mut bytes = wav.header(frames).ok_or(SoundError::TooLarge)?;
    bytes.reserve_exact(length as usize - bytes.len());
    for part in parts {
        let mut codec = part.codec()?;
        for played in &part.played {
            let decoded = decode(part, &mut codec, played);
            if part.rate == wav.rate {
                wav.append(decoded, &mut bytes);
            } else {
                wav.append(
                    resample(&decoded.collect::<Vec<_>>(), part.rate, wav.rate).into_iter(),
                    &mut bytes,
                );
            }
        }
    }
    Ok(Stripped::new(bytes, wav.rate, [0, frames, 0]))
}

/// The least depth that loses nothing of the part.
fn depth(part: &Part<'_>) -> Depth {
    match part.parameters.bits_per_sample {
        _ if part.is_mp3_or_aac() => Depth::Int16,
        Some(0..=16) => Depth::Int16,
        Some(17..=24) => Depth::Int24,
        _ => Depth::Float,
    }
}

/// Exactly those frames of the part. A packet that does not decode is silent.
fn decode(part: &Part<'_>, codec: &mut Codec, frames: &Range<u64>) -> impl Iterator<Item = [f32; 2]> {
    codec.reset();
    part.packets_for(frames).iter().flat_map(move |packet| {
        let mut decoded: Vec<_> = codec.decode(&packet.data).map(Iterator::collect).unwrap_or_default();
        let Range { start, end } = packet.frames;
        decoded.resize((frames.end.clamp(start, end) - start) as usize, [0.0; 2]);
        decoded.into_iter().skip(frames.start.saturating_sub(start) as usize)
    })
}

fn resample(input: &[[f32; 2]], from: u32, to: u32) -> Vec<[f32; 2]> {
    let mut output = vec![[0.0; 2]; rescale(input.len() as u64, from, to) as usize];
    Resampler::new(from, to).convert(0, &mut output, |first, frames| {
        for (index, frame) in (first..).zip(frames) {
            *frame =
                usize::try_from(index).ok().and_then(|index| input.get(index).copied()).unwrap_or_default();
        }
    });
    output
}
