//! Compresses a region of a frame quickly, with a filter and a level that suit what it shows.
//!
//! No filter is best everywhere: flat shading repeats bytes that filtering would scramble, while noise and
//! gradients need it. So each frame is sampled first. The choice depends on the frame alone, and the same
//! frames give the same bytes on any number of cores.

use std::ops::Range;

use libdeflater::CompressionLvl;

use super::filter::Filter;
use super::pixels::{Layout, Region};

/// A sample is made of bands of this many rows: about as far back as deflate looks for repeats.
const BAND: usize = 8;
/// Rows of a frame for each band that is sampled.
const SPACING: usize = 256;

/// How hard deflate looks for repeats. The values are libdeflate's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effort {
    /// For noise, which has few repeats to find.
    Fast = 1,
    /// As good as zlib's default.
    Default = 6,
    /// For flat or unfiltered pictures, where it costs little more.
    Thorough = 7,
}

/// One thread's compressors and buffers.
#[derive(Default)]
pub struct Compressor {
    deflaters: [Option<libdeflater::Compressor>; Effort::Thorough as usize + 1],
    filtered: Vec<u8>,
    stream: Vec<u8>,
}

impl Compressor {
    /// The zlib stream of that region's filtered rows.
    pub fn compress(&mut self, layout: Layout, pixels: &[u8], region: &Region) -> &[u8] {
        // Reserve a whole frame at once, so that ever larger regions cause no reallocation.
        self.filtered.clear();
        self.filtered.reserve_exact(layout.bytes() + layout.size.height as usize);
        let (filter, effort) = self.choose(layout, pixels, region);
        self.filter(layout, pixels, region, filter, [region.rows.clone()]);
        self.deflate(effort)
    }

    /// Picks the filter and the effort by compressing a sample of the region.
    fn choose(&mut self, layout: Layout, pixels: &[u8], region: &Region) -> (Filter, Effort) {
        // The size of a sample, compressed and raw.
        let mut sample = |filter, effort, rows| {
            self.filter(layout, pixels, region, filter, bands(&region.rows, rows));
            (self.deflate(effort).len(), self.filtered.len())
        };
        let [sub, up, paeth] = [Filter::Sub, Filter::Up, Filter::Paeth]
            .map(|filter| (sample(filter, Effort::Fast, BAND), filter));
        let ((fast_size, raw_size), filter) = sub.min(up).min(paeth);

        // Unfiltered rows compress only by repeating earlier ones, which a band's first rows lack. So what
        // counts is the cost of making each band twice as tall.
        let mut size_and_cost = |filter| {
            let [short, tall] = [BAND, 2 * BAND].map(|rows| sample(filter, Effort::Default, rows).0);
            (short, if region.rows.len() < 4 * BAND { tall } else { tall.saturating_sub(short) })
        };
        let (default_size, filtered_cost) = size_and_cost(filter);
        let (_, unfiltered_cost) = size_and_cost(Filter::None);
        // Unfiltered rows deflate faster, so they are chosen even if they are up to 4% larger.
        if unfiltered_cost * 100 <= filtered_cost * 104 {
            return (Filter::None, Effort::Thorough);
        }
        let ratio = raw_size / fast_size;
        let effort = match ratio {
            ..5 if fast_size * 100 <= default_size * 109 => Effort::Fast,
            ..10 => Effort::Default,
            _ => Effort::Thorough,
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
        let step = layout.channels.bytes();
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
        let bound = deflater.zlib_compress_bound(self.filtered.capacity());
        if self.stream.len() < bound {
            // Fresh zeros take no memory until they are written to, and most never are.
            self.stream = vec![0; bound];
        }
        let length = deflater.zlib_compress(&self.filtered, &mut self.stream);
        &self.stream[..length.expect("libdeflate's own bound should be room enough")]
    }
}

/// Bands of up to `height` rows, each from the middle of an equal share of `rows`.
fn bands(rows: &Range<usize>, height: usize) -> impl Iterator<Item = Range<usize>> {
    let count = rows.len().div_ceil(SPACING).max(3).min(rows.len() / (2 * BAND)).max(1);
    let share = rows.len() / count;
    let first = rows.start + share.saturating_sub(2 * BAND) / 2;
    (0..count).map(move |index| first + index * share).map(move |top| top..top + height.min(share))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::pixels::Channels;
    use crate::capture::png;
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
        let speckled = picture(|x, y| (noise(x / 30 + 100 * (y % 5))) >> (x % 3));
        assert_eq!(choose(speckled), (Filter::None, Effort::Thorough));
        assert_eq!(choose(picture(|x, y| x + y + noise(x + 1000 * y) % 8)).1, Effort::Fast);
        assert_eq!(choose(picture(|x, y| noise(x) % 256 + y * y)).0, Filter::Up);
    }

    #[test]
    fn every_filter_decodes_to_the_picture() {
        let pixels = picture(|x, y| noise(x + 1000 * y));
        for filter in [Filter::None, Filter::Sub, Filter::Up, Filter::Average, Filter::Paeth] {
            let (mut compressor, whole) = (Compressor::default(), LAYOUT.whole());
            compressor.filter(LAYOUT, &pixels, &whole, filter, [whole.rows.clone()]);
            let file = png::still(&png::header(LAYOUT), compressor.deflate(Effort::Fast));
            assert!(image::load_from_memory(&file).unwrap().into_bytes() == pixels, "{filter:?}");
        }
    }

    #[test]
    fn bands_stay_inside_the_region() {
        for height in 1..1000 {
            let bands: Vec<_> = bands(&(5..5 + height), 2 * BAND).collect();
            assert!(bands[0].start >= 5 && !bands[0].is_empty() && bands[bands.len() - 1].end <= 5 + height);
        }
    }
}
