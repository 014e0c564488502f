//! Images of more than 8 bits a channel.
//!
//! Browsers round a 16-bit PNG, each in its own way, and do not read Radiance files at all. So the players
//! decode both themselves, and this module simplifies each file so that its decoder takes only a few lines.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageDecoder};

use super::png;
use crate::container::{Chunk, SIGNATURE};
use crate::images::{colors, explain, open};

/// Where a PNG's header states its bit depth, and its interlacing.
const DEPTH_AT: usize = 24;
const INTERLACING_AT: usize = 28;

/// Whether a prepared file is a PNG of 16 bits a sample.
pub fn is_png16(file: &[u8]) -> bool {
    file.starts_with(SIGNATURE) && file.get(DEPTH_AT) == Some(&16)
}

/// A 16-bit PNG that is upright, in sRGB and not interlaced, with no chunks but its header and pixels.
pub fn plain_png16(file: &[u8]) -> Result<Vec<u8>, String> {
    let (mut decoder, orientation) = open(file)?;
    let color = decoder.color_type();
    let profile =
        colors::profile(file, decoder.icc_profile().map_err(explain)?.as_deref(), !color.has_color());
    let png = png(file)?;
    let is_interlaced = file.get(INTERLACING_AT) != Some(&0);
    let needs_decoding = |chunk: Chunk<'_>| matches!(&chunk.kind, b"tRNS" | b"eXIf");
    if profile.is_none() && !is_interlaced && !png.chunks().any(needs_decoding) {
        return Ok(png.samples_only());
    }

    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    if let Some(converted) = profile.and_then(|profile| colors::deep_to_srgb(&image.to_rgba16(), &profile)) {
        let converted = DynamicImage::from(converted);
        image = match (color.has_color(), color.has_alpha()) {
            (true, true) => converted,
            (true, false) => converted.into_rgb16().into(),
            (false, true) => converted.into_luma_alpha16().into(),
            (false, false) => converted.into_luma16().into(),
        };
    }
    let mut plain = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut plain, CompressionType::Default, FilterType::Adaptive);
    image.write_with_encoder(encoder).map_err(explain)?;
    Ok(plain)
}

/// A Radiance file with a bare header and no run-length coding, so that its pixels are its last bytes.
pub fn flat_radiance(file: &[u8]) -> Result<Vec<u8>, String> {
    let image = DynamicImage::from_decoder(open(file)?.0).map_err(explain)?.into_rgb32f();
    let rest = format!("\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", image.height(), image.width());
    // A comment pads the header to whole pixels, so that the bytecode can store the file channel by channel.
    let mut flat = b"#?RADIANCE\n#".to_vec();
    flat.resize((flat.len() + rest.len()).next_multiple_of(4) - rest.len(), b' ');
    flat.extend(rest.bytes());
    flat.extend(image.pixels().flat_map(|pixel| rgbe(pixel.0)));
    Ok(flat)
}

/// Encodes a colour as RGBE, which is exact if it was decoded from RGBE. The largest mantissa is at least 128, so no
/// decoder mistakes the pixel for the start of a run.
fn rgbe(color: [f32; 3]) -> [u8; 4] {
    let (fraction, exponent) = libm::frexpf(color.into_iter().fold(0.0, f32::max));
    if fraction == 0.0 || exponent <= -128 {
        return [0; 4];
    }
    let [red, green, blue] = color.map(|channel| libm::ldexpf(channel, 8 - exponent) as u8);
    [red, green, blue, (exponent + 128) as u8]
}
