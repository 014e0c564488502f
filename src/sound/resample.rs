//! A file's track at 44,100 samples a second.
//!
//! Each sample is a weighted sum of the file's frames around it, and depends on nothing that was read before. So a
//! recording that starts anywhere has the very samples of one that starts at 0.

use std::f64::consts::PI;

use super::decode::Decoder;
use crate::program::schema::Bytes;
use crate::program::{SAMPLE_RATE, Track};

/// The filter's reach on each side, in cycles of the highest tone that it passes.
const ZERO_CROSSINGS: f64 = 24.0;
/// The places between two frames that have weights of their own. Those between them are interpolated.
const PHASES: usize = 256;

pub struct FileTrack {
    track: Track,
    decoder: Decoder,
    /// `None` if the file is at the right rate.
    filter: Option<Filter>,
}

/// A low-pass filter: a sinc in a Blackman window.
struct Filter {
    /// The frames that are weighed on each side of a sample.
    reach: usize,
    /// For each phase, and one more, the weights of twice `reach` frames.
    weights: Vec<f32>,
}

impl FileTrack {
    /// The error says what is wrong with `file`, which is the track's.
    pub fn new(track: &Track, file: Bytes) -> Result<Self, String> {
        let decoder = Decoder::new(file)?;
        let filter = (decoder.rate() != i64::from(SAMPLE_RATE)).then(|| Filter::new(decoder.rate() as f64));
        Ok(Self { track: track.clone(), decoder, filter })
    }

    /// Fills `samples` with what plays from the clock's sample `first` on.
    pub fn read(&mut self, first: i64, samples: &mut [[f32; 2]]) {
        samples.fill([0.0; 2]);
        let length = i64::from(self.track.samples);
        let mut done = first.min(0).unsigned_abs().min(samples.len() as u64) as usize;
        while done < samples.len() {
            let at = i64::from(self.track.reduce(first + done as i64));
            let count = (samples.len() - done).min((length - at) as usize);
            if count == 0 {
                break;
            }
            self.convert(at + i64::from(self.track.lead), &mut samples[done..][..count]);
            done += count;
        }
    }

    /// As [`Self::read`], counting from the start of all that the file decodes to.
    fn convert(&mut self, first: i64, samples: &mut [[f32; 2]]) {
        let Some(Filter { reach, weights }) = &self.filter else { return self.decoder.read(first, samples) };
        let (from, to) = (self.decoder.rate(), i64::from(SAMPLE_RATE));
        let (earliest, latest) = (first * from / to, (first + samples.len() as i64) * from / to);
        let taps = 2 * reach;
        let mut frames = vec![[0.0; 2]; (latest - earliest) as usize + taps];
        self.decoder.read(earliest + 1 - *reach as i64, &mut frames);
        for (index, sample) in (first..).zip(samples) {
            let (frame, phase) = (index * from / to, (index * from % to) as f32 * PHASES as f32 / to as f32);
            let (this, next) = weights[phase as usize * taps..].split_at(taps);
            let (share, mut sum) = (phase.fract(), [0.0; 2]);
            for ((this, next), [left, right]) in
                this.iter().zip(next).zip(&frames[(frame - earliest) as usize..])
            {
                let weight = this + (next - this) * share;
                sum = [sum[0] + weight * left, sum[1] + weight * right];
            }
            *sample = sum;
        }
    }
}

impl Filter {
    fn new(rate: f64) -> Self {
        // As a share of the highest tone that the file can hold. It leaves room for the filter's slope.
        let cutoff = 0.94 * (f64::from(SAMPLE_RATE) / rate).min(1.0);
        let reach = (ZERO_CROSSINGS / cutoff).ceil();
        let weight = |distance: f64| {
            let (angle, turn) = (PI * cutoff * distance, PI * distance / reach);
            let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
            (cutoff * sinc * (0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos())) as f32
        };
        let row = |phase: usize| {
            (0..2 * reach as usize)
                .map(move |tap| weight(tap as f64 + 1.0 - reach - phase as f64 / PHASES as f64))
        };
        Self { reach: reach as usize, weights: (0..=PHASES).flat_map(row).collect() }
    }
}
