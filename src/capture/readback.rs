//! Buffers that carry a canvas from the GPU to the host.

use std::sync::mpsc::Sender;

use super::pixels::{Channels, Source};
use crate::engine::EngineError;

/// Room for one frame, in bands of whole rows, since a canvas may be larger than a buffer can be.
pub struct Readback {
    bands: Vec<wgpu::Buffer>,
    width: u32,
    /// Bytes from one row to the next.
    stride: u32,
}

impl Readback {
    pub fn new(device: &wgpu::Device, canvas: &wgpu::Texture) -> Self {
        let (width, height) = (canvas.width(), canvas.height());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band_rows = (device.limits().max_buffer_size / u64::from(stride)).clamp(1, height.into()) as u32;
        let band = |top: u32| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("readback"),
                size: u64::from(stride) * u64::from(band_rows.min(height - top)),
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        Self { bands: (0..height).step_by(band_rows as usize).map(band).collect(), width, stride }
    }

    /// Commands that copy `canvas` here. Once they have run, [`Self::open`] may be called.
    pub fn copy(&self, device: &wgpu::Device, canvas: &wgpu::Texture) -> wgpu::CommandBuffer {
        let mut encoder = device.create_command_encoder(&Default::default());
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(self.stride), rows_per_image: None };
        let mut from = canvas.as_image_copy();
        for buffer in &self.bands {
            let height = (buffer.size() / u64::from(self.stride)) as u32;
            let extent = wgpu::Extent3d { height, ..canvas.size() };
            encoder.copy_texture_to_buffer(from, wgpu::TexelCopyBufferInfo { buffer, layout }, extent);
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
            from.origin.y += height;
        }
        encoder.finish()
    }

    /// The frame, for any thread to read. This is sent `home` afterwards, to be [`Self::close`]d.
    pub fn open(self, home: Sender<Self>) -> Result<Mapped, EngineError> {
        let views = self.bands.iter().map(|band| band.get_mapped_range(..)).collect::<Result<_, _>>();
        let views = views.map_err(|error| EngineError::DeviceLost(error.to_string()))?;
        Ok(Mapped { views, readback: self, home })
    }

    /// Makes it ready for another copy.
    pub fn close(self) -> Self {
        self.bands.iter().for_each(wgpu::Buffer::unmap);
        self
    }
}

/// A finished frame, still in the GPU's buffers. Reading it never waits for the device.
pub struct Mapped {
    views: Vec<wgpu::BufferView>,
    readback: Readback,
    home: Sender<Readback>,
}

impl Source for Mapped {
    fn read(self, channels: Channels, pixels: &mut [u8]) {
        let Self { views, readback, home } = self;
        let width = readback.width as usize;
        let rows = views.iter().flat_map(|view| view.chunks(readback.stride as usize));
        // Mapped memory may be uncached, so it is read once, by the widest loads that there are.
        let mut bgra = vec![0; width * 4];
        for (mapped, row) in rows.zip(pixels.chunks_mut(width * channels.count())) {
            bgra.copy_from_slice(&mapped[..width * 4]);
            channels.convert(&bgra, row);
        }
        drop(views);
        _ = home.send(readback);
    }
}
