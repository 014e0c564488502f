//! Encodes render and compute passes.

use super::draws::{Recorder, turn};
use super::frame::Drawing;
use super::groups::Slots;
use super::history::Swaps;
use super::objects::Objects;
use super::plan::{Draws, Plan};
use super::stopwatch::Stamps;
use crate::program::{
    Bound, ComputeCommand, ComputePass, Id, Indirect, LoadOp, RenderCommand, RenderPass, SetRender, Size,
    StoreOp, Surface, Task, TimestampWrites, Workgroups,
};

/// The most that the schema allows.
const COLOR_ATTACHMENTS: usize = 8;

impl Drawing<'_> {
    /// The timestamps that a pass writes: its `own`, or else those of the stopwatch, if there is one.
    fn stamps(&mut self, pass: Task, own: Option<&TimestampWrites>) -> Option<Stamps> {
        let Some(own) = own else { return self.pending.stopwatch.as_mut()?.time(pass) };
        Some(Stamps {
            set: self.objects.resources.query_sets[own.query_set].clone(),
            begin: Some(own.beginning_of_pass_write_index),
            end: Some(own.end_of_pass_write_index),
        })
    }

    pub fn render_pass(&mut self, id: Id<RenderPass>) {
        let objects = self.objects;
        let forms = self.forms;
        let n = self.history.clock.next_draw;
        let form = &forms[id];
        let stamps = self.stamps(Task::Render(id), form.timestamp_writes.as_ref());
        let plan = &objects.bindings.render[id];
        // To be called for each of the pass's surfaces, in order.
        let mut attachments = plan.attachments.iter();
        let mut view = |surface, turn| match attachments
            .next()
            .and_then(Option::as_ref)
            .zip(forms.texture_of(surface))
        {
            Some((views, texture)) => views.at(self.instance(texture, turn)),
            None => self.canvas,
        };
        let mut colors = [const { None }; COLOR_ATTACHMENTS];
        for (slot, color) in colors.iter_mut().zip(&form.color_attachments) {
            // Each draw starts from a canvas of zeros.
            let fresh = color.view == Surface::Canvas && !self.canvas_is_defined;
            let load = match color.load_op {
                LoadOp::Clear => wgpu::LoadOp::Clear(wgpu_color(color.clear_value)),
                LoadOp::Load if fresh => wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                LoadOp::Load => wgpu::LoadOp::Load,
            };
            *slot = Some(wgpu::RenderPassColorAttachment {
                view: view(color.view, n),
                depth_slice: color.depth_slice,
                resolve_target: color.resolve_target.map(|target| view(target, 0)),
                ops: wgpu::Operations { load, store: color.store_op.into() },
            });
        }
        let queries = &objects.resources.query_sets;
        let descriptor = wgpu::RenderPassDescriptor {
            // wgpu would copy it on every draw; a dry run finds the name after an error.
            label: None,
            color_attachments: &colors[..form.color_attachments.len()],
            depth_stencil_attachment: form.depth_stencil_attachment.as_ref().map(|depth| {
                wgpu::RenderPassDepthStencilAttachment {
                    view: view(depth.surface(), 0),
                    depth_ops: operations(depth.depth_load_op, depth.depth_store_op, depth.depth_clear_value),
                    stencil_ops: operations(
                        depth.stencil_load_op,
                        depth.stencil_store_op,
                        Some(depth.stencil_clear_value),
                    ),
                }
            }),
            timestamp_writes: stamps.as_ref().map(Stamps::for_render_pass),
            occlusion_query_set: form.occlusion_query_set.map(|set| &queries[set]),
            multiview_mask: None,
        };
        self.canvas_is_defined |= plan.attachments.iter().any(Option::is_none);
        let canvas = self.canvas_size();
        let Objects { device, pipelines, resources, bands, .. } = objects;
        let swaps = &self.history.swaps;
        let encoding = Encoding {
            recorder: Recorder { device, forms, pipelines, resources, swaps },
            form,
            plan,
            canvas,
        };
        let encoder = self.pending.encoder();
        match (bands.of(id), form.state(), &plan.draws) {
            (Some(banded), Some(state), Draws::Encoded { groups, .. }) => banded.encode(
                encoder,
                descriptor.color_attachments,
                stamps.as_ref(),
                |pass| set_compute_groups(pass, state.bound, &groups[0], n, swaps),
                |pass| encoding.set_own_references(pass),
            ),
            _ => encoding.encode(&mut encoder.begin_render_pass(&descriptor), n),
        }
    }

    pub fn compute_pass(&mut self, id: Id<ComputePass>) {
        let objects = self.objects;
        let n = self.history.clock.next_draw;
        let canvas = self.canvas_size();
        let form = &self.forms[id];
        let stamps = self.stamps(Task::Compute(id), form.timestamp_writes.as_ref());
        let mut pass = self.pending.encoder().begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: stamps.as_ref().map(Stamps::for_compute_pass),
        });
        for (run, groups) in form.runs().zip(&objects.bindings.compute[id]) {
            pass.set_pipeline(&objects.pipelines.compute[run.pipeline]);
            set_compute_groups(&mut pass, run.bound, groups, n, &self.history.swaps);
            for command in run.commands {
                match command {
                    ComputeCommand::Dispatch(dispatch) => {
                        let [x, y, z] = match dispatch.workgroups {
                            // The size of an input is known only now.
                            Workgroups::Texture(id) => dispatch.counts_to_cover(objects.resources.extent(id)),
                            _ => self.forms.workgroup_counts(dispatch, canvas),
                        };
                        pass.dispatch_workgroups(x, y, z);
                    }
                    &ComputeCommand::Indirect(Indirect { buffer, offset }) => {
                        pass.dispatch_workgroups_indirect(
                            objects.resources.buffers[buffer].first(),
                            offset.into(),
                        );
                    }
                    ComputeCommand::Set(_) => {}
                }
            }
        }
    }
}

