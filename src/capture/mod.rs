//! Stills and recordings: runs a program with no window, and turns its frames into PNG, APNG, GIF or video.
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
mod bands;
mod batch;
mod clip;
mod compress;
mod doubles;
mod draws;
mod filter;
mod fit;
mod gif;
mod inside;
mod jpeg;
mod matroska;
mod memory;
mod palette;
mod pipeline;
mod pixels;
mod png;
mod postprocess;
mod readback;
mod renderer;
mod screen;
mod sound;
mod still;
mod video;

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
pub use image::RgbaImage;

pub use self::apng::{APNG_RATE, apng_rate};
use self::apng::{Animation, Reader};
#[cfg(feature = "cli")]
pub(crate) use self::batch::Allowance;
pub use self::batch::Batch;
pub use self::clip::Clip;
use self::clip::Schedule;
use self::compress::Compressor;
pub use self::fit::{Fitted, packed_still_within};
pub use self::gif::GIF_RATE;
pub use self::inside::{Survey, SurveyedPass};
pub use self::jpeg::encode_jpeg;
use self::pixels::{Channels, Layout, UnreadFrame};
use self::postprocess::{FrameSettings, PixelFormat};
use self::readback::Readback;
use self::renderer::Renderer;
pub use self::still::encode;
use self::video::{Encoding, Material, Sound};
pub use self::video::{Stopper, Video, VideoFormat};
pub use crate::container::blank;
use crate::engine::inside::Request;
use crate::engine::{Date, Engine, EngineError, Gpu};
use crate::footage::{self, Ending, Feeds, Footage, FootageError, Pace};
use crate::limits;
use crate::program::{Program, Size};

/// Why a still or a recording could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// The program could not be built or drawn.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// An image or a video that was given to an input could not be read.
    #[error(transparent)]
    Footage(FootageError),
    /// The times, the rate or the frames that were given make no recording.
    #[error("{0}")]
    Request(String),
    /// The output could not be written.
    #[error(transparent)]
    Write(#[from] io::Error),
    /// ffmpeg could not be started, or lacks an encoder.
    #[error("cannot run ffmpeg, which writes MP4 and WebM: {0}")]
    NoFfmpeg(io::Error),
    /// ffmpeg failed. Its message may hold control characters from a file's name or contents.
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
    /// The file that was given as a sound track has no sound in it.
    #[error("{} has no sound", .0.display())]
    NoSound(PathBuf),
    /// No poster is small enough.
    #[error(
        "no poster of that size fits in {}, of which the program takes {}",
        ByteSize(*.bytes).display().si(),
        ByteSize(*.program).display().si()
    )]
    TooLarge {
        /// What the whole file had to fit in.
        bytes: u64,
        /// What the program takes of that.
        program: u64,
    },
}

impl From<FootageError> for CaptureError {
    fn from(error: FootageError) -> Self {
        match error {
            FootageError::Engine(error) => Self::Engine(error),
            other => Self::Footage(other),
        }
    }
}

/// How far the drawing has come, in steps that each take about as long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Draws that have finished.
    pub done: u64,
    /// All the draws that will be made. Those that are skipped do not count.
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
    supersample: u32,
    moments: u32,
    date: Date,
    footage: &'a [(String, Footage)],
    shown: Option<&'a str>,
    batch: Option<&'a Batch>,
    on_progress: &'a dyn Fn(Progress),
}

impl<'a> Capture<'a> {
    /// `program` on a canvas of that size.
    pub fn new(gpu: &'a Gpu, program: &'a Program, size: Size) -> Self {
        Self {
            gpu,
            program,
            size,
            memory_budget: limits::GPU_MEMORY,
            supersample: 1,
            moments: 1,
            date: Date::DEFAULT,
            footage: &[],
            shown: None,
            batch: None,
            on_progress: &|_| (),
        }
    }

    /// Allows that many bytes of buffers and textures, for the program and for taking its pictures.
    pub fn with_budget(self, memory_budget: u64) -> Self {
        Self { memory_budget, ..self }
    }

    /// Draws on a canvas that is `factor` times as large each way, and averages its pixels in linear light.
    pub fn with_supersampling(self, factor: u32) -> Self {
        Self { supersample: factor, ..self }
    }

    /// Averages that many moments, in linear light, over the half frame that starts at each frame's time.
    ///
    /// A simulation still takes one step for each draw: every moment starts from the same state.
    pub fn with_motion_blur(self, moments: u32) -> Self {
        Self { moments, ..self }
    }

    /// Makes `date` the date at time 0, in place of [`Date::DEFAULT`].
    pub fn with_date(self, date: Date) -> Self {
        Self { date, ..self }
    }

    /// Gives each named input its footage. A draw sees the frame that is showing at its time, or else the last one. The
    /// sound of the first video is mixed with the program's own.
    pub fn with_footage(self, footage: &'a [(String, Footage)]) -> Self {
        Self { footage, ..self }
    }

