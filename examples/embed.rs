//! Runs a packed PNG inside a wgpu application, on the application's own device and texture.
//!
//! It needs only the loader: `cargo run --no-default-features --example embed -- docs/forest.png out.png`

use pngine::{Engine, Inputs, Program, Size, wgpu};

const SIZE: Size = Size::new(640, 360);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: embed PACKED.png OUT.png".into());
    };
    let program = Program::from_png(&std::fs::read(input)?)?;

    // The application opens its device, with what the program needs among its own demands.
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: program.required_features(),
        required_limits: program.required_limits(),
        ..Default::default()
    }))?;

    // Any texture that can be rendered to will do: a surface's, or a screen inside a game.
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("billboard"),
        size: SIZE.into(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let view = texture.create_view(&Default::default());

    let mut engine = Engine::new(&device, &queue, &program, SIZE)?;
    for frame in 0..10 {
        engine.draw(&view, &Inputs::at(f64::from(frame) / program.fps()))?;
    }

    // The application goes on to use its texture. This one saves it; its rows need no padding.
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(SIZE.width * SIZE.height * 4),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIZE.width * 4), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        SIZE.into(),
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(image::save_buffer(
        output,
        &buffer.get_mapped_range(..)?,
        SIZE.width,
        SIZE.height,
        image::ColorType::Rgba8,
    )?)
}
