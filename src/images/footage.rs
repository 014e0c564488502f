//! Decodes an image that is given to an input, which keeps all its bits.

use std::io::Cursor;

use image::DynamicImage;

use super::prepare::{Colors, is_png16, prepare};
use super::{colors, decode_image, decode_upright, explain, image_size, open};
use crate::formats::Format;
use crate::program::Size;
use crate::workers;

/// Red, green, blue and straight alpha for each pixel, from the top row on.
pub enum Samples {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    /// The linear light of a Radiance image.
    Floats(Vec<f32>),
}

/// The picture in `file`, under the same rules as an image in a document.
pub fn decode_all_bits(file: &[u8]) -> Result<(Size, Samples), String> {
    let decode = || {
        if Format::of(file) == Some(Format::RADIANCE) {
            let size = image_size(file)?;
            let image = DynamicImage::from_decoder(open(file)?.0).map_err(explain)?;
            return Ok((size, Samples::Floats(image.into_rgba32f().into_raw())));
        }
        // Preparing finds a file that is cut short, which a decoder may fill up with grey.
        let file = prepare(file, Colors::Convert)?.0;
        let size = image_size(&file)?;
        if !is_png16(&file) {
            return Ok((size, Samples::Bytes(decode_image(&file)?.into_raw())));
        }
        let (image, profile) = decode_upright(&file)?;
        let image = image.into_rgba16();
        let converted = profile.and_then(|profile| colors::deep_to_srgb(&image, &profile));
        Ok((size, Samples::Words(converted.unwrap_or(image).into_raw())))
    };
    workers::survive(decode).map_err(|panic| format!("the image is damaged: {panic}"))?
}

/// Whether `file` is an APNG with more than one frame.
pub fn is_animated_png(file: &[u8]) -> bool {
    let png = png::Decoder::new(Cursor::new(file)).read_info();
    png.is_ok_and(|png| png.info().animation_control.is_some_and(|control| control.num_frames > 1))
}
