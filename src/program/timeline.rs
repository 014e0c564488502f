//! How a program's time passes.

use std::sync::Arc;

use super::declare::form;
use super::{Invalid, Program};
use crate::limits::{DURATION, FPS};

/// A time this close before a key, a cut or the end of a loop counts as having reached it. Otherwise rounding could
/// move one by a draw.
pub const TOLERANCE: f64 = 1e-6;

form! {
    /// The piece's rate, length and tempo. A document has at most one.
    Timeline {
        /// Draws a second, in every player. `--fps` overrides it, and `pack --fps` stores the new rate.
        fps: f64 [within(*FPS.start(), *FPS.end())] = Program::DEFAULT_FPS,
        /// Its length in seconds, which is a recording's default length. Play stops there, unless it loops.
        duration: Option<f64> [within(*DURATION.start(), *DURATION.end())] = None,
        /// Beats a minute, for `pngine.beat` and for keys with `:beat`.
        bpm: f64 [within(0.001, 100_000.0)] = 120.0,
        /// At the end of its `:duration`, its time and its sound start again from 0.
        repeats: bool [named("loop")] = false,
    }
}

impl Timeline {
    /// The seconds after which it starts again, if it does.
    pub fn period(&self) -> Option<f64> {
        self.duration.filter(|_| self.repeats)
    }

    /// The time that shaders and keys see, once that many seconds have been played.
    pub fn wrap(&self, played: f64) -> f64 {
        self.period()
            .map_or(played, |period| (played - ((played + TOLERANCE) / period).floor() * period).max(0.0))
    }

    /// How far `time` is through its duration, from 0 to 1. It is 0 if there is none.
    pub fn progress(&self, time: f64) -> f64 {
        self.duration.map_or(0.0, |duration| (time / duration).clamp(0.0, 1.0))
    }

    pub fn beats(&self, time: f64) -> f64 {
        time * self.bpm / 60.0
    }

    #[cfg(feature = "compiler")]
    pub fn seconds(&self, beats: f64) -> f64 {
        beats * 60.0 / self.bpm
    }
}

/// Whether `time` is from the start of `during` up to its end. With no span, every time is.
pub fn is_during(during: Option<[f64; 2]>, time: f64) -> bool {
    during.is_none_or(|[start, end]| (start..end).contains(&(time + TOLERANCE)))
}

impl Program {
    /// The draws a second of a program that states no rate.
    pub const DEFAULT_FPS: f64 = 60.0;

    /// How many draws a second it is meant to make. A simulation runs at its author's speed only at this rate.
    pub fn fps(&self) -> f64 {
        self.forms.timeline.fps
    }

    /// Its length in seconds, if it states one. A host should stop there, unless it [loops](Self::loops).
    pub fn duration(&self) -> Option<f64> {
        self.forms.timeline.duration
    }

    /// Whether it starts again at the end of its [duration](Self::duration). The engine and the soundtrack see to that,
    /// so a host lets its clock run on.
    pub fn loops(&self) -> bool {
        self.forms.timeline.period().is_some()
    }

    /// The time that its shaders see, once that many seconds have been played. It is less only if it loops.
    pub fn time_after(&self, played: f64) -> f64 {
        self.forms.timeline.wrap(played)
    }

    /// This program with another rate, which must be within [`FPS`].
    pub fn with_fps(&self, fps: f64) -> Result<Self, Invalid> {
        self.clone().into_fps(fps)
    }

    /// As [`Self::with_fps`], with no copy of the forms. The source stays, since `unpack` writes the new rate into it.
    pub(crate) fn into_fps(mut self, fps: f64) -> Result<Self, Invalid> {
        if !FPS.contains(&fps) {
            let (least, most) = FPS.into_inner();
            let message = format!("the rate must be from {least} to {most} draws a second, but it is {fps}");
            return Err(Invalid::whole(message));
        }
        Arc::make_mut(&mut self.forms).timeline.fps = fps;
        Ok(self)
    }
}
