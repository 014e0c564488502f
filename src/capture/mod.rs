//! Stills and recordings: runs a program with no window, and turns its frames into images, APNG, GIF or video.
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
mod deepen;
mod dither;
mod doubles;
mod draws;
mod exr;
mod filter;
mod fit;
mod formats;
mod gif;
mod inside;
mod jpeg;
mod matroska;
mod memory;
mod palette;
mod pipeline;
mod pixels;
mod planes;
mod png;
mod postprocess;
mod print;
mod readback;
mod renderer;
mod screen;
mod sound;
mod still;
mod video;
mod webp;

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
use self::deepen::{Deepened, deepen};
pub use self::fit::{Fitted, packed_still_within};
pub use self::formats::{Rgba16Image, StillFormat};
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
pub use self::webp::encode_webp;
pub use crate::container::blank;
use crate::engine::inside::Request;
use crate::engine::{Date, Engine, EngineError, Gpu};
use crate::footage::{self, Ending, Feeds, Footage, FootageError};
use crate::limits;
use crate::program::{Blend, BlendFactor, Program, Size, TextureFormat};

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
    #[error("cannot run ffmpeg, which writes videos: {0}")]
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
    /// No APNG or GIF of that clip is small enough.
    #[error("it does not fit, even with 16 colours and a sixth of its frames")]
    NoFit,
    /// More than 8 bits were asked of a program that depends on the bytes of its canvas.
    #[error(
        "the canvas cannot have more than 8 bits: the program copies its bytes, or reads them as sRGB too"
    )]
    ShallowCanvas,
}

impl From<FootageError> for CaptureError {
    fn from(error: FootageError) -> Self {
        match error {
            FootageError::Engine(error) => Self::Engine(error),
            other => Self::Footage(other),
        }
    }
}

/// The bits in each channel of a PNG or a video.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// What a window shows.
    Eight,
    /// The program is drawn with 16 bits, and a video keeps as many as its format can.
    Sixteen,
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
    depth: Option<Depth>,
    dpi: Option<u16>,
    date: Date,
    footage: &'a [(String, Footage)],
    shown: Option<&'a str>,
    batch: Option<&'a Batch>,
    on_progress: &'a dyn Fn(Progress),
    on_shallow: &'a dyn Fn(&[String]),
}

