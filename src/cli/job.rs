//! Draws a program with no window, for the verbs that write pictures.

use std::io;
use std::path::Path;
use std::sync::{Mutex, Once};

use anyhow::Context;
use bytesize::ByteSize;

use super::flags::{Recording, Running};
use super::mastering::Mastering;
use super::output::{Output, Pending};
use super::pattern::Pattern;
use super::progress::Bar;
use super::replace::{Purpose, Sources};
use super::{exit, interrupt, terminal};
use crate::capture::{
    Batch, Capture, CaptureError, Clip, Depth, Fitted, GIF_RATE, RgbaImage, StillFormat, Video, VideoFormat,
    apng_rate,
};
use crate::engine::Date;
use crate::footage::{self, Footage, Pace};
use crate::{EngineError, Gpu, Program, Target};

/// A program to be drawn as the flags say.
pub struct Job<'a> {
    pub program: &'a Program,
    pub target: Target,
    pub running: &'a Running,
    pub recording: &'a Recording,
    pub mastering: Mastering,
    /// The footage for each named input.
    pub footage: &'a [(String, Footage)],
    /// What is drawn in place of the canvas.
    pub shown: Option<&'a str>,
    /// A device that was opened ahead of time. The first capture takes it, so that it is closed when that ends.
    pub opened: Option<&'a Mutex<Option<Gpu>>>,
}

impl<'a> Job<'a> {
    /// A job with no footage.
    pub fn new(program: &'a Program, target: Target, running: &'a Running, recording: &'a Recording) -> Self {
        Self {
            program,
            target,
            running,
            recording,
            mastering: Mastering::default(),
            footage: &[],
            shown: None,
            opened: None,
        }
    }

    /// The still at `--time`.
    pub fn still(&self) -> anyhow::Result<RgbaImage> {
        self.still_on(&self.gpu()?)
    }

    /// As [`Self::still`], on a device that is open already.
    pub fn still_on(&self, gpu: &Gpu) -> anyhow::Result<RgbaImage> {
        self.capture_on(gpu, |capture| capture.still(self.running.still_time(), self.pace()))
            .map_err(exit::from_capture)
    }

    /// Writes the still at `--time`.
    pub fn write_still(&self, format: StillFormat, output: &Output) -> anyhow::Result<()> {
        self.stream(output, |capture, out| {
            capture.write_still(self.running.still_time(), self.pace(), format, out)
        })
    }

    /// The file of the still at `--time`, as one of a batch, which shows its own progress.
    pub fn still_in(&self, gpu: &Gpu, batch: &Batch, format: StillFormat) -> anyhow::Result<Vec<u8>> {
        let (capture, mut file) = (self.configure(gpu).in_batch(batch), Vec::new());
        capture
            .write_still(self.running.still_time(), self.pace(), format, &mut file)
            .map_err(exit::from_capture)?;
        Ok(file)
    }

    fn pace(&self) -> Pace {
        self.running.pace(self.program, footage::leading(self.footage))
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

    /// Writes a PNG or an EXR for each frame. Finished files stay if a later one fails, so that a job can be resumed.
    pub fn numbered(
        &self,
        clip: &Clip,
        pattern: &Pattern,
        format: StillFormat,
        purpose: Purpose<'_>,
    ) -> anyhow::Result<()> {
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
        let record = |capture: Capture<'_>| match format {
            StillFormat::Exr => capture.exrs(clip, save),
            _ => capture.pngs(clip, save),
        };
        self.capture(record).map_err(exit::from_capture)
    }

    /// Writes an APNG. One for a pipe plays once, since it most often goes to ffmpeg. One for a file loops.
    pub fn apng(&self, clip: &Clip, output: &Output) -> anyhow::Result<()> {
        if let Some(bytes) = self.mastering.room() {
            return write_fitted(self.capture(|capture| capture.apng_within(clip, bytes)), output);
        }
        if is_pipe(output) {
            return self.stream(output, |capture, out| capture.apng_once(clip, out));
        }
        self.stream(output, |capture, out| capture.apng(clip, out))?;
        warn_of_apng_rate(clip);
        Ok(())
    }

    pub fn gif(&self, clip: &Clip, output: &Output) -> anyhow::Result<()> {
        if let Some(bytes) = self.mastering.room() {
            return write_fitted(self.capture(|capture| capture.gif_within(clip, bytes)), output);
        }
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
        video.crf = self.mastering.crf;
        let stopper = video.stopper();
        let _undo = interrupt::unfinished().add(move || stopper.stop());
        let encoding = self.capture(|capture| capture.feed_ffmpeg(clip, &video));
        let said = encoding.and_then(|encoding| encoding.finish()).map_err(exit::from_capture)?;
        pending.commit()?;

        if !said.is_empty() {
            terminal::warning(&format!("ffmpeg says: {said}"));
        }
        if format == VideoFormat::WebM
            && self.mastering.depth == Some(Depth::Sixteen)
            && self.program.is_premultiplied()
        {
            terminal::warning("a WebM with alpha has only 8 bits a channel; a .mov has alpha and 10");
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
        let capture = Capture::new(gpu, self.program, self.target.size)
            .with_budget(self.target.memory_budget)
            .with_supersampling(self.recording.supersample)
            .with_motion_blur(self.recording.motion_blur)
            .with_date(self.recording.date.map_or(Date::DEFAULT, Date::from_civil))
            .with_footage(self.footage)
            .with_shallow_report(&warn_of_shallow_textures)
            .showing(self.shown);
        self.mastering.configure(capture)
    }
}

/// Warns only once, though each image of a folder reports the same.
fn warn_of_shallow_textures(textures: &[String]) {
    static WARNED: Once = Once::new();

    let [first, others @ ..] = textures else { return };
    let others = if others.is_empty() { String::new() } else { format!(", as do {} more", others.len()) };
    WARNED.call_once(|| {
        terminal::warning(&format!("{first} keeps its 8 bits a channel{others}"));
        terminal::note("  = hint: docs/masters.md says what cannot have more, under \"More than 8 bits\"");
    });
}

/// Writes a file that was made to fit, and says what it gave up.
pub fn write_fitted(fitted: Result<Fitted, CaptureError>, output: &Output) -> anyhow::Result<()> {
    let Fitted { file, colors, rate, lacks_dither, .. } = fitted.map_err(exit::from_capture)?;
    output.write(&file)?;
    let dither = if lacks_dither { ", undithered" } else { "" };
    let colors = colors.map(|colors| format!(", with {colors} colours")).unwrap_or_default();
    let rate = rate.map(|rate| format!(" and {rate:.1} frames a second")).unwrap_or_default();
    terminal::note(&format!("{}{dither}{colors}{rate}", describe_size(output, file.len())));
    Ok(())
}

pub fn describe_size(output: &Output, bytes: usize) -> String {
    format!("{} weighs {}", output.name(), ByteSize(bytes as u64).display().si())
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
