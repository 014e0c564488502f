//! Carries pictures to a texture that a program can sample.

use super::error::FootageError;
use super::picture::{Coding, Layout, Picture, Plane};
use crate::compute::Pass;
use crate::engine::{EngineError, Gpu, scoped};

/// The most bytes in one staging buffer. A large picture may not fit in one.
const BAND_BYTES: usize = 64 << 20;

/// The textures for pictures of one layout. The queue runs in order, so the next picture can be written to them while a
/// draw that reads the last is still to run.
pub struct Textures {
    layout: Layout,
    planes: Vec<wgpu::TextureView>,
    /// The pass that fills `picture` from the planes, unless that is the only plane.
    conversion: Option<Pass>,
    /// sRGB values with straight alpha.
    pub picture: wgpu::TextureView,
}

/// Puts `picture` in `textures`, which are made anew if they are for another layout. Messages call it `name`.
pub fn upload(
    gpu: &Gpu,
    name: &str,
    picture: &Picture,
    textures: &mut Option<Textures>,
) -> Result<(), FootageError> {
    let Gpu { device, queue, .. } = gpu;
    let Layout { size, coding } = picture.layout;
    if coding == Coding::Rgba16 && !device.features().contains(wgpu::Features::TEXTURE_FORMAT_16BIT_NORM) {
        return upload(gpu, name, &picture.to_halves(), textures);
    }
    let side = device.limits().max_texture_dimension_2d;
    if size.width.max(size.height) > side {
        let problem = format!("at {size} it passes this GPU's limit of {side} pixels a side");
        return Err(FootageError::unusable(name, problem));
    }
    let uploaded = scoped(device, || {
        let kept = textures.take().filter(|textures| textures.layout == picture.layout);
        let fitting = kept.unwrap_or_else(|| Textures::new(device, picture.layout));
        let mut encoder = device.create_command_encoder(&Default::default());
        fitting.fill(device, &mut encoder, &picture.bytes).ok()?;
        queue.submit([encoder.finish()]);
        Some(fitting)
    });
    gpu.check()?;
    *textures = Some(uploaded.ok().flatten().ok_or(EngineError::OutOfMemory)?);
    Ok(())
}

impl Textures {
    fn new(device: &wgpu::Device, layout: Layout) -> Self {
        let planes: Vec<_> = layout.planes().into_iter().map(|plane| texture(device, plane)).collect();
        let (conversion, picture) = match layout.coding {
            Coding::Yuv(yuv) => {
                let (pass, picture) = yuv.conversion(device, layout.size);
                (Some(pass), picture)
            }
            _ => (None, planes[0].clone()),
        };
        Self { layout, planes, conversion, picture }
    }

    fn fill(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        mut bytes: &[u8],
    ) -> Result<(), wgpu::MapRangeError> {
        for (plane, view) in self.layout.planes().into_iter().zip(&self.planes) {
            let (own, rest) = bytes.split_at(plane.bytes());
            copy(device, encoder, own, plane.row_bytes(), view.texture())?;
            bytes = rest;
        }
        if let Some(conversion) = &self.conversion {
            // With no plane of alpha, luma is bound in its place and is not read.
            let sources: Vec<_> = self.planes.iter().cycle().take(4).collect();
            conversion.run(encoder, &sources, &self.picture);
        }
        Ok(())
    }
}

fn texture(device: &wgpu::Device, Plane { size, format }: Plane) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("footage"),
        size: size.into(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

/// Encodes the copy of `bytes` to all of `texture`. `Queue::write_texture` holds a lock while it stages them, so threads
/// that upload photos would have to take turns.
fn copy(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    bytes: &[u8],
    row_bytes: usize,
    texture: &wgpu::Texture,
) -> Result<(), wgpu::MapRangeError> {
    let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
    let band_rows = BAND_BYTES / stride;
    for (top, band) in (0..).step_by(band_rows).zip(bytes.chunks(band_rows * row_bytes)) {
        let rows = band.len() / row_bytes;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("footage"),
            size: (rows * stride) as u64,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        let mut mapped = buffer.get_mapped_range_mut(..)?;
        for (start, row) in (0..).step_by(stride).zip(band.chunks(row_bytes)) {
            mapped.slice(start..start + row_bytes).copy_from_slice(row);
        }
        drop(mapped);
        buffer.unmap();
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride as u32), ..Default::default() };
        let mut to = texture.as_image_copy();
        to.origin.y = top;
        let extent = wgpu::Extent3d { height: rows as u32, ..texture.size() };
        encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, to, extent);
    }
    Ok(())
}
