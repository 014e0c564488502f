//! What the planes of a video mean, and the pass that turns them into sRGB.

use wgpu::TextureFormat;

use crate::compute::{self, Pass, Shader};
use crate::program::Size;

/// Planes of luma, of blue and red chroma, and perhaps of alpha.
#[derive(Clone, Copy, PartialEq)]
pub struct Yuv {
    /// The bits of a sample. One with more than 8 takes two bytes.
    pub bits: u32,
    /// Whether chroma has half as many samples as luma, across and down.
    pub is_halved: [bool; 2],
    pub has_alpha: bool,
    pub is_full_range: bool,
    /// The weights of red and of blue in luma.
    pub matrix: [f64; 2],
    pub transfer: Transfer,
    pub gamut: Gamut,
}

/// How values stand for light. The numbers are the shader's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    /// The values are taken to be sRGB's, as a browser takes them.
    Standard = 0,
    Pq = 1,
    Hlg = 2,
}

/// The primaries. The numbers are the shader's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gamut {
    /// sRGB's, or those of standard definition, which are close to them.
    Bt709 = 0,
    Bt2020 = 1,
    DisplayP3 = 2,
}

impl Yuv {
    pub const BT601: [f64; 2] = [0.299, 0.114];
    pub const BT709: [f64; 2] = [0.2126, 0.0722];
    pub const BT2020: [f64; 2] = [0.2627, 0.0593];
    pub const SMPTE240: [f64; 2] = [0.212, 0.087];

    pub fn plane_sizes(self, size: Size) -> impl Iterator<Item = Size> {
        let [across, down] = self.is_halved.map(|is_halved| 1 + u32::from(is_halved));
        let chroma = Size::new(size.width.div_ceil(across), size.height.div_ceil(down));
        [size, chroma, chroma].into_iter().chain(self.has_alpha.then_some(size))
    }

    /// The pass that reads four such planes, and the texture of that size which it fills.
    pub fn conversion(self, device: &wgpu::Device, size: Size) -> (Pass, wgpu::TextureView) {
        let filters_floats = device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
        let (format, name) = match self.bits {
            ..=8 => (TextureFormat::Rgba8Unorm, "rgba8unorm"),
            // A half float has 11 significant bits.
            12.. if filters_floats => (TextureFormat::Rgba32Float, "rgba32float"),
            _ => (TextureFormat::Rgba16Float, "rgba16float"),
        };
        let (most, step) = (f64::from((1 << self.bits) - 1), f64::from(1 << (self.bits - 8)));
        let [black, luma_range, chroma_range] = if self.is_full_range {
            [0.0, most, most]
        } else {
            [16.0, 219.0, 224.0].map(|level| level * step)
        };
        let constants = [
            ("BLACK", black),
            ("LUMA_RANGE", luma_range),
            ("GREY", 128.0 * step),
            ("CHROMA_RANGE", chroma_range),
            ("OPAQUE", if self.has_alpha { most } else { 0.0 }),
            ("RED_WEIGHT", self.matrix[0]),
            ("BLUE_WEIGHT", self.matrix[1]),
            ("HALVED_ACROSS", self.is_halved[0].into()),
            ("HALVED_DOWN", self.is_halved[1].into()),
            ("TRANSFER", (self.transfer as u8).into()),
            ("GAMUT", (self.gamut as u8).into()),
        ];
        let code = concat!(include_str!("yuv.wgsl"), include_str!("../wgsl/library/color.wgsl"));
        let code = format!("alias Picture = texture_storage_2d<{name}, write>;\n{code}");
        (Shader::new(device, &code, &constants).pass("convert"), compute::texture(device, size, format))
    }
}
