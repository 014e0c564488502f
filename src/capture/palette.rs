//! Chooses a few colours to stand for many.
//!
//! The cluster of colours with the largest error is split at its mean, again and again. The splits form a k-d tree,
//! which then finds the entry for any colour in a few comparisons. The well-known quantisers first round colours to
//! five bits, which leaves steps in the dark, narrow gradients that shaders often draw; this one is exact whenever
//! the palette has room for every colour.

use std::ops::Range;

use foldhash::HashMap;

use crate::container::Chunk;

/// Red, green, blue and straight alpha.
pub type Color = [u8; 4];

/// The entry that every palette starts with. It has no colour, so a frame shows what lies beneath.
pub const CLEAR: u8 = 0;
/// The most colours that a palette has besides [`CLEAR`].
pub const MOST_COLORS: usize = 255;

/// The sum of the squares of the channels' differences.
pub fn distance(a: Color, b: Color) -> u32 {
    a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

/// How often each visible colour occurs.
#[derive(Default)]
pub struct Histogram(HashMap<u32, u32>);

impl Histogram {
    pub fn add(&mut self, pixels: impl IntoIterator<Item = Color>) {
        for color in pixels.into_iter().filter(|color| color[3] > 0) {
            *self.0.entry(u32::from_ne_bytes(color)).or_default() += 1;
        }
    }
}

pub struct Palette {
    /// [`CLEAR`] comes first.
    pub colors: Vec<Color>,
    /// The mean [`distance`] from a pixel of the histogram to its entry.
    pub error: f64,
    /// For each entry, how wide a range of red, green and blue it stands for.
    cells: Vec<Color>,
    /// The first node is the root.
    tree: Vec<Node>,
}

#[derive(Clone, Copy)]
enum Node {
    Entry(u8),
    /// A colour goes on to the node at `lower` if that channel is at most `limit`, and else to the next.
    Split {
        channel: u8,
        limit: u8,
        lower: u16,
    },
}

/// A leaf of the tree while it grows.
struct Cluster {
    node: usize,
    /// Its part of the list of colours.
    members: Range<usize>,
    moments: Moments,
    /// The squared error that it would have as one entry.
    error: f64,
}

impl Cluster {
    fn new(node: usize, members: Range<usize>, counts: &[(Color, u32)]) -> Self {
        let moments = Moments::of(&counts[members.clone()]);
        Self { node, members, moments, error: (0..4).map(|channel| moments.squared_error(channel)).sum() }
    }
}

/// Sums over pixels, for each channel. They are whole numbers, so the order of the pixels does not matter.
#[derive(Clone, Copy, Default)]
struct Moments {
    pixels: u64,
    sums: [u64; 4],
    squares: [u64; 4],
}

impl Moments {
    fn of(counts: &[(Color, u32)]) -> Self {
        let mut moments = Self::default();
        for &(color, count) in counts {
            moments.pixels += u64::from(count);
            for (channel, value) in color.into_iter().map(u64::from).enumerate() {
                moments.sums[channel] += value * u64::from(count);
                moments.squares[channel] += value * value * u64::from(count);
            }
        }
        moments
    }

    fn mean(&self, channel: usize) -> f64 {
        self.sums[channel] as f64 / self.pixels.max(1) as f64
    }

    fn squared_error(&self, channel: usize) -> f64 {
        self.squares[channel] as f64 - self.sums[channel] as f64 * self.mean(channel)
    }

    /// How many equally common values in a row would have this variance.
    fn width(&self, channel: usize) -> u8 {
        (12.0 * self.squared_error(channel) / self.pixels.max(1) as f64 + 1.0).sqrt().round() as u8
    }
}

impl Palette {
    /// A palette of at most `most` colours besides [`CLEAR`].
    pub fn new(histogram: &Histogram, most: usize) -> Self {
        let mut counts: Vec<_> =
            histogram.0.iter().map(|(color, count)| (color.to_ne_bytes(), *count)).collect();
        let mut tree = vec![Node::Entry(CLEAR)];
        let mut clusters = vec![Cluster::new(0, 0..counts.len(), &counts)];
        while clusters.len() < most.min(MOST_COLORS) {
            let divisible = clusters.iter().enumerate().filter(|(_, cluster)| cluster.members.len() > 1);
            let Some((worst, _)) = divisible.max_by(|(_, a), (_, b)| a.error.total_cmp(&b.error)) else {
                break;
            };
            let Cluster { node, members, moments, .. } = clusters.swap_remove(worst);
            let channel = (0..4)
                .max_by(|a, b| moments.squared_error(*a).total_cmp(&moments.squared_error(*b)))
                .unwrap_or(0);
            let limit = moments.mean(channel) as u8;
            let middle = members.start + partition(&mut counts[members.clone()], channel, limit);
            tree[node] = Node::Split { channel: channel as u8, limit, lower: tree.len() as u16 };
            for half in [members.start..middle, middle..members.end] {
                clusters.push(Cluster::new(tree.len(), half, &counts));
                tree.push(Node::Entry(CLEAR));
            }
        }
        let (mut colors, mut cells) = (vec![[0; 4]], vec![[0; 4]]);
        for cluster in &clusters {
            tree[cluster.node] = Node::Entry(colors.len() as u8);
            colors.push(std::array::from_fn(|channel| cluster.moments.mean(channel).round() as u8));
            cells.push(
                [0, 1, 2, 3].map(|channel| if channel < 3 { cluster.moments.width(channel) } else { 0 }),
            );
        }
        let pixels: u64 = clusters.iter().map(|cluster| cluster.moments.pixels).sum();
        let error = clusters.iter().map(|cluster| cluster.error).sum::<f64>() / pixels.max(1) as f64;
        Self { colors, error, cells, tree }
    }

    /// The entry that stands for `color`.
    pub fn index(&self, color: Color) -> u8 {
        let mut node = if color[3] == 0 { Node::Entry(CLEAR) } else { self.tree[0] };
        loop {
            match node {
                Node::Entry(index) => return index,
                Node::Split { channel, limit, lower } => {
                    node = self.tree[usize::from(lower) + usize::from(color[usize::from(channel)] > limit)];
                }
            }
        }
    }

    pub fn color(&self, index: u8) -> Color {
        self.colors[usize::from(index)]
    }

    /// How wide a range of each channel an entry stands for. Alpha's is given as 0.
    pub fn cell(&self, index: u8) -> Color {
        self.cells[usize::from(index)]
    }
}

/// The chunks that hold a palette in a PNG.
pub fn png_chunks(colors: &[Color]) -> Vec<u8> {
    let (mut chunks, alphas) = (Vec::new(), Vec::from_iter(colors.iter().map(|color| color[3])));
    Chunk::new(*b"PLTE", &rgb(colors)).write(&mut chunks);
    if alphas.iter().any(|alpha| *alpha < u8::MAX) {
        Chunk::new(*b"tRNS", &alphas).write(&mut chunks);
    }
    chunks
}

/// The red, green and blue of each entry, as GIF and PNG store a palette.
pub fn rgb(colors: &[Color]) -> Vec<u8> {
    colors.iter().flat_map(|color| &color[..3]).copied().collect()
}

/// Moves the colours whose `channel` is at most `limit` to the front, and returns how many they are.
fn partition(counts: &mut [(Color, u32)], channel: usize, limit: u8) -> usize {
    let mut lower = 0;
    for at in 0..counts.len() {
        let is_lower = counts[at].0[channel] <= limit;
        // Swapping every time is harmless, and quicker than a branch that cannot be predicted.
        counts.swap(lower, at);
        lower += usize::from(is_lower);
    }
    lower
}

#[cfg(test)]
mod tests {
    use super::*;

    fn palette(pixels: &[Color], most: usize) -> Palette {
        let mut histogram = Histogram::default();
        histogram.add(pixels.iter().copied());
        Palette::new(&histogram, most)
    }

    #[test]
    fn colours_that_fit_are_kept_exactly_however_rare() {
        let mut pixels: Vec<Color> = (0..25_400).map(|at| [(at / 100) as u8, 9, 9, 255]).collect();
        pixels.extend([[0, 255, 0, 255], [0; 4]]);
        let palette = palette(&pixels, MOST_COLORS);
        assert!(pixels.iter().all(|color| palette.color(palette.index(*color)) == *color));
        assert_eq!((palette.colors.len(), palette.error), (256, 0.0));
    }

    #[test]
    fn too_many_colours_share_entries_evenly() {
        let pixels: Vec<Color> = (0..=255).map(|value| [7, value, 7, 255]).collect();
        let palette = palette(&pixels, 16);
        assert!(pixels.iter().all(|color| distance(palette.color(palette.index(*color)), *color) <= 64));
        assert_eq!(palette.colors.len(), 17);
    }
}
