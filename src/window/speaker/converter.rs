//! Gives a device the fader's stream at the device's own rate, and with its own number of channels.

use std::time::{Duration, Instant};

use super::fader::{Fader, duration_of};
use crate::program::SAMPLE_RATE;
use crate::sound::Resampler;

pub struct Converter {
    fader: Fader,
    resampler: Resampler,
    rate: u32,
    channels: usize,
    /// The frames that the device has been given.
    played: i64,
    /// The fader's samples that the resampler may read again, and the number of the first of them.
    recent: Vec<[f32; 2]>,
    first_recent: i64,
    stereo: Vec<[f32; 2]>,
}

impl Converter {
    /// `rate` and `channels` are the device's.
    pub fn new(fader: Fader, rate: u32, channels: usize) -> Self {
        let resampler = Resampler::new(SAMPLE_RATE, rate);
        Self {
            fader,
            resampler,
            rate,
            channels,
            played: 0,
            recent: Vec::new(),
            first_recent: 0,
            stereo: Vec::new(),
        }
    }

    /// Fills `out`, whose channels are interleaved, and whose first frame will be heard `latency` after `now`.
    pub fn fill(&mut self, out: &mut [f32], now: Instant, latency: Duration) {
        self.stereo.resize(out.len() / self.channels, [0.0; 2]);
        // The number of the fader's sample that is heard with that first frame.
        let due = self.played * i64::from(SAMPLE_RATE) / i64::from(self.rate);
        self.resampler.convert(self.played, &mut self.stereo, |first, samples| {
            // Silence comes before the stream's start.
            let (before, samples) = samples.split_at_mut(first.min(0).unsigned_abs() as usize);
            before.fill([0.0; 2]);
            self.recent.drain(..(first.max(0) - self.first_recent) as usize);
            self.first_recent = first.max(0);

            let known = self.recent.len();
            let ahead = duration_of((self.first_recent + known as i64 - due).max(0) as usize);
            self.recent.resize(known.max(samples.len()), [0.0; 2]);
            self.fader.fill(&mut self.recent[known..], now, latency + ahead);
            samples.copy_from_slice(&self.recent[..samples.len()]);
        });
        self.played += self.stereo.len() as i64;

        out.fill(0.0);
        for (frame, &[left, right]) in out.chunks_exact_mut(self.channels).zip(&self.stereo) {
            match frame {
                [mono] => *mono = (left + right) / 2.0,
                _ => frame[..2].copy_from_slice(&[left, right]),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::super::state::{Ready, Shared};
    use super::*;
    use crate::window::clock::Timeline;

    #[test]
    fn a_tone_keeps_its_pitch_and_its_time_on_any_device() {
        let tone = |time: f64| (TAU * 1000.0 * time).sin() as f32 / 2.0;
        for (rate, gains) in [
            (44_100, &[1.0, 0.5][..]),
            (48_000, &[1.0, 0.5]),
            (16_000, &[0.75]),
            (96_000, &[1.0, 0.5, 0.0, 0.0]),
        ] {
            let (shared, began) = (Shared::default(), Instant::now());
            let samples = (0..SAMPLE_RATE).map(|index| tone(f64::from(index) / f64::from(SAMPLE_RATE)));
            shared.lock().ready =
                Ready { first: 0, samples: samples.map(|left| [left, left / 2.0]).collect() };
            shared.lock().timeline = Timeline { time: 0.0, at: Some(began) };

            let (mut converter, mut heard) =
                (Converter::new(Fader::new(shared), rate, gains.len()), Vec::new());
            for frames in [512, 1, 441, 0, 1024].repeat(3) {
                let seconds = (heard.len() / gains.len()) as f64 / f64::from(rate);
                let mut out = vec![9.0; frames * gains.len()];
                converter.fill(&mut out, began + Duration::from_secs_f64(seconds), Duration::ZERO);
                heard.extend(out);
            }
            // The first hundredth of a second fades in.
            for (index, frame) in (0..).zip(heard.chunks(gains.len())).skip(rate as usize / 100) {
                let wanted = tone(f64::from(index) / f64::from(rate));
                let is_right =
                    frame.iter().zip(gains).all(|(found, gain)| (found - wanted * gain).abs() < 0.001);
                assert!(is_right, "frame {index} at {rate}: {frame:?}, for {wanted}");
            }
        }
    }
}
