//! The last moments of a recording, kept at the device's rate and read at the program's.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use crate::program::SAMPLE_RATE;
use crate::sound::Resampler;

/// How much is kept. A device that has sent nothing for this long is silent.
const KEPT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Recent(Mutex<Option<Recording>>);

struct Recording {
    rate: u32,
    resampler: Resampler,
    frames: VecDeque<[f32; 2]>,
    /// When the last of them arrived.
    at: Instant,
}

impl Recent {
    fn lock(&self) -> MutexGuard<'_, Option<Recording>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fills `samples`, which are silent, so that they end with the newest sound.
    pub fn read(&self, samples: &mut [[f32; 2]], now: Instant) {
        let recording = self.lock();
        let Some(recording) = recording.as_ref().filter(|it| now < it.at + KEPT) else { return };
        recording.resampler.convert(0, samples, |_, frames| {
            frames.iter_mut().rev().zip(recording.frames.iter().rev()).for_each(|(to, from)| *to = *from);
        });
    }
}

/// The device's end of a [`Recent`], which does not keep that alive.
#[derive(Clone)]
pub struct Recorder(Weak<Recent>);

impl Recorder {
    pub fn new(recent: &Arc<Recent>) -> Self {
        Self(Arc::downgrade(recent))
    }

    pub fn is_wanted(&self) -> bool {
        self.0.strong_count() > 0
    }

    /// Adds `numbers`, whose channels are interleaved. Left and right are the first two, or the only one.
    pub fn add(&self, numbers: &[f32], channels: usize, rate: u32) {
        let Some(recent) = self.0.upgrade() else { return };
        let mut recording = recent.lock();
        let at = Instant::now();
        recording.take_if(|it| it.rate != rate);
        let recording = recording.get_or_insert_with(|| Recording {
            rate,
            resampler: Resampler::new(rate, SAMPLE_RATE),
            frames: VecDeque::new(),
            at,
        });
        let clean = |number: f32| if number.is_nan() { 0.0 } else { number.clamp(-1.0, 1.0) };
        let stereo = |frame: &[f32]| [frame[0], *frame.get(1).unwrap_or(&frame[0])].map(clean);
        recording.frames.extend(numbers.chunks_exact(channels.max(1)).map(stereo));
        let most = (f64::from(rate) * KEPT.as_secs_f64()) as usize;
        recording.frames.drain(..recording.frames.len().saturating_sub(most));
        recording.at = at;
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn the_newest_sound_keeps_its_pitch_on_any_device_and_is_not_held_once_that_stops() {
        for (rate, channels) in [(44_100, 2), (48_000, 1), (16_000, 4)] {
            let (recent, began) = (Arc::default(), Instant::now());
            let recorder = Recorder::new(&recent);
            recorder.add(&vec![f32::NAN; rate as usize * channels], channels, rate);
            let tone = (0..rate / 10).map(|index| (TAU * 441.0 * index as f32 / rate as f32).sin());
            recorder.add(&tone.flat_map(|it| vec![it; channels]).collect::<Vec<_>>(), channels, rate);

            let mut samples = [[0.0; 2]; 2000];
            recent.read(&mut samples, Instant::now() + KEPT);
            assert_eq!(samples, [[0.0; 2]; 2000]);
            recent.read(&mut samples, began);
            let rises = samples.windows(2).filter(|pair| pair[0][1] < 0.0 && pair[1][1] >= 0.0).count();
            assert!((19..=20).contains(&rises), "{rises} cycles at {rate}");
        }
    }
}
