//! Makes a poster fit a number of bytes, by giving up colours and then frames. Its size in pixels is the program's
//! default canvas, so that stays.

use std::cell::LazyCell;
use std::io::{self, Write};

use image::RgbaImage;

use super::apng::{Animation, Reader, apng_rate};
use super::palette::{Histogram, MOST_COLORS, Palette};
use super::{Capture, CaptureError, Clip, pipeline, png, still};
use crate::engine::EngineError;
use crate::program::Program;

/// The palettes that a still is tried with.
const COLORS: [usize; 7] = [MOST_COLORS, 128, 64, 32, 16, 8, 4];
/// What an animation is tried with, best first: a number of colours, and the step from one kept frame to the next.
const STEPS: [(usize, u32); 14] = [
    (MOST_COLORS, 1),
    (128, 1),
    (128, 2),
    (64, 1),
    (64, 2),
    (64, 3),
    (32, 1),
    (32, 2),
    (32, 3),
    (16, 1),
    (16, 3),
    (16, 4),
    (16, 5),
    (16, 6),
];
/// About how many pixels of a clip its palette is chosen from.
const SAMPLES: u64 = 1 << 21;

/// A packed file, and what it gave up in order to fit.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The PNG, with the program inside.
    pub file: Vec<u8>,
    /// The size of its palette, unless it is lossless.
    pub colors: Option<usize>,
    /// Its frames a second, if it has fewer than were asked for.
    pub rate: Option<f64>,
}

/// `program`, in the best PNG of `poster` that makes a file of at most `bytes`.
pub fn packed_still_within(
    program: &Program,
    poster: &RgbaImage,
    bytes: u64,
) -> Result<Fitted, CaptureError> {
    let program = program.png_chunks().map_err(EngineError::from)?;
    let histogram = LazyCell::new(|| {
        let mut histogram = Histogram::default();
        histogram.add(poster.pixels().map(|pixel| pixel.0));
        histogram
    });
    for colors in [None].into_iter().chain(COLORS.map(Some)) {
        let mut picture = poster.clone();
        if let Some(palette) = colors.map(|colors| Palette::new(&histogram, colors)) {
            picture.pixels_mut().for_each(|pixel| pixel.0 = palette.color(palette.index(pixel.0)));
        }
        let file = png::with_chunks(still::encode(&picture), &program);
        if file.len() as u64 <= bytes {
            return Ok(Fitted { file, colors, rate: None });
        }
    }
    Err(CaptureError::TooLarge { bytes, program: program.len() as u64 })
}

impl Capture<'_> {
    /// As [`Self::packed_apng`], in at most `bytes`. The clip is drawn again for each attempt, until the file grows
    /// too large.
    pub fn packed_apng_within(&self, clip: &Clip, bytes: u64) -> Result<Fitted, CaptureError> {
        let program = self.program.png_chunks().map_err(EngineError::from)?;
        let lower_rate = |kept: &Clip| (apng_rate(kept) < clip.rate()).then(|| apng_rate(kept));
        let lossless = Animation::new(self.layout(), clip, Reader::Browser, &program)?;
        if let Some(file) = within(bytes, |out| lossless.write(self.record(clip)?, out))? {
            return Ok(Fitted { file, colors: None, rate: lower_rate(clip) });
        }
        let histogram = self.histogram(clip)?;
        for (colors, step) in STEPS {
            let Some(decimated) = clip.decimated(step) else { continue };
            let palette = Palette::new(&histogram, colors);
            let animation = Animation::new(self.color_layout(), &decimated, Reader::Browser, &program)?
                .with_palette(&palette);
            if let Some(file) = within(bytes, |out| animation.write(self.record(&decimated)?, out))? {
                return Ok(Fitted { file, colors: Some(colors), rate: lower_rate(&decimated) });
            }
        }
        Err(CaptureError::TooLarge { bytes, program: program.len() as u64 })
    }

    /// The colours of pixels from all over the clip.
    fn histogram(&self, clip: &Clip) -> Result<Histogram, CaptureError> {
        let pixels = u64::from(self.size.width) * u64::from(self.size.height) * clip.frame_count();
        // The stride is odd, and each frame starts at another offset, so that the samples do not line up in columns.
        let stride = (pixels / SAMPLES) as usize | 1;
        let sample = |(): &mut (), frame: pipeline::Frame| {
            let skipped = frame.index as usize % stride;
            frame.pixels.colors().iter().skip(skipped).step_by(stride).copied().collect::<Vec<_>>()
        };
        let mut histogram = Histogram::default();
        pipeline::run(self.color_layout(), self.record(clip)?, sample, |_, colors| {
            histogram.add(colors);
            Ok(())
        })?;
        Ok(histogram)
    }
}

/// What `record` writes, or `None` as soon as that passes `bytes`.
fn within(
    bytes: u64,
    record: impl FnOnce(&mut Bounded) -> Result<(), CaptureError>,
) -> Result<Option<Vec<u8>>, CaptureError> {
    let mut out = Bounded { file: Vec::new(), bytes };
    match record(&mut out) {
        Err(CaptureError::Write(error)) if error.kind() == io::ErrorKind::FileTooLarge => Ok(None),
        recorded => recorded.map(|()| Some(out.file)),
    }
}

struct Bounded {
    file: Vec<u8>,
    bytes: u64,
}

impl Write for Bounded {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if (self.file.len() + more.len()) as u64 > self.bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.file.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
