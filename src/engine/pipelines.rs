//! Shader modules, layouts and pipelines: the objects that never change.

use super::EngineError;
use super::builder::Builder;
use super::descriptors::{layout_entry, targets};
use super::mipmaps::Mipmapper;
use super::painter::Painter;
use super::shaders::Shaders;
use super::shading::{self, Candidate, ComputeShader, Shading};
use super::tracks::Voice;
use crate::program::{
    Attribute, ComputePipeline, CullMode, DepthStencil, GroupLayout, GroupSource, Layout, Matching,
    PipelineLayout, Primitive, RenderPass, RenderPipeline, ShaderStage, StencilFace, Table, Track,
};

#[derive(Clone)]
pub struct Pipelines {
    group_layouts: Table<GroupLayout, wgpu::BindGroupLayout>,
    /// Where a compute shader stands in for the author's pipeline, this is the one that resolves its colours.
    pub render: Table<RenderPipeline, wgpu::RenderPipeline>,
    /// What each render pipeline was tried as a compute shader for.
    candidates: Table<RenderPipeline, Option<Candidate>>,
    compute_shaders: Table<RenderPipeline, Option<ComputeShader>>,
    pub compute: Table<ComputePipeline, wgpu::ComputePipeline>,
    pub mipmapper: Mipmapper,
    pub painter: Painter,
}

/// What pipelines are made from.
struct Parts<'a> {
    shaders: Shaders<'a>,
    layouts: Table<PipelineLayout, wgpu::PipelineLayout>,
}

impl Pipelines {
    /// Takes from `earlier` each pipeline that is unchanged. Needs a deep stack.
    pub fn build(
        builder: Builder<'_>,
        shading: Shading,
        earlier: Option<(&Self, &Matching)>,
    ) -> Result<Self, EngineError> {
        let Builder { device, forms, .. } = builder;
        let group_layouts = builder.each(&forms.group_layouts, |layout| {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some(&layout.name),
                entries: &layout.entries.iter().map(layout_entry).collect::<Vec<_>>(),
            })
        })?;
        let layouts = builder.each(&forms.pipeline_layouts, |layout| {
            let groups: Vec<_> =
                layout.bind_group_layouts.iter().map(|id| Some(&group_layouts[*id])).collect();
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some(&layout.name),
                bind_group_layouts: &groups,
                immediate_size: 0,
            })
        })?;
        let parts = Parts { shaders: Shaders::new(builder), layouts };
        let candidates = shading::candidates(forms, shading, device);
        let reuse_render = |id| {
            let (old, matching) = earlier?;
            let old_id = matching.unchanged(id).filter(|old_id| old.candidates[*old_id] == candidates[id])?;
            Some((old.render[old_id].clone(), old.compute_shaders[old_id].clone()))
        };
        let render =
            builder.parallel(&forms.render_pipelines, reuse_render, |id, form| {
                match candidates[id].and_then(|it| ComputeShader::build(builder, &parts.shaders, form, it)) {
                    Some((resolver, shader)) => Ok((resolver, Some(shader))),
                    None => Ok((parts.render(device, form)?, None)),
                }
            })?;
        let compute =
            |id| earlier.and_then(|(old, matching)| Some(old.compute[matching.unchanged(id)?].clone()));
        Ok(Self {
            group_layouts,
            render: render.map(|(pipeline, _)| pipeline.clone()),
            candidates,
            compute_shaders: render.map(|(_, shader)| shader.clone()),
            compute: builder
                .parallel(&forms.compute_pipelines, compute, |_, form| parts.compute(device, form))?,
            mipmapper: Mipmapper::build(builder, earlier.map(|(old, _)| &old.mipmapper))?,
            painter: earlier.map(|(old, _)| old.painter.clone()).unwrap_or_default(),
        })
    }

    /// A voice for each track, which makes that many samples at a time.
    pub fn voices(&self, builder: Builder<'_>, capacity: usize) -> Result<Table<Track, Voice>, EngineError> {
        let pipeline = |track: &Track| track.pipeline.map(|id| &self.compute[id]);
        builder
            .forms
            .tracks
            .entries()
            .map(|(id, track)| Voice::new(builder, id, pipeline(track), capacity))
            .collect()
    }

    /// The compute shader that shades a pass, if one does.
    pub fn compute_shader(&self, pass: &RenderPass) -> Option<&ComputeShader> {
        self.compute_shaders[pass.pipeline?].as_ref()
    }

    /// Whether a compute shader stands in for that pipeline, whose own layouts therefore do not exist.
    pub fn is_replaced(&self, source: GroupSource) -> bool {
        matches!(source, GroupSource::Render(pipeline) if self.compute_shaders[pipeline].is_some())
    }

    pub fn group_layout(&self, source: GroupSource, group: u32) -> wgpu::BindGroupLayout {
        match source {
            GroupSource::Render(pipeline) => self.render[pipeline].get_bind_group_layout(group),
            GroupSource::Compute(pipeline) => self.compute[pipeline].get_bind_group_layout(group),
            GroupSource::Layout(layout) => self.group_layouts[layout].clone(),
        }
    }
}

