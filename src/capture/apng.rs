//! Writes the chunks of an APNG as a stream.
//!
//! A frame covers the region that changed and leaves the rest, so nothing is disposed of. The number of frames is
//! known at the start, so the output need not be able to seek.

use std::io::{self, Write};

use super::clip::Delays;
use super::compress::Compressor;
use super::palette::{self, Palette};
use super::pipeline::{self, Frame};
use super::pixels::{Channels, Layout, Region, UnreadFrame};
use super::png::{self, words};
use super::screen::{self, Screen};
use super::{CaptureError, Clip};
use crate::container::Chunk;
use crate::limits;

/// The most frames a second that a looping APNG keeps. Browsers count whole milliseconds, and show a frame that asks
/// for fewer than 11 for a tenth of a second.
pub const APNG_RATE: f64 = 90.0;

/// The kind of program that an animation is written for.
#[derive(Clone, Copy)]
pub enum Reader {
    /// It loops, and keeps at most [`APNG_RATE`] frames a second, and at most one frame in `step`.
    Browser { step: u32 },
    /// It keeps every frame, and plays once, since ffmpeg 5 cannot read one that loops from a pipe.
    Encoder,
}

impl Reader {
    pub const BROWSER: Self = Self::Browser { step: 1 };
}

/// What a frame does to the pixels under it. The values are APNG's.
#[derive(Clone, Copy)]
enum Blend {
    Replace = 0,
    Over = 1,
}

pub struct Animation<'a> {
    /// The layout of the frames that it is given.
    layout: Layout,
    reader: Reader,
    timing: Timing,
    /// The program's chunks, if it is a packed file.
    program: &'a [u8],
    palette: Option<&'a Palette>,
    screen: Screen,
}

impl<'a> Animation<'a> {
    /// A lossless animation, with the finished chunks of `program` in it.
    pub fn new(layout: Layout, clip: &Clip, reader: Reader, program: &'a [u8]) -> Result<Self, CaptureError> {
        let timing = Timing::new(clip, reader)?;
        Ok(Self { layout, reader, timing, program, palette: None, screen: Screen::default() })
    }

    /// Reduces the frames, which must have four bytes to a pixel, to those colours.
    pub fn with_palette(self, palette: &'a Palette) -> Self {
        Self { palette: Some(palette), ..self }
    }

    /// `frames` are all those of the clip.
    pub fn write(
        &self,
        frames: impl Iterator<Item = Result<impl UnreadFrame, CaptureError>>,
        mut out: impl Write + Send,
    ) -> Result<(), CaptureError> {
        let mut written = 0_usize;
        let write = |_, chunks: Vec<u8>| {
            written = written.saturating_add(chunks.len());
            if !self.program.is_empty() && written > limits::PNG_BYTES {
                let limit = limits::PNG_BYTES >> 20;
                let message = format!("it passes the limit of {limit} MiB for a packed PNG; make it shorter");
                return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
            }
            out.write_all(&chunks)
        };
        let kept = (0..).zip(frames).filter(|(index, frame)| frame.is_err() || self.timing.keeps(*index));
        let frames = kept.map(|(_, frame)| frame);
        pipeline::run(self.layout, frames, |compressor, frame| self.chunks(compressor, frame), write)?;
        Ok(out.flush()?)
    }

    /// A frame's part of the file. The first has the header too, and the last has the program and the end.
    fn chunks(&self, compressor: &mut Compressor, frame: Frame) -> Vec<u8> {
        const DISPOSE_OF_NOTHING: u8 = 0;

        let index = frame.index as u32;
        let (region, blend, stream) = self.compress(compressor, frame);
        let mut file = if index == 0 { self.head() } else { Vec::new() };
        file.reserve(stream.len() + 128);
        // `fcTL` and `fdAT` chunks share one sequence number. The first frame's `IDAT` has none.
        let sequence = (2 * index).saturating_sub(1);
        let [width, height, x, y] =
            [region.columns.len(), region.rows.len(), region.columns.start, region.rows.start]
                .map(|pixels| pixels as u32);
        let is_last = index + 1 == self.timing.frames;
        let mut control = words([sequence, width, height, x, y, self.timing.delay(index)]);
        control.extend([DISPOSE_OF_NOTHING, blend as u8]);
        Chunk::new(*b"fcTL", &control).write(&mut file);
        match index {
            0 => Chunk::new(*b"IDAT", stream).write(&mut file),
            _ => Chunk::new(*b"fdAT", &[&words([sequence + 1]), stream].concat()).write(&mut file),
        }
        if is_last {
            // ffmpeg takes a file for a still unless the picture's data starts within its first 2 KB.
            file.extend(self.program);
            Chunk::new(*b"IEND", &[]).write(&mut file);
        }
        file
    }

