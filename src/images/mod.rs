//! Decodes an author's PNG, JPEG or WebP as a browser would: upright, in sRGB, with straight alpha.

mod colors;
mod texels;

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};

#[cfg(feature = "compiler")]
pub use self::texels::converter;
pub use self::texels::texels;
use crate::limits;
use crate::program::Size;
use crate::text::one_line;

fn explain(error: ImageError) -> String {
    match error {
        ImageError::Unsupported(_) => "the file is not a PNG, JPEG or WebP image that can be decoded".into(),
        ImageError::Limits(_) => {
            format!("the image passes the limit of {} pixels a side", limits::IMAGE_SIDE)
        }
        other => format!("the image is damaged: {}", one_line(&other.to_string())),
    }
}

fn open(file: &[u8]) -> Result<(impl ImageDecoder, Orientation), ImageError> {
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(limits::IMAGE_SIDE), Some(limits::IMAGE_SIDE));
    let mut reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
    reader.limits(limits);
    let is_webp = reader.format() == Some(ImageFormat::WebP);
    let mut decoder = reader.into_decoder()?;
    // Chromium turns a JPEG or a PNG by its EXIF data, but not a WebP.
    let orientation = if is_webp { Orientation::NoTransforms } else { decoder.orientation()? };
    Ok((decoder, orientation))
}

/// The size of an image once it is upright, from its header alone.
pub fn image_size(file: &[u8]) -> Result<Size, String> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let (decoder, orientation) = open(file).map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let sideways = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Ok(if sideways { Size::new(height, width) } else { Size::new(width, height) })
}

pub fn decode_image(file: &[u8]) -> Result<RgbaImage, String> {
    let (mut decoder, orientation) = open(file).map_err(explain)?;
    let profile = decoder.icc_profile().map_err(explain)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    let is_grey = !image.color().has_color();
    let image = image.into_rgba8();
    Ok(colors::to_srgb(&image, file, profile.as_deref(), is_grey).unwrap_or(image))
}