impl Parts<'_> {
    fn layout(&self, layout: Layout) -> Option<&wgpu::PipelineLayout> {
        match layout {
            Layout::Auto => None,
            Layout::Explicit(layout) => Some(&self.layouts[layout]),
        }
    }

    fn compute(
        &self,
        device: &wgpu::Device,
        pipeline: &ComputePipeline,
    ) -> Result<wgpu::ComputePipeline, EngineError> {
        let stage = self.shaders.module(ShaderStage::Compute, &pipeline.compute)?;
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: Some(&pipeline.name),
            layout: self.layout(pipeline.layout),
            module: &stage.module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        };
        self.shaders.translating(&[pipeline.compute.module], || device.create_compute_pipeline(&descriptor))
    }

    fn render(
        &self,
        device: &wgpu::Device,
        pipeline: &RenderPipeline,
    ) -> Result<wgpu::RenderPipeline, EngineError> {
        let RenderPipeline { vertex, fragment, multisample, .. } = pipeline;
        let attributes: Vec<Vec<_>> =
            vertex.buffers.iter().map(|buffer| buffer.attributes.iter().map(attribute).collect()).collect();
        let buffers = vertex.buffers.iter().zip(&attributes).map(|(buffer, attributes)| {
            let array_stride = buffer.array_stride.into();
            Some(wgpu::VertexBufferLayout { array_stride, step_mode: buffer.step_mode.into(), attributes })
        });
        let targets = targets(pipeline);
        let (vertex_stage, fragment_stage) = match (fragment, pipeline.layout) {
            (Some(fragment), Layout::Auto) => {
                let [vertex, fragment] = self.shaders.pair(vertex, fragment)?;
                (vertex, Some(fragment))
            }
            _ => (
                self.shaders.module(ShaderStage::Vertex, vertex)?,
                fragment
                    .as_ref()
                    .map(|stage| self.shaders.module(ShaderStage::Fragment, stage))
                    .transpose()?,
            ),
        };
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(&pipeline.name),
            layout: self.layout(pipeline.layout),
            vertex: wgpu::VertexState {
                module: &vertex_stage.module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &buffers.collect::<Vec<_>>(),
            },
            fragment: fragment_stage.as_ref().map(|stage| wgpu::FragmentState {
                module: &stage.module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: primitive(&pipeline.primitive),
            depth_stencil: pipeline.depth_stencil.as_ref().map(depth_stencil),
            multisample: wgpu::MultisampleState {
                count: multisample.count,
                mask: multisample.mask.into(),
                alpha_to_coverage_enabled: multisample.alpha_to_coverage_enabled,
            },
            multiview_mask: None,
            cache: None,
        };
        let shaders: Vec<_> = fragment.iter().map(|stage| stage.module).chain([vertex.module]).collect();
        self.shaders.translating(&shaders, || device.create_render_pipeline(&descriptor))
    }
}

fn attribute(attribute: &Attribute) -> wgpu::VertexAttribute {
    wgpu::VertexAttribute {
        format: attribute.format.into(),
        offset: attribute.offset.into(),
        shader_location: attribute.shader_location,
    }
}

fn primitive(primitive: &Primitive) -> wgpu::PrimitiveState {
    wgpu::PrimitiveState {
        topology: primitive.topology.into(),
        strip_index_format: primitive.strip_index_format.map(Into::into),
        front_face: primitive.front_face.into(),
        cull_mode: match primitive.cull_mode {
            CullMode::None => None,
            CullMode::Front => Some(wgpu::Face::Front),
            CullMode::Back => Some(wgpu::Face::Back),
        },
        unclipped_depth: primitive.unclipped_depth,
        ..Default::default()
    }
}

pub fn depth_stencil(state: &DepthStencil) -> wgpu::DepthStencilState {
    let face = |face: &StencilFace| wgpu::StencilFaceState {
        compare: face.compare.into(),
        fail_op: face.fail_op.into(),
        depth_fail_op: face.depth_fail_op.into(),
        pass_op: face.pass_op.into(),
    };
    wgpu::DepthStencilState {
        format: state.format.into(),
        depth_write_enabled: state.depth_write_enabled,
        depth_compare: state.depth_compare.map(Into::into),
        stencil: wgpu::StencilState {
            front: face(&state.stencil_front),
            back: face(&state.stencil_back),
            read_mask: state.stencil_read_mask,
            write_mask: state.stencil_write_mask,
        },
        bias: wgpu::DepthBiasState {
            constant: state.depth_bias,
            slope_scale: state.depth_bias_slope_scale,
            clamp: state.depth_bias_clamp,
        },
    }
}
