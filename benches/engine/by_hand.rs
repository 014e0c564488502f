//! The scenes in plain wgpu, as someone would write them without pngine.

use std::f32::consts::TAU;

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

use crate::gpu::buffer;
use crate::{FOREST, SIZE, SPECKS, SPECKS_WGSL};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth24Plus;
const CONES: u32 = 8000;
const GROUND_CELLS: u32 = 80;

pub fn texture(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: SIZE.into(),
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn module(device: &wgpu::Device, code: &str) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(code.into()),
    })
}

fn group(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, buffer: &wgpu::Buffer) -> wgpu::BindGroup {
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}

fn write_inputs(queue: &wgpu::Queue, buffer: &wgpu::Buffer, time: f32) {
    let (width, height) = (SIZE.width as f32, SIZE.height as f32);
    queue.write_buffer(buffer, 0, [time, width, height, width / height].map(f32::to_le_bytes).as_flattened());
}

/// A triangle list with one opaque target, and all else at its default.
fn pipeline<'a>(
    module: &'a wgpu::ShaderModule,
    vertex: &'a str,
    fragment: &'a str,
) -> wgpu::RenderPipelineDescriptor<'a> {
    const TARGETS: &[Option<wgpu::ColorTargetState>] =
        &[Some(wgpu::ColorTargetState { format: FORMAT, blend: None, write_mask: wgpu::ColorWrites::ALL })];
    wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: TARGETS,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }
}

/// A seven-sided cone and its base, as positions and flat normals.
fn cone() -> Vec<u8> {
    let rim = |side: u8| [(f32::from(side) * TAU / 7.0).sin(), -0.5, (f32::from(side) * TAU / 7.0).cos()];
    let triangles = (0..7).flat_map(|side| {
        [[rim(side), rim(side + 1), [0.0, 0.5, 0.0]], [[0.0, -0.5, 0.0], rim(side + 1), rim(side)]]
    });
    let vertices = triangles.flat_map(|[a, b, c]| {
        let [u, v] = [b, c].map(|p| [p[0] - a[0], p[1] - a[1], p[2] - a[2]]);
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        let normal = normal.map(|n| n / normal.iter().map(|n| n * n).sum::<f32>().sqrt());
        [a, normal, b, normal, c, normal]
    });
    vertices.flatten().flat_map(f32::to_le_bytes).collect()
}

pub fn forest(device: wgpu::Device, queue: wgpu::Queue, target: wgpu::TextureView) -> impl FnMut(f64) {
    let code = |index: usize| {
        let code = FOREST.split("\"\"\"").nth(1 + 2 * index).unwrap();
        module(&device, &format!("{code}\nconst PI = {};const TAU = 2 * PI;", std::f64::consts::PI))
    };
    let (planter, scene) = (code(0), code(1));
    let mesh = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: &cone(),
        usage: BufferUsages::VERTEX,
    });
    let cones = buffer(&device, u64::from(CONES) * 32, BufferUsages::VERTEX | BufferUsages::STORAGE);
    let inputs = buffer(&device, 16, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
    let (samples, depth) = (
        texture(&device, FORMAT, 4, TextureUsages::empty()),
        texture(&device, DEPTH, 4, TextureUsages::empty()),
    );

    let entry = wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    let shape =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &[entry] });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&shape)],
        ..Default::default()
    });
    let bindings = group(&device, &shape, &inputs);
    let describe = |vertex, fragment, writes, compare| wgpu::RenderPipelineDescriptor {
        layout: Some(&layout),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(writes),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: 4, ..Default::default() },
        ..pipeline(&scene, vertex, fragment)
    };
    let buffers = [
        (
            24,
            wgpu::VertexStepMode::Vertex,
            &const { wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3] },
        ),
        (
            32,
            wgpu::VertexStepMode::Instance,
            &const { wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4] },
        ),
    ]
    .map(|(array_stride, step_mode, attributes)| {
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    });
    let mut trees = describe("tree", "shade", true, wgpu::CompareFunction::Less);
    (trees.vertex.buffers, trees.primitive.cull_mode) = (&buffers, Some(wgpu::Face::Back));
    let mut ground = describe("ground", "shade", true, wgpu::CompareFunction::Less);
    ground.vertex.compilation_options.constants = &[("cells", GROUND_CELLS as f64)];
    ground.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
    let sky = describe("backdrop", "sky", false, wgpu::CompareFunction::LessEqual);
    let [trees, ground, sky] =
        [trees, ground, sky].map(|descriptor| device.create_render_pipeline(&descriptor));

    let plant = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &planter,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&plant);
    pass.set_bind_group(0, &group(&device, &plant.get_bind_group_layout(0), &cones), &[]);
    pass.dispatch_workgroups(CONES.div_ceil(64), 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);

    move |time| {
        write_inputs(&queue, &inputs, time as f32);
        let mut encoder = device.create_command_encoder(&Default::default());
        let ops = wgpu::Operations { store: wgpu::StoreOp::Discard, ..Default::default() };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &samples,
                depth_slice: None,
                resolve_target: Some(&target),
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_bind_group(0, &bindings, &[]);
        pass.set_pipeline(&trees);
        pass.set_vertex_buffer(0, mesh.slice(..));
        pass.set_vertex_buffer(1, cones.slice(..));
        pass.draw(0..42, 0..CONES);
        pass.set_pipeline(&ground);
        pass.draw(0..4, 0..GROUND_CELLS * GROUND_CELLS);
        pass.set_pipeline(&sky);
        pass.draw(0..3, 0..1);
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}

pub fn specks(
    device: wgpu::Device,
    queue: wgpu::Queue,
    target: wgpu::TextureView,
    has_sets: bool,
) -> impl FnMut(f64) {
    let pipeline = device.create_render_pipeline(&pipeline(&module(&device, SPECKS_WGSL), "vs", "fs"));
    let inputs = buffer(&device, 16, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
    let bindings = [(); 2].map(|()| group(&device, &pipeline.get_bind_group_layout(0), &inputs));
    move |time| {
        write_inputs(&queue, &inputs, time as f32);
        let mut encoder = device.create_command_encoder(&Default::default());
        let color = wgpu::RenderPassColorAttachment {
            view: &target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings[0], &[]);
        for (first_vertex, instance) in (0..SPECKS).map(crate::speck) {
            if has_sets {
                pass.set_bind_group(0, &bindings[instance as usize % 2], &[]);
            }
            pass.draw(first_vertex..first_vertex + 3, instance..instance + 1);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}
