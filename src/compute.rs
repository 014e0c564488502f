//! A compute shader that fills one texture from others.
//!
//! A fragment shader could do the same, but the GPUs of render servers run those on only a few of their cores.

use crate::program::Size;

/// The side of a workgroup.
const TILE: u32 = 8;

/// The entry points of one piece of WGSL.
pub struct Shader<'a> {
    device: &'a wgpu::Device,
    module: wgpu::ShaderModule,
    constants: &'a [(&'a str, f64)],
}

impl<'a> Shader<'a> {
    pub fn new(device: &'a wgpu::Device, code: &str, constants: &'a [(&'a str, f64)]) -> Self {
        let source = wgpu::ShaderSource::Wgsl(format!("const TILE = {TILE};\n{code}").into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Self { device, module, constants }
    }

    /// The pass that runs `entry`, which has `@workgroup_size(TILE, TILE)`. Its target is binding 0.
    pub fn pass(&self, entry: &str) -> Pass {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &self.module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: self.constants,
                ..Default::default()
            },
            cache: None,
        });
        Pass { device: self.device.clone(), pipeline }
    }
}

pub struct Pass {
    device: wgpu::Device,
    pipeline: wgpu::ComputePipeline,
}

impl Pass {
    /// Fills `target`, with an invocation for each of its texels. `sources` are bound in order after it.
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
        let entries: Vec<_> =
            (0..).zip([target].into_iter().chain(sources.iter().copied())).map(entry).collect();
        let layout = &self.pipeline.get_bind_group_layout(0);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        let wgpu::Extent3d { width, height, .. } = target.texture().size();
        pass.dispatch_workgroups(width.div_ceil(TILE), height.div_ceil(TILE), 1);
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
        usage: Usages::STORAGE_BINDING | Usages::TEXTURE_BINDING | Usages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}
