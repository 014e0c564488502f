//! Frames in host memory: their layout, their conversion from the canvas's, and what changes between two.

use std::ops::{Deref, Range};
use std::sync::mpsc::Sender;

use super::postprocess::PixelFormat;
use crate::images::straighten;
use crate::program::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    Rgb,
    /// With an alpha of 255, whatever the canvas holds.
    Rgbx,
    /// With straight alpha, from a premultiplied canvas.
    Rgba,
    /// One byte that needs no conversion: an entry of a palette, or a sample of a video's plane.
    Byte,
    /// As the first three, with big-endian 16-bit samples.
    Rgb16,
    Rgbx16,
    Rgba16,
    /// Little-endian floats of linear light. Alpha stays premultiplied.
    RgbLinear,
    RgbxLinear,
    RgbaLinear,
    /// As `RgbaLinear`, from a canvas whose colours were straight until they were stored.
    RgbaLinearOfStraight,
}

impl Channels {
    /// The bytes in a pixel.
    pub fn bytes(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Rgb => 3,
            Self::Rgbx | Self::Rgba => 4,
            Self::Rgb16 => 6,
            Self::Rgbx16 | Self::Rgba16 => 8,
            Self::RgbLinear => 12,
            Self::RgbxLinear | Self::RgbaLinear | Self::RgbaLinearOfStraight => 16,
        }
    }

    /// What they are converted from.
    pub fn source(self) -> PixelFormat {
        match self {
            Self::Byte => PixelFormat::Nv12,
            Self::Rgb | Self::Rgbx | Self::Rgba => PixelFormat::Canvas,
            Self::Rgb16 | Self::Rgbx16 | Self::Rgba16 => PixelFormat::Unorm16,
            Self::RgbLinear | Self::RgbxLinear | Self::RgbaLinear | Self::RgbaLinearOfStraight => {
                PixelFormat::Float32
            }
        }
    }

    /// Fills `row` from as many of the canvas's pixels.
    pub fn convert(self, texels: &[u8], row: &mut [u8]) {
        let (words, big_endian) = (u16::from_le_bytes, u16::to_be_bytes);
        let (floats, little_endian) = (f32::from_le_bytes, f32::to_le_bytes);
        let opaque_light = |[r, g, b, _]: [f32; 4]| to_light([r, g, b, 1.0], true);
        match self {
            Self::Rgb => drop_alpha(texels, row),
            Self::Rgbx => map_pixels(texels, row, |[b, g, r, _]| [r, g, b, 255]),
            Self::Rgba => map_pixels(texels, row, straighten),
            // A plane's rows are padded to whole texels.
            Self::Byte => row.copy_from_slice(&texels[..row.len()]),
            Self::Rgb16 | Self::Rgbx16 => {
                self.map_samples(texels, row, |texel| {
                    let [r, g, b, _] = texel.map(words);
                    [r, g, b, u16::MAX].map(big_endian)
                });
            }
            Self::Rgba16 => {
                self.map_samples(texels, row, |it| straighten_words(it.map(words)).map(big_endian))
            }
            Self::RgbLinear | Self::RgbxLinear => {
                self.map_samples(texels, row, |texel| opaque_light(texel.map(floats)).map(little_endian));
            }
            Self::RgbaLinear | Self::RgbaLinearOfStraight => {
                let was_straight = self == Self::RgbaLinearOfStraight;
                self.map_samples(texels, row, |it| to_light(it.map(floats), was_straight).map(little_endian))
            }
        }
    }

    /// Converts texels of four samples with `N` bytes each, and keeps as many samples as a pixel has.
    fn map_samples<const N: usize>(
        self,
        texels: &[u8],
        row: &mut [u8],
        convert: impl Fn([[u8; N]; 4]) -> [[u8; N]; 4],
    ) {
        for (pixel, texel) in row.chunks_exact_mut(self.bytes()).zip(texels.as_chunks().0.as_chunks().0) {
            pixel.as_chunks_mut().0.iter_mut().zip(convert(*texel)).for_each(|(to, sample)| *to = sample);
        }
    }
}

/// As [`straighten`], with 16 bits.
fn straighten_words(texel: [u16; 4]) -> [u16; 4] {
    let alpha = texel.into_iter().fold(0, u16::max);
    let divide = |value| (u32::from(value) * 65535 + u32::from(alpha) / 2) / u32::from(alpha.max(1));
    let [red, green, blue, _] = texel.map(|value| divide(value) as u16);
    [red, green, blue, alpha]
}

/// Premultiplied sRGB values as premultiplied light. A colour that is brighter than its alpha is decoded as in
/// [`straighten`], but keeps that alpha, since in OpenEXR such a pixel glows. A colour that `was_straight` is no glow, and
/// is divided by its own alpha, however bright it is.
fn to_light(texel: [f32; 4], was_straight: bool) -> [f32; 4] {
    let texel = texel.map(|value| if value.is_nan() { 0.0 } else { value });
    let alpha = texel[3].clamp(0.0, 1.0);
    let raised =
        if was_straight && alpha > 0.0 { alpha } else { texel.into_iter().fold(0.0, f32::max).min(1.0) };
    let light = |value: f32| match value / raised {
        straight @ 0.04045.. => ((straight + 0.055) / 1.055).powf(2.4) * raised,
        _ => value / 12.92,
    };
    [light(texel[0]), light(texel[1]), light(texel[2]), alpha]
}

