//! Which draws become frames, and how long each frame is shown.

use std::ops::Range;

use super::CaptureError;
use crate::engine::{Date, Inputs};
use crate::footage::Pace;
use crate::limits;

/// A stretch of a program's whole run.
///
/// The whole run makes draws at some [`Pace`] from time 0, and keeps every `every`th as a frame. A clip is a
/// range of those frames, so clips that meet end to end share none and miss none.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pace: Pace,
    every: u32,
    frames: Range<u64>,
}

impl Clip {
    /// From the frame nearest to `start`, for the whole number of frames nearest to `duration`. Both are in
    /// seconds. `pace` is a number of draws a second, or the [pace of some footage](crate::footage::Footage::pace).
    pub fn new(start: f64, duration: f64, pace: impl Into<Pace>, every: u32) -> Result<Self, CaptureError> {
        let pace = pace.into();
        if pace.is_variable() {
            return Self::between(start..start + duration, pace, every);
        }
        let rate = pace.rate() / f64::from(every);
        let first = nearest(start, rate)?;
        Self::checked(first..first + nearest(duration, rate)?, start..start + duration, pace, every)
    }

    /// From the frame nearest to the start of `seconds`, up to the one nearest to their end.
    pub(crate) fn between(seconds: Range<f64>, pace: Pace, every: u32) -> Result<Self, CaptureError> {
        let frame_at = |time| {
            let at_usual_rate = nearest(time, pace.rate() / f64::from(every))?;
            if !pace.is_variable() {
                return Ok(at_usual_rate);
            }
            nearest_draw(time, &pace).map(|draw| draw.div_ceil(every.into()))
        };
        Self::checked(frame_at(seconds.start)?..frame_at(seconds.end)?, seconds, pace, every)
    }

    /// The clip of `frames`, which stand for those `seconds`, unless they are none, too many or too late to count.
    fn checked(
        frames: Range<u64>,
        seconds: Range<f64>,
        pace: Pace,
        every: u32,
    ) -> Result<Self, CaptureError> {
        nearest_draw(seconds.end, &pace)?;
        let (duration, rate) = ((seconds.end - seconds.start) as f32, pace.rate() / f64::from(every));
        let problem = match frames.end.saturating_sub(frames.start) {
            0 => format!("{duration} s holds no frame at {rate} frames a second; make it longer"),
            count if count > limits::RECORDING_FRAMES => format!(
                "{count} frames pass the limit of {} in a recording; record it in parts",
                limits::RECORDING_FRAMES
            ),
            _ => return Ok(Self { pace, every, frames }),
        };
        Err(CaptureError::Request(problem))
    }

    /// The numbers that its frames have in the whole run.
    pub fn frames(&self) -> Range<u64> {
        self.frames.clone()
    }

    /// How many frames it has: one or more.
    pub fn frame_count(&self) -> u64 {
        self.frames.end - self.frames.start
    }

    /// Frames a second. For a variable rate it is the median.
    pub fn rate(&self) -> f64 {
        self.pace.rate() / f64::from(self.every)
    }

    /// The seconds of the whole run that it covers.
    pub fn seconds(&self) -> Range<f64> {
        self.time_of(self.frames.start)..self.time_of(self.frames.end)
    }

    pub(super) fn is_variable(&self) -> bool {
        self.pace.is_variable()
    }

    /// When its frame with that index is shown, in seconds from its start.
    pub(super) fn seconds_of(&self, index: u64) -> Range<f64> {
        let since_start = |index| self.time_of(self.frames.start + index) - self.time_of(self.frames.start);
        since_start(index)..since_start(index + 1)
    }

    fn time_of(&self, frame: u64) -> f64 {
        self.pace.time_of(frame * u64::from(self.every))
    }

    /// The seconds that so many frames are shown for, as a numerator and a denominator from 1 to `most`.
    pub(super) fn span(&self, frames: u64, most: u32) -> Result<(u32, u32), CaptureError> {
        fraction(frames as f64 / self.rate(), most).ok_or_else(|| self.unsupported_rate())
    }