    /// Takes pictures of the pass, texture, input or layer of that name, if one is given, in place of the canvas. They
    /// are stretched to the canvas's size, and NaN and infinity are magenta.
    pub fn showing(self, name: Option<&'a str>) -> Self {
        Self { shown: name, ..self }
    }

    /// Makes its stills a part of `batch`, on the device of that.
    pub fn in_batch(self, batch: &'a Batch) -> Self {
        Self { gpu: &batch.gpu, batch: Some(batch), ..self }
    }

    /// Has `on_progress` called on the caller's thread, many times a second, while the program is drawn.
    pub fn with_progress(self, on_progress: &'a dyn Fn(Progress)) -> Self {
        Self { on_progress, ..self }
    }

    /// The last of the draws 0 to round(`time` · `fps`), draw `k` being at `k / fps` seconds. The
    /// [pace of some footage](Footage::pace) may take the place of `fps`.
    ///
    /// It is opaque, unless the canvas is premultiplied; then it has straight alpha.
    pub fn still(&self, time: f64, fps: impl Into<Pace>) -> Result<RgbaImage, CaptureError> {
        let lane = self.batch.map(|batch| batch.lanes.take(1));
        let frame = self.start(Schedule::still(time, fps.into())?, PixelFormat::Canvas)?.next_frame()?;
        drop(lane);
        let mut image = RgbaImage::new(self.size.width, self.size.height);
        frame.read(self.color_layout(), &mut image);
        Ok(image)
    }

    /// Writes `clip` as an APNG that loops, keeping at most [`APNG_RATE`] of its frames a second.
    pub fn apng(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        Animation::new(self.layout(), clip, Reader::Browser, &[])?.write(self.record(clip)?, out)
    }

    /// Writes `clip` as an APNG for a video encoder to read from a pipe. It has every frame, and plays once.
    pub fn apng_once(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        Animation::new(self.layout(), clip, Reader::Encoder, &[])?.write(self.record(clip)?, out)
    }

    /// As [`Self::apng`], with the program inside: one file that is both an animation and a program.
    pub fn packed_apng(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        let program = self.program.png_chunks().map_err(EngineError::from)?;
        Animation::new(self.layout(), clip, Reader::Browser, &program)?.write(self.record(clip)?, out)
    }

    /// Writes `clip` as a GIF that loops, keeping at most [`GIF_RATE`] of its frames a second.
    pub fn gif(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        gif::write(self.color_layout(), clip, self.record(clip)?, out)
    }

    /// Gives `save` each frame of `clip` in order, as its number in the whole run and a PNG file.
    pub fn pngs(
        &self,
        clip: &Clip,
        mut save: impl FnMut(u64, &[u8]) -> io::Result<()> + Send,
    ) -> Result<(), CaptureError> {
        let (layout, first) = (self.layout(), clip.frames().start);
        pipeline::run(
            layout,
            self.record(clip)?,
            |compressor: &mut Compressor, frame| apng::single(layout, compressor, &frame.pixels),
            |index, file| save(first + index, &file),
        )
    }

    /// Has the `ffmpeg` on the `PATH` write `clip` as `video`, and returns ffmpeg's messages. The video has the
    /// sound of the program and its footage, unless [`Video::audio`] gives another.
    ///
    /// On failure ffmpeg has been stopped, and the caller should remove what it wrote.
    pub fn video(&self, clip: &Clip, video: &Video) -> Result<String, CaptureError> {
        match video.format {
            VideoFormat::Gif if video.audio.is_some() => {
                Err(CaptureError::Request("a GIF has no sound".into()))
            }
            VideoFormat::Gif => self.gif(clip, File::create(&video.path)?).map(|()| String::new()),
            VideoFormat::Mp4 | VideoFormat::WebM => self.feed_ffmpeg(clip, video)?.finish(),
        }
    }

