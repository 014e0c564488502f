//! One draw in progress: runs steps in list order.
//!
//! A queue write lands before the commands of the next submit, whenever they were encoded. So a write
//! first submits what is pending, and a frame that writes before its passes needs one submit.

use super::history::History;
use super::host::Host;
use super::inputs::Inputs;
use super::objects::Objects;
use super::rounding::Rounder;
use super::stopwatch::Stopwatch;
use crate::program::{
    Action, Forms, Frame, Id, Invalid, Queue, Sequence, Size, Step, Task, Texture, Timeline, is_during,
};

/// Which of a queue's actions to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ActionFilter {
    All,
    Writes,
    Commands,
}

/// The commands that have been encoded and not yet submitted.
pub struct Pending<'a> {
    objects: &'a Objects,
    encoder: Option<wgpu::CommandEncoder>,
    pub stopwatch: Option<&'a mut Stopwatch>,
}

impl Pending<'_> {
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder.get_or_insert_with(|| {
            let mut encoder = self.objects.device.create_command_encoder(&Default::default());
            self.stopwatch.iter_mut().for_each(|stopwatch| stopwatch.begin_submit(&mut encoder));
            encoder
        })
    }

    pub fn submit(&mut self) -> Option<wgpu::SubmissionIndex> {
        if let Some((stopwatch, encoder)) = self.stopwatch.as_mut().zip(self.encoder.as_mut()) {
            stopwatch.end_submit(encoder);
        }
        self.objects.queue.submit(self.encoder.take().map(wgpu::CommandEncoder::finish))
    }

    /// Has wgpu validate the commands, without running them.
    pub fn discard(self) {
        drop(self.encoder.map(wgpu::CommandEncoder::finish));
    }
}

/// Is told how far a draw has come, and may encode commands of its own there.
pub trait Follower {
    fn after_pass(&mut self, pass: Task, drawing: &mut Drawing<'_>);
    fn after_frame(&mut self, drawing: &mut Drawing<'_>);
}

pub struct Drawing<'a> {
    pub forms: &'a Forms,
    pub objects: &'a Objects,
    pub host: &'a mut Host,
    pub history: &'a mut History,
    pub canvas: &'a wgpu::TextureView,
    pub inputs: Inputs,
    pub timeline: &'a Timeline,
    /// Until something has drawn to it, the canvas holds whatever the caller left there.
    pub canvas_is_defined: bool,
    pub pending: Pending<'a>,
    /// The size of the program's own canvas, even while a layer draws.
    pub outer_size: Size,
    pub outer_format: wgpu::TextureFormat,
    pub follower: Option<&'a mut dyn Follower>,
    pub rounder: Option<&'a Rounder>,
}

impl<'a> Drawing<'a> {
    pub fn new(
        forms: &'a Forms,
        objects: &'a Objects,
        host: &'a mut Host,
        history: &'a mut History,
        canvas: &'a wgpu::TextureView,
        inputs: Inputs,
    ) -> Self {
        let pending = Pending { objects, encoder: None, stopwatch: None };
        Self {
            forms,
            objects,
            host,
            history,
            canvas,
            inputs,
            timeline: &forms.timeline,
            canvas_is_defined: false,
            pending,
            outer_size: Size::new(canvas.texture().width(), canvas.texture().height()),
            outer_format: canvas.texture().format(),
            follower: None,
            rounder: None,
        }
    }

    pub fn canvas_size(&self) -> Size {
        Size::new(self.canvas.texture().width(), self.canvas.texture().height())
    }

    /// Which instance of a texture to use: `turn` for a pool, or the current picture for a texture with feedback.
    pub fn instance(&self, texture: Id<Texture>, turn: u64) -> u64 {
        if self.forms[texture].feedback { self.history.swaps[texture].into() } else { turn }
    }

    /// Runs a frame, and leaves the last submit to the caller.
    pub fn frame(&mut self, id: Id<Frame>) -> Result<(), Invalid> {
        let frame = &self.forms[id];
        self.layers_after(frame, 0)?;
        // In the first draw, the queues at the start of the frame are split: their writes run before `:init`, and
        // their other actions after it.
        let mut split = 0;
        if self.history.needs_init(self.forms, id) {
            for queue in frame.steps().map_while(Step::queue) {
                self.queue(queue, ActionFilter::Writes)?;
                split += 1;
            }
            for step in frame.init_steps() {
                if self.history.initialise(step) {
                    self.step(step, ActionFilter::All)?;
                }
            }
        }
        self.layers_after(frame, 1)?;
        for (index, step) in frame.steps().enumerate() {
            match step {
                Step::Sequence(sequence) => self.listed_sequence(sequence)?,
                _ => {
                    self.step(step, if index < split { ActionFilter::Commands } else { ActionFilter::All })?
                }
            }
            self.layers_after(frame, index + 2)?;
        }
        self.define_canvas();
        Ok(())
    }

