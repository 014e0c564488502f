//! A fragment shader that fills one texture from others.

use crate::engine::{begin_cleared, cover};
use crate::program::Size;

/// The fragment entry points of one piece of WGSL.
pub struct Shader<'a> {
    device: &'a wgpu::Device,
    module: wgpu::ShaderModule,
    constants: &'a [(&'a str, f64)],
}

impl<'a> Shader<'a> {
    pub fn new(device: &'a wgpu::Device, code: &str, constants: &'a [(&'a str, f64)]) -> Self {
        let source = wgpu::ShaderSource::Wgsl([code, cover::VERTEX_STAGE].concat().into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Self { device, module, constants }
    }

    /// The pass that draws `entry` to a texture of that format.
    pub fn pass(&self, entry: &str, format: wgpu::TextureFormat) -> Pass {
        let pipeline = cover::pipeline(self.device, &self.module, entry, self.constants, format);
        Pass { device: self.device.clone(), pipeline }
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