    /// Draws the clip and pipes it to ffmpeg, but does not wait for the file. The caller can close the device while
    /// ffmpeg finishes.
    pub(crate) fn feed_ffmpeg<'v>(
        &self,
        clip: &Clip,
        video: &'v Video,
    ) -> Result<Encoding<'v>, CaptureError> {
        let (layout, format) = if video.format == VideoFormat::Mp4 {
            // The plane of chroma follows that of luma, with rows as long and half as many.
            let Size { width, height } = video.format.padded(self.size);
            (
                Layout { size: Size::new(width, height + height / 2), channels: Channels::Byte },
                PixelFormat::Nv12,
            )
        } else {
            (self.layout(), PixelFormat::Canvas)
        };
        let sound = match &video.audio {
            Some(path) => Some(Sound::File(path)),
            None if self.program.sound_duration().is_some() => {
                let mut file = tempfile::tempfile()?;
                self.wav(clip.seconds(), &file)?;
                file.rewind()?;
                Some(Sound::Wav(file))
            }
            None => footage::leading(self.footage).and_then(Footage::track).map(Sound::Footage),
        };
        let material = Material {
            size: self.size,
            channels: layout.channels,
            keeps_chroma: self.has_video(),
            clip,
            sound,
        };
        video.encode(material, |write| {
            pipeline::run(
                layout,
                self.start(clip.schedule(), format)?,
                |(): &mut (), frame| frame.pixels,
                |index, pixels| write(index, &pixels),
            )
        })
    }

    fn has_video(&self) -> bool {
        footage::leading(self.footage).is_some()
    }

    /// Frames with alpha only if the canvas has it.
    fn layout(&self) -> Layout {
        Layout {
            size: self.size,
            channels: if self.program.is_premultiplied() { Channels::Rgba } else { Channels::Rgb },
        }
    }

    /// Frames with four bytes to a pixel.
    fn color_layout(&self) -> Layout {
        Layout {
            size: self.size,
            channels: if self.program.is_premultiplied() { Channels::Rgba } else { Channels::Rgbx },
        }
    }

    fn record(&self, clip: &Clip) -> Result<Renderer<'a>, CaptureError> {
        self.start(clip.schedule(), PixelFormat::Canvas)
    }

    fn start(&self, schedule: Schedule, format: PixelFormat) -> Result<Renderer<'a>, CaptureError> {
        let Self { gpu, size, supersample, moments, memory_budget, .. } = *self;
        let (program, canvas) = (self.program_to_draw()?, self.canvas_size()?);
        let settings = FrameSettings {
            size,
            supersample,
            moments,
            is_opaque: !program.is_premultiplied(),
            keeps_chroma: self.has_video(),
            format,
        };
        let max_readbacks =
            memory::frames_within(memory_budget, &program, canvas, settings).map_err(EngineError::from)?;
        let mut feeds = Feeds::new(Ending::Hold);
        feeds.set(gpu, self.footage);
        // Asking for the first frames now has them decoded while the pipelines are built.
        let is_stateful = program.forms().frames.iter().next().is_some_and(|frame| frame.stateful);
        let first_draw = if is_stateful { 0 } else { schedule.frames.start * schedule.every };
        feeds.advance(schedule.pace.time_of(first_draw), Duration::ZERO)?;
        let cache = self.batch.and_then(|batch| batch.cache.get().cloned());
        let mut engine = gpu.build_in_time(move |gpu| {
            Engine::build(
                &gpu.device,
                &gpu.queue,
                &program,
                canvas,
                gpu.engine_options(memory_budget),
                cache.as_ref(),
            )
        })?;
        let showing =
            |name: &str| Request { shown: Some(name.into()), covers_canvas: true, ..Request::default() };
        engine.look_inside(self.shown.map(showing).as_ref())?;
        if let Some(batch) = self.batch {
            batch.cache.get_or_init(|| engine.build_cache());
        }
        Ok(Renderer::start(
            gpu,
            (engine, feeds),
            settings,
            max_readbacks,
            Schedule { date: self.date, ..schedule },
            self.on_progress,
        )?)
    }

    fn canvas_size(&self) -> Result<Size, CaptureError> {
        let (Size { width, height }, factor) = (self.size, self.supersample);
        if !(1..=limits::SUPERSAMPLING).contains(&factor) {
            let most = limits::SUPERSAMPLING;
            return Err(CaptureError::Request(format!("supersampling is by a factor from 1 to {most}")));
        }
        let canvas = Size::new(width.saturating_mul(factor), height.saturating_mul(factor));
        match self.program.check_size(canvas, self.memory_budget) {
            Err(invalid) if factor > 1 && !invalid.is_over_budget() => {
                Err(CaptureError::Request(format!("cannot supersample {} by {factor}: {invalid}", self.size)))
            }
            checked => Ok(checked.map(|()| canvas).map_err(EngineError::from)?),
        }
    }

    fn program_to_draw(&self) -> Result<Program, CaptureError> {
        let refuse = |problem: String| CaptureError::Request(format!("motion blur {problem}"));
        let program = match self.shown {
            Some(_) => self.program.showable().map_err(EngineError::from)?,
            None => self.program.clone(),
        };
        match self.moments {
            1 => Ok(program),
            2..=limits::BLUR_MOMENTS => {
                let rewindable = program.rewindable().map_err(EngineError::from)?;
                rewindable
                    .ok_or_else(|| refuse("takes draws back, and a `wasm-call` cannot be taken back".into()))
            }
            _ => Err(refuse(format!("takes from 1 to {} moments", limits::BLUR_MOMENTS))),
        }
    }
}

/// What `canvas` holds after the draw with that number, as a window shows it: opaque, over black.
pub fn snapshot(gpu: &Gpu, canvas: &wgpu::Texture, draw: u64) -> Result<RgbaImage, EngineError> {
    let readback = Readback::new(&gpu.device, [canvas]);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    readback.copy(&mut encoder);
    gpu.wait(gpu.queue.submit([encoder.finish()]), draw)?;
    let layout = Layout { size: Size::new(canvas.width(), canvas.height()), channels: Channels::Rgbx };
    let mut image = RgbaImage::new(canvas.width(), canvas.height());
    readback.into_mapped(std::sync::mpsc::channel().0)?.read(layout, &mut image);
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
    Animation::new(layout, clip, Reader::Browser, &[])?.write(rgb.chunks(layout.bytes()).map(Ok), out)
}