impl<'a> Capture<'a> {
    /// `program` on a canvas of that size, which may be as large as the device allows.
    pub fn new(gpu: &'a Gpu, program: &'a Program, size: Size) -> Self {
        Self {
            gpu,
            program,
            size,
            memory_budget: limits::GPU_MEMORY,
            supersample: 1,
            moments: 1,
            depth: None,
            dpi: None,
            date: Date::DEFAULT,
            footage: &[],
            shown: None,
            batch: None,
            on_progress: &|_| (),
            on_shallow: &|_| (),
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

    /// Gives PNGs, APNGs and videos that depth. By default only [`VideoFormat::Mov`] has more than 8 bits.
    pub fn with_depth(self, depth: Depth) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Has its PNG, JPEG and OpenEXR files of one picture say that a print has that many pixels to an inch.
    pub fn with_dpi(self, dpi: u16) -> Self {
        Self { dpi: Some(dpi), ..self }
    }

    /// Has `on_shallow` told of the textures that keep their 8 bits in a deep capture, if there are any. A
    /// [`VideoFormat::Mov`] with no depth of its own reports the canvas, if that cannot have more.
    pub fn with_shallow_report(self, on_shallow: &'a dyn Fn(&[String])) -> Self {
        Self { on_shallow, ..self }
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

    /// Writes `clip` as an APNG that loops, keeping at most [`APNG_RATE`] of its frames a second.
    pub fn apng(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        Animation::new(self.layout(), clip, Reader::BROWSER, &[])?
            .write(self.record(clip, self.layout())?, out)
    }

    /// Writes `clip` as an APNG for a video encoder to read from a pipe. It has every frame, and plays once.
    pub fn apng_once(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        Animation::new(self.layout(), clip, Reader::Encoder, &[])?
            .write(self.record(clip, self.layout())?, out)
    }

    /// As [`Self::apng`], with the program inside: one file that is both an animation and a program.
    pub fn packed_apng(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        let program = self.program.png_chunks().map_err(EngineError::from)?;
        Animation::new(self.layout(), clip, Reader::BROWSER, &program)?
            .write(self.record(clip, self.layout())?, out)
    }

    /// Writes `clip` as a GIF that loops, keeping at most [`GIF_RATE`] of its frames a second.
    pub fn gif(&self, clip: &Clip, out: impl Write + Send) -> Result<(), CaptureError> {
        gif::write(
            self.color_layout(),
            clip,
            gif::Quality::BEST,
            self.record(clip, self.color_layout())?,
            out,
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
            VideoFormat::Mp4 | VideoFormat::WebM | VideoFormat::Mov => {
                self.feed_ffmpeg(clip, video)?.finish()
            }
        }
    }

    /// Draws the clip and pipes it to ffmpeg, but does not wait for the file. The caller can close the device while
    /// ffmpeg finishes.
    pub(crate) fn feed_ffmpeg<'v>(
        &self,
        clip: &Clip,
        video: &'v Video,
    ) -> Result<Encoding<'v>, CaptureError> {
        if let Some(crf) =
            video.crf.filter(|crf| !video.format.crf_range().is_some_and(|it| it.contains(crf)))
        {
            return Err(CaptureError::Request(format!("this format cannot have a CRF of {crf}")));
        }
        let (layout, planes) = self.video_layout(video.format);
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
            planes,
            keeps_chroma: self.has_video(),
            clip,
            sound,
        };
        let size = video.format.padded(self.size);
        video.encode(material, |write| {
            let frames = self.record(clip, layout)?;
            match planes {
                Some(planes) => {
                    let convert =
                        |(): &mut (), frame: pipeline::Frame| planes.convert(layout, &frame.pixels, size);
                    pipeline::run(layout, frames, convert, |index, planes| write(index, &planes))
                }
                None => pipeline::run(
                    layout,
                    frames,
                    |(): &mut (), frame| frame.pixels,
                    |index, it| write(index, &it),
                ),
            }
        })
    }

    /// How the frames of a video are read, and what they are then converted to if they are deep.
    fn video_layout(&self, format: VideoFormat) -> (Layout, Option<planes::Planes>) {
        let is_deep = match self.depth {
            Some(depth) => depth == Depth::Sixteen,
            None if format == VideoFormat::Mov => {
                // Nobody has asked for depth, so a program or a device that can have none is no error.
                let can_be_deep = self.program_to_draw(PixelFormat::Unorm16).is_ok();
                if !can_be_deep {
                    (self.on_shallow)(&["the canvas".into()]);
                }
                can_be_deep
            }
            None => false,
        };
        let planes = format.deep_planes(self.program.is_premultiplied()).filter(|_| is_deep);
        let channels = match planes {
            Some(planes) if planes.has_alpha => self.by_alpha(Channels::Rgb16, Channels::Rgba16),
            Some(_) => Channels::Rgb16,
            None if format == VideoFormat::Mp4 => {
                // The plane of chroma follows that of luma, with rows as long and half as many.
                let Size { width, height } = format.padded(self.size);
                return (
                    Layout { size: Size::new(width, height + height / 2), channels: Channels::Byte },
                    None,
                );
            }
            None => self.by_alpha(Channels::Rgb, Channels::Rgba),
        };
        (Layout { size: self.size, channels }, planes)
    }

    fn has_video(&self) -> bool {
        footage::leading(self.footage).is_some()
    }

    /// Whether every pipeline that draws to the canvas multiplies its colour by its alpha, as `:premultiply` does.
    fn draws_straight_colors(&self) -> bool {
        let fragments = self.program.forms().render_pipelines.iter().flat_map(|pipeline| &pipeline.fragment);
        let mut targets =
            fragments.flat_map(|it| &it.targets).filter(|it| it.format == TextureFormat::Canvas).peekable();
        let premultiplies = |blend: &Blend| {
            blend.color.src_factor == BlendFactor::SrcAlpha && blend.color.dst_factor == BlendFactor::Zero
        };
        targets.peek().is_some() && targets.all(|target| target.blend.as_ref().is_some_and(premultiplies))
    }