    /// The layout of the pixels in the file.
    fn stored_layout(&self) -> Layout {
        Layout { channels: self.palette.map_or(self.layout.channels, |_| Channels::Byte), ..self.layout }
    }

    fn head(&self) -> Vec<u8> {
        const LOOP_FOR_EVER: u32 = 0;

        let mut file = png::start(&png::header(self.stored_layout()));
        let plays = match self.reader {
            Reader::Browser { .. } => LOOP_FOR_EVER,
            Reader::Encoder => 1,
        };
        Chunk::new(*b"acTL", &words([self.timing.frames, plays])).write(&mut file);
        file.extend(png::srgb_chunk());
        if let Some(palette) = self.palette {
            file.extend(palette::png_chunks(&palette.colors));
        }
        file
    }

    fn compress<'c>(&self, compressor: &'c mut Compressor, frame: Frame) -> (Region, Blend, &'c [u8]) {
        let layout = self.layout;
        let pixels = &frame.pixels;
        let before = frame.previous();
        let changed = || before.as_ref().map_or(layout.whole(), |before| layout.changed(before, pixels));
        let (region, blend, indices) = match self.palette {
            None => (changed(), Blend::Replace, None),
            // Painting over a pixel cannot make it transparent again.
            Some(palette) if layout.channels == Channels::Rgba => {
                (changed(), Blend::Replace, Some(screen::quantize_changes(palette, pixels.colors(), None)))
            }
            Some(palette) => {
                let before = before.as_ref().map(|before| before.colors());
                let mut indices = screen::quantize_changes(palette, pixels.colors(), before);
                self.screen.paint(&mut indices, &[], palette, &frame);
                (screen::painted(layout.size, &indices), Blend::Over, Some(indices))
            }
        };
        let stream = compressor.compress(self.stored_layout(), indices.as_deref().unwrap_or(pixels), &region);
        (region, blend, stream)
    }
}

/// Which of a clip's frames are kept, and how long each is shown.
struct Timing {
    /// One frame in this many is kept.
    step: u64,
    frames: u32,
    /// A numerator and a denominator of 16 bits each.
    delay: u32,
    /// The last frame also covers those that are left over, so that the clip keeps its length.
    last_delay: u32,
    /// These take the place of the step and the delays if the clip's rate is variable.
    variable: Option<Delays>,
}

impl Timing {
    /// The ticks a second of a variable rate.
    const TICKS: u32 = 1000;

    fn new(clip: &Clip, reader: Reader) -> Result<Self, CaptureError> {
        let count = clip.frame_count();
        let (step, least_ticks) = match reader {
            Reader::Browser { step } => (
                (browser_step(clip) as u64).max(step.into()).min(count),
                (f64::from(Self::TICKS) / clip.most_frames(step).min(APNG_RATE)) as u64,
            ),
            Reader::Encoder => (1, 1),
        };
        let variable = Delays::of(clip, Self::TICKS, least_ticks);
        let delay = |frames| clip.span(frames, u16::MAX.into()).map(|(top, bottom)| top << 16 | bottom);
        Ok(Self {
            step,
            frames: variable.as_ref().map_or(count / step, |delays| delays.count() as u64) as u32,
            delay: delay(step)?,
            last_delay: delay(step + count % step)?,
            variable,
        })
    }

    fn keeps(&self, index: u64) -> bool {
        match &self.variable {
            Some(delays) => delays.keeps(index),
            None => index.is_multiple_of(self.step) && index / self.step < self.frames.into(),
        }
    }

    /// The delay of the `nth` frame that is kept.
    fn delay(&self, nth: u32) -> u32 {
        match &self.variable {
            Some(delays) => u32::from(delays.ticks(nth as usize)) << 16 | Self::TICKS,
            None if nth + 1 == self.frames => self.last_delay,
            None => self.delay,
        }
    }
}

/// A looping APNG keeps one frame in this many. It is a whole number, so that motion stays even.
fn browser_step(clip: &Clip) -> f64 {
    (clip.rate() / APNG_RATE).ceil()
}

/// The frame rate of a looping APNG of `clip`: the clip's rate, divided by the smallest whole number that brings it
/// within [`APNG_RATE`].
pub fn apng_rate(clip: &Clip) -> f64 {
    clip.rate() / browser_step(clip)
}

/// One frame as a plain PNG.
pub fn single(layout: Layout, compressor: &mut Compressor, pixels: &[u8]) -> Vec<u8> {
    png::tagged(png::still(&png::header(layout), compressor.compress(layout, pixels, &layout.whole())))
}
