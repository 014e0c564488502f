//! Layout entries and colour targets in wgpu's terms, for a pipeline and for the two that may stand in for it.

use crate::program::{
    BindingLayout, Blend, BlendComponent, BufferBindingType, LayoutEntry, RenderPipeline, SampleType, Target,
};

pub fn layout_entry(entry: &LayoutEntry) -> wgpu::BindGroupLayoutEntry {
    let ty = match &entry.layout {
        BindingLayout::Buffer(buffer) => wgpu::BindingType::Buffer {
            ty: match buffer.ty {
                BufferBindingType::Uniform => wgpu::BufferBindingType::Uniform,
                BufferBindingType::Storage => wgpu::BufferBindingType::Storage { read_only: false },
                BufferBindingType::ReadOnlyStorage => wgpu::BufferBindingType::Storage { read_only: true },
            },
            has_dynamic_offset: buffer.has_dynamic_offset,
            min_binding_size: wgpu::BufferSize::new(buffer.min_binding_size.into()),
        },
        BindingLayout::Sampler(sampler) => wgpu::BindingType::Sampler(sampler.ty.into()),
        BindingLayout::Texture(texture) => wgpu::BindingType::Texture {
            sample_type: match texture.sample_type {
                SampleType::Float => wgpu::TextureSampleType::Float { filterable: true },
                SampleType::UnfilterableFloat => wgpu::TextureSampleType::Float { filterable: false },
                SampleType::Depth => wgpu::TextureSampleType::Depth,
                SampleType::Sint => wgpu::TextureSampleType::Sint,
                SampleType::Uint => wgpu::TextureSampleType::Uint,
            },
            view_dimension: texture.view_dimension.into(),
            multisampled: texture.multisampled,
        },
        BindingLayout::StorageTexture(texture) => wgpu::BindingType::StorageTexture {
            access: texture.access.into(),
            format: texture.format.into(),
            view_dimension: texture.view_dimension.into(),
        },
    };
    let visibility = wgpu::wgt::ShaderStagesWebGPU::from_bits_truncate(entry.visibility.bits).into();
    wgpu::BindGroupLayoutEntry { binding: entry.binding, visibility, ty, count: None }
}

pub fn targets(pipeline: &RenderPipeline) -> Vec<Option<wgpu::ColorTargetState>> {
    pipeline.targets().iter().map(target).map(Some).collect()
}

fn target(target: &Target) -> wgpu::ColorTargetState {
    let component = |component: &BlendComponent| wgpu::BlendComponent {
        src_factor: component.src_factor.into(),
        dst_factor: component.dst_factor.into(),
        operation: component.operation.into(),
    };
    let blend =
        |blend: &Blend| wgpu::BlendState { color: component(&blend.color), alpha: component(&blend.alpha) };
    wgpu::ColorTargetState {
        format: target.format.into(),
        blend: target.blend.as_ref().map(blend),
        write_mask: wgpu::ColorWrites::from_bits_truncate(target.write_mask),
    }
}
