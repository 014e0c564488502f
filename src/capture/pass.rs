//! A fragment shader that fills one texture from others.

use crate::engine::begin_cleared;
use crate::program::Size;

const VERTEX_STAGE: &str = "
@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}";

/// The fragment entry points of one piece of WGSL.
pub struct Shader<'a> {
    device: &'a wgpu::Device,
    module: wgpu::ShaderModule,
    constants: &'a [(&'a str, f64)],
}

impl<'a> Shader<'a> {
    pub fn new(device: &'a wgpu::Device, code: &str, constants: &'a [(&'a str, f64)]) -> Self {
        let source = wgpu::ShaderSource::Wgsl([code, VERTEX_STAGE].concat().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Self { device, module, constants }
    }

    /// The pass that draws `entry` to a texture of that format.
    pub fn pass(&self, entry: &str, format: wgpu::TextureFormat) -> Pass {
        let Self { device, module, constants } = self;
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options,
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Pass { device: (*device).clone(), pipeline }
    }
}

pub struct Pass {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
}

impl Pass {
    /// Fills `target`, with `sources` bound in order.
    pub fn run(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        sources: &[&wgpu::TextureView],
        target: &wgpu::TextureView,
    ) {
        let entry = |(binding, view)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::TextureView(view),
        };
        let entries: Vec<_> = (0..).zip(sources.iter().copied()).map(entry).collect();
        let layout = &self.pipeline.get_bind_group_layout(0);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        let mut pass = begin_cleared(encoder, target, wgpu::Color::TRANSPARENT);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}

/// A texture that a pass can fill, and that another pass or a readback can then read.
pub fn texture(device: &wgpu::Device, size: Size, format: wgpu::TextureFormat) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usages;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: size.into(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}
