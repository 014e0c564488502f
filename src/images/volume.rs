//! Shadertoy's files for 3D textures.
//!
//! After four bytes of signature come three little-endian `u32` sides, a byte for the number of channels, a
//! byte that is not used, a `u16` that is 0 for bytes or 10 for floats, and then the texels.

use crate::program::TextureFormat;

pub struct Volume<'a> {
    pub size: [u32; 3],
    channels: usize,
    has_floats: bool,
    header: &'a [u8; Volume::HEADER_BYTES],
    texels: &'a [u8],
}

impl<'a> Volume<'a> {
    pub const HEADER_BYTES: usize = 20;
    const CHANNELS_AT: usize = 16;

    pub fn parse(file: &'a [u8]) -> Result<Self, &'static str> {
        let (header, rest) = file.split_first_chunk::<{ Volume::HEADER_BYTES }>().ok_or("it is cut short")?;
        let has_floats = match *header {
            [.., 1..=4, _, coding @ (0 | 10), 0] => coding == 10,
            _ => return Err("its texels are not 1 to 4 bytes or floats"),
        };
        let size = [4, 8, 12].map(|at| u32::from_le_bytes([0, 1, 2, 3].map(|byte| header[at + byte])));
        let channels = usize::from(header[Self::CHANNELS_AT]);
        let texel_bytes = channels * if has_floats { 4 } else { 1 };
        let bytes = size.iter().fold(texel_bytes, |bytes, side| bytes.saturating_mul(*side as usize));
        match rest.get(..bytes) {
            None => Err("it is cut short"),
            Some([]) => Err("it has no texels"),
            Some(texels) => Ok(Self { size, channels, has_floats, header, texels }),
        }
    }

    /// `None` if it has three channels, which no texture has.
    pub fn format(&self) -> Option<TextureFormat> {
        Some(match (self.channels, self.has_floats) {
            (1, false) => TextureFormat::R8Unorm,
            (2, false) => TextureFormat::Rg8Unorm,
            (4, false) => TextureFormat::Rgba8Unorm,
            (1, true) => TextureFormat::R32Float,
            (2, true) => TextureFormat::Rg32Float,
            (4, true) => TextureFormat::Rgba32Float,
            _ => return None,
        })
    }

    /// If it has three channels, the file of the same volume with an alpha of 1.
    pub fn with_alpha(&self) -> Option<Vec<u8>> {
        let one: &[u8] = if self.has_floats { &1_f32.to_le_bytes() } else { &[u8::MAX] };
        (self.channels == 3).then(|| {
            let mut file = self.header.to_vec();
            file[Self::CHANNELS_AT] = 4;
            file.extend(self.texels.chunks(3 * one.len()).flat_map(|texel| texel.iter().chain(one)));
            file
        })
    }
}
