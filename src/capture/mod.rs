//! Frames to pictures.

use crate::engine::{Engine, EngineError, Gpu, Inputs};
use crate::program::{Program, Size};

/// The last of the draws 0 to `last`, draw `k` being at time `k / fps`, as a PNG.
pub fn still(
    gpu: &Gpu,
    program: &Program,
    size: Size,
    budget: u64,
    last: u64,
    fps: f64,
) -> Result<Vec<u8>, EngineError> {
    let mut engine = Engine::with_budget(&gpu.device, &gpu.queue, program, size, budget)?;
    let canvas = engine.create_canvas()?;
    while engine.next_draw() <= last {
        engine.skip_to(last);
        let draw = engine.next_draw();
        gpu.wait(engine.draw(&canvas, &Inputs::at(draw as f64 / fps))?, draw)?;
    }
    let row = (size.width * 4).next_multiple_of(256);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(row) * u64::from(size.height),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        canvas.texture().as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        size.into(),
    );
    let submission = gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.wait(submission, last)?;
    let mapped = buffer.get_mapped_range(..).map_err(|error| EngineError::DeviceLost(error.to_string()))?;
    let image = image::RgbaImage::from_fn(size.width, size.height, |x, y| {
        let [b, g, r, a] = mapped[(y * row) as usize..].as_chunks().0[x as usize];
        let straight = |value: u8| {
            (u32::from(value) * 255 + u32::from(a) / 2).checked_div(a.into()).unwrap_or(0).min(255) as u8
        };
        image::Rgba(if program.is_premultiplied() {
            [straight(r), straight(g), straight(b), a]
        } else {
            [r, g, b, 255]
        })
    });
    Ok(encode(&image))
}

pub fn encode(image: &image::RgbaImage) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::Png).ok();
    file.into_inner()
}
