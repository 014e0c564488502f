//! The whole modules of `pngine-glsl`, drawn with plain wgpu as that crate's users draw them.

use std::fs;

use pngine::wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use pngine::{Gpu, Size, wgpu};
use pngine_glsl::{Inputs, Module, Options, Resource, translate};

use crate::rig::{read_picture, target};
use crate::support::{RgbaImage, files};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// Draws 1x2 pixels at frame 3. Each channel is an image that is red above and green below.
fn draw(module: &Module) -> RgbaImage {
    let adapter = Gpu::adapter(&Gpu::instance(), None).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let source = wgpu::ShaderSource::Wgsl(module.wgsl.as_str().into());
    let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &shader,
            entry_point: Some("vs"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &shader,
            entry_point: Some("fs"),
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });

    let buffer = |contents: &[u8]| {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE;
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let inputs = buffer(&Inputs { frame: 3, ..Inputs::new(1, 2) }.to_bytes());
    let uniforms = buffer(module.uniforms.as_bytes());
    let tables = buffer(&module.tables);
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: Size::new(1, 2).into(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let texels = [RED, GREEN].concat();
    let image = device.create_texture_with_data(&queue, &descriptor, TextureDataOrder::default(), &texels);
    let image = image.create_view(&Default::default());
    let sampler = device.create_sampler(&Default::default());
    let entries = module.bindings.iter().map(|binding| wgpu::BindGroupEntry {
        binding: binding.number,
        resource: match binding.resource {
            Resource::Inputs => inputs.as_entire_binding(),
            Resource::Uniforms => uniforms.as_entire_binding(),
            Resource::Tables => tables.as_entire_binding(),
            Resource::Texture { .. } => wgpu::BindingResource::TextureView(&image),
            Resource::Sampler { .. } => wgpu::BindingResource::Sampler(&sampler),
        },
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries.collect::<Vec<_>>(),
    });

    let view = target(&device, Size::new(1, 2), FORMAT);
    let attachment = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    read_picture(&device, &queue, view.texture())
}

fn top_and_bottom(module: &Module) -> [[u8; 4]; 2] {
    let picture = draw(module);
    [0, 1].map(|y| picture.get_pixel(0, y).0)
}

#[test]
fn each_shader_that_checks_itself_passes() {
    for path in files("fixtures/glsl", "frag") {
        let read_file = |name: &str| fs::read_to_string(path.with_file_name(name));
        let options = Options { read_file: Some(&read_file), ..Options::default() };
        let module = translate(&fs::read_to_string(&path).unwrap(), &options).unwrap();
        let [low, high, has_run, _] = draw(&module).get_pixel(0, 0).0;
        assert_eq!(
            (u16::from_le_bytes([low, high]), has_run),
            (0, 255),
            "a check fails at that line of {path:?}"
        );
    }
}

#[test]
fn the_picture_is_upright_unless_it_is_asked_for_bottom_up() {
    let bodies = [
        "c = p.y > 1. ? vec4(1, 0, 0, 1) : vec4(0, 1, 0, 1);",
        "c = texture(iChannel0, p / iResolution.xy);",
        "c = texelFetch(iChannel5, ivec2(p), 0);",
    ];
    for body in bodies {
        let source = format!("void mainImage(out vec4 c, vec2 p) {{ {body} }}");
        assert_eq!(top_and_bottom(&translate(&source, &Options::default()).unwrap()), [RED, GREEN], "{body}");
        let options = Options { bottom_up: true, ..Options::default() };
        assert_eq!(top_and_bottom(&translate(&source, &options).unwrap()), [GREEN, RED], "{body}");
    }
}

#[test]
fn uniforms_and_inputs_reach_the_shader() {
    let source = "struct Lamp { bool on; mat2 turn; }; uniform float level = .2; uniform Lamp lamps[2];
        void main() { gl_FragColor = vec4(level, lamps[1].on, lamps[1].turn[1].x, float(iFrame) / 255.); }";
    let mut module = translate(source, &Options::default()).unwrap();
    module.uniforms.set("lamps[1]", &[1.0, 0.0, 0.0, 0.4, 0.0]).unwrap();
    assert_eq!(top_and_bottom(&module)[0], [51, 255, 102, 3]);
}
