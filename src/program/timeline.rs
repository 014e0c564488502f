//! How a program's time passes.

use super::declare::form;
use super::{Forms, Invalid, Program};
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
        let forms = Forms { timeline: Timeline { fps }, ..self.forms().clone() };
        // `unpack` writes the new rate into the source.
        Ok(self.with_forms(forms)?.with_source_chunk(self.source.clone()))
    }
}
