//! Draws a program with no window, for the verbs that write pictures.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use anyhow::Context;

use super::flags::{Recording, Running};
use super::output::{Output, Pending};
use super::pattern::Pattern;
use super::progress::Bar;
use super::replace::{Purpose, Sources};
use super::{exit, interrupt, terminal};
use crate::capture::{
    self, Batch, Capture, CaptureError, Clip, GIF_RATE, RgbaImage, Video, VideoFormat, apng_rate,
};
use crate::engine::Date;
use crate::footage::{self, Footage};
use crate::{EngineError, Gpu, Program, Target};

/// A program to be drawn as the flags say.
pub struct Job<'a> {
    pub program: &'a Program,
    pub target: Target,
    pub running: &'a Running,
    pub recording: &'a Recording,
    /// The footage for each named input.
    pub footage: &'a [(String, Footage)],
    /// What is drawn in place of the canvas.
    pub shown: Option<&'a str>,
    /// A device that was opened ahead of time. The first capture takes it, so that it is closed when that ends.
    pub opened: Option<&'a Mutex<Option<Gpu>>>,
}

/// A kind of file that holds one picture.
#[derive(Clone, Copy)]
pub enum StillFormat {
    Png,
    Jpeg { quality: u8 },
}

impl StillFormat {
    pub fn encode(self, still: &RgbaImage) -> anyhow::Result<Vec<u8>> {
        match self {
            Self::Png => Ok(capture::encode(still)),
            Self::Jpeg { quality } => capture::encode_jpeg(still, quality).map_err(exit::from_capture),
        }
    }
}

impl<'a> Job<'a> {
    /// A job with no footage.
    pub fn new(program: &'a Program, target: Target, running: &'a Running, recording: &'a Recording) -> Self {
        Self { program, target, running, recording, footage: &[], shown: None, opened: None }
    }

    /// The still at `--time`.
    pub fn still(&self) -> anyhow::Result<RgbaImage> {
        self.still_on(&self.gpu()?)
    }

    /// As [`Self::still`], on a device that is open already.
    pub fn still_on(&self, gpu: &Gpu) -> anyhow::Result<RgbaImage> {
        self.capture_on(gpu, |capture| self.take_still(capture))
    }

    /// As [`Self::still_on`], as one of a batch, which shows its own progress.
    pub fn still_in(&self, gpu: &Gpu, batch: &Batch) -> anyhow::Result<RgbaImage> {
        self.take_still(self.configure(gpu).in_batch(batch))
    }

    fn take_still(&self, capture: Capture<'_>) -> anyhow::Result<RgbaImage> {
        let pace = self.running.pace(self.program, footage::leading(self.footage));
        capture.still(self.running.still_time(), pace).map_err(exit::from_capture)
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

    /// Writes a PNG for each frame. Finished files stay if a later one fails, so that a job can be resumed.
    pub fn numbered(&self, clip: &Clip, pattern: &Pattern, purpose: Purpose<'_>) -> anyhow::Result<()> {
        let sources = Sources::new(purpose.inputs);
        let output = |number| {
            let path = pattern.path(number);
            Output::named(&path, sources.guard(&path, purpose))
        };
        output(clip.frames().start)?.for_binary()?;
        clip.frames().try_for_each(|number| output(number).map(drop))?;
        let save = |number, file: &[u8]| {
            let written = output(number).and_then(|output| output.write(file));
            written.map_err(|error| io::Error::other(format!("{error:#}")))
        };
        self.capture(|capture| capture.pngs(clip, save)).map_err(exit::from_capture)
    }

    /// Writes an APNG. One for a pipe plays once, since it most often goes to ffmpeg. One for a file loops.
    pub fn apng(&self, clip: &Clip, output: &Output) -> anyhow::Result<()> {
        if is_pipe(output) {
            return self.stream(output, |capture, out| capture.apng_once(clip, out));
        }
        self.stream(output, |capture, out| capture.apng(clip, out))?;
        warn_of_apng_rate(clip);
        Ok(())
    }

    pub fn gif(&self, clip: &Clip, output: &Output) -> anyhow::Result<()> {
        self.stream(output, |capture, out| capture.gif(clip, out))?;
        if clip.rate() > GIF_RATE {
            terminal::warning(&format!(
                "browsers slow down a faster GIF, so this keeps {GIF_RATE} frames a second"
            ));
        }
        Ok(())
    }

    pub fn video(
        &self,
        clip: &Clip,
        format: VideoFormat,
        audio: Option<&Path>,
        output: &Output,
    ) -> anyhow::Result<()> {
        if let Some(audio) = audio {
            audio.metadata().with_context(|| format!("cannot read {}", audio.display()))?;
        }
        let pending = output.begin()?;
        let mut video = Video::new(format, pending.path().context("a video needs a file")?);
        video.audio = audio.map(Into::into);
        let stopper = video.stopper();
        let _undo = interrupt::unfinished().add(move || stopper.stop());
        let encoding = self.capture(|capture| capture.feed_ffmpeg(clip, &video));
        let said = encoding.and_then(|encoding| encoding.finish()).map_err(exit::from_capture)?;
        pending.commit()?;

        if !said.is_empty() {
            terminal::warning(&format!("ffmpeg says: {said}"));
        }
        let size = self.target.size;
        let padded = format.padded(self.target.size);
        if padded != size {
            terminal::warning(&format!(
                "H.264 needs even sides, so {size} was padded to {padded} with black"
            ));
        }
        Ok(())
    }

    /// Opens a device for `work`, and shows its progress.
    pub fn capture<T>(
        &self,
        work: impl FnOnce(Capture<'_>) -> Result<T, CaptureError>,
    ) -> Result<T, CaptureError> {
        self.capture_on(&self.gpu()?, work)
    }

    /// A device for the program, with no window.
    pub fn gpu(&self) -> Result<Gpu, EngineError> {
        let opened = self.opened.and_then(|opened| opened.lock().ok()?.take());
        opened.map_or_else(|| self.running.gpu(self.program), Ok)
    }

    fn capture_on<T>(&self, gpu: &Gpu, work: impl FnOnce(Capture<'_>) -> T) -> T {
        let bar = Bar::new();
        work(self.configure(gpu).with_progress(&|progress| bar.update(progress)))
    }

    fn configure<'c>(&'c self, gpu: &'c Gpu) -> Capture<'c> {
        Capture::new(gpu, self.program, self.target.size)
            .with_budget(self.target.memory_budget)
            .with_supersampling(self.recording.supersample)
            .with_motion_blur(self.recording.motion_blur)
            .with_date(self.recording.date.map_or(Date::DEFAULT, Date::from_civil))
            .with_footage(self.footage)
            .showing(self.shown)
    }
}

/// Says so if a looping APNG of `clip` leaves frames out.
pub fn warn_of_apng_rate(clip: &Clip) {
    let rate = apng_rate(clip);
    if rate < clip.rate() {
        terminal::warning(&format!(
            "browsers slow down a faster APNG, so this keeps {rate:.0} frames a second; \
             a video, a pipe or numbered PNGs keep them all"
        ));
    }
}

/// Whether `output` is anything but a plain file, which standard output may be too.
fn is_pipe(output: &Output) -> bool {
    let metadata = match output.path() {
        Some(path) => path.metadata(),
        // Windows describes a pipe as a plain file.
        None if cfg!(windows) => return true,
        None => same_file::Handle::stdout().and_then(|stdout| stdout.as_file().metadata()),
    };
    metadata.is_ok_and(|metadata| !metadata.is_file())
}
