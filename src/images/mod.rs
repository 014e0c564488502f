//! Decodes an author's image as a browser would: upright, in sRGB, with straight alpha.

#[cfg(any(feature = "capture", feature = "compiler"))]
mod alpha;
mod colors;
#[cfg(feature = "footage")]
mod footage;
#[cfg(any(feature = "compiler", feature = "footage"))]
#[cfg_attr(not(feature = "compiler"), expect(dead_code, unused_imports))]
mod prepare;
mod texels;
#[cfg(feature = "compiler")]
mod volume;

use std::io::Cursor;

use image::codecs::hdr::HdrDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};

#[cfg(any(feature = "capture", feature = "compiler"))]
pub use self::alpha::straighten;
pub use self::texels::{Conversion, texels};
#[cfg(feature = "footage")]
pub use self::{
    footage::{Samples, decode_all_bits, is_animated_png},
    texels::half_bytes,
};
#[cfg(feature = "compiler")]
pub use self::{
    prepare::{Colors, growth, is_png16, plain_png16, prepare, without_color_profile},
    texels::{is_deep, takes_images},
    volume::Volume,
};
use crate::formats::Format;
use crate::limits;
use crate::program::Size;
use crate::text::one_line;

fn explain(error: ImageError) -> String {
    match error {
        ImageError::Unsupported(error) => {
            format!("the image cannot be decoded: {}", one_line(&error.to_string()))
        }
        ImageError::Limits(_) => {
            format!("the image passes the limit of {} pixels a side", limits::IMAGE_SIDE)
        }
        other => format!("the image is damaged: {}", one_line(&other.to_string())),
    }
}

/// The message for a file whose format is not supported.
fn unreadable(file: &[u8]) -> String {
    const READ: &str = "a PNG, JPEG, WebP or Radiance image";
    match Format::of(file) {
        Some(format) if format.is_picture() => format!("this is {format}, not {READ}; convert it to PNG"),
        Some(format) => format!("this is {format}, not {READ}"),
        None if file.is_empty() => format!("the file is empty, so it is not {READ}"),
        None => format!("the file is not {READ}"),
    }
}

fn open(file: &[u8]) -> Result<(Box<dyn ImageDecoder + '_>, Orientation), String> {
    let mut limits = image::Limits::default();
    limits.max_image_width = Some(limits::IMAGE_SIDE);
    limits.max_image_height = Some(limits::IMAGE_SIDE);
    let format = match Format::of(file) {
        Some(Format::PNG) => ImageFormat::Png,
        Some(Format::JPEG) => ImageFormat::Jpeg,
        Some(Format::WEBP) => ImageFormat::WebP,
        Some(Format::RADIANCE) => ImageFormat::Hdr,
        _ => return Err(unreadable(file)),
    };
    let mut decoder: Box<dyn ImageDecoder> = if format == ImageFormat::Hdr {
        // The strict decoder refuses the signature `#?RGBE`, which many programs write.
        let mut decoder = HdrDecoder::new_nonstrict(file).map_err(explain)?;
        decoder.set_limits(limits).map_err(explain)?;
        Box::new(decoder)
    } else {
        let mut reader = ImageReader::with_format(Cursor::new(file), format);
        reader.limits(limits);
        Box::new(reader.into_decoder().map_err(explain)?)
    };
    // Chromium applies the EXIF orientation of a JPEG or a PNG, but not of a WebP.
    let orientation = match format {
        ImageFormat::WebP => Orientation::NoTransforms,
        _ => decoder.orientation().map_err(explain)?,
    };
    Ok((decoder, orientation))
}

/// The size of an image once it is upright, from its header alone.
pub fn image_size(file: &[u8]) -> Result<Size, String> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let (decoder, orientation) = open(file)?;
    let (width, height) = decoder.dimensions();
    if width == 0 || height == 0 {
        return Err("the image has no pixels".into());
    }
    let sideways = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
    Ok(if sideways { Size::new(height, width) } else { Size::new(width, height) })
}

/// The pixels of a prepared file, upright and in sRGB.
pub fn decode_image(file: &[u8]) -> Result<RgbaImage, String> {
    let (image, profile) = decode_upright(file)?;
    let image = image.into_rgba8();
    Ok(profile.and_then(|profile| colors::to_srgb(&image, &profile)).unwrap_or(image))
}

/// The pixels of a prepared file, upright, and their colour space if that is not sRGB.
fn decode_upright(file: &[u8]) -> Result<(DynamicImage, Option<moxcms::ColorProfile>), String> {
    let (mut decoder, orientation) = open(file)?;
    let icc = decoder.icc_profile().map_err(explain)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    let profile = colors::profile(file, icc.as_deref(), !image.color().has_color());
    Ok((image, profile))
}

/// The picture in a file that the user names, under the same rules as an image in a document.
#[cfg(feature = "cli")]
pub fn decode_file(file: &[u8]) -> Result<RgbaImage, String> {
    if Format::of(file) == Some(Format::RADIANCE) {
        return Err("a Radiance image holds light rather than colours for a screen; convert it to PNG".into());
    }
    decode_image(&prepare(file, Colors::Convert)?.0)
}
