//! `pngine render`

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::exit::{self, Failure};
use super::flags::{Reading, Recording, Running};
use super::input::{Input, is_standard};
use super::output::{Output, Pending};
use super::pattern::Pattern;
use super::progress::Bar;
use super::replace::Purpose;
use super::{interrupt, terminal};
use crate::capture::{self, Capture, CaptureError, Clip, Video, VideoFormat};
use crate::{Program, Target};

/// Render a still or a recording, with no program inside
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine render art.sjon -t 2.5 -s 3840x2160 -o art.png        a still
  pngine render art.sjon --duration 4 -o art.apng              30 frames a second
  pngine render art.sjon --duration 4 --every 3 -o art.gif     20 frames a second
  pngine render art.png --duration 60 --fps 60 --audio song.ogg -o art.mp4
  pngine render art.sjon -t 10 --duration 10 -o f%04d.png      f0300.png to f0599.png

MP4, WebM and GIF need ffmpeg on the PATH.")]
pub struct Args {
    /// A document or a packed PNG
    input: PathBuf,
    /// A .png, or `-` for standard output; with `--duration` also .apng, .mp4, .webm, .gif or f%04d.png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the output even if it has a program inside
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    recording: Recording,
    /// Add sound to an MP4 or a WebM; it starts at the same time as the recording does
    #[arg(long, value_name = "FILE", requires = "duration")]
    audio: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    reading: Reading,
}

/// What the output's name and the flags ask for.
enum Kind {
    Still,
    Apng(Clip),
    Numbered(Clip, Pattern),
    Video(Clip, VideoFormat),
}

impl Kind {
    fn of(path: &Path, clip: Option<Clip>, has_audio: bool) -> Result<Self, Failure> {
        let refuse = |problem: &str| Err(Failure::Usage(format!("{}: {problem}", path.display())));
        let is_stream = is_standard(path) || path.exists() && !path.is_file();
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_ascii_lowercase());
        let extension = extension.as_deref().or(is_stream.then_some("png"));
        let kind = match (extension, clip, Pattern::parse(path)) {
            (Some("png"), None, None) => Self::Still,
            (Some("png"), Some(clip), Some(pattern)) => Self::Numbered(clip, pattern),
            (Some("png" | "apng"), Some(clip), _) => Self::Apng(clip),
            (Some("mp4"), Some(clip), _) => Self::Video(clip, VideoFormat::Mp4),
            (Some("webm"), Some(clip), _) => Self::Video(clip, VideoFormat::WebM),
            (Some("gif"), Some(clip), _) => Self::Video(clip, VideoFormat::Gif),
            (Some("png" | "apng" | "mp4" | "webm" | "gif"), None, _) => {
                return refuse("this names a recording; say how long it is, as in `--duration 5`");
            }
            _ => return refuse("the name must end in .png, .apng, .mp4, .webm or .gif"),
        };
        if has_audio && !matches!(kind, Self::Video(_, VideoFormat::Mp4 | VideoFormat::WebM)) {
            return refuse("this format has no sound; `--audio` needs .mp4 or .webm");
        }
        Ok(kind)
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let kind = Kind::of(&args.output, args.recording.clip(&args.running)?, args.audio.is_some())?;
    let input = Input::read(&args.input, args.reading.root.as_deref())?;
    let loaded = input.load_to_draw(&args.reading, args.running.size)?;
    let inputs: Vec<_> = input.files().into_iter().chain(args.audio.clone()).collect();
    let purpose = Purpose::picture(&inputs, args.force);
    let output = || Output::named(&args.output, purpose)?.for_binary();
    let job = Job { program: &loaded.program, target: loaded.target, running: &args.running };
    match kind {
        Kind::Still => output()?.write(&job.still()?),
        Kind::Apng(clip) => job.stream(&output()?, |capture, out| capture.apng(&clip, out)),
        Kind::Numbered(clip, pattern) => job.numbered(&clip, &pattern, purpose),
        Kind::Video(clip, format) => job.video(&clip, format, args.audio.as_deref(), &output()?),
    }
}

/// A program to be drawn as the flags say.
pub struct Job<'a> {
    pub program: &'a Program,
    pub target: Target,
    pub running: &'a Running,
}

impl Job<'_> {
    /// The still at `--time`, as a PNG.
    pub fn still(&self) -> anyhow::Result<Vec<u8>> {
        let (time, fps) = (self.running.time.unwrap_or(1.0), self.running.fps());
        Ok(capture::encode(&self.capture(|capture| capture.still(time, fps)).map_err(exit::from_capture)?))
    }

    /// Replaces `output` with all that `record` writes, or with nothing.
    pub fn stream(
        &self,
        output: &Output,
        record: impl FnOnce(Capture<'_>, &mut Pending) -> Result<(), CaptureError>,
    ) -> anyhow::Result<()> {
        let mut pending = output.begin()?;
        match self.capture(|capture| record(capture, &mut pending)) {
            Ok(()) => pending.commit(),
            Err(CaptureError::Write(error)) => Err(error).context(output.failure()),
            Err(error) => Err(exit::from_capture(error)),
        }
    }

    /// Each file is whole. Those that are finished stay if a later one fails, so that a job can be resumed.
    fn numbered(&self, clip: &Clip, pattern: &Pattern, purpose: Purpose<'_>) -> anyhow::Result<()> {
        let output = |number| Output::named(&pattern.path(number), purpose);
        output(clip.frames().start)?.for_binary()?;
        clip.frames().try_for_each(|number| output(number).map(drop))?;
        let save = |number, file: &[u8]| {
            let written = output(number).and_then(|output| output.write(file));
            written.map_err(|error| io::Error::other(format!("{error:#}")))
        };
        self.capture(|capture| capture.pngs(clip, save)).map_err(exit::from_capture)
    }

    fn video(
        &self,
        clip: &Clip,
        format: VideoFormat,
        audio: Option<&Path>,
        output: &Output,
    ) -> anyhow::Result<()> {
        /// Browsers show a GIF's frame for a tenth of a second if it asks for less than a fiftieth.
        const GIF_RATE: f64 = 50.0;

        if let Some(audio) = audio {
            audio.metadata().with_context(|| format!("cannot read {}", audio.display()))?;
        }
        let pending = output.begin()?;
        let mut video = Video::new(format, pending.path().context("a video needs a file")?);
        video.audio = audio.map(Into::into);
        let stopper = video.stopper();
        let _undo = interrupt::unfinished().add(move || stopper.stop());
        let said = self.capture(|capture| capture.video(clip, &video)).map_err(exit::from_capture)?;
        pending.commit()?;

        if !said.is_empty() {
            terminal::warning(&format!("ffmpeg says: {said}"));
        }
        let (size, padded) = (self.target.size, format.padded(self.target.size));
        if padded != size {
            terminal::warning(&format!(
                "H.264 needs even sides, so {size} was padded to {padded} with black"
            ));
        }
        if format == VideoFormat::Gif && clip.rate() > GIF_RATE {
            terminal::warning(&format!(
                "browsers slow down a GIF of over {GIF_RATE} frames a second; `--every` keeps fewer"
            ));
        }
        Ok(())
    }

    /// Opens a device for `work`, and shows its progress.
    fn capture<T>(
        &self,
        work: impl FnOnce(Capture<'_>) -> Result<T, CaptureError>,
    ) -> Result<T, CaptureError> {
        let (gpu, bar) = (self.running.gpu(self.program)?, Bar::new());
        let capture =
            Capture::new(&gpu, self.program, self.target.size).with_budget(self.target.memory_budget);
        work(capture.with_progress(&|progress| bar.update(progress)))
    }
}
