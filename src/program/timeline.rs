//! How a program's time passes.

use std::sync::Arc;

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
        self.forms.timeline.fps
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