    fn by_alpha(&self, opaque: Channels, premultiplied: Channels) -> Channels {
        if self.program.is_premultiplied() { premultiplied } else { opaque }
    }

    /// Frames of the capture's depth, with alpha only if the canvas has it.
    fn layout(&self) -> Layout {
        let channels = match self.depth {
            Some(Depth::Sixteen) => self.by_alpha(Channels::Rgb16, Channels::Rgba16),
            Some(Depth::Eight) | None => self.by_alpha(Channels::Rgb, Channels::Rgba),
        };
        Layout { size: self.size, channels }
    }

    /// Frames with four bytes to a pixel.
    fn color_layout(&self) -> Layout {
        Layout { size: self.size, channels: self.by_alpha(Channels::Rgbx, Channels::Rgba) }
    }

    /// Draws frames that can be read in that layout.
    fn record(&self, clip: &Clip, layout: Layout) -> Result<Renderer<'a>, CaptureError> {
        self.start(clip.schedule(), layout.channels.source(), true)
    }

    fn start(
        &self,
        schedule: Schedule,
        format: PixelFormat,
        reads_back: bool,
    ) -> Result<Renderer<'a>, CaptureError> {
        let Self { gpu, size, supersample, moments, memory_budget, .. } = *self;
        let canvas = self.canvas_size()?;
        let Deepened { program, holds_light, shallow, roundings } = self.program_to_draw(format)?;
        if !shallow.is_empty() {
            (self.on_shallow)(&shallow);
        }
        let program = self.enlarged(self.blurrable(program)?, canvas)?;
        let settings = FrameSettings {
            size,
            supersample,
            moments,
            is_opaque: !program.is_premultiplied(),
            was_straight: self.draws_straight_colors(),
            keeps_chroma: self.has_video(),
            format,
            holds_light,
            reads_back,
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
        if format.is_deep() {
            engine.canvas_format = format.texture_format().wgpu();
        }
        roundings.into_iter().for_each(|rounding| engine.add_rounding(rounding));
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
        Ok(Size::new(width.saturating_mul(factor), height.saturating_mul(factor)))
    }

    /// `program`, allowed a canvas of that size if the device and the budget allow it.
    fn enlarged(&self, mut program: Program, canvas: Size) -> Result<Program, CaptureError> {
        let (side, most) =
            (canvas.width.max(canvas.height), self.gpu.device.limits().max_texture_dimension_2d);
        if side > most {
            let problem = format!("a canvas of {canvas} passes this GPU's limit of {most} pixels a side");
            return Err(CaptureError::Request(match self.supersample {
                1 => problem,
                factor => format!("cannot supersample {} by {factor}: {problem}", self.size),
            }));
        }
        if side > program.forms().canvas_side() {
            let mut forms = program.forms().clone();
            forms.limits.max_texture_dimension_2d = Some(most);
            program = program.with_forms(forms).map_err(EngineError::from)?;
        }
        program.check_size(canvas, self.memory_budget).map_err(EngineError::from)?;
        Ok(program)
    }

    /// The version of the program that gives frames of that format.
    fn program_to_draw(&self, format: PixelFormat) -> Result<Deepened, CaptureError> {
        let program = match self.shown {
            Some(_) => self.program.showable().map_err(EngineError::from)?,
            None => self.program.clone(),
        };
        if !format.is_deep() {
            return Ok(Deepened::unchanged(program));
        }
        deepen(self.gpu, &program, format.texture_format(), self.shown.is_some())
    }

    /// `program`, with what the capture's motion blur needs.
    fn blurrable(&self, program: Program) -> Result<Program, CaptureError> {
        let refuse = |problem: String| CaptureError::Request(format!("motion blur {problem}"));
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
    Animation::new(layout, clip, Reader::BROWSER, &[])?.write(rgb.chunks(layout.bytes()).map(Ok), out)
}
