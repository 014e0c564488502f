//! Builds the compute pipeline that stands in for a render pipeline.

use pngine_wgsl::cover;
use pngine_wgsl::simplify::{Compute, Resolve};
use pngine_wgsl::syntax::Tree;

use super::Candidate;
use crate::engine::builder::Builder;
use crate::engine::cover::{VERTEX_STAGE, pipeline_for_targets};
use crate::engine::descriptors::{layout_entry, targets};
use crate::engine::scoped;
use crate::engine::shaders::{Shaders, constants, entry_point};
use crate::program::{CullMode, FrontFace, Id, Layout, PipelineLayout, RenderPipeline, ShaderStage};
use crate::workers;

/// A render pipeline's fragment stage, as a compute shader.
#[derive(Clone)]
pub struct ComputeShader {
    pub pipeline: wgpu::ComputePipeline,
    /// The slot of the group that holds the band. It comes after the pass's own.
    pub band_slot: u32,
    pub pixel_bytes: u32,
}

impl ComputeShader {
    /// The compute shader, and the render pipeline that resolves its colours. Needs a deep stack.
    ///
    /// `None` if they would not draw the same as `form`, or if wgpu refuses them, as it does when the band's group or
    /// its buffers pass one of the device's limits. Any error of the author's is then reported of the pipeline as written.
    pub fn build(
        builder: Builder<'_>,
        shaders: &Shaders<'_>,
        form: &RenderPipeline,
        Candidate { drawn, allows_quads }: Candidate,
    ) -> Option<(wgpu::RenderPipeline, Self)> {
        let Builder { device, forms, .. } = builder;
        let code = forms[form.vertex.module].source();
        let tree = Tree::parse(&code);
        let entry = entry_point(&tree, ShaderStage::Vertex, form.vertex.entry.as_deref()).ok()?;
        let constants = constants(&tree, &form.vertex).ok()?;
        let triangle =
            cover::Triangle::covering(&tree, entry, &constants, drawn.first_vertex, drawn.instance)?;
        let is_front_facing =
            triangle.is_counter_clockwise() == (form.primitive.front_face == FrontFace::Ccw);
        if form.primitive.cull_mode == if is_front_facing { CullMode::Front } else { CullMode::Back } {
            return None;
        }

        let band_slot = match form.layout {
            Layout::Auto => drawn.groups,
            Layout::Explicit(layout) => forms[layout].bind_group_layouts.len() as u32,
        };
        if drawn.groups > band_slot {
            return None;
        }
        let request = Compute { triangle: &triangle, is_front_facing, group: band_slot, allows_quads };
        let (code, resolve) = shaders.as_compute(form.fragment.as_ref()?, request)?;
        let build = || {
            let layout = match form.layout {
                Layout::Auto => None,
                Layout::Explicit(layout) => Some(compute_layout(builder, layout)),
            };
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&form.name),
                layout: layout.as_ref(),
                module: &module(device, &code),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            let shader = Self { pipeline, band_slot, pixel_bytes: resolve.pixel_bytes };
            (resolver(device, form, &resolve), shader)
        };
        workers::survive(|| scoped(device, build)).ok()?.ok()
    }
}

fn module(device: &wgpu::Device, code: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(code.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

/// An explicit layout, with what the fragment stage sees given to the compute stage, and then the band's group.
fn compute_layout(builder: Builder<'_>, layout: Id<PipelineLayout>) -> wgpu::PipelineLayout {
    let Builder { device, forms, .. } = builder;
    let create = |entries: &[_]| {
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    };
    let moved = |mut entry: wgpu::BindGroupLayoutEntry| {
        let is_seen = entry.visibility.contains(wgpu::ShaderStages::FRAGMENT);
        entry.visibility = if is_seen { wgpu::ShaderStages::COMPUTE } else { wgpu::ShaderStages::NONE };
        entry
    };
    let buffer = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let own = forms[layout].bind_group_layouts.iter();
    let mut groups: Vec<_> = own
        .map(|id| create(&forms[*id].entries.iter().map(layout_entry).map(moved).collect::<Vec<_>>()))
        .collect();
    groups.push(create(&[
        buffer(0, wgpu::BufferBindingType::Uniform),
        buffer(1, wgpu::BufferBindingType::Storage { read_only: false }),
    ]));
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
        immediate_size: 0,
    })
}

fn resolver(device: &wgpu::Device, form: &RenderPipeline, resolve: &Resolve) -> wgpu::RenderPipeline {
    let module = module(device, &[&resolve.code, VERTEX_STAGE].concat());
    pipeline_for_targets(device, &form.name, &module, None, &[], &targets(form))
}
