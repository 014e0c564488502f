//! Stills and recordings: runs a program with no window, and turns its frames into PNG, APNG or video.
//!
//! ```no_run
//! use pngine::capture::{self, Capture, Clip};
//! use pngine::{Gpu, Program, Size};
//!
//! let program = Program::from_png(&std::fs::read("art.png")?)?;
//! let gpu = Gpu::new(&program)?;
//! let capture = Capture::new(&gpu, &program, Size::new(1280, 720));
//!
//! std::fs::write("still.png", capture::encode(&capture.still(1.0, 60.0)?))?;
//!
//! // Five seconds from the start, keeping every second draw of 60 a second.
//! let clip = Clip::new(0.0, 5.0, 60.0, 2)?;
//! capture.apng(&clip, std::fs::File::create("clip.apng")?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A recording is a pipeline, and each stage holds a fixed number of frames: one thread keeps the GPU
//! busy, a thread for each core reads frames back and compresses them, and one more writes them in order.

mod apng;
mod clip;
mod compress;
mod draws;
mod filter;
mod pipeline;
mod pixels;
mod readback;
mod renderer;
mod still;
mod video;

use std::io::{self, Write};

pub use image::RgbaImage;

use self::apng::Animation;
pub use self::clip::Clip;
use self::clip::Schedule;
use self::compress::Compressor;
use self::pixels::{Channels, Layout, Source};
use self::readback::Readback;
use self::renderer::Renderer;
pub use self::still::{blank, encode};
pub use self::video::{Stopper, Video, VideoFormat};
use crate::engine::{Engine, EngineError, Gpu};
use crate::limits;
use crate::program::{Program, Size};

/// Why a still or a recording could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// The program could not be built or drawn.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// The times, the rate or the frames that were given make no recording.
    #[error("{0}")]
    Request(String),
    /// The output could not be written.
    #[error(transparent)]
    Write(#[from] io::Error),
    /// ffmpeg could not be started.
    #[error("cannot run ffmpeg, which writes MP4, WebM and GIF: {0}")]
    NoFfmpeg(io::Error),
    /// ffmpeg gave up. Its words may hold control characters from a file's name or contents.
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
}

/// How far the drawing has come, in steps that each take about as long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Draws that have finished.
    pub done: u64,
    /// Draws in all, less those that are skipped.
    pub total: u64,
}

/// A program on a canvas with no window. Each still or recording runs it afresh, from draw 0.
///
/// No call waits much longer than [`Gpu::timeout`] for one draw. After a time-out the device is still busy,
/// and is leaked rather than waited for.
#[derive(Clone, Copy)]
pub struct Capture<'a> {
    gpu: &'a Gpu,
    program: &'a Program,
    size: Size,
    memory_budget: u64,
    on_progress: &'a dyn Fn(Progress),
}

impl<'a> Capture<'a> {
    /// `program` on a canvas of that size.
    pub fn new(gpu: &'a Gpu, program: &'a Program, size: Size) -> Self {
        Self { gpu, program, size, memory_budget: limits::GPU_MEMORY, on_progress: &|_| () }
    }

    /// Allows the program that many bytes of buffers and textures.
    pub fn with_budget(self, memory_budget: u64) -> Self {
        Self { memory_budget, ..self }
    }

    /// Has `on_progress` called on the caller's thread, many times a second, while the program is drawn.
    pub fn with_progress(self, on_progress: &'a dyn Fn(Progress)) -> Self {
        Self { on_progress, ..self }
    }

    /// The last of the draws 0 to round(`time` · `fps`), draw `k` being at `k / fps` seconds.
    ///
    /// It is opaque, unless the canvas is premultiplied; then it has straight alpha.
    pub fn still(&self, time: f64, fps: f64) -> Result<RgbaImage, CaptureError> {
        let frame = self.start(Schedule::still(time, fps)?)?.next_frame()?;
        let mut image = RgbaImage::new(self.size.width, self.size.height);
        frame.read(if self.program.is_premultiplied() { Channels::Rgba } else { Channels::Rgbx }, &mut image);
        Ok(image)
    }

