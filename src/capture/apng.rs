//! Writes the chunks of an APNG as a stream.
//!
//! A frame covers the region that changed and leaves the rest, so nothing is disposed of. The number of frames is
//! known at the start, so the output need not be able to seek.

use std::io::{self, Write};

use super::compress::Compressor;
use super::palette::{self, Palette};
use super::pipeline::{self, Frame};
use super::pixels::{Channels, Layout, Region, Source};
use super::png::{self, words};
use super::screen::{self, Screen};
use super::{CaptureError, Clip};
use crate::container::Chunk;
use crate::engine::EngineError;
use crate::limits;

/// What a frame does to the pixels under it. The values are APNG's.
#[derive(Clone, Copy)]
enum Blend {
    Replace = 0,
    Over = 1,
}

pub struct Animation<'a> {
    /// Of the frames that it is given.
    layout: Layout,
    frames: u32,
    /// A numerator and a denominator of 16 bits each.
    delay: u32,
    /// The program's chunks, if it is a packed file.
    program: &'a [u8],
    palette: Option<&'a Palette>,
    screen: Screen,
}

impl<'a> Animation<'a> {
    /// A lossless animation, with the finished chunks of `program` in it.
    pub fn new(layout: Layout, clip: &Clip, program: &'a [u8]) -> Result<Self, CaptureError> {
        let (numerator, denominator) = clip.delay(u16::MAX.into())?;
        let (frames, delay) = (clip.frame_count() as u32, numerator << 16 | denominator);
        Ok(Self { layout, frames, delay, program, palette: None, screen: Screen::default() })
    }

    /// Reduces the frames, which must have four bytes to a pixel, to those colours.
    pub fn with_palette(self, palette: &'a Palette) -> Self {
        Self { palette: Some(palette), ..self }
    }

    pub fn write(
        &self,
        frames: impl Iterator<Item = Result<impl Source, EngineError>>,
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
        pipeline::run(self.layout, frames, |compressor, frame| self.chunks(compressor, frame), write)?;
        Ok(out.flush()?)
    }

    /// A frame's part of the file. The first has the header too, and the last has the end.
    fn chunks(&self, compressor: &mut Compressor, frame: Frame) -> Vec<u8> {
        const DISPOSE_OF_NOTHING: u8 = 0;

        let index = frame.index as u32;
        let (region, blend, stream) = self.compress(compressor, frame);
        let mut file = if index == 0 { self.head() } else { Vec::new() };
        file.reserve(stream.len() + 128);
        // `fcTL` and `fdAT` chunks share one count, which the first frame's `IDAT` has no part in.
        let sequence = (2 * index).saturating_sub(1);
        let [width, height, x, y] =
            [region.columns.len(), region.rows.len(), region.columns.start, region.rows.start]
                .map(|pixels| pixels as u32);
        let mut control = words([sequence, width, height, x, y, self.delay]);
        control.extend([DISPOSE_OF_NOTHING, blend as u8]);
        Chunk::new(*b"fcTL", &control).write(&mut file);
        match index {
            0 => Chunk::new(*b"IDAT", stream).write(&mut file),
            _ => Chunk::new(*b"fdAT", &[&words([sequence + 1]), stream].concat()).write(&mut file),
        }
        if index + 1 == self.frames {
            Chunk::new(*b"IEND", &[]).write(&mut file);
        }
        file
    }

    /// The layout of the pixels in the file.
    fn stored(&self) -> Layout {
        Layout { channels: self.palette.map_or(self.layout.channels, |_| Channels::Byte), ..self.layout }
    }

    fn head(&self) -> Vec<u8> {
        const LOOP_FOR_EVER: u32 = 0;

        let mut file = png::start(&png::header(self.stored()));
        // ffmpeg takes a file for a still unless it finds `acTL` in the first bytes.
        Chunk::new(*b"acTL", &words([self.frames, LOOP_FOR_EVER])).write(&mut file);
        file.extend(self.program);
        file.extend(png::srgb_chunk());
        if let Some(palette) = self.palette {
            let alphas: Vec<_> = palette.colors.iter().map(|color| color[3]).collect();
            Chunk::new(*b"PLTE", &palette::rgb(&palette.colors)).write(&mut file);
            Chunk::new(*b"tRNS", &alphas).write(&mut file);
        }
        file
    }

    fn compress<'c>(&self, compressor: &'c mut Compressor, frame: Frame) -> (Region, Blend, &'c [u8]) {
        let (layout, stored) = (self.layout, self.stored());
        let (pixels, before) = (&frame.pixels, frame.previous());
        let changed = || before.as_ref().map_or(layout.whole(), |before| layout.changed(before, pixels));
        let (region, blend, indices) = match self.palette {
            None => (changed(), Blend::Replace, None),
            // Painting over a pixel cannot make it transparent again.
            Some(palette) if layout.channels == Channels::Rgba => {
                (changed(), Blend::Replace, Some(screen::draft(palette, pixels.colors(), None)))
            }
            Some(palette) => {
                let before = before.as_ref().map(|before| before.colors());
                let mut indices = screen::draft(palette, pixels.colors(), before);
                self.screen.paint(&mut indices, palette, &frame);
                (screen::painted(layout.size, &indices), Blend::Over, Some(indices))
            }
        };
        let stream = compressor.compress(stored, indices.as_deref().unwrap_or(pixels), &region);
        (region, blend, stream)
    }
}

/// One frame as a plain PNG.
pub fn single(layout: Layout, compressor: &mut Compressor, pixels: &[u8]) -> Vec<u8> {
    png::tagged(png::still(&png::header(layout), compressor.compress(layout, pixels, &layout.whole())))
}
