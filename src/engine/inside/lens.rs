//! Runs the shader that reads a texture of any kind, in the variant that the texture needs.

use std::collections::HashMap;

use wgpu::{TextureAspect, TextureDimension, TextureSampleType, TextureViewDimension};

use super::numbers::{Channels, Scalar};
use crate::engine::cover;
use crate::engine::present::begin_cleared;
use crate::program::{Size, View};

const SHADER: &str = include_str!("../../../format-spec/inside.wgsl");

/// The workgroups each way that share a texture when it is measured.
const WORKGROUPS: u32 = 8;

/// How a shader addresses a texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Row,
    Layers,
    Volume,
    Samples,
}

/// All that decides the shader's text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    shape: Shape,
    channels: Channels,
}

impl Variant {
    fn module(self, device: &wgpu::Device) -> wgpu::ShaderModule {
        let (ty, more_sides, address) = match self.shape {
            Shape::Row => ("texture_1d", ", 1, 1", "at.x, 0"),
            Shape::Layers => ("texture_2d_array", ", textureNumLayers(source)", "at.xy, at.z, 0"),
            Shape::Volume => ("texture_3d", "", "at, 0"),
            Shape::Samples => ("texture_multisampled_2d", ", textureNumSamples(source)", "at.xy, i32(at.z)"),
        };
        let (scalar, is_float, is_signed) = match self.channels.scalar {
            Scalar::Float => ("f32", true, true),
            Scalar::Signed => ("i32", false, true),
            Scalar::Unsigned => ("u32", false, false),
        };
        let is_grey = self.channels.count == 1;
        let code = format!(
            "{SHADER}
            alias Source = {ty}<{scalar}>;
            const IS_FLOAT = {is_float};
            const IS_SIGNED = {is_signed};
            const IS_GREY = {is_grey};
            fn extent() -> vec3u {{ return vec3u(textureDimensions(source){more_sides}); }}
            fn load(at: vec3u) -> vec4<{scalar}> {{ return textureLoad(source, {address}); }}"
        );
        let source = wgpu::ShaderSource::Wgsl(code.into());
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("inside"), source })
    }
}

/// One mip level of a texture, ready to be read.
pub struct Source {
    view: wgpu::TextureView,
    variant: Variant,
    pub size: Size,
}

impl Source {
    /// The first level of `texture`, or of that `part` of it. It is `None` if shaders may not read the texture.
    pub fn new(texture: &wgpu::Texture, part: Option<&View>) -> Option<Self> {
        if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
            return None;
        }
        let format = texture.format();
        let aspect = if format.has_depth_aspect() { TextureAspect::DepthOnly } else { TextureAspect::All };
        let scalar = match format.sample_type(Some(aspect), None)? {
            TextureSampleType::Float { .. } | TextureSampleType::Depth => Scalar::Float,
            TextureSampleType::Sint => Scalar::Signed,
            TextureSampleType::Uint => Scalar::Unsigned,
        };
        let (shape, dimension) = match texture.dimension() {
            TextureDimension::D1 => (Shape::Row, TextureViewDimension::D1),
            TextureDimension::D2 if texture.sample_count() > 1 => (Shape::Samples, TextureViewDimension::D2),
            TextureDimension::D2 => (Shape::Layers, TextureViewDimension::D2Array),
            TextureDimension::D3 => (Shape::Volume, TextureViewDimension::D3),
        };
        let level = part.map_or(0, |view| view.base_mip_level);
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
            aspect,
            base_mip_level: level,
            mip_level_count: Some(1),
            base_array_layer: part.map_or(0, |view| view.base_array_layer),
            array_layer_count: part.and_then(|view| view.array_layer_count),
            ..Default::default()
        });
        let channels = Channels { scalar, count: format.components_with_aspect(aspect).into() };
        let size = texture.size().mip_level_size(level, texture.dimension());
        Some(Self { view, variant: Variant { shape, channels }, size: Size::new(size.width, size.height) })
    }

    pub fn channels(&self) -> Channels {
        self.variant.channels
    }

    /// A group with this texture, and `output` at the binding that it names.
    fn group(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        output: Option<wgpu::BindGroupEntry<'_>>,
    ) -> wgpu::BindGroup {
        let own =
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&self.view) };
        let entries: Vec<_> = std::iter::once(own).chain(output).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

/// A compute entry point of the shader.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// Widens a `Range` to hold the texture's values.
    Measure,
    /// Replaces a position with the texel there.
    Probe,
}

/// Builds each pipeline on first use.
#[derive(Default)]
pub struct Lens {
    showing: HashMap<(Variant, wgpu::TextureFormat), wgpu::RenderPipeline>,
    reading: HashMap<(Variant, Reading), wgpu::ComputePipeline>,
}

impl Lens {
    /// Stretches `source` over `target`.
    pub fn show(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        source: &Source,
        target: &wgpu::TextureView,
    ) {
        let format = target.texture().format();
        let build = || cover::pipeline(device, &source.variant.module(device), "show", &[], format);
        let pipeline = self.showing.entry((source.variant, format)).or_insert_with(build);
        let mut pass = begin_cleared(encoder, target, wgpu::Color::BLACK);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &source.group(device, &pipeline.get_bind_group_layout(0), None), &[]);
        pass.draw(0..3, 0..1);
    }

    /// Reads `source` into `output`.
    pub fn read(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        source: &Source,
        reading: Reading,
        output: wgpu::BufferBinding<'_>,
    ) {
        let (entry, binding, workgroups) = match reading {
            Reading::Measure => ("measure", 1, WORKGROUPS),
            Reading::Probe => ("probe", 2, 1),
        };
        let pipeline = self.reading.entry((source.variant, reading)).or_insert_with(|| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &source.variant.module(device),
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let output = wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(output) };
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &source.group(device, &pipeline.get_bind_group_layout(0), Some(output)), &[]);
        pass.dispatch_workgroups(workgroups, workgroups, 1);
    }
}
