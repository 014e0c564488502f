//! One picture as a JPEG.

use std::borrow::Cow;

use image::RgbaImage;
use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder};

use super::CaptureError;

/// `image` over black, at a `quality` from 1 to 100. Below 90, colour has half the resolution each way.
pub fn encode_jpeg(image: &RgbaImage, quality: u8) -> Result<Vec<u8>, CaptureError> {
    let refuse = || CaptureError::Request(format!("a JPEG cannot be {}x{}", image.width(), image.height()));
    let (Ok(width), Ok(height)) = (image.width().try_into(), image.height().try_into()) else {
        return Err(refuse());
    };
    let pixels = image.as_chunks::<4>().0;
    let over_black =
        |pixel: &[u8; 4]| pixel.map(|value| ((u16::from(value) * u16::from(pixel[3]) + 127) / 255) as u8);
    let bytes = match pixels.iter().fold(u8::MAX, |least, pixel| least.min(pixel[3])) {
        u8::MAX => Cow::Borrowed(pixels.as_flattened()),
        _ => pixels.iter().flat_map(over_black).collect(),
    };
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, quality.clamp(1, 100));
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.encode(&bytes, width, height, ColorType::Rgba).map_err(|_| refuse())?;
    Ok(file)
}