    pub(super) fn unsupported_rate(&self) -> CaptureError {
        CaptureError::Request(format!("this format cannot hold {} frames a second", self.rate()))
    }

    /// The same clip with only every `step`th frame, or `None` if that would change its duration.
    pub(super) fn decimated(&self, step: u32) -> Option<Self> {
        let (every, step) = (self.every.checked_mul(step)?, u64::from(step));
        let first = self.frames.start / step;
        let frames = first..first + self.frame_count() / step;
        self.frame_count().is_multiple_of(step).then_some(Self { pace: self.pace.clone(), every, frames })
    }

    /// The most frames a second that are left of a variable rate, if about one frame in `step` is kept.
    pub(super) fn most_frames(&self, step: u32) -> f64 {
        if step == 1 { f64::INFINITY } else { self.rate() / (f64::from(step) - 0.5) }
    }

    pub(super) fn schedule(&self) -> Schedule {
        Schedule {
            pace: self.pace.clone(),
            every: self.every.into(),
            frames: self.frames(),
            date: Date::DEFAULT,
        }
    }
}

/// The draws to keep: `frame · every` for each of `frames`, of which there is at least one.
#[derive(Clone)]
pub struct Schedule {
    pub pace: Pace,
    pub every: u64,
    pub frames: Range<u64>,
    /// The date at time 0.
    pub date: Date,
}

impl Schedule {
    pub fn still(time: f64, pace: Pace) -> Result<Self, CaptureError> {
        let draw = nearest_draw(time, &pace)?;
        Ok(Self { pace, every: 1, frames: draw..draw + 1, date: Date::DEFAULT })
    }

    /// The seconds from the start of one draw to that of a later one.
    pub fn span(&self, draws: Range<u64>) -> f64 {
        if self.pace.is_variable() {
            self.pace.time_of(draws.end) - self.pace.time_of(draws.start)
        } else {
            (draws.end - draws.start) as f64 / self.pace.rate()
        }
    }

    /// The inputs of a draw that is made `delay` seconds after its own time.
    pub fn inputs(&self, draw: u64, delay: f64) -> Inputs {
        let (time, before) = (self.pace.time_of(draw) + delay, draw.saturating_sub(1));
        Inputs { delta: self.span(before..before + 1), date: self.date.after(time), ..Inputs::at(time) }
    }
}

/// The frames of a clip with a variable rate, on the coarse clock of a GIF or an APNG.
pub struct Delays {
    /// The index in the clip of each frame that is kept, and the tick at which it starts.
    kept: Vec<(u64, u64)>,
    end: u64,
}

impl Delays {
    /// Leaves out the frames that would follow another after fewer than `least` ticks. `None` for a constant rate.
    pub fn of(clip: &Clip, ticks_per_second: u32, least: u64) -> Option<Self> {
        let tick = |index| (clip.seconds_of(index).start * f64::from(ticks_per_second)).round() as u64;
        clip.is_variable().then(|| {
            let (mut kept, end) = (vec![(0, 0)], tick(clip.frame_count()).max(least));
            for (index, start) in (1..clip.frame_count()).map(|index| (index, tick(index))) {
                if kept.last().is_some_and(|(_, before)| start >= before + least) && end >= start + least {
                    kept.push((index, start));
                }
            }
            Self { kept, end }
        })
    }

    pub fn count(&self) -> usize {
        self.kept.len()
    }

    /// Whether the clip's frame with that index is kept.
    pub fn keeps(&self, index: u64) -> bool {
        self.kept.binary_search_by_key(&index, |(index, _)| *index).is_ok()
    }

    /// The ticks for which the `nth` kept frame is shown.
    pub fn ticks(&self, nth: usize) -> u16 {
        let start = |nth: usize| self.kept.get(nth).map_or(self.end, |(_, start)| *start);
        (start(nth + 1) - start(nth)).try_into().unwrap_or(u16::MAX)
    }
}