    /// Runs a sequence that the frame performs, if it is due at this time.
    fn listed_sequence(&mut self, id: Id<Sequence>) -> Result<(), Invalid> {
        let sequence = &self.forms[id];
        let is_inside = is_during(sequence.during, self.inputs.time);
        let was_inside = std::mem::replace(&mut self.history.is_inside[id], is_inside);
        if is_inside && self.history.is_due(id) {
            self.step(Step::Sequence(id), ActionFilter::All)?;
        } else if was_inside && !is_inside {
            sequence.otherwise.iter().try_for_each(|task| self.step((*task).into(), ActionFilter::All))?;
        }
        Ok(())
    }

    pub fn step(&mut self, step: Step, filter: ActionFilter) -> Result<(), Invalid> {
        match step {
            Step::Render(pass) => {
                self.round_before(Task::Render(pass));
                self.render_pass(pass);
                self.tell(|follower, drawing| follower.after_pass(Task::Render(pass), drawing));
            }
            Step::Compute(pass) => {
                self.round_before(Task::Compute(pass));
                self.compute_pass(pass);
                self.tell(|follower, drawing| follower.after_pass(Task::Compute(pass), drawing));
            }
            Step::Queue(queue) => self.queue(queue, filter)?,
            Step::Sequence(id) => {
                let sequence = &self.forms[id];
                for run in 0..sequence.repeat {
                    self.count(sequence, run);
                    sequence.perform.iter().try_for_each(|task| self.step((*task).into(), filter))?;
                }
            }
        }
        Ok(())
    }

    fn round_before(&mut self, pass: Task) {
        for copy in self.rounder.into_iter().flat_map(|rounder| rounder.before(pass)) {
            copy.encode(self.pending.encoder());
        }
    }

    /// Calls `news` with the follower, if there is one.
    pub fn tell(&mut self, news: impl FnOnce(&mut dyn Follower, &mut Self)) {
        if let Some(follower) = self.follower.take() {
            news(follower, self);
            self.follower = Some(follower);
        }
    }

    /// Puts the number of a run in the sequence's counter. A copy, unlike a write, needs no submit.
    pub fn count(&mut self, sequence: &Sequence, run: u32) {
        let resources = &self.objects.resources;
        if let Some((counter, numbers)) = sequence.counter.zip(resources.run_numbers.as_ref()) {
            let counter = resources.buffers[counter].first();
            let offset = sequence.counter_offset.into();
            self.pending.encoder().copy_buffer_to_buffer(numbers, u64::from(run) * 4, counter, offset, 4);
        }
    }

    fn queue(&mut self, id: Id<Queue>, filter: ActionFilter) -> Result<(), Invalid> {
        let has_written = self.history.has_written[id];
        self.history.has_written[id] |= filter != ActionFilter::Commands;
        for action in &self.forms[id].actions {
            let is_write = action.is_write();
            let is_done = match action {
                Action::Upload(upload) => upload.once && has_written,
                Action::WriteTexture(write) => write.once && has_written,
                Action::GenerateMipmaps(mipmaps) => mipmaps.once && self.history.has_mipmaps[mipmaps.texture],
                _ => false,
            };
            let is_wanted = match filter {
                ActionFilter::All => true,
                ActionFilter::Writes => is_write,
                ActionFilter::Commands => !is_write,
            };
            if is_done || !is_wanted {
                continue;
            }
            if is_write && self.pending.encoder.is_some() {
                self.pending.submit();
            }
            self.action(action)?;
        }
        Ok(())
    }

    /// Clears the canvas to zeros, unless this draw has already written to it.
    pub fn define_canvas(&mut self) {
        if !self.canvas_is_defined {
            self.canvas_is_defined = true;
            super::present::begin_cleared(self.pending.encoder(), self.canvas, wgpu::Color::TRANSPARENT);
        }
    }
}
