//! One picture as a small PNG.

use std::collections::HashSet;

use image::RgbaImage;
use oxipng::{BitDepth, ColorType, Deflater, Options, RawImage};

use super::pixels::{Channels, Layout};
use super::{bands, png};
use crate::container::blank;
use crate::program::Size;

/// Up to this many pixels, one core compresses a picture quickly enough.
const SMALL: u64 = 256 * 256;
/// Above each of these pixel counts, a faster compression level is used.
const LARGE: u64 = 1920 * 1200;
const HUGE: u64 = 4096 * 2400;

/// `image` without loss, tagged as sRGB: with no alpha if it is opaque, and as grey or with a palette if that is
/// smaller.
///
/// PNG cannot hold a picture with no pixels, so that gives [`blank`].
pub fn encode(image: &RgbaImage) -> Vec<u8> {
    let pixels = u64::from(image.width()) * u64::from(image.height());
    let level = match pixels {
        0 => return blank(),
        1..=LARGE => 10,
        _ if pixels <= HUGE => 7,
        _ => 5,
    };
    png::tagged(if pixels <= SMALL || fits_a_palette(image) {
        reduced(image, level)
    } else {
        in_bands(image, level)
    })
}

fn fits_a_palette(image: &RgbaImage) -> bool {
    let mut colors = HashSet::new();
    let runs = image.as_chunks::<4>().0.chunk_by(PartialEq::eq);
    for run in runs {
        if colors.insert(run[0]) && colors.len() > 256 {
            return false;
        }
    }
    true
}

/// Encodes with oxipng, which picks the smallest colour type and bit depth that lose nothing.
fn reduced(image: &RgbaImage, level: u8) -> Vec<u8> {
    let options = match level {
        10.. => Options::from_preset(2),
        7.. => Options { deflater: Deflater::Libdeflater { compression: level }, ..Options::from_preset(2) },
        _ => Options::from_preset(0),
    };
    let bytes = image.pixels().flat_map(|pixel| pixel.0).collect();
    RawImage::new(image.width(), image.height(), ColorType::RGBA, BitDepth::Eight, bytes)
        .and_then(|raw| raw.create_optimized_png(&options))
        .expect("oxipng should take any whole RGBA picture, given no deadline")
}

fn in_bands(image: &RgbaImage, level: u8) -> Vec<u8> {
    let is_opaque = image.pixels().all(|pixel| pixel[3] == u8::MAX);
    let channels = if is_opaque { Channels::Rgb } else { Channels::Rgba };
    let layout = Layout { size: Size::new(image.width(), image.height()), channels };
    let mut pixels = Vec::with_capacity(layout.bytes());
    image.pixels().for_each(|pixel| pixels.extend_from_slice(&pixel.0[..channels.count()]));
    png::still(&png::header(layout), &bands::compress(layout, &pixels, level.into()))
}
