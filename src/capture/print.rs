//! A still that is too large or too deep to copy whole. It stays on the GPU, and is read a strip of rows at a time.

use std::collections::HashMap;
use std::io::Write;

use super::palette::{self, Color};
use super::pixels::{Channels, Layout, UnreadFrame};
use super::readback::Readback;
use super::{CaptureError, bands, exr, png, still};
use crate::container::Chunk;
use crate::engine::{EngineError, Gpu, scoped};
use crate::program::Size;

/// About the most bytes of the texture in one strip. There are enough to give every core some bands to compress.
const STRIP_BYTES: u32 = 16 << 20;

pub struct Print<'a> {
    pub gpu: &'a Gpu,
    pub texture: wgpu::Texture,
}

impl Print<'_> {
    fn size(&self) -> Size {
        Size::new(self.texture.width(), self.texture.height())
    }

    /// Reads the strips from the top, as they are asked for.
    fn strips(&self, channels: Channels) -> impl Iterator<Item = Result<(Layout, Vec<u8>), EngineError>> {
        let (Size { width, height }, Gpu { device, queue, .. }) = (self.size(), self.gpu);
        let row_bytes = width * channels.source().texture_format().texel_size();
        let rows = (STRIP_BYTES / row_bytes).max(1).next_multiple_of(exr::BLOCK_ROWS as u32);
        (0..height).step_by(rows as usize).map(move |top| {
            let rows = top..height.min(top + rows);
            let layout = Layout { size: Size::new(width, rows.end - top), channels };
            let copied = scoped(device, || {
                let readback = Readback::of_rows(device, &self.texture, rows);
                let mut encoder = device.create_command_encoder(&Default::default());
                readback.copy(&mut encoder);
                (readback, queue.submit([encoder.finish()]))
            });
            let (readback, submission) = copied.map_err(|_| EngineError::OutOfMemory)?;
            self.gpu.wait(submission, 0)?;
            let mut pixels = vec![0; layout.bytes()];
            readback.into_mapped(std::sync::mpsc::channel().0)?.read(layout, &mut pixels);
            Ok((layout, pixels))
        })
    }

    /// All its samples, each of which `decode` makes from its bytes.
    pub fn samples<T, const N: usize>(
        &self,
        channels: Channels,
        decode: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>, EngineError> {
        let mut samples = Vec::with_capacity(Layout { size: self.size(), channels }.bytes() / N);
        for strip in self.strips(channels) {
            samples.extend(strip?.1.as_chunks().0.iter().copied().map(&decode));
        }
        Ok(samples)
    }

    pub fn write_exr(
        &self,
        channels: Channels,
        dpi: Option<u16>,
        out: impl Write,
    ) -> Result<(), CaptureError> {
        let mut blocks = Vec::new();
        for strip in self.strips(channels) {
            let (layout, pixels) = strip?;
            blocks.extend(exr::compress(layout, &pixels));
        }
        Ok(exr::write(Layout { size: self.size(), channels }, dpi, &blocks, out)?)
    }

    /// Writes a PNG, with an `IDAT` chunk for each strip.
    pub fn write_png(
        &self,
        channels: Channels,
        dpi: Option<u16>,
        mut out: impl Write,
    ) -> Result<(), CaptureError> {
        let (channels, indices) = self.reduce(channels)?;
        let stored = if indices.is_some() { Channels::Byte } else { channels };
        let mut file = png::start(&png::header(Layout { size: self.size(), channels: stored }));
        file.extend([png::srgb_chunk(), png::density_chunk(dpi)].concat());
        if let Some(indices) = &indices {
            let mut colors = vec![[0; 4]; indices.len()];
            indices.iter().for_each(|(color, index)| colors[usize::from(*index)] = *color);
            file.extend(palette::png_chunks(&colors));
        }
        let mut stream = bands::Stream::new(still::level(self.size()).into());
        for strip in self.strips(channels) {
            let (layout, mut pixels) = strip?;
            if let Some(indices) = &indices {
                let runs = pixels.as_chunks().0.chunk_by(PartialEq::eq);
                pixels = runs.flat_map(|run| std::iter::repeat_n(indices[&run[0]], run.len())).collect();
            }
            Chunk::new(*b"IDAT", &stream.add(Layout { channels: stored, ..layout }, &pixels))
                .write(&mut file);
            out.write_all(&std::mem::take(&mut file))?;
        }
        Chunk::new(*b"IDAT", &stream.finish()).write(&mut file);
        Chunk::new(*b"IEND", &[]).write(&mut file);
        Ok(out.write_all(&file)?)
    }

    /// The fewest channels that lose nothing of an 8-bit picture, and the index of each colour if they fit a palette.
    /// For most pictures the first strip decides.
    fn reduce(&self, channels: Channels) -> Result<(Channels, Option<HashMap<Color, u8>>), EngineError> {
        let colors = match channels {
            Channels::Rgb => Channels::Rgbx,
            Channels::Rgba => Channels::Rgba,
            _ => return Ok((channels, None)),
        };
        let (mut indices, mut has_room, mut is_opaque) = (HashMap::new(), true, true);
        for strip in self.strips(colors) {
            let (_, pixels) = strip?;
            let pixels = pixels.as_chunks::<4>().0;
            has_room = has_room && still::index_colors(pixels, &mut indices);
            is_opaque = is_opaque && pixels.iter().all(|pixel| pixel[3] == u8::MAX);
            if !has_room && (channels == Channels::Rgb || !is_opaque) {
                return Ok((channels, None));
            }
        }
        Ok(if has_room { (colors, Some(indices)) } else { (Channels::Rgb, None) })
    }
}
