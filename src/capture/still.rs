//! One picture as a small PNG.

use std::collections::HashMap;

use image::RgbaImage;
use oxipng::{BitDepth, ColorType, Deflater, Options, RawImage};

use super::palette::Color;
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
    let size = Size::new(image.width(), image.height());
    if area(size) == 0 {
        return blank();
    }
    png::tagged(if area(size) <= SMALL || index_colors(image.as_chunks().0, &mut HashMap::new()) {
        reduced(image, level(size))
    } else {
        in_bands(image, level(size))
    })
}

fn area(size: Size) -> u64 {
    u64::from(size.width) * u64::from(size.height)
}

/// The level of libdeflate's that a picture of that size is compressed at.
pub fn level(size: Size) -> u8 {
    match area(size) {
        ..=LARGE => 10,
        pixels if pixels <= HUGE => 7,
        _ => 5,
    }
}

/// Gives each new colour of `pixels` the next index. Returns false as soon as a palette has no room for one.
pub fn index_colors(pixels: &[Color], indices: &mut HashMap<Color, u8>) -> bool {
    for run in pixels.chunk_by(PartialEq::eq) {
        if !indices.contains_key(&run[0]) {
            let Ok(next) = indices.len().try_into() else { return false };
            indices.insert(run[0], next);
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
    image.pixels().for_each(|pixel| pixels.extend_from_slice(&pixel.0[..channels.bytes()]));
    png::still(&png::header(layout), &bands::compress(layout, &pixels, level.into()))
}
