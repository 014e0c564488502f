//! Tracks what a viewer is showing of an opaque, indexed-colour animation, so that a frame repaints only what it must.
//!
//! A pixel that has not changed is never repainted, so still areas do not shimmer as palettes come and go.

use std::sync::{Mutex, PoisonError};

use super::palette::{CLEAR, Color, Palette, distance};
use super::pipeline::Frame;
use super::pixels::{Channels, Layout, Region};
use crate::program::Size;

/// The extra error that a pixel may have if that lengthens a run, as a multiple of the palette's mean error. Longer
/// runs compress better; but beyond this, a smaller palette saves more bytes for the same loss.
const SLACK: f64 = 1.0;

/// A frame paints one band while the next frame paints the band above it, so this many can paint at once.
const BANDS: usize = 16;

/// The colour of each pixel, after the frames so far.
#[derive(Default)]
pub struct Screen([Mutex<Vec<Color>>; BANDS]);

/// The pixels of `frame` that differ from those `before` it; `None` for each of the others.
pub fn changes<'a>(frame: &'a [Color], before: Option<&'a [Color]>) -> impl Iterator<Item = Option<Color>> {
    frame
        .iter()
        .enumerate()
        .map(move |(at, color)| before.is_none_or(|old| old[at] != *color).then_some(*color))
}

/// The entry for each pixel of `frame` that has changed, and [`CLEAR`] for the others.
pub fn quantize_changes(palette: &Palette, frame: &[Color], before: Option<&[Color]>) -> Vec<u8> {
    changes(frame, before).map(|color| color.map_or(CLEAR, |color| palette.index(color))).collect()
}

/// The bounding box of the pixels that are not [`CLEAR`], in a frame of that size.
pub fn painted(size: Size, indices: &[u8]) -> Region {
    Layout { size, channels: Channels::Byte }.changed(&vec![CLEAR; indices.len()], indices)
}

impl Screen {
    /// Updates the screen with `indices`, which [`quantize_changes`] made from `frame`. To lengthen runs, each index is
    /// first changed to its left neighbour's, or to [`CLEAR`], if that looks about as good. That would undo a
    /// dither, so it is not done where `is_dithered` says so. That list may be empty.
    pub fn paint(&self, indices: &mut [u8], is_dithered: &[bool], palette: &Palette, frame: &Frame) {
        let (length, mut left) = (indices.len().div_ceil(BANDS), CLEAR);
        let bands = indices.chunks_mut(length).zip(frame.pixels.colors().chunks(length));
        let mut dithered_bands = is_dithered.chunks(length);
        for ((indices, wanted), shown) in bands.zip(&self.0) {
            let is_dithered = dithered_bands.next().unwrap_or_default();
            left = frame.in_order(|| {
                let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
                shown.resize(wanted.len(), [0; 4]);
                paint_band(indices, is_dithered, palette, wanted, &mut shown, left)
            });
        }
    }
}

/// `left` is the entry of the pixel before the band. Returns that of its last.
fn paint_band(
    indices: &mut [u8],
    is_dithered: &[bool],
    palette: &Palette,
    wanted: &[Color],
    shown: &mut [Color],
    mut left: u8,
) -> u8 {
    let slack = (palette.error * SLACK) as u32;
    for (at, ((index, shown), wanted)) in indices.iter_mut().zip(shown).zip(wanted).enumerate() {
        if *index != CLEAR && is_dithered.get(at) != Some(&true) {
            let allowed = distance(palette.color(*index), *wanted) + slack;
            if left != CLEAR && distance(palette.color(left), *wanted) <= allowed {
                *index = left;
            } else if shown[3] > 0 && distance(*shown, *wanted) <= allowed {
                *index = CLEAR;
            }
        }
        if *index != CLEAR {
            *shown = palette.color(*index);
        }
        left = *index;
    }
    left
}
