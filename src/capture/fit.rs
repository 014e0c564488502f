//! Makes a poster, an APNG or a GIF fit a number of bytes, by giving up colours and then frames. Its size in pixels and
//! its duration stay.

use std::cell::LazyCell;
use std::io::{self, Write};

use image::RgbaImage;

use super::apng::{Animation, Reader, apng_rate};
use super::gif::{self, GIF_RATE, Quality};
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

/// A file, and what it gave up in order to fit.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The whole file.
    pub file: Vec<u8>,
    /// The size of its palette, unless it is lossless.
    pub colors: Option<usize>,
    /// Its frames a second, if it has fewer than were asked for.
    pub rate: Option<f64>,
    /// Whether it is a GIF that has given up its dither.
    pub lacks_dither: bool,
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
            return Ok(Fitted { file, colors, rate: None, lacks_dither: false });
        }
    }
    Err(CaptureError::TooLarge { bytes, program: program.len() as u64 })
}

impl Capture<'_> {
    /// As [`Self::packed_apng`], in at most `bytes`. The clip is drawn again for each attempt, until the file grows
    /// too large.
    pub fn packed_apng_within(&self, clip: &Clip, bytes: u64) -> Result<Fitted, CaptureError> {
        let program = self.program.png_chunks().map_err(EngineError::from)?;
        let fitted = self.fit_apng(clip, bytes, &program)?;
        fitted.ok_or(CaptureError::TooLarge { bytes, program: program.len() as u64 })
    }

    /// As [`Self::packed_apng_within`], with no program inside.
    pub fn apng_within(&self, clip: &Clip, bytes: u64) -> Result<Fitted, CaptureError> {
        self.fit_apng(clip, bytes, &[])?.ok_or(CaptureError::NoFit)
    }

    /// As [`Self::gif`], in at most `bytes`. The dither is the first thing that it gives up.
    pub fn gif_within(&self, clip: &Clip, bytes: u64) -> Result<Fitted, CaptureError> {
        let layout = self.color_layout();
        let lesser = STEPS.map(|(colors, step)| Quality { colors, dithers: false, step });
        for Quality { colors, dithers, step } in [Quality::BEST].into_iter().chain(lesser) {
            let rate = (clip.rate() / f64::from(step)).min(GIF_RATE);
            let (drawn, step) = thinned(clip, step);
            let quality = Quality { colors, dithers, step };
            if let Some(file) =
                within(bytes, |out| gif::write(layout, &drawn, quality, self.record(&drawn, layout)?, out))?
            {
                let rate = (rate < clip.rate()).then_some(rate);
                return Ok(Fitted { file, colors: Some(colors), rate, lacks_dither: !dithers });
            }
        }
        Err(CaptureError::NoFit)
    }

    /// The best APNG of `clip` and those finished chunks that fits, if one does.
    fn fit_apng(&self, clip: &Clip, bytes: u64, program: &[u8]) -> Result<Option<Fitted>, CaptureError> {
        let fitted = |file, colors, rate: f64| {
            Ok(Some(Fitted { file, colors, rate: (rate < clip.rate()).then_some(rate), lacks_dither: false }))
        };
        let lossless = Animation::new(self.layout(), clip, Reader::BROWSER, program)?;
        if let Some(file) = within(bytes, |out| lossless.write(self.record(clip, self.layout())?, out))? {
            return fitted(file, None, apng_rate(clip));
        }
        let (histogram, layout) = (self.histogram(clip)?, self.color_layout());
        for (colors, step) in STEPS {
            let (drawn, step) = thinned(clip, step);
            let palette = Palette::new(&histogram, colors);
            let animation =
                Animation::new(layout, &drawn, Reader::Browser { step }, program)?.with_palette(&palette);
            if let Some(file) = within(bytes, |out| animation.write(self.record(&drawn, layout)?, out))? {
                return fitted(file, Some(colors), apng_rate(&drawn).min(drawn.rate() / f64::from(step)));
            }
        }
        Ok(None)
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
        pipeline::run(self.color_layout(), self.record(clip, self.color_layout())?, sample, |_, colors| {
            histogram.add(colors);
            Ok(())
        })?;
        Ok(histogram)
    }
}

/// The clip to draw for one frame in `step`, and the step by which its frames must still be thinned as they are written.
fn thinned(clip: &Clip, step: u32) -> (Clip, u32) {
    clip.decimated(step).map_or_else(|| (clip.clone(), step), |decimated| (decimated, 1))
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
