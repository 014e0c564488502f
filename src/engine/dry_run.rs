//! Encodes steps one at a time without running them. wgpu reports a frame's errors together, at its end, so
//! this is the only way to find which form caused one.

use super::error::{blame, reason, scoped};
use super::frame::{ActionFilter, Drawing};
#[cfg(feature = "compiler")]
use super::history::History;
use super::{Engine, EngineError, Inputs};
use crate::program::{Frame, Id, Invalid, Step};

impl Engine {
    /// What wgpu refuses in any pass or queue, whether or not a frame lists it. Queue writes do take effect, so
    /// use this only on an engine that will not draw.
    #[cfg(feature = "compiler")]
    pub(crate) fn dry_run(mut self) -> Result<Vec<EngineError>, EngineError> {
        let program = self.program.clone();
        let canvas = self.create_canvas()?;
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
            if self.attempt(&canvas, batch, ActionFilter::All).is_err() {
                // Actions that run only once must run again.
                self.history = History::new(forms);
                let steps = batch.chunk_by(|(a, _), (b, _)| a == b);
                errors
                    .extend(steps.filter_map(|turns| self.attempt(&canvas, turns, ActionFilter::All).err()));
            }
            _ = scoped(&self.objects.device, || self.objects.queue.submit([]));
            if errors.len() >= crate::limits::DIAGNOSTICS {
                break;
            }
        }
        Ok(errors)
    }

    /// Finds the step that made the last draw fail with `error`, and changes nothing.
    pub(super) fn find_failed_step(&mut self, frame: Id<Frame>, error: &wgpu::Error) -> EngineError {
        let program = self.program.clone();
        let n = self.history.clock.next_draw.wrapping_sub(1);
        let forms = program.forms();
        let listed = forms.with_layer_frames(frame).flat_map(|frame| forms[frame].all_steps());
        let mut steps = listed.flat_map(|step| {
            forms.possible_tasks(step).map(Step::from).chain(step.sequence().map(Step::Sequence))
        });
        let history = self.history.clone();
        let found = self.create_canvas().map(|canvas| {
            steps.find_map(|step| self.attempt(&canvas, &[(step, n)], ActionFilter::Commands).err())
        });
        self.history = history;
        match found {
            Ok(Some(error)) | Err(error) => error,
            // If no command is at fault, it was a write or the caller's target.
            Ok(None) => EngineError::Request(format!("{}: {}", forms.describe(frame), reason(error))),
        }
    }

    /// Encodes each step as it is on the draw of that number. The first is blamed for what wgpu refuses.
    fn attempt(
        &mut self,
        canvas: &wgpu::TextureView,
        trials: &[(Step, u64)],
        filter: ActionFilter,
    ) -> Result<(), EngineError> {
        let forms = self.program.forms();
        let inputs = Inputs::default();
        let attempted = scoped(&self.objects.device, || {
            let mut drawing =
                Drawing::new(forms, &self.objects, &mut self.host, &mut self.history, canvas, inputs);
            for &(step, n) in trials {
                drawing.history.clock.next_draw = n;
                drawing.canvas =
                    forms.layer_of(step).map_or(canvas, |id| &self.objects.resources.layer_canvases[id]);
                match step {
                    // Its passes and queues are tried by themselves.
                    Step::Sequence(sequence) => drawing.count(&forms[sequence], 0),
                    task => drawing.step(task, filter)?,
                }
            }
            drawing.pending.discard();
            Ok::<_, Invalid>(())
        });
        Ok(attempted.map_err(|error| blame(forms, trials[0].0.into(), &error))??)
    }
}
