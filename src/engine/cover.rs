//! Pipelines that cover their whole target with one triangle, for the engine's own passes.

/// The WGSL that makes the triangle, from three vertices.
pub const VERTEX_STAGE: &str = "
@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}";

/// The pipeline of the module's only vertex stage and its fragment stage `entry`, for one target of that format.
pub fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    entry: &str,
    constants: &[(&str, f64)],
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    pipeline_for_targets(device, entry, module, Some(entry), constants, &[Some(format.into())])
}

/// As [`pipeline`], for any targets. With no `entry`, the module must have only one fragment stage.
pub fn pipeline_for_targets(
    device: &wgpu::Device,
    label: &str,
    module: &wgpu::ShaderModule,
    entry: Option<&str>,
    constants: &[(&str, f64)],
    targets: &[Option<wgpu::ColorTargetState>],
) -> wgpu::RenderPipeline {
    let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(label),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: compilation_options.clone(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState { module, entry_point: entry, compilation_options, targets }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
