//! One draw in progress: runs steps in list order.
//!
//! A queue write lands before the commands of the next submit, whenever they were encoded. So a write
//! first submits what is pending, and a frame that writes before its passes needs one submit.

use super::host::Host;
use super::{Inputs, Objects};
use crate::program::*;

/// Which of a queue's actions to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    All,
    Writes,
    Commands,
}

pub struct Drawing<'a> {
    pub forms: &'a Forms,
    pub objects: &'a Objects,
    pub canvas: &'a wgpu::TextureView,
    pub inputs: &'a Inputs,
    pub n: u64,
    /// Until something has drawn to it, the canvas holds whatever the caller left there.
    pub canvas_is_defined: bool,
    pending: Option<wgpu::CommandEncoder>,
}

impl<'a> Drawing<'a> {
    pub fn new(
        forms: &'a Forms,
        objects: &'a Objects,
        canvas: &'a wgpu::TextureView,
        inputs: &'a Inputs,
        n: u64,
    ) -> Self {
        Self { forms, objects, canvas, inputs, n, canvas_is_defined: false, pending: None }
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pending.get_or_insert_with(|| self.objects.device.create_command_encoder(&Default::default()))
    }

    pub fn view(&self, surface: Surface, turn: u64) -> &'a wgpu::TextureView {
        match surface {
            Surface::Canvas => self.canvas,
            Surface::Texture(texture) => self.objects.resources.textures[texture].at(turn),
        }
    }

    pub fn submit(&mut self) -> Option<wgpu::SubmissionIndex> {
        self.objects.queue.submit(self.pending.take().map(wgpu::CommandEncoder::finish))
    }

    /// Has wgpu validate what is pending, without running it.
    pub fn discard(self) {
        drop(self.pending.map(wgpu::CommandEncoder::finish));
    }

    /// Runs a frame, all but the last submit.
    pub fn frame(&mut self, host: &mut Host, frame: &Frame) -> Result<(), Invalid> {
        let mut steps = frame.steps().peekable();
        if frame.init.iter().any(|pass| !host.initialised[*pass]) {
            // The `:init` passes see the writes that lead the frame, and its copies see them.
            let leading = frame.steps().map_while(Step::queue);
            leading.into_iter().try_for_each(|queue| self.queue(host, queue, Part::Writes))?;
            for &pass in &frame.init {
                if !std::mem::replace(&mut host.initialised[pass], true) {
                    self.compute_pass(pass);
                }
            }
            while let Some(Step::Queue(queue)) = steps.next_if(|step| matches!(step, Step::Queue(_))) {
                self.queue(host, queue, Part::Commands)?;
            }
        }
        steps.try_for_each(|step| self.step(host, step, Part::All))?;
        self.define_canvas();
        Ok(())
    }

    pub fn step(&mut self, host: &mut Host, step: Step, part: Part) -> Result<(), Invalid> {
        match step {
            Step::Render(pass) => self.render_pass(pass),
            Step::Compute(pass) => self.compute_pass(pass),
            Step::Queue(queue) => self.queue(host, queue, part)?,
        }
        Ok(())
    }

    fn queue(&mut self, host: &mut Host, id: Id<Queue>, part: Part) -> Result<(), Invalid> {
        let has_run = host.has_run[id];
        host.has_run[id] |= part != Part::Commands;
        for action in &self.forms[id].actions {
            let is_write = action.is_write();
            let is_done = has_run && matches!(action, Action::Upload(Upload { once: true, .. }));
            if is_done || part == if is_write { Part::Commands } else { Part::Writes } {
                continue;
            }
            if is_write && self.pending.is_some() {
                self.submit();
            }
            self.action(host, action)?;
        }
        Ok(())
    }

    fn action(&mut self, host: &mut Host, action: &Action) -> Result<(), Invalid> {
        let Objects { queue, resources, .. } = self.objects;
        let buffer = |id| resources.buffers[id].first();
        match action {
            Action::Write(write) => {
                let size = self.canvas.texture().size();
                let bytes =
                    host.source(self.forms, write.data, self.inputs, Size::new(size.width, size.height))?;
                queue.write_buffer(buffer(write.buffer), write.offset.into(), bytes);
            }
            Action::Upload(Upload { source, destination, .. }) => {
                let [x, y, z] = triple(&destination.origin, 0);
                let target = wgpu::TexelCopyTextureInfo {
                    texture: resources.textures[destination.texture].first().texture(),
                    mip_level: destination.mip_level,
                    origin: wgpu::Origin3d { x, y, z },
                    aspect: wgpu::TextureAspect::All,
                };
                let Image { width, height, .. } = self.forms[source.image];
                let texels = host.texels(source.image, self.forms[destination.texture].format);
                let bytes_per_row = Some((texels.len() / height as usize) as u32);
                let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
                queue.write_texture(target, texels, layout, Size::new(width, height).into());
            }
            Action::CopyBuffer(copy) => self.encoder().copy_buffer_to_buffer(
                buffer(copy.source),
                copy.source_offset.into(),
                buffer(copy.destination),
                copy.destination_offset.into(),
                u64::from(copy.size),
            ),
            Action::CopyTexture(CopyTexture { source, destination }) => {
                let ends = [source.texture, destination.texture];
                if ends.contains(&Surface::Canvas) {
                    self.define_canvas();
                }
                let [from, to] = ends.map(|end| self.view(end, 0).texture());
                let size = Size::new(from.width().min(to.width()), from.height().min(to.height()));
                self.encoder().copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), size.into());
            }
            Action::Resolve(resolve) => self.encoder().resolve_query_set(
                &resources.query_sets[resolve.query_set],
                resolve.first_query..resolve.first_query.saturating_add(resolve.query_count),
                buffer(resolve.destination),
                resolve.destination_offset.into(),
            ),
        }
        Ok(())
    }

    /// Clears the canvas to zeros, unless this draw has been there already.
    fn define_canvas(&mut self) {
        if !std::mem::replace(&mut self.canvas_is_defined, true) {
            let canvas = self.canvas;
            super::present::begin_cleared(self.encoder(), canvas, wgpu::Color::TRANSPARENT);
        }
    }
}