/// Sets the groups of a run, as they are in draw `n`.
fn set_compute_groups(
    pass: &mut wgpu::ComputePass<'_>,
    bound: Bound<'_>,
    groups: &Slots,
    n: u64,
    swaps: &Swaps,
) {
    for (slot, group) in groups.iter().enumerate() {
        let group = group.at(turn(n, bound.pool_offsets, slot), swaps);
        pass.set_bind_group(slot as u32, group, bound.dynamic_offsets_at(slot));
    }
}

/// A render pass that has begun.
struct Encoding<'a> {
    recorder: Recorder<'a>,
    form: &'a RenderPass,
    plan: &'a Plan,
    canvas: Size,
}

impl<'a> Encoding<'a> {
    fn encode(&self, pass: &mut wgpu::RenderPass<'a>, n: u64) {
        let Self { recorder, form, plan, .. } = *self;
        self.set_area(pass, &form.viewport, &form.viewport_share, form.scissor_rect);
        self.set_own_references(pass);
        let (groups, bundles) = match &plan.draws {
            Draws::Encoded { groups, bundles } => (groups, bundles),
            Draws::Replayed(segments) => {
                for segment in segments {
                    segment.set.iter().for_each(|set| self.set(pass, set));
                    self.execute(pass, [segment.bundles.at(n)]);
                }
                return;
            }
        };
        for (run, groups) in form.runs().zip(groups) {
            run.set.into_iter().for_each(|set| self.set(pass, set));
            if let Some(state) = run.state {
                recorder.set_state(pass, state, groups, n);
            }
            for command in run.commands {
                match command {
                    RenderCommand::Draw(draw) => recorder.draw(pass, draw),
                    RenderCommand::Occlusion(query) => {
                        pass.begin_occlusion_query(query.query_index);
                        query.draws.iter().for_each(|draw| recorder.draw(pass, draw));
                        pass.end_occlusion_query();
                    }
                    RenderCommand::Set(_) => {}
                }
            }
        }
        if !bundles.is_empty() {
            self.execute(pass, bundles);
        }
    }

