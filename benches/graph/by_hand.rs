//! The two scenes in plain wgpu, as one would write them without pngine: one write and one submit a frame.
//!
//! The shaders are the documents' own, with their bindings declared here, so both sides do the same work.

use pngine::{CANVAS_FORMAT, Size};
use wgpu::TextureFormat::{Rgba16Float, Rgba32Float};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use crate::{LANTERNS, SILK, SPOTS, block, gpu};

const PARTICLES: u32 = 1 << 20;

const COMMON: &str = concat!(
    include_str!("../../src/wgsl/library/constants.wgsl"),
    include_str!("../../src/wgsl/library/color.wgsl"),
    include_str!("../../src/wgsl/library/space.wgsl"),
    "struct Frame { time: f32, width: f32, height: f32, aspect: f32,
                    frame: u32, iteration: u32, delta: f32, resized: u32 }
     struct Pointer { x: f32, y: f32, clickX: f32, clickY: f32,
                      dx: f32, dy: f32, buttons: f32, pressure: f32 }
     struct Inputs { frame: Frame, pointer: Pointer }
     @group(0) @binding(0) var<uniform> inputs: Inputs;
     @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
       return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
     }"
);

fn texture(device: &wgpu::Device, size: Size, format: wgpu::TextureFormat, levels: u32) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: size.into(),
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | if format == CANVAS_FORMAT { TextureUsages::COPY_SRC } else { TextureUsages::TEXTURE_BINDING },
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

pub fn canvas(device: &wgpu::Device, size: Size) -> wgpu::TextureView {
    texture(device, size, CANVAS_FORMAT, 1)
}

/// What both scenes are drawn with.
pub struct Stage {
    device: wgpu::Device,
    queue: wgpu::Queue,
    canvas: wgpu::TextureView,
    size: Size,
    inputs: wgpu::Buffer,
}

/// A triangle that covers its target.
struct Cover {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    target: wgpu::TextureView,
}

impl Cover {
    fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations::default(),
        };
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }
}

