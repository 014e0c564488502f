//! Buffers that carry a frame from the GPU to the host.

use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::pixels::{Layout, UnreadFrame};
use crate::engine::EngineError;

/// Room for one frame, in bands of whole rows, since a texture may be larger than a buffer can be.
#[derive(Default)]
pub struct Readback {
    bands: Vec<Band>,
}

struct Band {
    buffer: wgpu::Buffer,
    texture: wgpu::Texture,
    /// The row of the texture at which it starts.
    top: u32,
    row_bytes: u32,
    /// Bytes from one row to the next in the buffer.
    stride: u32,
    /// Carries word that the buffer has been mapped.
    mapping: (Sender<()>, Receiver<()>),
}

impl Readback {
    /// Room for those textures, one after another.
    pub fn new<'a>(device: &wgpu::Device, planes: impl IntoIterator<Item = &'a wgpu::Texture>) -> Self {
        let bands =
            planes.into_iter().flat_map(|texture| Self::of_rows(device, texture, 0..texture.height()).bands);
        Self { bands: bands.collect() }
    }

    /// Room for some rows of a texture.
    pub fn of_rows(device: &wgpu::Device, texture: &wgpu::Texture, rows: Range<u32>) -> Self {
        let row_bytes = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band_rows =
            (device.limits().max_buffer_size / u64::from(stride)).clamp(1, rows.end.into()) as u32;
        let band = |top| {
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("readback"),
                size: u64::from(stride) * u64::from(band_rows.min(rows.end - top)),
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            Band { buffer, texture: texture.clone(), top, row_bytes, stride, mapping: mpsc::channel() }
        };
        Self { bands: rows.clone().step_by(band_rows as usize).map(band).collect() }
    }

    /// Encodes the copy of the textures to here. Once it has run, [`Self::into_mapped`] may be called.
    pub fn copy(&self, encoder: &mut wgpu::CommandEncoder) {
        for Band { buffer, texture, top, stride, mapping, .. } in &self.bands {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(*stride), ..Default::default() };
            let extent =
                wgpu::Extent3d { height: (buffer.size() / u64::from(*stride)) as u32, ..texture.size() };
            let mut from = texture.as_image_copy();
            from.origin.y = *top;
            encoder.copy_texture_to_buffer(from, wgpu::TexelCopyBufferInfo { buffer, layout }, extent);
            let mapped = mapping.0.clone();
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |_| _ = mapped.send(()));
        }
    }

    /// The frame, for any thread to read. When that is dropped, it sends this readback to `recycle`.
    pub fn into_mapped(self, recycle: Sender<Self>) -> Result<Mapped, EngineError> {
        /// Another thread that waits on the device may have seen the copy end first, and still be mapping the buffer.
        const PATIENCE: Duration = Duration::from_secs(10);

        self.bands.iter().for_each(|band| _ = band.mapping.1.recv_timeout(PATIENCE));
        let views = self.bands.iter().map(|band| band.buffer.get_mapped_range(..)).collect::<Result<_, _>>();
        let views = views.map_err(|error| EngineError::DeviceLost(error.to_string()))?;
        Ok(Mapped { views, readback: self, recycle })
    }

    /// Makes it ready for another copy.
    pub fn unmap(self) -> Self {
        self.bands.iter().for_each(|band| band.buffer.unmap());
        self
    }
}

/// A finished frame, still in the GPU's buffers. Reading it never waits for the device.
pub struct Mapped {
    views: Vec<wgpu::BufferView>,
    readback: Readback,
    recycle: Sender<Readback>,
}

impl UnreadFrame for Mapped {
    fn read(self, layout: Layout, pixels: &mut [u8]) {
        let rows = self.views.iter().zip(&self.readback.bands).flat_map(|(view, band)| {
            view.chunks(band.stride as usize).map(|row| &row[..band.row_bytes as usize])
        });
        // Mapped memory may be uncached, so each row is copied in bulk before it is converted byte by byte.
        let mut cached = Vec::new();
        for (mapped, row) in rows.zip(pixels.chunks_mut(layout.row_bytes())) {
            mapped.clone_into(&mut cached);
            layout.channels.convert(&cached, row);
        }
    }
}

/// The buffers are recycled whether or not the frame was read.
impl Drop for Mapped {
    fn drop(&mut self) {
        self.views.clear();
        _ = self.recycle.send(std::mem::take(&mut self.readback));
    }
}
