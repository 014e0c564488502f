//! Encodes render and compute passes.

use super::draws::{Recorder, turn};
use super::frame::Drawing;
use super::objects::Objects;
use super::plan::Draws;
use crate::program::*;

/// The most that the schema allows.
const COLOR_ATTACHMENTS: usize = 8;

impl Drawing<'_> {
    pub fn render_pass(&mut self, id: Id<RenderPass>) {
        let (objects, forms, n) = (self.objects, self.forms, self.history.n);
        let (form, plan) = (&forms[id], &objects.bindings.render[id]);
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
                depth_slice: None,
                resolve_target: color.resolve_target.map(|target| view(target, 0)),
                ops: wgpu::Operations { load, store: color.store_op.into() },
            });
        }
        let queries = &objects.resources.query_sets;
        let descriptor = wgpu::RenderPassDescriptor {
            // wgpu would copy it on every draw; errors get their names from a rehearsal.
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
            timestamp_writes: form.timestamp_writes.as_ref().map(|writes| wgpu::RenderPassTimestampWrites {
                query_set: &queries[writes.query_set],
                beginning_of_pass_write_index: Some(writes.beginning_of_pass_write_index),
                end_of_pass_write_index: Some(writes.end_of_pass_write_index),
            }),
            occlusion_query_set: form.occlusion_query_set.map(|set| &queries[set]),
            multiview_mask: None,
        };
        self.canvas_is_defined |= plan.attachments.iter().any(Option::is_none);
        let canvas = self.canvas_size();
        let size =
            || form.surfaces().next().map_or(canvas, |first| forms.surface_extent(first, canvas).size());
        let mut pass = self.pending.encoder().begin_render_pass(&descriptor);
        set_fixed_state(&mut pass, form, size);
        if plan.reads_blend_constant {
            pass.set_blend_constant(wgpu_color(form.blend_constant));
        }
        if let Some(pipeline) = plan.stencil_reader {
            pass.set_pipeline(&objects.pipelines.render[pipeline]);
        }

        let (groups, bundles) = match &plan.draws {
            Draws::Replayed(bundles) => return pass.execute_bundles([bundles.at(n)]),
            Draws::Encoded { groups, bundles } => (groups, bundles),
        };
        let Objects { device, pipelines, resources, .. } = objects;
        let recorder = Recorder { device, forms, pipelines, resources, swaps: &self.history.swaps };
        if let Some(state) = form.state() {
            recorder.set_state(&mut pass, state, groups, n);
        }
        for command in &form.commands {
            match command {
                RenderCommand::Draw(draw) => recorder.draw(&mut pass, draw),
                RenderCommand::Occlusion(query) => {
                    pass.begin_occlusion_query(query.query_index);
                    query.draws.iter().for_each(|draw| recorder.draw(&mut pass, draw));
                    pass.end_occlusion_query();
                }
            }
        }
        if !bundles.is_empty() {
            pass.execute_bundles(bundles);
        }
    }

    pub fn compute_pass(&mut self, id: Id<ComputePass>) {
        let (objects, n, canvas) = (self.objects, self.history.n, self.canvas_size());
        let form = &self.forms[id];
        let mut pass = self.pending.encoder().begin_compute_pass(&Default::default());
        pass.set_pipeline(&objects.pipelines.compute[form.pipeline]);
        for (slot, group) in (0..).zip(&objects.bindings.compute[id]) {
            let turn = turn(n, &form.bind_groups_pool_offsets, slot);
            pass.set_bind_group(slot, group.at(turn, &self.history.swaps), &[]);
        }
        for command in &form.commands {
            match command {
                ComputeCommand::Dispatch(dispatch) => {
                    let [x, y, z] = self.forms.workgroup_counts(dispatch, canvas);
                    pass.dispatch_workgroups(x, y, z);
                }
                ComputeCommand::Indirect(Indirect { buffer, offset }) => {
                    pass.dispatch_workgroups_indirect(
                        objects.resources.buffers[*buffer].first(),
                        (*offset).into(),
                    );
                }
            }
        }
    }
}

fn set_fixed_state(pass: &mut wgpu::RenderPass<'_>, form: &RenderPass, target_size: impl Fn() -> Size) {
    if form.stencil_reference != 0 {
        pass.set_stencil_reference(form.stencil_reference);
    }
    match form.viewport.as_deref() {
        Some(&[x, y, width, height]) => pass.set_viewport(x, y, width, height, 0.0, 1.0),
        Some(&[x, y, width, height, near, far]) => pass.set_viewport(x, y, width, height, near, far),
        _ => {}
    }
    if let Some([x, y, width, height]) = form.scissor_rect {
        let target = target_size();
        let (x, y) = (x.min(target.width), y.min(target.height));
        pass.set_scissor_rect(x, y, width.min(target.width - x), height.min(target.height - y));
    }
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
