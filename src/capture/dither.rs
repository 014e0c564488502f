//! Hides the steps of a palette in smooth gradients, with an ordered dither.
//!
//! The pattern depends only on a pixel's place, so it does not crawl as error diffusion does, and it repeats, so LZW
//! still finds matches in it. It costs bytes all the same. So each block of the frame keeps its dither only if that
//! brings the colours that the eye averages clearly nearer to the true ones. Detail and noise hide the steps by
//! themselves, and keep none.

use super::palette::{CLEAR, Color, Palette, distance};

/// How far a colour is moved before its entry is looked up, in eighths of its cell. This is Bayer's smallest matrix. A
/// larger one would look little better, and compress much worse.
const SHIFTS: [[i32; 2]; 2] = [[-3, 1], [3, -1]];
/// The side of a block, and of the patches in it over which errors are averaged.
const BLOCK: usize = 8;
const PATCH: usize = 4;
/// A dither must halve a block's [`Errors`], and take this much more off them: a level's error in one channel.
const LEAST_GAIN: i32 = (BLOCK * PATCH).pow(2) as i32;

/// Dithers the gradients of a frame that is `width` pixels wide. `indices` has the entry for each of its `colors`, or
/// [`CLEAR`] for one that is not painted. Returns which pixels lie in those gradients.
pub fn dither(indices: &mut [u8], palette: &Palette, colors: &[Color], width: usize) -> Vec<bool> {
    let (height, mut is_dithered) = (indices.len() / width, vec![false; indices.len()]);
    let corners =
        (0..height).step_by(BLOCK).flat_map(|top| (0..width).step_by(BLOCK).map(move |left| (left, top)));
    let mut changes = Vec::new();
    for (left, top) in corners {
        let (mut plain, mut dithered) = (Errors::default(), Errors::default());
        for y in top..height.min(top + BLOCK) {
            for x in left..width.min(left + BLOCK) {
                let at = y * width + x;
                let (color, index) = (colors[at], indices[at]);
                let neighbors = [colors[at - x.min(1)], colors[at - y.min(1) * width]];
                if index != CLEAR && is_smooth(color, neighbors, palette.cell(index)) {
                    let other = shifted_entry(palette, color, index, SHIFTS[y % 2][x % 2]);
                    plain.add(x, y, palette.color(index), color);
                    dithered.add(x, y, palette.color(other), color);
                    changes.push((at, other));
                }
            }
        }
        let (plain, dithered) = (plain.total(), dithered.total());
        if plain > LEAST_GAIN + 2 * dithered {
            for &(at, other) in &changes {
                indices[at] = other;
                is_dithered[at] = true;
            }
        }
        changes.clear();
    }
    is_dithered
}

/// Whether a colour changes so slowly that its cell would be a band at least four pixels wide.
fn is_smooth(color: Color, neighbors: [Color; 2], cell: Color) -> bool {
    /// A gentle gradient still steps by one level in each channel.
    const ROUNDING: u32 = 3;

    distance(color, neighbors[0]) + distance(color, neighbors[1]) <= ROUNDING + distance([0; 4], cell) / 16
}

/// The entry for `color` once it has been shifted. One on the border of two cells gets each of them half of the time.
fn shifted_entry(palette: &Palette, color: Color, index: u8, eighths: i32) -> u8 {
    let cell = palette.cell(index);
    let shifted =
        |channel: usize| i32::from(color[channel]) + (eighths * i32::from(cell[channel]) + 4).div_euclid(8);
    let other = palette.index([0, 1, 2, 3].map(|channel| shifted(channel).clamp(0, 255) as u8));
    // At the rim of the picture's colours, the next cell may belong to quite another colour.
    if distance(palette.color(other), color) <= 2 * distance([0; 4], cell) { other } else { index }
}

/// The sum of the errors of red, green and blue in each patch of a block.
#[derive(Default)]
struct Errors([[[i32; 3]; BLOCK / PATCH]; BLOCK / PATCH]);

impl Errors {
    fn add(&mut self, x: usize, y: usize, shown: Color, wanted: Color) {
        for (channel, sum) in self.0[y % BLOCK / PATCH][x % BLOCK / PATCH].iter_mut().enumerate() {
            *sum += i32::from(shown[channel]) - i32::from(wanted[channel]);
        }
    }

    /// The sum of their squares.
    fn total(&self) -> i32 {
        self.0.as_flattened().as_flattened().iter().map(|sum| sum * sum).sum()
    }
}
