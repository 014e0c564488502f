//! One decoded image or frame, in host memory.

use super::error::FootageError;
use super::yuv::Yuv;
use crate::images::{self, Samples};
use crate::program::Size;

/// Planes, one after another, whose rows run from the top with no padding. Numbers are little-endian.
pub struct Picture {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    pub size: Size,
    pub coding: Coding,
}

/// How a pixel is stored. Alpha is straight.
#[derive(Clone, Copy, PartialEq)]
pub enum Coding {
    Rgba8,
    Rgba16,
    /// Half floats, which hold the 8-bit mantissas of a Radiance image exactly.
    RgbaHalf,
    Yuv(Yuv),
}

/// A rectangle of samples, and the format of a texture that takes them as they are.
#[derive(Clone, Copy)]
pub struct Plane {
    pub size: Size,
    pub format: wgpu::TextureFormat,
}

impl Plane {
    pub fn row_bytes(self) -> usize {
        self.size.width as usize * self.format.block_copy_size(None).unwrap_or(1) as usize
    }

    pub fn bytes(self) -> usize {
        self.row_bytes() * self.size.height as usize
    }
}

impl Layout {
    pub fn planes(self) -> Vec<Plane> {
        let whole = |format| vec![Plane { size: self.size, format }];
        match self.coding {
            Coding::Rgba8 => whole(wgpu::TextureFormat::Rgba8Unorm),
            Coding::Rgba16 => whole(wgpu::TextureFormat::Rgba16Unorm),
            Coding::RgbaHalf => whole(wgpu::TextureFormat::Rgba16Float),
            Coding::Yuv(yuv) => {
                let format =
                    if yuv.bits > 8 { wgpu::TextureFormat::R16Uint } else { wgpu::TextureFormat::R8Uint };
                yuv.plane_sizes(self.size).map(|size| Plane { size, format }).collect()
            }
        }
    }

    pub fn bytes(self) -> usize {
        self.planes().into_iter().map(Plane::bytes).sum()
    }
}

impl Picture {
    /// Decodes an image file, which messages call `name`.
    pub fn decode(name: &str, file: &[u8]) -> Result<Self, FootageError> {
        let (size, samples) =
            images::decode_all_bits(file).map_err(|problem| FootageError::unusable(name, problem))?;
        let (coding, bytes) = match samples {
            Samples::Bytes(bytes) => (Coding::Rgba8, bytes),
            Samples::Words(words) => (Coding::Rgba16, words.into_iter().flat_map(u16::to_le_bytes).collect()),
            Samples::Floats(floats) => {
                (Coding::RgbaHalf, floats.into_iter().flat_map(images::half_bytes).collect())
            }
        };
        Ok(Self { layout: Layout { size, coding }, bytes })
    }

    /// A picture of [`Coding::Rgba16`] as half floats, for a device that has no textures of 16-bit fractions.
    pub fn to_halves(&self) -> Self {
        let half = |word: &[u8; 2]| images::half_bytes(f32::from(u16::from_le_bytes(*word)) / 65535.0);
        let bytes = self.bytes.as_chunks().0.iter().flat_map(half).collect();
        Self { layout: Layout { coding: Coding::RgbaHalf, ..self.layout }, bytes }
    }
}
