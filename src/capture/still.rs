//! One picture as a small PNG.

use image::RgbaImage;
use oxipng::{BitDepth, ColorType, Deflater, Options, RawImage};

use super::apng;

/// `image` without loss: with no alpha if it is opaque, and as grey or with a palette if that is smaller.
///
/// Up to 1920x1200 it is as small as `oxipng -o2` makes it. Larger pictures trade some bytes for time.
/// PNG cannot hold a picture with no pixels, so that gives [`blank`].
pub fn encode(image: &RgbaImage) -> Vec<u8> {
    let (width, height) = image.dimensions();
    let options = match u64::from(width) * u64::from(height) {
        0 => return blank(),
        pixels if pixels <= 1920 * 1200 => Options::from_preset(2),
        pixels if pixels <= 4096 * 2400 => {
            Options { deflater: Deflater::Libdeflater { compression: 7 }, ..Options::from_preset(2) }
        }
        _ => Options::from_preset(0),
    };
    let bytes = image.pixels().flat_map(|pixel| pixel.0).collect();
    RawImage::new(width, height, ColorType::RGBA, BitDepth::Eight, bytes)
        .and_then(|raw| raw.create_optimized_png(&options))
        .expect("oxipng should take any whole RGBA picture, given no deadline")
}

/// The smallest PNG there is: one black pixel, in 67 bytes.
pub fn blank() -> Vec<u8> {
    /// 1x1, and one bit of grey.
    const HEADER: [u8; 13] = [0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0];
    /// Two zeros, a filter and a pixel, in deflate's fixed codes. libdeflate would store them, which is longer.
    const STREAM: [u8; 10] = [0x78, 0x01, 0x63, 0x60, 0x00, 0x00, 0x00, 0x02, 0x00, 0x01];
    apng::still(&HEADER, &STREAM)
}
