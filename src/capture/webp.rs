//! One picture as a WebP.

use image::RgbaImage;

use super::CaptureError;

/// `image` at a `quality` from 1 to 100, where 100 is lossless. Alpha is lossless at any quality.
pub fn encode_webp(image: &RgbaImage, quality: u8) -> Result<Vec<u8>, CaptureError> {
    /// For a lossless picture, libwebp takes the quality as an effort. This is its default.
    const EFFORT: u8 = 75;

    let (width, height) = image.dimensions();
    let is_lossless = quality >= 100;
    let setting = if is_lossless { EFFORT } else { quality };
    let file = webp::Encoder::from_rgba(image, width, height).encode_simple(is_lossless, setting.into());
    file.map(|file| file.to_vec()).map_err(|error| {
        CaptureError::Request(format!("a WebP cannot hold this {width}x{height} picture ({error:?})"))
    })
}
