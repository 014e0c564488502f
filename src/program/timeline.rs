//! How a program's time passes.

use super::declare::form;
use super::{Invalid, Program};
use crate::limits::FPS;

form! {
    /// How many draws a second the piece makes. A document has at most one.
    Timeline {
        /// Draws a second, in every player. `--fps` overrides it, and `pack --fps` stores the new rate.
        fps: f64 [within(*FPS.start(), *FPS.end())] = Program::DEFAULT_FPS,
    }
}

impl Program {
    /// The draws a second of a program that states no rate.
    pub const DEFAULT_FPS: f64 = 60.0;

    /// How many draws a second it is meant to make. A simulation runs at its author's speed only at this rate.
    pub fn fps(&self) -> f64 {
        self.timeline.fps
    }

    /// This program with another rate, which must be within [`FPS`].
    pub fn with_fps(&self, fps: f64) -> Result<Self, Invalid> {
        if !FPS.contains(&fps) {
            let (least, most) = FPS.into_inner();
            return Err(Invalid::whole(format!(
                "the rate must be from {least} to {most} draws a second, but it is {fps}"
            )));
        }
        // The source stays, since `unpack` writes the new rate into it.
        Ok(self.clone().with_timeline(Timeline { fps }))
    }

    /// `timeline` must be within its ranges, as one that the compiler has read is.
    pub(crate) fn with_timeline(self, timeline: Timeline) -> Self {
        Self { timeline, ..self }
    }

    #[cfg(feature = "compiler")]
    pub(crate) fn timeline(&self) -> &Timeline {
        &self.timeline
    }
}
