//! Turns the samples that are ready into an unbroken stream for the device.
//!
//! It works in short steps. Each step reads twice as many samples as it plays, and fades from the second half of
//! the step before to its own first half. While the sound runs on, the two are the same and nothing changes. After
//! a start, a stop, a jump, an edit or an underrun, that is a cross-fade, so there is no click.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::state::{DeviceStatus, Shared, State};
use crate::program::{SAMPLE_RATE, sample_at};
use crate::window::clock::Timeline;

/// The samples in a step: about 6 ms.
const STEP: usize = 256;
/// Up to this many seconds of drift are corrected by moving the picture's clock. Beyond that, the sound jumps.
pub const MAX_DRIFT: f64 = 0.06;

pub struct Fader {
    shared: Shared,
    /// The number of the next sample, while the sound runs on.
    position: Option<i64>,
    /// What would have followed the last step.
    tail: [[f32; 2]; STEP],
    /// The rest of the last step, which the device has not taken.
    leftover: VecDeque<[f32; 2]>,
}

pub fn duration_of(samples: usize) -> Duration {
    Duration::from_secs_f64(samples as f64 / f64::from(SAMPLE_RATE))
}

impl Fader {
    pub fn new(shared: Shared) -> Self {
        Self { shared, position: None, tail: [[0.0; 2]; STEP], leftover: VecDeque::new() }
    }

    /// Fills `out`, whose first sample will be heard `latency` after `now`.
    pub fn fill(&mut self, out: &mut [[f32; 2]], now: Instant, latency: Duration) {
        let shared = self.shared.clone();
        let mut state = shared.lock();
        if state.device != DeviceStatus::Playing {
            state.device = DeviceStatus::Playing;
            shared.wake_feeder();
        }
        state.delay = latency + duration_of(out.len() + 4 * STEP);
        while self.leftover.len() < out.len() {
            self.step(&mut state, now + latency + duration_of(self.leftover.len()));
        }
        let count = out.len();
        out.iter_mut().zip(self.leftover.drain(..count)).for_each(|(out, sample)| *out = sample);
    }

    /// Makes a step that will be heard `at` that moment.
    fn step(&mut self, state: &mut State, at: Instant) {
        let target = state.timeline.time_at(at).map(sample_at);
        let is_near = |position: &i64| target.is_some_and(|it| (position - it).abs() <= sample_at(MAX_DRIFT));
        // Starting a little early leaves the first sample itself at full strength.
        let start = sample_at(state.timeline.time) - 2 * STEP as i64;
        let position = self.position.filter(is_near).or(target.filter(|target| *target >= start));
        let read = position.and_then(|position| state.ready.get::<{ 2 * STEP }>(position));
        let position = if read.is_some() { position } else { None };
        let read = read.unwrap_or([[0.0; 2]; 2 * STEP]);

        self.leftover.extend((0..STEP).map(|index| {
            let (old, new, fraction) = (self.tail[index], read[index], index as f32 / STEP as f32);
            [0, 1].map(|side| old[side] + (new[side] - old[side]) * fraction)
        }));
        self.tail.copy_from_slice(&read[STEP..]);
        self.position = position.map(|position| position + STEP as i64);
        let heard = |position| Timeline { time: position as f64 / f64::from(SAMPLE_RATE), at: Some(at) };
        state.heard = position.map(heard).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::super::state::Ready;
    use super::*;
    use crate::window::clock::Clock;

    /// Has the three seconds around `time` ready. Each sample is its own time, in thousands of seconds, on the left.
    fn feed(shared: &Shared, time: f64) {
        let first = sample_at(time - 1.0);
        let sample = |index| [(index as f64 / 44_100e3) as f32, 1.0];
        shared.lock().ready = Ready { first, samples: (first..first + sample_at(3.0)).map(sample).collect() };
    }

    #[test]
    fn the_picture_follows_a_fast_crystal_for_ten_minutes_with_no_break() {
        let (shared, began) = (Shared::default(), Instant::now());
        let (mut fader, mut clock) = (Fader::new(shared.clone()), Clock::new(0.0, 60.0));
        let latency = Duration::from_millis(50);
        clock.set_running(true, began);
        // The device plays 735 samples, a frame's worth, in 0.05% less than a frame: 0.3 s in ten minutes.
        for frame in 0..36_000 {
            let now = began + Duration::from_secs_f64(f64::from(frame) / 60.0 * 0.9995);
            let shown = clock.timeline().time_at(now + latency).unwrap();
            if frame % 60 == 0 {
                feed(&shared, shown);
            }
            shared.lock().timeline = clock.timeline();
            let before = fader.position;
            let mut out = [[0.0; 2]; 735];
            fader.fill(&mut out, now, latency);
            if let Some(before) = before {
                assert!((0..=1024).contains(&(fader.position.unwrap() - before)), "a jump in frame {frame}");
                assert!(
                    (f64::from(out[0][0]) * 1000.0 - shown).abs() < 0.002,
                    "out of step in frame {frame}"
                );
            }
            let heard = shared.lock().heard.time_at(now).unwrap();
            clock.catch_up(heard - clock.timeline().time_at(now).unwrap());
        }
    }

    #[test]
    fn starts_stops_jumps_and_shortages_are_faded() {
        let (shared, now) = (Shared::default(), Instant::now());
        let (mut fader, mut all) = (Fader::new(shared.clone()), vec![[0.0; 2]]);
        feed(&shared, 1.0);
        let running = |time| Timeline { time, at: Some(now) };
        for (timeline, level) in
            [(running(1.0), 1.0), (Timeline::default(), 0.0), (running(2.0), 1.0), (running(9.0), 0.0)]
        {
            shared.lock().timeline = timeline;
            let mut out = [[0.0; 2]; 1000];
            fader.fill(&mut out, now, Duration::ZERO);
            assert_eq!(out[999][1], level);
            all.extend(out);
        }
        assert!(all.windows(2).all(|pair| (pair[0][1] - pair[1][1]).abs() < 0.004));
    }
}
