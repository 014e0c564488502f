//! The flags that several verbs share.

use std::path::PathBuf;
use std::time::Duration;

use super::exit::{self, Failure};
use crate::capture::Clip;
use crate::footage::{Footage, Pace};
use crate::{EngineError, Gpu, Program, Shading, Size, limits};

/// How an input is read.
#[derive(Clone, clap::Args)]
pub struct Reading {
    /// The folder that `:file` paths may not leave [default: the document's own]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Set a uniform, as in `--set tint=1,0.5,0`; repeatable
    #[arg(long = "set", value_name = "NAME=V[,V...]", value_parser = setting)]
    pub settings: Vec<(String, Vec<f64>)>,
    /// The most memory that the canvas, buffers and textures may take, in MiB
    #[arg(long, value_name = "MIB", default_value_t = (limits::GPU_MEMORY >> 20) as u32)]
    gpu_memory: u32,
}

impl Reading {
    pub fn memory_budget(&self) -> u64 {
        u64::from(self.gpu_memory) << 20
    }

    /// Without the flags that are meant for one program alone.
    pub fn for_another_program(&self) -> Self {
        Self { root: None, settings: Vec::new(), ..*self }
    }
}

/// What a packed file or a page holds beside the program.
#[derive(clap::Args)]
pub struct Storing {
    /// Drop the source, names and unused forms, and shrink the WGSL
    #[arg(long)]
    pub minify: bool,
    /// Keep the document's comments in the source that `unpack` gives back
    #[arg(long, conflicts_with = "minify")]
    pub comments: bool,
}

/// How a program is run.
#[derive(Clone, clap::Args)]
pub struct Running {
    /// Canvas size [default: a packed PNG's own, or 512x512]
    #[arg(short, long, value_name = "WxH")]
    pub size: Option<Size>,
    /// The moment of a still [default: 1], or where a recording or play starts [default: 0], in seconds
    #[arg(short, long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    pub time: Option<f64>,
    /// Draws a second; a simulation takes one step a draw, and `pack` stores it [default: the piece's own, or 60]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub fps: Option<f64>,
    /// The longest that building the pipelines, or one frame, may take, in seconds [default: 10; 100 on a software adapter]
    #[arg(long, value_name = "S", value_parser = |text: &str| positive(text).map(Duration::from_secs_f64))]
    pub timeout: Option<Duration>,
    /// Run full-screen passes as fragment or compute shaders; `auto` uses compute on data-centre GPUs, for passes with no derivatives
    #[arg(
        long,
        value_name = "auto|fragment|compute",
        value_enum,
        default_value_t,
        hide_possible_values = true
    )]
    pub shading: Shading,
}

impl Running {
    /// When the draws are made: as the flag says, or else with the frames of `video`, or else at the program's rate.
    pub fn pace(&self, program: &Program, video: Option<&Footage>) -> Pace {
        let of_video = video.and_then(Footage::pace).cloned();
        self.fps.map(Pace::from).or(of_video).unwrap_or(program.fps().into())
    }

    /// The moment of a still, in seconds.
    pub fn still_time(&self) -> f64 {
        self.time.unwrap_or(1.0)
    }

    /// Opens a device with no window.
    pub fn gpu(&self, program: &Program) -> Result<Gpu, EngineError> {
        let mut gpu = Gpu::new(program)?;
        gpu.timeout = self.timeout.unwrap_or(gpu.timeout);
        gpu.shading = self.shading;
        Ok(gpu)
    }
}

/// Whether a program is recorded, and how its draws become frames.
#[derive(clap::Args)]
pub struct Recording {
    /// Record this many seconds, rather than take a still
    #[arg(long, value_name = "S", value_parser = positive)]
    pub duration: Option<f64>,
    /// Keep every Nth draw as a frame [default: 2, or 1 when `--fps`, the piece or a video gives a rate]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    every: Option<u32>,
    /// Draw N times as large each way, and average: smooth edges
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true)]
    pub supersample: u32,
    /// Average N moments over the half frame that starts at each frame's time
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true)]
    pub motion_blur: u32,
    /// The date that a program sees at time 0, as in 2031-05-04 or 2031-05-04T18:30 [default: 2000-01-01]
    #[arg(long, value_name = "DATE")]
    pub date: Option<jiff::civil::DateTime>,
}

impl Recording {
    /// `None` for a still.
    pub fn clip(&self, running: &Running, program: &Program) -> anyhow::Result<Option<Clip>> {
        self.clip_of(running, program, None, None)
    }

    /// As [`Self::clip`], with the rate and the length of `video` unless flags give others. With no video,
    /// it runs up to the end of the `timeline`, if that is given.
    pub fn clip_of(
        &self,
        running: &Running,
        program: &Program,
        video: Option<&Footage>,
        timeline: Option<f64>,
    ) -> anyhow::Result<Option<Clip>> {
        let start = running.time.unwrap_or(0.0);
        let has_rate = running.fps.is_some() || video.is_some() || program.fps() != Program::DEFAULT_FPS;
        let (pace, every) =
            (running.pace(program, video), self.every.unwrap_or(if has_rate { 1 } else { 2 }));
        let of_video = video.and_then(Footage::duration).map(|length| ("video", length));
        let clip = match (self.duration, of_video.or(timeline.map(|length| ("timeline", length)))) {
            (Some(duration), _) => Clip::new(start, duration, pace, every),
            (None, Some((_, length))) if start < length => Clip::between(start..length, pace, every),
            (None, Some((what, length))) => {
                let problem =
                    format!("the {what} ends at {length:.3} s, before `--time {start}`; give a `--duration`");
                return Err(Failure::Usage(problem).into());
            }
            (None, None) if self.every.is_some() => {
                return Err(
                    Failure::Usage("`--every` is for a recording, and needs `--duration`".into()).into()
                );
            }
            (None, None) => return Ok(None),
        };
        clip.map(Some).map_err(exit::from_capture)
    }
}

/// About thirty years: far past any use, and safe to multiply by a rate.
const MOST_SECONDS: f64 = 1e9;

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (0.0..=MOST_SECONDS).contains(number))
        .ok_or("expected a number from 0 to 1e9, such as 2.5")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    seconds(text).ok().filter(|number| *number >= 1e-6).ok_or("expected a number above 0, such as 30")
}

pub fn setting(text: &str) -> Result<(String, Vec<f64>), &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let parsed = text.split_once('=').and_then(|(name, values)| {
        Some((name.trim().to_owned(), values.split(',').map(number).collect::<Option<_>>()?))
    });
    parsed.ok_or("expected a name and numbers, such as speed=2 or tint=1,0.5,0")
}
