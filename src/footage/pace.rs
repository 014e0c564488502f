//! When each of a series of frames or draws starts.

use std::sync::Arc;

/// A time that is this close to a frame's start, in seconds, counts as that start, however it was summed.
const SLACK: f64 = 1e-6;

/// When each of a series of frames or draws starts. A number converts to a constant rate of that many a second. A
/// video with a variable rate has a pace of its own, which goes on at its usual rate after its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Pace {
    rate: f64,
    /// For a variable rate, each frame's start and then the last one's end. They ascend from 0.
    times: Option<Arc<[f64]>>,
}

impl From<f64> for Pace {
    fn from(rate: f64) -> Self {
        Self { rate, times: None }
    }
}

impl Pace {
    /// The pace of frames that start at `times`, which ascend from 0, and of which the last lasts `last` seconds.
    ///
    /// It is one of the constant `rates` if each frame `n` is within `tolerance(n)` seconds of that. So the rounding of a
    /// container's clock is undone.
    pub(super) fn fit(mut times: Vec<f64>, last: f64, rates: &[f64], tolerance: impl Fn(f64) -> f64) -> Self {
        let fits = |rate: &&f64| {
            let is_near = |n: f64, time: f64| (time - n / **rate).abs() <= tolerance(n) + SLACK;
            // An animation often holds its last frame for longer than the others.
            (last * **rate - 1.0).abs() < 0.5
                && (0_u32..).zip(&times).all(|(n, time)| is_near(n.into(), *time))
        };
        if let Some(rate) = rates.iter().find(fits) {
            return (*rate).into();
        }
        times.push(times.last().unwrap_or(&0.0) + last);
        let mut gaps: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_by(f64::total_cmp);
        let usual = gaps.get(gaps.len().saturating_sub(1) / 2).unwrap_or(&last);
        Self { rate: usual.recip(), times: Some(times.into()) }
    }

    /// Frames a second. For a variable rate it is the median.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Whether its frames differ in length.
    pub fn is_variable(&self) -> bool {
        self.times.is_some()
    }

    /// The second at which the frame with that number starts.
    pub fn time_of(&self, frame: u64) -> f64 {
        let (listed, end) = self.listed();
        match &self.times {
            Some(times) if frame < listed => times[frame as usize],
            _ => end + (frame - listed) as f64 / self.rate,
        }
    }

    /// The number of the frame that is showing at `time`.
    pub fn frame_at(&self, time: f64) -> u64 {
        let ((listed, end), time) = (self.listed(), time + SLACK);
        match &self.times {
            Some(times) if time < end => {
                times.partition_point(|start| *start <= time).saturating_sub(1) as u64
            }
            _ => listed.saturating_add(((time - end) * self.rate) as u64),
        }
    }

    /// How many frames have times of their own, and when the last of those ends.
    fn listed(&self) -> (u64, f64) {
        let last = self.times.as_deref().and_then(<[f64]>::split_last);
        last.map_or((0, 0.0), |(end, starts)| (starts.len() as u64, *end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NTSC: f64 = 30_000.0 / 1001.0;

    #[test]
    fn times_that_were_rounded_to_milliseconds_have_a_constant_rate() {
        let times = (0..100_000).map(|n| (f64::from(n) / NTSC * 1e3).round() / 1e3).collect();
        let pace = Pace::fit(times, 0.033, &[30.0, NTSC], |_| 1e-3);
        assert_eq!(pace, NTSC.into());
        assert!((0..100_000).all(|n| pace.frame_at(pace.time_of(n)) == n));
    }

    #[test]
    fn a_variable_rate_keeps_its_times_and_goes_on_at_its_usual_rate() {
        let pace = Pace::fit(vec![0.0, 0.25, 1.0, 1.25], 0.25, &[4.0], |_| 1e-3);
        assert_eq!([0, 1, 2, 3, 4, 6].map(|n| pace.time_of(n)), [0.0, 0.25, 1.0, 1.25, 1.5, 2.0]);
        assert_eq!(
            [0.0, 0.25, 0.99, 1.0, 1.49, 1.5, 2.1].map(|time| pace.frame_at(time)),
            [0, 1, 1, 2, 3, 4, 6]
        );
    }
}
