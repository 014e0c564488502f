//! When each draw is due, and what time it shows.
//!
//! Both are computed from the frame's number and never summed, so neither drifts.

use std::time::{Duration, Instant};

use crate::program::TOLERANCE;

/// Frames that are late by less than this are still drawn. Older ones are left out, so that time keeps up
/// with the wall clock on a GPU that is too slow.
const MAX_LATENESS: Duration = Duration::from_millis(100);

/// Maps the machine's clock to a program's time.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Timeline {
    /// The program's time at `at`, or the time at which it is stopped.
    pub time: f64,
    /// `None` while the clock is stopped.
    pub at: Option<Instant>,
}

impl Timeline {
    /// The time at `moment`, if it runs.
    pub fn time_at(self, moment: Instant) -> Option<f64> {
        let at = self.at?;
        let (after, before) = (moment.saturating_duration_since(at), at.saturating_duration_since(moment));
        Some(self.time + after.as_secs_f64() - before.as_secs_f64())
    }
}

#[derive(Clone, Copy)]
pub struct Clock {
    /// The time of frame 0.
    start: f64,
    fps: f64,
    /// The frame to draw next. It is negative after seeking to before the start.
    next: i64,
    /// While the clock runs, a frame and the moment when it was due.
    anchor: Option<(i64, Instant)>,
    /// The time that every frame comes before, if play stops.
    end: Option<f64>,
}

impl Clock {
    /// A clock that stands still before its first frame.
    pub fn new(start: f64, fps: f64) -> Self {
        Self { start, fps, next: 0, anchor: None, end: None }
    }

    /// This clock at another rate, from the frame that was taken last.
    pub fn at_rate(self, fps: f64) -> Self {
        if fps == self.fps {
            return self;
        }
        Self { start: self.time(), fps, next: 1, anchor: self.due().map(|due| (1, due)), ..self }
    }

    /// This clock with another end, or none. If it has passed that end, it goes back to the last frame.
    pub fn until(self, end: Option<f64>) -> Self {
        let clock = Self { end, ..self };
        Self { next: self.next.min(clock.last().saturating_add(1)), ..clock }
    }

    /// This clock with that many seconds taken off the time of every frame.
    pub fn earlier_by(self, seconds: f64) -> Self {
        Self { start: self.start - seconds, ..self }
    }

    /// Whether its last frame has been taken.
    pub fn has_ended(&self) -> bool {
        self.next > self.last()
    }

    /// The frame at time 0.
    fn first(&self) -> i64 {
        (-self.start * self.fps).floor() as i64
    }

    fn last(&self) -> i64 {
        self.end.map_or(i64::MAX, |end| self.last_before(end))
    }

    /// A recording leaves out the frame at the very end too. Every scene that runs up to that time has gone in it.
    fn last_before(&self, time: f64) -> i64 {
        (((time - TOLERANCE - self.start) * self.fps).ceil() as i64 - 1).max(self.first())
    }

    /// Starts or stops the clock. A clock that is already running is not changed by starting it.
    pub fn set_running(&mut self, running: bool, now: Instant) {
        self.anchor = running.then(|| self.anchor.unwrap_or((self.next, now)));
    }

    /// Runs on as if the frame that was taken last had been due `now`.
    pub fn run_from_last(&mut self, now: Instant) {
        self.anchor = Some((self.next - 1, now));
    }

    pub fn timeline(&self) -> Timeline {
        let (frame, at) = self.anchor.unzip();
        Timeline { time: self.start + frame.unwrap_or(self.next) as f64 / self.fps, at }
    }

    /// Moves the clock part of the way towards the sound, which is `lead` seconds ahead. Called once a frame, it closes
    /// the gap in about a sixth of a second, which smooths the jitter in what a sound device reports.
    pub fn catch_up(&mut self, lead: f64) {
        let by = Duration::from_secs_f64(lead.abs() * (6.0 / self.fps).min(1.0));
        if let Some((_, moment)) = &mut self.anchor {
            *moment = if lead > 0.0 { moment.checked_sub(by).unwrap_or(*moment) } else { *moment + by };
        }
    }

    /// When the next frame is due, if the clock runs.
    pub fn due(&self) -> Option<Instant> {
        let (frame, moment) = self.anchor?;
        Some(moment + Duration::from_secs_f64((self.next - frame) as f64 / self.fps))
    }

