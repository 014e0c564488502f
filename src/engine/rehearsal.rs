//! Encodes steps one at a time without running them. wgpu reports a frame's errors together, at its end,
//! and this is how each is pinned on its form.

use super::error::{blame, reason, scoped};
use super::frame::{Drawing, Part};
use super::{Engine, EngineError, Inputs};
use crate::program::{Frame, Id, Step};

impl Engine {
    /// What wgpu refuses in any pass or queue, whether or not a frame lists it. Writes do land, so this is
    /// for an engine that is only being checked.
    #[cfg(feature = "compiler")]
    pub(crate) fn rehearse(mut self) -> Result<Vec<EngineError>, EngineError> {
        let (program, canvas) = (self.program.clone(), self.create_canvas()?);
        let forms = program.forms();
        let passes =
            forms.render_passes.ids().map(Step::Render).chain(forms.compute_passes.ids().map(Step::Compute));
        self.host.wasm.refuel();
        let failure = |step: Step| {
            // Which instances meet in a pass depends on the draw's number.
            let error =
                (0..forms.turns(step)).find_map(|n| self.attempt(&canvas, step, n.into(), Part::All).err());
            if step.queue().is_some() {
                // Frees what was staged. Anything that is wrong with it has been found already.
                _ = scoped(&self.objects.device, || self.objects.queue.submit([]));
            }
            error
        };
        Ok(forms.queues.ids().map(Step::Queue).chain(passes).filter_map(failure).collect())
    }

    /// Finds the step that made the last draw fail with `error`, and changes nothing.
    pub(super) fn culprit(&mut self, frame: Id<Frame>, error: &wgpu::Error) -> EngineError {
        let (program, n) = (self.program.clone(), self.n.wrapping_sub(1));
        let (forms, form) = (program.forms(), &program.forms()[frame]);
        let mut steps = form.init.iter().copied().map(Step::Compute).chain(form.steps());
        let found = self
            .create_canvas()
            .map(|canvas| steps.find_map(|step| self.attempt(&canvas, step, n, Part::Commands).err()));
        // If no command is at fault, it was a write or the caller's target.
        let unplaced = || EngineError::Request(format!("{}: {}", forms.describe(frame), reason(error)));
        found.unwrap_or_else(Some).unwrap_or_else(unplaced)
    }

    fn attempt(
        &mut self,
        canvas: &wgpu::TextureView,
        step: Step,
        n: u64,
        part: Part,
    ) -> Result<(), EngineError> {
        let (forms, inputs) = (self.program.forms(), Inputs::default());
        let attempted = scoped(&self.objects.device, || {
            let mut drawing = Drawing::new(forms, &self.objects, canvas, &inputs, n);
            drawing.step(&mut self.host, step, part).map(|()| drawing.discard())
        });
        Ok(attempted.map_err(|error| blame(forms, step.into(), &error))??)
    }
}
