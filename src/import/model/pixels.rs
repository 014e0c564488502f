//! Tells from its pixels what a texture is, where an OBJ file's material does not say.

use image::RgbaImage;

use super::material::Channel;

/// About how many pixels of an image are looked at to tell a normal map.
const SAMPLES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Traits {
    /// If it is used as a bump map: whether it holds normals rather than heights.
    pub is_normal_map: bool,
    /// If it is used as an opacity map: the channel that holds the opacity.
    pub opacity_channel: Channel,
    /// If it is used as an opacity map: whether much of it is partly transparent. In a cut-out, only the edges are.
    pub is_translucent: bool,
}

impl Traits {
    pub fn of(image: &RgbaImage) -> Self {
        let pixels = image.as_chunks::<4>().0;
        let has_alpha = pixels.iter().any(|[.., alpha]| *alpha < u8::MAX);
        let opacity_channel = if has_alpha { Channel::Alpha } else { Channel::Green };
        let partial =
            pixels.iter().filter(|pixel| (16..240).contains(&pixel[opacity_channel as usize])).count();
        Self {
            is_normal_map: is_normal_map(pixels),
            opacity_channel,
            is_translucent: partial > pixels.len() / 10,
        }
    }
}

/// Whether most of the pixels that have a hue are unit vectors that point out of the surface. Grey pixels do not
/// count, since the unused parts of a normal map are often black.
fn is_normal_map(pixels: &[[u8; 4]]) -> bool {
    let mut colored = 0;
    let mut directions = 0;
    // The step is odd, so that the samples do not all fall in one column if the image's width is a power of two.
    for &[red, green, blue, _] in pixels.iter().step_by((pixels.len() / SAMPLES) | 1) {
        if red.max(green).max(blue) - red.min(green).min(blue) > 16 {
            let [x, y, z] = [red, green, blue].map(|byte| f32::from(byte) / 127.5 - 1.0);
            colored += 1;
            directions += usize::from(z > 0.0 && (0.6..1.6).contains(&(x * x + y * y + z * z)));
        }
    }
    directions > colored / 2
}