    /// Writes `clip` as an APNG that loops.
    pub fn apng(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        let animation = Animation::new(self.layout(true), clip, None)?;
        animation.write(self.start(clip.schedule())?, out)
    }

    /// As [`Self::apng`], with the program inside: one file that is both an animation and a program.
    pub fn packed_apng(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        let chunk = self.program.to_chunk().map_err(EngineError::from)?;
        let animation = Animation::new(self.layout(true), clip, Some(chunk))?;
        animation.write(self.start(clip.schedule())?, out)
    }

    /// Gives `save` each frame of `clip` in order, as its number in the whole run and a PNG file.
    pub fn pngs(
        &self,
        clip: &Clip,
        mut save: impl FnMut(u64, &[u8]) -> io::Result<()> + Send,
    ) -> Result<(), CaptureError> {
        let (layout, first) = (self.layout(true), clip.frames().start);
        pipeline::run(
            layout,
            self.start(clip.schedule())?,
            |compressor: &mut Compressor, frame| apng::single(layout, compressor, &frame.pixels),
            |index, file| save(first + index, &file),
        )
    }

    /// Has the `ffmpeg` on the `PATH` write `clip` as `video`, and returns whatever it had to say.
    ///
    /// On failure ffmpeg has been stopped, and the caller should remove what it wrote.
    pub fn video(&self, clip: &Clip, video: &Video) -> Result<String, CaptureError> {
        let layout = self.layout(video.format.has_alpha());
        video.encode(layout, clip, |input| {
            pipeline::run(
                layout,
                self.start(clip.schedule())?,
                |(): &mut (), frame| frame.pixels,
                |_, pixels| input.write_all(&pixels),
            )
        })
    }

    /// Without its alpha, a premultiplied canvas is the picture over black.
    fn layout(&self, keeps_alpha: bool) -> Layout {
        let has_alpha = keeps_alpha && self.program.is_premultiplied();
        Layout { size: self.size, channels: if has_alpha { Channels::Rgba } else { Channels::Rgb } }
    }

    fn start(&self, schedule: Schedule) -> Result<Renderer<'a>, EngineError> {
        let Self { gpu, program, size, memory_budget, on_progress } = *self;
        let engine = Engine::with_budget(&gpu.device, &gpu.queue, program, size, memory_budget)?;
        Renderer::start(gpu, engine, schedule, on_progress)
    }
}

/// What `canvas` holds after the draw with that number, as a window shows it: opaque, over black.
pub fn snapshot(gpu: &Gpu, canvas: &wgpu::Texture, draw: u64) -> Result<RgbaImage, EngineError> {
    let readback = Readback::new(&gpu.device, canvas);
    gpu.wait(gpu.queue.submit([readback.copy(&gpu.device, canvas)]), draw)?;
    let mut image = RgbaImage::new(canvas.width(), canvas.height());
    readback.open(std::sync::mpsc::channel().0)?.read(Channels::Rgbx, &mut image);
    Ok(image)
}

/// Writes frames that the caller has made as an APNG at the rate of `clip`, as [`Capture::apng`] would.
///
/// `rgb` holds as many frames as `clip` has, each of that size, with three bytes to a pixel.
pub fn encode_apng(rgb: &[u8], size: Size, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
    let layout = Layout { size, channels: Channels::Rgb };
    let sides = 1..=limits::IMAGE_SIDE;
    let is_whole = [size.width, size.height].iter().all(|side| sides.contains(side))
        && rgb.len() as u64 == layout.bytes() as u64 * clip.frame_count();
    if !is_whole {
        let message = format!("{} bytes are not {} RGB frames of {size}", rgb.len(), clip.frame_count());
        return Err(CaptureError::Request(message));
    }
    Animation::new(layout, clip, None)?.write(rgb.chunks(layout.bytes()).map(Ok), out)
}