    fn execute(
        &self,
        pass: &mut wgpu::RenderPass<'a>,
        bundles: impl IntoIterator<Item = &'a wgpu::RenderBundle>,
    ) {
        if let Some(pipeline) = self.plan.stencil_reader {
            pass.set_pipeline(&self.recorder.pipelines.render[pipeline]);
        }
        pass.execute_bundles(bundles);
    }

    /// Applies the part of a `set` that changes the render pass itself: viewport, scissor and references.
    fn set(&self, pass: &mut wgpu::RenderPass<'_>, set: &SetRender) {
        self.set_area(pass, &set.viewport, &set.viewport_share, set.scissor_rect);
        self.set_references(pass, set.stencil_reference, set.blend_constant);
    }

    fn set_area(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        viewport: &Option<Vec<f32>>,
        share: &Option<Vec<f32>>,
        scissor: Option<[u32; 4]>,
    ) {
        let target = || {
            let first = self.form.surfaces().next().unwrap_or(Surface::Canvas);
            self.recorder.forms.surface_extent(first, self.canvas)
        };
        let depths = |rest: &[f32]| if let [near, far] = *rest { (near, far) } else { (0.0, 1.0) };
        if let Some(&[x, y, width, height, ref rest @ ..]) = viewport.as_deref() {
            let (near, far) = depths(rest);
            pass.set_viewport(x, y, width, height, near, far);
        }
        if let Some(&[x, y, width, height, ref rest @ ..]) = share.as_deref() {
            let target = target();
            let (near, far) = depths(rest);
            let (x, width) = pixels(x, width, target.width);
            let (y, height) = pixels(y, height, target.height);
            pass.set_viewport(x, y, width, height, near, far);
        }
        if let Some([x, y, width, height]) = scissor {
            let target = target();
            let x = x.min(target.width);
            let y = y.min(target.height);
            pass.set_scissor_rect(x, y, width.min(target.width - x), height.min(target.height - y));
        }
    }

    /// Sets the stencil reference and the blend constant that the pass starts with.
    fn set_own_references(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.set_references(
            pass,
            (self.form.stencil_reference != 0).then_some(self.form.stencil_reference),
            self.plan.reads_blend_constant.then_some(self.form.blend_constant),
        );
    }

    fn set_references(&self, pass: &mut wgpu::RenderPass<'_>, stencil: Option<u32>, blend: Option<[f32; 4]>) {
        if let Some(reference) = stencil {
            pass.set_stencil_reference(reference);
        }
        if let Some(color) = blend {
            pass.set_blend_constant(wgpu_color(color));
        }
    }
}

/// The start and the length, in pixels, of a fraction of a side. Each edge goes to the nearest pixel, so that
/// neighbours meet exactly.
fn pixels(start: f32, length: f32, side: u32) -> (f32, f32) {
    let edge = |share: f64| (share * f64::from(side)).round() as f32;
    let first = edge(start.into());
    (first, edge(f64::from(start) + f64::from(length)) - first)
}

fn operations<V: Default>(
    load: Option<LoadOp>,
    store: Option<StoreOp>,
    clear: Option<V>,
) -> Option<wgpu::Operations<V>> {
    let load = match load? {
        LoadOp::Clear => wgpu::LoadOp::Clear(clear.unwrap_or_default()),
        LoadOp::Load => wgpu::LoadOp::Load,
    };
    Some(wgpu::Operations { load, store: store?.into() })
}

fn wgpu_color(color: [f32; 4]) -> wgpu::Color {
    let [r, g, b, a] = color.map(f64::from);
    wgpu::Color { r, g, b, a }
}
