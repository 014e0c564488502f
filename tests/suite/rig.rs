//! A program on a device and a target that the test owns, as an application that embeds pngine has it.

use std::collections::HashMap;
use std::path::Path;

use pngine::{CANVAS_FORMAT, Engine, EngineError, Files, Folder, Inputs, Program, Size, Target, wgpu};

use crate::support::RgbaImage;

/// Compiles a document with these files beside it, or gives its errors.
pub fn try_compile(source: &str, files: &[(&str, &[u8])]) -> Result<Program, String> {
    let files: HashMap<_, _> = files.iter().map(|(name, bytes)| (name.to_string(), bytes.to_vec())).collect();
    compile_with(source, &files)
}

#[track_caller]
pub fn compile(source: &str) -> Program {
    try_compile(source, &[]).unwrap_or_else(|errors| panic!("{errors}"))
}

#[track_caller]
pub fn compile_file(path: &Path) -> Program {
    let source = std::fs::read_to_string(path).unwrap();
    compile_with(&source, &Folder::new(path.parent().unwrap())).unwrap_or_else(|errors| panic!("{errors}"))
}

fn compile_with(source: &str, files: &dyn Files) -> Result<Program, String> {
    let compiled = pngine::compile("test.sjon", source.as_bytes(), files, &Target::default());
    compiled.map(|compiled| compiled.program).map_err(|report| report.render(false))
}

pub struct Rig {
    pub engine: Engine,
    pub target: wgpu::TextureView,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Rig {
    /// With a target of 64 by 64 pixels, in the canvas's format.
    #[track_caller]
    pub fn new(program: &Program) -> Self {
        Self::try_new(program).unwrap()
    }

    pub fn try_new(program: &Program) -> Result<Self, EngineError> {
        let adapter = pngine::Gpu::adapter(&pngine::Gpu::instance(), None)?;
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: program.required_features(),
            required_limits: program.required_limits(),
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).unwrap();
        let size = Size::new(64, 64);
        let engine = Engine::new(&device, &queue, program, size)?;
        Ok(Self { target: target(&device, size, CANVAS_FORMAT), engine, device, queue })
    }

    pub fn retarget(&mut self, width: u32, height: u32, format: wgpu::TextureFormat) {
        self.target = target(&self.device, Size::new(width, height), format);
    }

    /// Draws once, and returns what the target then stores.
    #[track_caller]
    pub fn draw(&mut self, time: f64) -> RgbaImage {
        self.engine.draw(&self.target, &Inputs::at(time)).unwrap();
        self.picture()
    }

    #[track_caller]
    pub fn words(&self, buffer: &str) -> Vec<u32> {
        self.engine
            .read_buffer(buffer)
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_le_bytes)
            .collect()
    }

    pub fn picture(&self) -> RgbaImage {
        read_picture(&self.device, &self.queue, self.target.texture())
    }
}

pub fn read_picture(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> RgbaImage {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm, Rgba16Float};
    let texel_size = texture.format().block_copy_size(None).unwrap();
    let row = (texture.width() * texel_size).next_multiple_of(256);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (row * texture.height()).into(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let bytes = buffer.get_mapped_range(..).unwrap();
    RgbaImage::from_fn(texture.width(), texture.height(), |x, y| {
        let texel = &bytes[(y * row + x * texel_size) as usize..];
        image::Rgba(match texture.format().remove_srgb_suffix() {
            Rgba8Unorm => [0, 1, 2, 3].map(|channel| texel[channel]),
            Bgra8Unorm => [2, 1, 0, 3].map(|channel| texel[channel]),
            Rgba16Float => [0, 1, 2, 3].map(|channel| {
                (half::f16::from_le_bytes(texel.as_chunks().0[channel]).to_f32() * 255.0).round() as u8
            }),
            other => panic!("{other:?} cannot be read"),
        })
    })
}

pub fn target(device: &wgpu::Device, size: Size, format: wgpu::TextureFormat) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usages;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: size.into(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::RENDER_ATTACHMENT | Usages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}