/// The number of the draw that is nearest to `time`.
fn nearest_draw(time: f64, pace: &Pace) -> Result<u64, CaptureError> {
    let at_usual_rate = nearest(time, pace.rate())?;
    if !pace.is_variable() {
        return Ok(at_usual_rate);
    }
    // A frame may be held for seconds, so the next one counts as nearer only within half of a usual frame.
    let showing = pace.frame_at(time);
    let (behind, ahead) = (time - pace.time_of(showing), pace.time_of(showing + 1) - time);
    Ok(showing + u64::from(ahead < behind.min(0.5 / pace.rate())))
}

/// The number of the tick that is nearest to `time`, at `rate` ticks a second.
fn nearest(time: f64, rate: f64) -> Result<u64, CaptureError> {
    /// Past this an `f64` does not hold every whole number.
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    /// A time halfway between two ticks must round up however it was summed.
    const NUDGE: f64 = 1e-6;

    if time >= 0.0 && rate > 0.0 && time * rate < EXACT {
        Ok((time * rate + NUDGE).round() as u64)
    } else {
        Err(CaptureError::Request(format!("cannot count to {time} s at {rate} frames a second")))
    }
}

/// The last convergent of `value`'s continued fraction whose terms are from 1 to `most`.
/// If `value` is such a fraction, it is that one.
fn fraction(value: f64, most: u32) -> Option<(u32, u32)> {
    // The last two convergents, each as a numerator and a denominator.
    let mut older = (0.0, 1.0);
    let mut newer = (1.0, 0.0);
    let mut rest = value;
    loop {
        let whole = rest.floor();
        let next = (whole * newer.0 + older.0, whole * newer.1 + older.1);
        // An exact fraction ends with an infinite term, which fails this too.
        if !(next.0 <= f64::from(most) && next.1 <= f64::from(most)) {
            let (numerator, denominator) = (newer.0 as u32, newer.1 as u32);
            return (numerator > 0 && denominator > 0).then_some((numerator, denominator));
        }
        older = newer;
        newer = next;
        rest = (rest - whole).recip();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_are_exact_fractions() {
        let delay = |fps, every| Clip::new(0.0, 1e5 / fps, fps, every).unwrap().span(1, 65_535).ok();
        assert_eq!(delay(60.0, 1), Some((1, 60)));
        assert_eq!(delay(60.0, 2), Some((1, 30)));
        assert_eq!(delay(60.0, 7), Some((7, 60)));
        assert_eq!(delay(29.97, 1), Some((100, 2997)));
        assert_eq!(delay(23.976, 1), Some((125, 2997)));
        assert_eq!(delay(30_000.0 / 1001.0, 1), Some((1001, 30_000)));
        assert_eq!(delay(0.5, 3), Some((6, 1)));
        assert_eq!(delay(1e6, 1), None);
        assert_eq!(delay(1e-6, 1), None);
    }

    #[test]
    fn a_clip_has_its_rounded_length_wherever_it_starts() {
        let frames = |start, duration| Clip::new(start, duration, 60.0, 2).unwrap().frames();
        assert_eq!([frames(0.02, 0.02), frames(0.25, 0.25), frames(0.71, 1.0)], [1..2, 8..16, 21..51]);
    }

    #[test]
    fn clips_of_whole_frames_share_no_frame_and_miss_none() {
        for (fps, every) in [(60.0, 2), (29.97, 1), (25.0, 1), (60.0, 3)] {
            let duration = 7.0 * f64::from(every) / fps;
            for part in 0..500 {
                let frames = Clip::new(part as f64 * duration, duration, fps, every).unwrap().frames();
                assert_eq!(frames, part * 7..part * 7 + 7, "at {fps}/{every}");
            }
        }
    }

    #[test]
    fn senseless_clips_are_refused() {
        for (start, duration, fps, every) in [
            (0.0, 0.001, 60.0, 2),
            (-1.0, 2.0, 60.0, 1),
            (2.0, -1.0, 60.0, 1),
            (0.0, 1.0, 60.0, 0),
            (0.0, 1.0, f64::NAN, 1),
            (0.0, 1e9, 60.0, 1),
            (1e9, 1.0, 1e9, u32::MAX),
            (1e12, 1.0, 1e9, 1_000_000_000),
        ] {
            assert!(Clip::new(start, duration, fps, every).is_err(), "{start} {duration} {fps} {every}");
        }
    }
}
