//! Takes stills, and writes them and the frames of a clip as files of one picture.

use std::io::{self, Write};

use image::{ImageBuffer, Rgba, Rgba32FImage, RgbaImage};

use super::clip::Schedule;
use super::compress::Compressor;
use super::pixels::{Channels, Layout, UnreadFrame};
use super::postprocess::PixelFormat;
use super::print::Print;
use super::{Capture, CaptureError, Clip, Depth, apng, encode, encode_webp, exr, jpeg, pipeline, png};
use crate::footage::Pace;
use crate::limits::{self, WEBP_SIDE};
use crate::program::Size;

/// A picture with 16 bits a channel.
pub type Rgba16Image = ImageBuffer<Rgba<u16>, Vec<u16>>;

/// A kind of file that holds one picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StillFormat {
    /// Lossless, with the capture's [depth](Capture::with_depth).
    Png,
    /// OpenEXR, with the values of [`Capture::linear_still`].
    Exr,
    /// As [`encode_jpeg`](super::encode_jpeg) writes it.
    Jpeg {
        /// From 1 to 100.
        quality: u8,
    },
    /// As [`encode_webp`] writes it.
    WebP {
        /// From 1 to 100.
        quality: u8,
    },
}

impl Capture<'_> {
    /// The last of the draws 0 to round(`time` · `fps`), draw `k` being at `k / fps` seconds. The
    /// [pace of some footage](crate::footage::Footage::pace) may take the place of `fps`.
    ///
    /// It is opaque, unless the canvas is premultiplied; then it has straight alpha.
    pub fn still(&self, time: f64, fps: impl Into<Pace>) -> Result<RgbaImage, CaptureError> {
        let layout = self.color_layout();
        if self.is_large() {
            return self.image(time, fps.into(), layout.channels, u8::from_ne_bytes);
        }
        let lane = self.batch.map(|batch| batch.lanes.take(1));
        let frame =
            self.start(Schedule::still(time, fps.into())?, PixelFormat::Canvas, true)?.next_frame()?;
        drop(lane);
        let mut image = RgbaImage::new(self.size.width, self.size.height);
        frame.read(layout, &mut image);
        Ok(image)
    }

    /// As [`Self::still`], drawn with 16 bits a channel.
    pub fn deep_still(&self, time: f64, fps: impl Into<Pace>) -> Result<Rgba16Image, CaptureError> {
        let channels = self.by_alpha(Channels::Rgbx16, Channels::Rgba16);
        self.image(time, fps.into(), channels, u16::from_be_bytes)
    }

    /// As [`Self::still`], in linear light that is not clamped, with premultiplied alpha. A NaN becomes 0.
    pub fn linear_still(&self, time: f64, fps: impl Into<Pace>) -> Result<Rgba32FImage, CaptureError> {
        let channels = self.by_alpha(Channels::RgbxLinear, self.linear_with_alpha());
        self.image(time, fps.into(), channels, f32::from_le_bytes)
    }

    /// Writes the picture of [`Self::still`] as a file of that format. A large or deep PNG is never whole in memory.
    pub fn write_still(
        &self,
        time: f64,
        fps: impl Into<Pace>,
        format: StillFormat,
        mut out: impl Write,
    ) -> Result<(), CaptureError> {
        let pace = fps.into();
        let file = match format {
            StillFormat::Exr => {
                let channels = self.linear_layout().channels;
                return self.print(time, pace, channels)?.write_exr(channels, self.dpi, out);
            }
            StillFormat::Png if self.depth == Some(Depth::Sixteen) || self.is_large() => {
                let channels = self.layout().channels;
                return self.print(time, pace, channels)?.write_png(channels, self.dpi, out);
            }
            StillFormat::Png => self.with_density(encode(&self.still(time, pace)?)),
            StillFormat::Jpeg { quality } => jpeg::encode(self.still(time, pace)?, quality, self.dpi)?,
            StillFormat::WebP { .. } if self.size.width.max(self.size.height) > WEBP_SIDE => {
                return Err(CaptureError::Request(format!("a WebP has at most {WEBP_SIDE} pixels a side")));
            }
            StillFormat::WebP { quality } => encode_webp(&self.still(time, pace)?, quality)?,
        };
        Ok(out.write_all(&file)?)
    }

    /// Gives `save` each frame of `clip` in order, as its number in the whole run and a PNG file.
    pub fn pngs(
        &self,
        clip: &Clip,
        mut save: impl FnMut(u64, &[u8]) -> io::Result<()> + Send,
    ) -> Result<(), CaptureError> {
        let (layout, first, density) = (self.layout(), clip.frames().start, png::density_chunk(self.dpi));
        pipeline::run(
            layout,
            self.record(clip, layout)?,
            |compressor: &mut Compressor, frame| {
                png::with_chunks(apng::single(layout, compressor, &frame.pixels), &density)
            },
            |index, file| save(first + index, &file),
        )
    }

    /// As [`Self::pngs`], with OpenEXR files.
    pub fn exrs(
        &self,
        clip: &Clip,
        mut save: impl FnMut(u64, &[u8]) -> io::Result<()> + Send,
    ) -> Result<(), CaptureError> {
        let (layout, first, dpi) = (self.linear_layout(), clip.frames().start, self.dpi);
        let write = |index, blocks: Vec<_>| {
            let mut file = Vec::new();
            exr::write(layout, dpi, &blocks, &mut file)?;
            save(first + index, &file)
        };
        pipeline::run(
            layout,
            self.record(clip, layout)?,
            |(): &mut (), frame| exr::compress(layout, &frame.pixels),
            write,
        )
    }

    fn with_density(&self, file: Vec<u8>) -> Vec<u8> {
        png::with_chunks(file, &png::density_chunk(self.dpi))
    }

    fn linear_layout(&self) -> Layout {
        Layout { size: self.size, channels: self.by_alpha(Channels::RgbLinear, self.linear_with_alpha()) }
    }

    fn linear_with_alpha(&self) -> Channels {
        if self.draws_straight_colors() { Channels::RgbaLinearOfStraight } else { Channels::RgbaLinear }
    }

    /// Whether it is larger than a window's canvas can be.
    fn is_large(&self) -> bool {
        self.size.width.max(self.size.height) > limits::CANVAS_SIDE
    }

    fn image<T, const N: usize>(
        &self,
        time: f64,
        pace: Pace,
        channels: Channels,
        decode: impl Fn([u8; N]) -> T,
    ) -> Result<ImageBuffer<Rgba<T>, Vec<T>>, CaptureError>
    where
        Rgba<T>: image::Pixel<Subpixel = T>,
    {
        let Size { width, height } = self.size;
        let samples = self.print(time, pace, channels)?.samples(channels, decode)?;
        Ok(ImageBuffer::from_raw(width, height, samples)
            .expect("a print should have four samples to a pixel"))
    }

    /// Draws a still from which those channels can be read, and frees all else that the program made.
    fn print(&self, time: f64, pace: Pace, channels: Channels) -> Result<Print<'_>, CaptureError> {
        let _lane = self.batch.map(|batch| batch.lanes.take(1));
        let renderer = self.start(Schedule::still(time, pace)?, channels.source(), false)?;
        Ok(Print { gpu: self.gpu, texture: renderer.last_picture()? })
    }
}
