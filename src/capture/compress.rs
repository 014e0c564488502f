//! Compresses a region of a frame quickly, with a filter and a level that suit what it shows.
//!
//! No filter is best everywhere: flat shading repeats bytes that filtering would scramble, while noise and
//! gradients need it. So each frame is sampled first. The choice depends on the frame alone, and the same
//! frames give the same bytes on any number of cores.

use std::ops::Range;

use libdeflater::CompressionLvl;

use super::filter::Filter;
use super::pixels::{Layout, Region};

/// A sample is bands of this many rows: enough that deflate finds what one row repeats of another.
const BAND: usize = 8;
/// One band in this many is sampled.
const SPACING: usize = 24;

/// How hard deflate looks for repeats. The values are libdeflate's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effort {
    /// For noise, which has few repeats to find.
    Glance = 1,
    Search = 5,
    /// For flat pictures, where repeats are so long that finding the best costs next to nothing.
    Scour = 6,
}

/// One thread's compressors and buffers.
#[derive(Default)]
pub struct Compressor {
    deflaters: [Option<libdeflater::Compressor>; Effort::Scour as usize + 1],
    filtered: Vec<u8>,
    stream: Vec<u8>,
}

impl Compressor {
    /// The zlib stream of that region's filtered rows.
    pub fn compress(&mut self, layout: Layout, pixels: &[u8], region: &Region) -> &[u8] {
        let (filter, effort) = self.choose(layout, pixels, region);
        self.filter(layout, pixels, region, filter, [region.rows.clone()]);
        self.deflate(effort)
    }

    fn choose(&mut self, layout: Layout, pixels: &[u8], region: &Region) -> (Filter, Effort) {
        let sample = |this: &mut Self, filter, effort| {
            this.filter(layout, pixels, region, filter, bands(&region.rows));
            this.deflate(effort).len()
        };
        let mut best = (Filter::None, sample(self, Filter::None, Effort::Glance));
        for filter in [Filter::Sub, Filter::Up, Filter::Paeth] {
            let size = sample(self, filter, Effort::Glance);
            if size < best.1 {
                best = (filter, size);
            }
        }
        let (filter, glanced) = best;
        let effort = if glanced * 10 < self.filtered.len() {
            Effort::Scour
        } else if glanced * 100 <= sample(self, filter, Effort::Search) * 108 {
            Effort::Glance
        } else {
            Effort::Search
        };
        (filter, effort)
    }

    /// Fills `self.filtered` with those rows of the region.
    fn filter(
        &mut self,
        layout: Layout,
        pixels: &[u8],
        region: &Region,
        filter: Filter,
        rows: impl IntoIterator<Item = Range<usize>>,
    ) {
        let step = layout.channels.count();
        let row =
            |y| &pixels[y * layout.row_bytes()..][region.columns.start * step..region.columns.end * step];
        self.filtered.clear();
        for y in rows.into_iter().flatten() {
            filter.apply(row(y), (y > region.rows.start).then(|| row(y - 1)), step, &mut self.filtered);
        }
    }

    fn deflate(&mut self, effort: Effort) -> &[u8] {
        let level = CompressionLvl::new(effort as i32).unwrap_or_default();
        let deflater =
            self.deflaters[effort as usize].get_or_insert_with(|| libdeflater::Compressor::new(level));
        let bound = deflater.zlib_compress_bound(self.filtered.len());
        if self.stream.len() < bound {
            // Fresh zeros take no memory until they are written to, and most never are.
            self.stream = vec![0; bound];
        }
        let length = deflater.zlib_compress(&self.filtered, &mut self.stream);
        &self.stream[..length.expect("libdeflate's own bound should be room enough")]
    }
}

/// The bands to sample, each in the middle of an equal share of `rows`.
fn bands(rows: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let count = rows.len().div_ceil(BAND * SPACING).max(3).min(rows.len().div_ceil(BAND));
    let share = rows.len() / count;
    let band = BAND.min(share);
    (0..count)
        .map(move |index| rows.start + index * share + (share - band) / 2)
        .map(move |top| top..top + band)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::apng;
    use crate::capture::pixels::Channels;
    use crate::program::Size;

    const LAYOUT: Layout = Layout { size: Size::new(200, 120), channels: Channels::Rgb };

    fn picture(byte: impl Fn(usize, usize) -> usize) -> Vec<u8> {
        (0..LAYOUT.bytes()).map(|at| byte(at % LAYOUT.row_bytes(), at / LAYOUT.row_bytes()) as u8).collect()
    }

    fn noise(seed: usize) -> usize {
        crc32fast::hash(&crc32fast::hash(seed.to_string().as_bytes()).to_string().into_bytes()) as usize
    }

    #[test]
    fn the_choice_follows_the_picture() {
        let choose = |pixels: Vec<u8>| Compressor::default().choose(LAYOUT, &pixels, &LAYOUT.whole());
        assert_eq!(choose(picture(|_, _| 7)).1, Effort::Scour);
        assert_eq!(choose(picture(|x, y| noise(x + 1000 * y))).1, Effort::Glance);
        assert_eq!(choose(picture(|x, y| noise(x) % 256 + y * y)).0, Filter::Up);
    }

    #[test]
    fn every_filter_decodes_to_the_picture() {
        let pixels = picture(|x, y| noise(x + 1000 * y));
        for filter in [Filter::None, Filter::Sub, Filter::Up, Filter::Paeth] {
            let (mut compressor, whole) = (Compressor::default(), LAYOUT.whole());
            compressor.filter(LAYOUT, &pixels, &whole, filter, [whole.rows.clone()]);
            let file = apng::still(&apng::header(LAYOUT), compressor.deflate(Effort::Glance));
            assert!(image::load_from_memory(&file).unwrap().into_bytes() == pixels, "{filter:?}");
        }
    }

    #[test]
    fn bands_stay_inside_the_region() {
        for height in 1..1000 {
            let bands: Vec<_> = bands(&(5..5 + height)).collect();
            assert!(bands[0].start >= 5 && !bands[0].is_empty() && bands[bands.len() - 1].end <= 5 + height);
        }
    }
}
