//! Converts 16-bit frames to the planes of a deep video, with BT.709's matrix and limited range.
//!
//! ffmpeg could do it, but its scaler makes every level a little too bright: white becomes 943 of 10 bits, and not 940.

use super::pixels::Layout;
use crate::program::Size;

const WEIGHTS: [f32; 3] = [0.2126, 0.7152, 0.0722];

/// Planes of luma, of blue and red chroma, and perhaps of alpha. All are whole, with two bytes to a sample.
#[derive(Clone, Copy)]
pub struct Planes {
    /// 10 or 12.
    pub bits: u8,
    pub has_alpha: bool,
}

impl Planes {
    /// ffmpeg's name for them, and their four-character code.
    pub fn pixel_format(self) -> (String, [u8; 4]) {
        let (name, count) = if self.has_alpha { ("yuva", b'4') } else { ("yuv", b'3') };
        (format!("{name}444p{}le", self.bits), [b'Y', count, 0, self.bits])
    }

    /// The planes of a 16-bit frame, which is padded to `size` with black.
    pub fn convert(self, layout: Layout, pixels: &[u8], size: Size) -> Vec<u8> {
        let (width, area) = (size.width as usize, size.width as usize * size.height as usize);
        let mut planes = vec![[0; 2]; area * (3 + usize::from(self.has_alpha))];
        let mut rows = pixels.chunks(layout.row_bytes());
        for start in (0..area).step_by(width) {
            let mut row = rows.next().unwrap_or_default().chunks(layout.channels.bytes());
            for at in start..start + width {
                let mut color = [0.0, 0.0, 0.0, 1.0];
                for (value, word) in color.iter_mut().zip(row.next().unwrap_or_default().as_chunks().0) {
                    *value = f32::from(u16::from_be_bytes(*word)) / 65535.0;
                }
                for (stored, sample) in planes[at..].iter_mut().step_by(area).zip(self.samples(color)) {
                    *stored = sample.to_le_bytes();
                }
            }
        }
        planes.into_flattened()
    }

    fn samples(self, [red, green, blue, alpha]: [f32; 4]) -> [u16; 4] {
        let luma = WEIGHTS[0] * red + WEIGHTS[1] * green + WEIGHTS[2] * blue;
        let chroma = |value: f32, weight: f32| 128.0 + 112.0 * (value - luma) / (1.0 - weight);
        let step = f32::from(1_u16 << (self.bits - 8));
        let [y, u, v] =
            [16.0 + 219.0 * luma, chroma(blue, WEIGHTS[2]), chroma(red, WEIGHTS[0])].map(|it| it * step);
        [y, u, v, alpha * (256.0 * step - 1.0)].map(|sample| (sample + 0.5) as u16)
    }
}