/// Resources, each with its binding.
type Bindings<'a> = &'a [(u32, BindingResource<'a>)];

fn view(texture: &wgpu::TextureView) -> BindingResource<'_> {
    BindingResource::TextureView(texture)
}

impl Stage {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, canvas: wgpu::TextureView) -> Self {
        let size = Size::new(canvas.texture().width(), canvas.texture().height());
        let inputs = gpu::buffer(&device, 64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self { device, queue, canvas, size, inputs }
    }

    fn module(&self, code: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(code.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// A pass's code, with `declarations` for what it names, and its storage at bindings 1 and 2.
    fn shader(&self, declarations: &str, code: &str) -> wgpu::ShaderModule {
        let code = code.replace("pngine.", "inputs.frame.").replace("pointer.", "inputs.pointer.");
        let code = code.replace(
            "var<storage, read_write> particles",
            "@group(0) @binding(1) var<storage, read_write> particles",
        );
        let code = code
            .replace("var<storage, read_write> hits", "@group(0) @binding(2) var<storage, read_write> hits");
        self.module(&format!("{COMMON}\n{declarations}\n{code}"))
    }

    fn uniform(&self, numbers: &[f32]) -> wgpu::Buffer {
        let contents = &numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
        let descriptor =
            wgpu::util::BufferInitDescriptor { label: None, contents, usage: BufferUsages::UNIFORM };
        self.device.create_buffer_init(&descriptor)
    }

    fn group(&self, layout: &wgpu::BindGroupLayout, bindings: Bindings<'_>) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &bindings.iter().cloned().map(entry).collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    fn pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        format: wgpu::TextureFormat,
    ) -> wgpu::RenderPipeline {
        let options = wgpu::PipelineCompilationOptions::default;
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    fn cover(
        &self,
        pipeline: &wgpu::RenderPipeline,
        bindings: Bindings<'_>,
        target: &wgpu::TextureView,
    ) -> Cover {
        let group = self.group(&pipeline.get_bind_group_layout(0), bindings);
        Cover { pipeline: pipeline.clone(), group, target: target.clone() }
    }

    /// Makes what dispatches an invocation of `module` for each particle.
    fn dispatch(
        &self,
        module: &wgpu::ShaderModule,
        bindings: Bindings<'_>,
    ) -> impl Fn(&mut wgpu::CommandEncoder) + use<> {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let group = self.group(&pipeline.get_bind_group_layout(0), bindings);
        move |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(PARTICLES / 256, 1, 1);
        }
    }

    /// Writes the inputs of a draw, and submits what `encode` records.
    fn draw(&self, number: u32, encode: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let (width, height) = (self.size.width as f32, self.size.height as f32);
        let mut words = [0; 16];
        words[..4].copy_from_slice(&[number as f32 / 60.0, width, height, width / height].map(f32::to_bits));
        words[4..8].copy_from_slice(&[number, 0, (1.0_f32 / 60.0).to_bits(), u32::from(number == 0)]);
        self.queue.write_buffer(&self.inputs, 0, words.map(u32::to_le_bytes).as_flattened());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encode(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }
}

pub fn bloom(stage: Stage) -> impl FnMut(u32) {
    const DECLARATIONS: &str = "
        struct Params { glow: f32 }
        @group(0) @binding(1) var<uniform> params: Params;
        @group(0) @binding(2) var samp: sampler;
        @group(0) @binding(3) var prev_sum: texture_2d<f32>;
        @group(0) @binding(4) var sum: texture_2d<f32>;
        @group(0) @binding(5) var mean: texture_2d<f32>;
        @group(0) @binding(6) var bloom: texture_2d<f32>;";
    let Stage { device, size, canvas, inputs, .. } = &stage;
    let quarter = Size::new(size.width.div_ceil(4), size.height.div_ceil(4));
    let count = size.width.max(size.height).ilog2() + 1;
    let sums = [0, 1].map(|_| texture(device, *size, Rgba32Float, 1));
    let (mean, bloom) =
        (texture(device, *size, Rgba16Float, count), texture(device, quarter, Rgba16Float, 1));
    let level = |level| {
        let part = wgpu::TextureViewDescriptor {
            base_mip_level: level,
            mip_level_count: Some(1),
            ..Default::default()
        };
        mean.texture().create_view(&part)
    };
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    let (inputs, samp) = ((0, inputs.as_entire_binding()), (2, BindingResource::Sampler(&sampler)));
    let pipeline = |code: &str, format| stage.pipeline(&stage.shader(DECLARATIONS, code), "fs", format);

    let (adding, dividing) = (pipeline(SPOTS, Rgba32Float), pipeline(block(LANTERNS, 1), Rgba16Float));
    let turns = [0, 1].map(|turn| {
        let add = stage.cover(&adding, &[inputs.clone(), (3, view(&sums[1 - turn]))], &sums[turn]);
        [add, stage.cover(&dividing, &[(4, view(&sums[turn]))], &level(0))]
    });
    let halving = stage.module(include_str!("../../format-spec/mipmaps.wgsl"));
    let halving = stage.pipeline(&halving, "halve_plane", Rgba16Float);
    let halve = |index| stage.cover(&halving, &[(0, view(&level(index - 1)))], &level(index));
    let mut rest: Vec<_> = (1..count).map(halve).collect();
    // The blur works out its own size, so that the inputs are written only once.
    let blurring = block(LANTERNS, 2)
        .replace("vec2f(pngine.width, pngine.height)", "ceil(vec2f(pngine.width, pngine.height) / 4)");
    let common = [inputs, samp, (5, view(&mean))];
    rest.push(stage.cover(&pipeline(&blurring, Rgba16Float), &common, &bloom));
    let params = stage.uniform(&[0.2, 0.0, 0.0, 0.0]);
    let bindings = [&common[..], &[(1, params.as_entire_binding()), (6, view(&bloom))]].concat();
    rest.push(stage.cover(&pipeline(block(LANTERNS, 3), CANVAS_FORMAT), &bindings, canvas));

    move |number| {
        let covers = turns[number as usize % 2].iter().chain(&rest);
        stage.draw(number, |encoder| covers.for_each(|cover| cover.encode(encoder)));
    }
}

pub fn particles(stage: Stage) -> impl FnMut(u32) {
    const DECLARATIONS: &str = "
        struct Params { swirl: f32, young: vec3f, old: vec3f }
        @group(0) @binding(3) var<uniform> params: Params;
        @group(0) @binding(4) var prev_light: texture_2d<f32>;
        @group(0) @binding(5) var light: texture_2d<f32>;";
    let Stage { device, size, canvas, inputs, .. } = &stage;
    let shader = |index| stage.shader(DECLARATIONS, &[block(SILK, 0), block(SILK, index)].concat());
    let particles = gpu::buffer(device, 16 * u64::from(PARTICLES), BufferUsages::STORAGE);
    let hits = gpu::buffer(device, 8 * u64::from(size.width * size.height), BufferUsages::STORAGE);
    let params = stage.uniform(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.55, 0.2, 0.0, 0.2, 0.5, 1.0, 0.0]);
    let lights = [0, 1].map(|_| texture(device, *size, Rgba16Float, 1));
    let particles = (1, particles.as_entire_binding());
    let common =
        [(3, params.as_entire_binding()), (0, inputs.as_entire_binding()), (2, hits.as_entire_binding())];

    let scatter = stage.dispatch(&shader(1), &[common[0].clone(), particles.clone()]);
    let advance = stage.dispatch(&shader(2), &[&common[..], &[particles]].concat());
    let (blending, showing) =
        (stage.pipeline(&shader(3), "fs", Rgba16Float), stage.pipeline(&shader(4), "fs", CANVAS_FORMAT));
    let turns = [0, 1].map(|turn| {
        let blend =
            stage.cover(&blending, &[&common[..], &[(4, view(&lights[1 - turn]))]].concat(), &lights[turn]);
        [blend, stage.cover(&showing, &[(5, view(&lights[turn]))], canvas)]
    });

    move |number| {
        stage.draw(number, |encoder| {
            if number == 0 {
                scatter(encoder);
            }
            advance(encoder);
            turns[number as usize % 2].iter().for_each(|cover| cover.encode(encoder));
        });
    }
}
