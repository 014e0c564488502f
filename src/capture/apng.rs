//! Writes the chunks of an APNG, or of one frame alone, as a stream.
//!
//! A frame replaces the region that changed and leaves the rest, so nothing is blended or disposed of.
//! The number of frames is known at the start, so the output need not be able to seek.

use std::io::{self, Write};

use super::compress::Compressor;
use super::pipeline::{self, Frame};
use super::pixels::{Layout, Source};
use super::{CaptureError, Clip};
use crate::container::{Chunk, PROGRAM, SIGNATURE};
use crate::engine::EngineError;
use crate::limits;

pub struct Animation {
    layout: Layout,
    frames: u32,
    /// A numerator and a denominator of 16 bits each.
    delay: u32,
    program: Option<Vec<u8>>,
}

impl Animation {
    /// `program` is the data of a `pnGp` chunk.
    pub fn new(layout: Layout, clip: &Clip, program: Option<Vec<u8>>) -> Result<Self, CaptureError> {
        let (numerator, denominator) = clip.delay(u16::MAX.into())?;
        Ok(Self { layout, frames: clip.frame_count() as u32, delay: numerator << 16 | denominator, program })
    }

    pub fn write(
        &self,
        frames: impl Iterator<Item = Result<impl Source, EngineError>>,
        mut out: impl Write + Send,
    ) -> Result<(), CaptureError> {
        let mut written = 0_usize;
        let write = |_, chunks: Vec<u8>| {
            written = written.saturating_add(chunks.len());
            if self.program.is_some() && written > limits::PNG_BYTES {
                let limit = limits::PNG_BYTES >> 20;
                let message = format!("it passes the limit of {limit} MiB for a packed PNG; make it shorter");
                return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
            }
            out.write_all(&chunks)
        };
        pipeline::run(self.layout, frames, |compressor, frame| self.chunks(compressor, &frame), write)?;
        Ok(out.flush()?)
    }

    /// A frame's part of the file. The first has the header too, and the last has the end.
    fn chunks(&self, compressor: &mut Compressor, frame: &Frame) -> Vec<u8> {
        const LOOP_FOR_EVER: u32 = 0;
        const KEEP_AND_REPLACE: [u8; 2] = [0, 0];

        let (layout, index) = (self.layout, frame.index as u32);
        let region = frame.previous().map_or(layout.whole(), |before| layout.changed(&before, &frame.pixels));
        let stream = compressor.compress(layout, &frame.pixels, &region);
        let mut file = Vec::with_capacity(stream.len() + 128);
        if index == 0 {
            start(layout, &mut file);
            self.program.iter().for_each(|program| Chunk::new(PROGRAM, program).write(&mut file));
            Chunk::new(*b"acTL", &words([self.frames, LOOP_FOR_EVER])).write(&mut file);
        }
        // `fcTL` and `fdAT` chunks share one count, which the first frame's `IDAT` has no part in.
        let sequence = (2 * index).saturating_sub(1);
        let [width, height, x, y] =
            [region.columns.len(), region.rows.len(), region.columns.start, region.rows.start]
                .map(|pixels| pixels as u32);
        let mut control = words([sequence, width, height, x, y, self.delay]);
        control.extend(KEEP_AND_REPLACE);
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
}

/// One frame as a plain PNG.
pub fn single(layout: Layout, compressor: &mut Compressor, pixels: &[u8]) -> Vec<u8> {
    still(&header(layout), compressor.compress(layout, pixels, &layout.whole()))
}

/// A PNG with that header and that zlib stream.
pub fn still(header: &[u8], stream: &[u8]) -> Vec<u8> {
    let mut file = SIGNATURE.to_vec();
    for chunk in [Chunk::new(*b"IHDR", header), Chunk::new(*b"IDAT", stream), Chunk::new(*b"IEND", &[])] {
        chunk.write(&mut file);
    }
    file
}

fn start(layout: Layout, file: &mut Vec<u8>) {
    file.extend(SIGNATURE);
    Chunk::new(*b"IHDR", &header(layout)).write(file);
}

/// Eight bits a channel, not interlaced.
pub fn header(Layout { size, channels }: Layout) -> Vec<u8> {
    let color_type = if channels.count() == 3 { 2 } else { 6 };
    [words([size.width, size.height]), vec![8, color_type, 0, 0, 0]].concat()
}

fn words<const N: usize>(words: [u32; N]) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_be_bytes).collect()
}
