//! Converts sound from one rate to another.
//!
//! Each sample is a weighted sum of the input's frames around it, and depends on nothing that was read before. So a
//! recording that starts anywhere has the very samples of one that starts at 0.

use std::f64::consts::PI;

/// How many zero crossings of the sinc the filter keeps on each side.
const ZERO_CROSSINGS: f64 = 24.0;
/// How many fractional positions between two frames have precomputed weights. Others are interpolated.
const PHASES: usize = 256;

pub struct Resampler {
    from: i64,
    to: i64,
    /// `None` if the rates are the same.
    filter: Option<Filter>,
}

/// A low-pass filter: a sinc in a Blackman window.
struct Filter {
    /// How many frames the filter reads on each side of a sample.
    half_width: usize,
    /// For each phase, and one more, the weights of twice `half_width` frames.
    weights: Vec<f32>,
}

impl Resampler {
    /// The rates are in frames a second.
    pub fn new(from: u32, to: u32) -> Self {
        let filter = (from != to).then(|| Filter::new(f64::from(to) / f64::from(from)));
        Self { from: from.into(), to: to.into(), filter }
    }

    /// Fills `samples` with the output from its sample `first` on.
    ///
    /// `read` is called once, to fill a slice with the input from the given frame on. That may be before frame 0.
    pub fn convert(&self, first: i64, samples: &mut [[f32; 2]], read: impl FnOnce(i64, &mut [[f32; 2]])) {
        let Some(Filter { half_width, weights }) = &self.filter else { return read(first, samples) };
        let Self { from, to, .. } = *self;
        let earliest = first * from / to;
        let latest = (first + samples.len() as i64) * from / to;
        let taps = 2 * half_width;
        let mut frames = vec![[0.0; 2]; (latest - earliest) as usize + taps];
        read(earliest + 1 - *half_width as i64, &mut frames);
        for (index, sample) in (first..).zip(samples) {
            let frame = index * from / to;
            let phase = (index * from % to) as f32 * PHASES as f32 / to as f32;
            let (this, next) = weights[phase as usize * taps..].split_at(taps);
            let fraction = phase.fract();
            let mut sum = [0.0; 2];
            for ((this, next), [left, right]) in
                this.iter().zip(next).zip(&frames[(frame - earliest) as usize..])
            {
                let weight = this + (next - this) * fraction;
                sum = [sum[0] + weight * left, sum[1] + weight * right];
            }
            *sample = sum;
        }
    }
}

impl Filter {
    /// `ratio` is the output's rate over the input's.
    fn new(ratio: f64) -> Self {
        // As a fraction of the input's Nyquist frequency. The margin leaves room for the transition band.
        let cutoff = 0.94 * ratio.min(1.0);
        let half_width = (ZERO_CROSSINGS / cutoff).ceil();
        let weight = |distance: f64| {
            let angle = PI * cutoff * distance;
            let turn = PI * distance / half_width;
            let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
            (cutoff * sinc * (0.42 + 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos())) as f32
        };
        let row = |phase: usize| {
            (0..2 * half_width as usize)
                .map(move |tap| weight(tap as f64 + 1.0 - half_width - phase as f64 / PHASES as f64))
        };
        Self { half_width: half_width as usize, weights: (0..=PHASES).flat_map(row).collect() }
    }
}
