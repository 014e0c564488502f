//! The commands that passes and bundles share: state, then draws.

use wgpu::util::RenderEncoder;

use super::groups::Slots;
use super::history::Swaps;
use super::pipelines::Pipelines;
use super::resources::Resources;
use crate::program::{AnyDraw, Bundle, DrawState, Forms, RenderPipeline};

/// The turn of the pool in `slot` on draw `n`.
pub fn turn(n: u64, offsets: &[u32], slot: u32) -> u64 {
    n.wrapping_add(offsets.get(slot as usize).copied().unwrap_or(0).into())
}

/// The attachments that a bundle is recorded for.
pub struct Target<'a> {
    label: &'a str,
    colors: Vec<Option<wgpu::TextureFormat>>,
    depth: Option<wgpu::TextureFormat>,
    sample_count: u32,
}

impl<'a> Target<'a> {
    pub fn of_bundle(bundle: &'a Bundle) -> Self {
        Self {
            label: &bundle.name,
            colors: bundle.color_formats.iter().map(|format| Some(format.wgpu())).collect(),
            depth: bundle.depth_stencil_format.map(Into::into),
            sample_count: bundle.sample_count,
        }
    }

    pub fn of_pipeline(label: &'a str, pipeline: &RenderPipeline) -> Self {
        Self {
            label,
            colors: pipeline.targets().iter().map(|target| Some(target.format.wgpu())).collect(),
            depth: pipeline.depth_stencil.as_ref().map(|state| state.format.wgpu()),
            sample_count: pipeline.multisample.count,
        }
    }
}

/// Draws that share their state, as they are on draw `n`.
pub struct Run<'a> {
    pub state: DrawState<'a>,
    pub groups: &'a Slots,
    pub n: u64,
    pub draws: Vec<&'a AnyDraw>,
}

impl<'a> Run<'a> {
    pub fn of_bundle(bundle: &'a Bundle, groups: &'a Slots) -> Self {
        Self { state: bundle.state(), groups, n: 0, draws: vec![&bundle.draw] }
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
        for (slot, group) in (0..).zip(groups) {
            encoder.set_bind_group(slot, Some(group.at(turn(n, state.group_offsets, slot), self.swaps)), &[]);
        }
        for (slot, buffer) in (0..).zip(state.vertex_buffers) {
            let buffer = buffers[*buffer].at(turn(n, state.vertex_offsets, slot));
            encoder.set_vertex_buffer(slot, Some(buffer.slice(..)));
        }
        if let Some(buffer) = state.index_buffer {
            encoder
                .set_index_buffer(buffers[buffer].first().slice(..), self.forms[buffer].index_format.into());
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

    pub fn bundle(self, target: &Target<'_>, runs: impl IntoIterator<Item = Run<'a>>) -> wgpu::RenderBundle {
        let label = Some(target.label);
        let mut encoder = self.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            label,
            color_formats: &target.colors,
            depth_stencil: target.depth.map(|format| wgpu::RenderBundleDepthStencil {
                format,
                depth_read_only: false,
                stencil_read_only: false,
            }),
            sample_count: target.sample_count,
            multiview: None,
        });
        for Run { state, groups, n, draws } in runs {
            self.set_state(&mut encoder, state, groups, n);
            draws.into_iter().for_each(|draw| self.draw(&mut encoder, draw));
        }
        encoder.finish(&wgpu::RenderBundleDescriptor { label })
    }
}