fn map_pixels<const N: usize>(from: &[u8], to: &mut [u8], convert: impl Fn([u8; 4]) -> [u8; N]) {
    for (to, from) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
        *to = convert(*from);
    }
}

/// Moves four pixels at a time as whole words, since the baseline x86-64 cannot shuffle bytes.
fn drop_alpha(bgra: &[u8], rgb: &mut [u8]) {
    let (quads, rest) = bgra.as_chunks::<16>();
    let (packed, packed_rest) = rgb.as_chunks_mut::<12>();
    for (quad, packed) in quads.iter().zip(packed) {
        let pixel = |index: usize| u64::from(u32::from_be_bytes(quad.as_chunks().0[index]) >> 8);
        packed[..8].copy_from_slice(&(pixel(0) | pixel(1) << 24 | pixel(2) << 48).to_le_bytes());
        packed[8..].copy_from_slice(&((pixel(2) >> 16 | pixel(3) << 8) as u32).to_le_bytes());
    }
    map_pixels(rest, packed_rest, |[b, g, r, _]| [r, g, b]);
}

/// Rows from the top, with no padding.
#[derive(Clone, Copy)]
pub struct Layout {
    pub size: Size,
    pub channels: Channels,
}

/// A rectangle of pixels, which is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Layout {
    pub fn row_bytes(self) -> usize {
        self.size.width as usize * self.channels.bytes()
    }

    pub fn bytes(self) -> usize {
        self.row_bytes() * self.size.height as usize
    }

    pub fn whole(self) -> Region {
        Region { columns: 0..self.size.width as usize, rows: 0..self.size.height as usize }
    }

    /// The bounding box of the pixels in which two frames differ, or one pixel if they are identical.
    pub fn changed(self, before: &[u8], after: &[u8]) -> Region {
        let row_bytes = self.row_bytes();
        let mut rows: Option<Range<usize>> = None;
        let mut left = row_bytes;
        let mut right = 0;
        for (y, (old, new)) in before.chunks(row_bytes).zip(after.chunks(row_bytes)).enumerate() {
            if old == new {
                continue;
            }
            rows.get_or_insert(y..y).end = y + 1;
            // Comparing slices is far quicker than searching them, and few rows widen the region.
            let differs = |x: &usize| old[*x] != new[*x];
            if old[..left] != new[..left] {
                left = (0..left).find(differs).unwrap_or(left);
            }
            if old[right..] != new[right..] {
                right = (right..row_bytes).rfind(differs).map_or(right, |x| x + 1);
            }
        }
        let channels = self.channels.bytes();
        match rows {
            Some(rows) => Region { columns: left / channels..right.div_ceil(channels), rows },
            None => Region { columns: 0..1, rows: 0..1 },
        }
    }
}

/// A frame that has yet to be copied to host memory in the wanted layout.
pub trait UnreadFrame: Send {
    fn read(self, layout: Layout, pixels: &mut [u8]);
}

/// A frame that is in the wanted layout already.
impl UnreadFrame for &[u8] {
    fn read(self, _: Layout, pixels: &mut [u8]) {
        pixels.copy_from_slice(self);
    }
}

/// A frame's bytes. On drop they are sent to `recycle`, since allocating fresh pages costs more than filling them.
pub struct Pixels {
    pub bytes: Vec<u8>,
    pub recycle: Sender<Vec<u8>>,
}

impl Pixels {
    /// The pixels of a frame that has four bytes to each.
    pub fn colors(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }
}

impl Deref for Pixels {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Pixels {
    fn drop(&mut self) {
        _ = self.recycle.send(std::mem::take(&mut self.bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alpha_is_dropped_at_every_width() {
        for width in 1..10 {
            let bgra: Vec<u8> = (0..width * 4).map(|byte| 255 - byte).collect();
            let mut rgb = vec![0; usize::from(width) * 3];
            Channels::Rgb.convert(&bgra, &mut rgb);
            assert_eq!(rgb, bgra.chunks(4).flat_map(|p| [p[2], p[1], p[0]]).collect::<Vec<_>>());
        }
    }

    #[test]
    fn the_changed_region_is_the_least() {
        let layout = Layout { size: Size::new(9, 7), channels: Channels::Rgb };
        let before = vec![0; layout.bytes()];
        let mut after = before.clone();
        assert_eq!(layout.changed(&before, &after), Region { columns: 0..1, rows: 0..1 });
        after[(2 * 9 + 6) * 3] = 1;
        assert_eq!(layout.changed(&before, &after), Region { columns: 6..7, rows: 2..3 });
        after[(5 * 9 + 1) * 3 + 2] = 1;
        assert_eq!(layout.changed(&before, &after), Region { columns: 1..7, rows: 2..6 });
        after[layout.bytes() - 1] = 1;
        assert_eq!(layout.changed(&before, &after), Region { columns: 1..9, rows: 2..7 });
    }
}
