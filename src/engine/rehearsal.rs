//! Encodes steps one at a time without running them. wgpu reports a frame's errors together, at its end,
//! and this is how each is pinned on its form.

use super::error::{blame, reason, scoped};
use super::frame::{Drawing, Part};
#[cfg(feature = "compiler")]
use super::history::History;
use super::{Engine, EngineError, Inputs};
use crate::program::{Frame, Id, Invalid, Step};

impl Engine {
    /// What wgpu refuses in any pass or queue, whether or not a frame lists it. Writes do land, so this is
    /// for an engine that is only being checked.
    #[cfg(feature = "compiler")]
    pub(crate) fn rehearse(mut self) -> Result<Vec<EngineError>, EngineError> {
        let (program, canvas) = (self.program.clone(), self.create_canvas()?);
        let forms = program.forms();
        let steps = forms.all_tasks().map(Step::from).chain(forms.sequences.ids().map(Step::Sequence));
        // Which instances meet in a pass depends on the draw's number.
        let turns = |step| (0..forms.turns(step)).map(move |n| (step, u64::from(n)));
        let trials: Vec<_> = steps.flat_map(turns).collect();
        let mut errors = Vec::new();
        self.host.wasm.refuel();
        // Each encoder costs wgpu time in proportion to all of the device's resources, so steps share one
        // until something is wrong. Each batch also frees what its writes staged.
        for batch in trials.chunks(64) {
            if self.attempt(&canvas, batch, Part::All).is_err() {
                // Actions that run only once must run again.
                self.history = History::new(forms);
                let steps = batch.chunk_by(|(a, _), (b, _)| a == b);
                errors.extend(steps.filter_map(|turns| self.attempt(&canvas, turns, Part::All).err()));
            }
            _ = scoped(&self.objects.device, || self.objects.queue.submit([]));
            if errors.len() >= crate::limits::DIAGNOSTICS {
                break;
            }
        }
        Ok(errors)
    }

    /// Finds the step that made the last draw fail with `error`, and changes nothing.
    pub(super) fn culprit(&mut self, frame: Id<Frame>, error: &wgpu::Error) -> EngineError {
        let (program, n) = (self.program.clone(), self.history.n.wrapping_sub(1));
        let (forms, form) = (program.forms(), &program.forms()[frame]);
        let listed = form.all_steps();
        let mut steps = listed
            .flat_map(|step| forms.tasks(step).map(Step::from).chain(step.sequence().map(Step::Sequence)));
        let history = self.history.clone();
        let found = self
            .create_canvas()
            .map(|canvas| steps.find_map(|step| self.attempt(&canvas, &[(step, n)], Part::Commands).err()));
        self.history = history;
        // If no command is at fault, it was a write or the caller's target.
        let unplaced = || EngineError::Request(format!("{}: {}", forms.describe(frame), reason(error)));
        found.unwrap_or_else(Some).unwrap_or_else(unplaced)
    }

    /// Encodes each step as it is on the draw of that number. The first is blamed for what wgpu refuses.
    fn attempt(
        &mut self,
        canvas: &wgpu::TextureView,
        trials: &[(Step, u64)],
        part: Part,
    ) -> Result<(), EngineError> {
        let (forms, inputs) = (self.program.forms(), Inputs::default());
        let attempted = scoped(&self.objects.device, || {
            let mut drawing =
                Drawing::new(forms, &self.objects, &mut self.host, &mut self.history, canvas, &inputs);
            for &(step, n) in trials {
                drawing.history.n = n;
                match step {
                    // Its passes and queues are tried by themselves.
                    Step::Sequence(sequence) => drawing.count(&forms[sequence], 0),
                    task => drawing.step(task, part)?,
                }
            }
            drawing.pending.discard();
            Ok::<_, Invalid>(())
        });
        Ok(attempted.map_err(|error| blame(forms, trials[0].0.into(), &error))??)
    }
}
