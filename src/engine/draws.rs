//! The commands that passes and bundles share: state, then draws.

use wgpu::util::RenderEncoder;

use super::groups::Slots;
use super::history::Swaps;
use super::pipelines::Pipelines;
use super::resources::Resources;
use crate::program::{AnyDraw, Bundle, DrawRun, DrawState, Forms, RenderPass, RenderPipeline, offset_at};

/// Which instance of the pool in `slot` draw `n` uses, before it is reduced modulo the size of the pool.
pub fn turn(n: u64, pool_offsets: &[u32], slot: usize) -> u64 {
    n.wrapping_add(offset_at(pool_offsets, slot).into())
}

/// The attachments that a bundle is recorded for.
pub struct BundleTarget<'a> {
    label: &'a str,
    colors: Vec<Option<wgpu::TextureFormat>>,
    depth_stencil: Option<wgpu::RenderBundleDepthStencil>,
    sample_count: u32,
}

impl<'a> BundleTarget<'a> {
    pub fn of_bundle(bundle: &'a Bundle) -> Self {
        let Bundle { depth_read_only, stencil_read_only, .. } = *bundle;
        Self {
            label: &bundle.name,
            colors: bundle.color_formats.iter().map(|format| Some(format.wgpu())).collect(),
            depth_stencil: bundle.depth_stencil_format.map(|format| wgpu::RenderBundleDepthStencil {
                format: format.into(),
                depth_read_only,
                stencil_read_only,
            }),
            sample_count: bundle.sample_count,
        }
    }

    /// `pipeline` is any that the pass draws with.
    pub fn of_pass(pass: &'a RenderPass, pipeline: &RenderPipeline) -> Self {
        let attached = pass.depth_stencil_attachment.as_ref();
        Self {
            label: &pass.name,
            colors: pipeline.targets().iter().map(|target| Some(target.format.wgpu())).collect(),
            depth_stencil: pipeline.depth_stencil.as_ref().map(|state| wgpu::RenderBundleDepthStencil {
                format: state.format.into(),
                depth_read_only: attached.is_some_and(|depth| depth.depth_read_only),
                stencil_read_only: attached.is_some_and(|depth| depth.stencil_read_only),
            }),
            sample_count: pipeline.multisample.count,
        }
    }
}

/// A run that is to be recorded in a bundle.
#[derive(Clone, Copy)]
pub struct Recording<'a> {
    pub run: DrawRun<'a>,
    pub groups: &'a Slots,
    /// Whether its pools advance with each draw. An author's bundle always uses the instances of draw 0.
    pub has_turns: bool,
}

impl<'a> Recording<'a> {
    pub fn of_bundle(bundle: &'a Bundle, groups: &'a [Slots]) -> impl Iterator<Item = Self> {
        bundle.runs().zip(groups).map(|(run, groups)| Self { run, groups, has_turns: false })
    }
}

#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    pub device: &'a wgpu::Device,
    pub forms: &'a Forms,
    pub pipelines: &'a Pipelines,
    pub resources: &'a Resources,
    pub swaps: &'a Swaps,
}

impl<'a> Recorder<'a> {
    pub fn set_state(
        self,
        encoder: &mut impl RenderEncoder<'a>,
        state: DrawState<'_>,
        groups: &'a Slots,
        n: u64,
    ) {
        let buffers = &self.resources.buffers;
        encoder.set_pipeline(&self.pipelines.render[state.pipeline]);
        for (slot, group) in groups.iter().enumerate() {
            let group = group.at(turn(n, state.bound.pool_offsets, slot), self.swaps);
            encoder.set_bind_group(slot as u32, Some(group), state.bound.dynamic_offsets_at(slot));
        }
        for (slot, buffer) in state.vertex_buffers.iter().enumerate() {
            let buffer = buffers[*buffer].at(turn(n, state.vertex_pool_offsets, slot));
            encoder.set_vertex_buffer(slot as u32, Some(rest(buffer, offset_at(state.vertex_offsets, slot))));
        }
        if let Some(buffer) = state.index_buffer {
            let indices = rest(buffers[buffer].first(), state.index_offset);
            encoder.set_index_buffer(indices, self.forms[buffer].index_format.into());
        }
    }

    pub fn draw(self, encoder: &mut impl RenderEncoder<'a>, draw: &AnyDraw) {
        let buffers = &self.resources.buffers;
        let range = |first: u32, count: u32| first..first + count;
        match draw {
            AnyDraw::Direct(draw) => {
                let instances = range(draw.first_instance, draw.instance_count);
                encoder.draw(range(draw.first_vertex, draw.vertex_count), instances);
            }
            AnyDraw::Indexed(draw) => {
                let instances = range(draw.first_instance, draw.instance_count);
                encoder.draw_indexed(range(draw.first_index, draw.index_count), draw.base_vertex, instances);
            }
            AnyDraw::Indirect(draw) => {
                encoder.draw_indirect(buffers[draw.buffer].first(), draw.offset.into())
            }
            AnyDraw::IndexedIndirect(draw) => {
                encoder.draw_indexed_indirect(buffers[draw.buffer].first(), draw.offset.into());
            }
        }
    }

    /// Records runs as they are in draw `n`.
    pub fn bundle(
        self,
        target: &BundleTarget<'_>,
        runs: impl Iterator<Item = Recording<'a>>,
        n: u64,
    ) -> wgpu::RenderBundle {
        let label = Some(target.label);
        let mut encoder = self.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            label,
            color_formats: &target.colors,
            depth_stencil: target.depth_stencil,
            sample_count: target.sample_count,
            multiview: None,
        });
        for Recording { run, groups, has_turns } in runs {
            if let Some(state) = run.state {
                self.set_state(&mut encoder, state, groups, if has_turns { n } else { 0 });
            }
            run.draws().for_each(|draw| self.draw(&mut encoder, draw));
        }
        encoder.finish(&wgpu::RenderBundleDescriptor { label })
    }
}

/// A buffer from `offset` on. wgpu panics at an offset past the end, so that gives an empty slice, which a
/// draw then finds too short.
fn rest(buffer: &wgpu::Buffer, offset: u32) -> wgpu::BufferSlice<'_> {
    buffer.slice(u64::from(offset).min(buffer.size())..)
}
