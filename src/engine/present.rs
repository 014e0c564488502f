//! Shows the canvas on a target that cannot be the canvas itself.

use super::{CANVAS_FORMAT, cover};
use crate::program::Size;

const SHADER: &str = "
override SRGB: bool;
override OPAQUE: bool;
@group(0) @binding(0) var canvas: texture_2d<f32>;

@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let stored = textureLoad(canvas, vec2u(at.xy), 0);
    // An sRGB target encodes what it is given, so it is given the value that encodes to the stored one.
    let linear = select(pow((stored.rgb + 0.055) / 1.055, vec3f(2.4)), stored.rgb / 12.92, stored.rgb <= vec3f(0.04045));
    return vec4f(select(stored.rgb, linear, SRGB), select(stored.a, 1, OPAQUE));
}";

/// Begins a pass that clears `view` to `color`.
pub fn begin_cleared<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    color: wgpu::Color,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(color), store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    })
}

/// A texture that any program can draw to directly, and that can be sampled and copied afterwards.
pub fn create_canvas(device: &wgpu::Device, size: Size, format: wgpu::TextureFormat) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usages;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("canvas"),
        size: size.into(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::RENDER_ATTACHMENT | Usages::COPY_SRC | Usages::COPY_DST | Usages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

pub struct Presenter {
    pub canvas: wgpu::TextureView,
    format: wgpu::TextureFormat,
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
}

impl Presenter {
    /// A presenter for `target`, which reuses what it can of the previous one.
    pub fn for_target(
        device: &wgpu::Device,
        previous: Option<Self>,
        target: &wgpu::Texture,
        opaque: bool,
    ) -> Self {
        let format = target.format();
        let pipeline = match previous.filter(|previous| previous.format == format) {
            Some(previous) if previous.canvas.texture().size() == target.size() => return previous,
            Some(previous) => previous.pipeline,
            None => pipeline(device, format, opaque),
        };
        let canvas = create_canvas(device, Size::new(target.width(), target.height()), CANVAS_FORMAT);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::TextureView(&canvas),
            }],
        });
        Self { canvas, format, pipeline, group }
    }

    pub fn present(&self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        let mut pass = begin_cleared(encoder, target, wgpu::Color::TRANSPARENT);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat, opaque: bool) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl([SHADER, cover::VERTEX_STAGE].concat().into());
    let module =
        &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("present"), source });
    let constants = &[("SRGB", format.has_srgb_suffix().into()), ("OPAQUE", opaque.into())];
    cover::pipeline(device, module, "fs", constants, format)
}
