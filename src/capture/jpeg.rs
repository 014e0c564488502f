//! One picture as a JPEG.

use image::RgbaImage;
use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, PixelDensity};

use super::CaptureError;

/// `image` over black, at a `quality` from 1 to 100. Below 90, colour has half the resolution each way.
pub fn encode_jpeg(image: &RgbaImage, quality: u8) -> Result<Vec<u8>, CaptureError> {
    encode(image.clone(), quality, None)
}

/// As [`encode_jpeg`], for a print with that many pixels to an inch.
pub fn encode(mut image: RgbaImage, quality: u8, dpi: Option<u16>) -> Result<Vec<u8>, CaptureError> {
    let (width, height) = image.dimensions();
    let refuse = || CaptureError::Request(format!("a JPEG cannot be {width}x{height}"));
    let (Ok(width), Ok(height)) = (width.try_into(), height.try_into()) else {
        return Err(refuse());
    };
    let pixels = image.as_chunks_mut::<4>().0;
    if pixels.iter().fold(u8::MAX, |least, pixel| least.min(pixel[3])) < u8::MAX {
        for pixel in pixels {
            *pixel = pixel.map(|value| ((u16::from(value) * u16::from(pixel[3]) + 127) / 255) as u8);
        }
    }
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, quality.clamp(1, 100));
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.set_density(dpi.map(PixelDensity::dpi).unwrap_or_default());
    encoder.encode(&image, width, height, ColorType::Rgba).map_err(|_| refuse())?;
    Ok(file)
}