    /// Takes the next frame, and returns its time.
    pub fn tick(&mut self, now: Instant) -> f64 {
        if let Some((frame, moment)) = self.anchor {
            let passed = now.saturating_duration_since(moment).saturating_sub(MAX_LATENESS);
            self.next = self.next.max(frame + (passed.as_secs_f64() * self.fps) as i64);
        }
        self.next = self.next.min(self.last()) + 1;
        self.time()
    }

    /// The time of the frame that was taken last.
    pub fn time(&self) -> f64 {
        (self.start + (self.next - 1) as f64 / self.fps).max(0.0)
    }

    /// Makes the next frame the one that lies `frames` from the last, but not before time 0 or past the end, and stops.
    pub fn step(&mut self, frames: i64) {
        self.next = (self.next - 1 + frames).clamp(self.first(), self.last());
        self.anchor = None;
    }

    /// The frames from the one that was taken last to the one nearest `time`, among those before `duration`.
    pub fn frames_to(&self, time: f64, duration: f64) -> i64 {
        let nearest = ((time - self.start) * self.fps).round() as i64;
        nearest.min(self.last_before(duration)) - (self.next - 1)
    }

    /// The frames in that many seconds: at least one, forwards or back.
    pub fn frames_in(&self, seconds: f64) -> i64 {
        (seconds * self.fps).abs().round().max(1.0).copysign(seconds) as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn running(start: f64, fps: f64) -> (Clock, Instant) {
        let (mut clock, now) = (Clock::new(start, fps), Instant::now());
        clock.set_running(true, now);
        (clock, now)
    }

    #[test]
    fn a_new_rate_goes_on_from_the_same_time() {
        let (mut clock, now) = running(2.0, 4.0);
        assert_eq!([clock.tick(now), clock.tick(now)], [2.0, 2.25]);
        let mut slower = clock.at_rate(2.0);
        assert_eq!((slower.time(), slower.due()), (2.25, clock.due()));
        assert_eq!([slower.tick(now), slower.tick(now)], [2.75, 3.25]);
    }

    #[test]
    fn an_hour_of_late_draws_does_not_drift() {
        let (mut clock, began) = running(0.0, 60.0);
        for frame in 0..216_000 {
            let late = clock.due().unwrap() + Duration::from_millis(frame % 40);
            assert_eq!(clock.tick(late), frame as f64 / 60.0);
        }
        assert_eq!(clock.due(), Some(began + Duration::from_secs(3600)));
    }

    #[test]
    fn a_long_stall_leaves_frames_out() {
        let (mut clock, began) = running(2.0, 10.0);
        assert_eq!(clock.tick(began), 2.0);
        assert_eq!(clock.tick(began + Duration::from_millis(5150)), 7.0);
    }

    #[test]
    fn time_stands_still_while_stopped() {
        let (mut clock, began) = running(0.0, 4.0);
        clock.tick(began);
        clock.set_running(false, began);
        assert_eq!(clock.due(), None);
        let later = began + Duration::from_secs(60);
        clock.set_running(true, later);
        assert_eq!((clock.due(), clock.tick(later)), (Some(later), 0.25));
    }

    #[test]
    fn no_stall_step_or_edit_passes_the_last_frame() {
        let (clock, began) = running(0.5, 4.0);
        let mut clock = clock.until(Some(2.0));
        assert_eq!((clock.tick(began), clock.has_ended()), (0.5, false));
        assert_eq!([0.0, 1.1, 2.0].map(|time| clock.frames_to(time, 2.0)), [-2, 2, 5]);
        assert_eq!((clock.tick(began + Duration::from_secs(9)), clock.has_ended()), (1.75, true));
        clock.step(40);
        assert_eq!(clock.tick(began), 1.75);
        assert_eq!([1.1, 1e-6].map(|end| clock.until(Some(end)).time()), [1.0, 0.0]);
        assert!(!clock.until(Some(3.0)).has_ended());
    }

    #[test]
    fn steps_go_both_ways_and_stop_at_zero() {
        let (mut clock, now) = running(1.1, 4.0);
        clock.tick(now);
        for (frames, time) in [(1, 1.35), (0, 1.35), (-1, 1.1), (clock.frames_in(-5.0), 0.0), (-1, 0.0)] {
            clock.step(frames);
            assert_eq!(clock.tick(now), time);
        }
        assert_eq!(Clock::new(0.0, 0.01).frames_in(-1.0), -1);
    }
}
