//! The device that both sides of a comparison draw on, and a way to see what they drew.

pub fn device() -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
}

pub fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

/// The bytes of a texture that has 4 to a texel, and a width that is a multiple of 64.
pub fn pixels(device: &wgpu::Device, texture: &wgpu::Texture) -> Vec<u8> {
    let row = texture.width() * 4;
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = &buffer(device, u64::from(row * texture.height()), usage);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    device.queue().submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    buffer.get_mapped_range(..).unwrap().to_vec()
}

/// Panics unless two such textures show nearly the same picture, and that is not blank.
pub fn assert_same(ours: &[u8], theirs: &[u8]) {
    let differing = ours.iter().zip(theirs).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    let is_lit = ours.chunks(4).any(|pixel| pixel[..3].iter().any(|channel| *channel > 100));
    assert!(differing < ours.len() / 200 && is_lit, "the two sides must draw the same");
}
