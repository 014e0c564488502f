//! MP4 and WebM, by piping raw frames to the user's ffmpeg.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::pixels::Channels;
use super::{CaptureError, Clip};
use crate::limits;
use crate::program::Size;

/// A kind of video file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VideoFormat {
    /// H.264 and AAC. A premultiplied canvas is shown over black.
    Mp4,
    /// VP9, with alpha, and Opus.
    WebM,
    /// As [`Capture::gif`](super::Capture::gif) writes it, with no sound and no need of ffmpeg.
    Gif,
}

impl VideoFormat {
    /// The size of a video of that canvas. H.264 needs even sides, and gets black at the right and bottom.
    pub fn padded(self, size: Size) -> Size {
        match self {
            Self::Mp4 => Size::new(size.width.next_multiple_of(2), size.height.next_multiple_of(2)),
            Self::WebM | Self::Gif => size,
        }
    }

    /// The options that choose the container and the codecs, separated by spaces.
    fn options(self, has_alpha: bool) -> String {
        // The values are a canvas's, which are sRGB: its primaries are BT.709's, but its transfer is its own.
        const TAGS: &str = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
                            -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

        if self == Self::Mp4 {
            return format!("-vf {TAGS} -c:v libx264 -crf 18 -c:a aac -b:a 192k -movflags +faststart -f mp4");
        }
        // Left alone, ffmpeg converts with BT.601's matrix whatever the tags say.
        let planes = if has_alpha { "yuva420p" } else { "yuv420p" };
        format!(
            "-vf scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format={planes},{TAGS} \
             -c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -cpu-used 4 -c:a libopus -b:a 160k -f webm"
        )
    }

    fn encoders(self) -> &'static str {
        if self == Self::Mp4 { "libx264" } else { "libvpx or libopus" }
    }
}

/// A video to be written by [`Capture::video`](super::Capture::video).
#[derive(Debug)]
pub struct Video {
    /// What kind of file it is, whatever its name.
    pub format: VideoFormat,
    /// The file to write or replace.
    pub path: PathBuf,
    /// A sound track for the whole run, of which the clip gets its own part. If it is short, silence follows.
    pub audio: Option<PathBuf>,
    stopper: Stopper,
}

/// Stops a video's ffmpeg from another thread, such as one that handles Ctrl-C.
#[derive(Clone, Debug, Default)]
pub struct Stopper(Arc<Mutex<Process>>);

#[derive(Debug, Default)]
struct Process {
    child: Option<Child>,
    is_stopped: bool,
}

impl Stopper {
    /// Once this returns, ffmpeg is not running and will not be started.
    pub fn stop(&self) {
        self.lock().is_stopped = true;
        self.kill();
    }

    fn kill(&self) {
        if let Some(child) = &mut self.lock().child {
            _ = child.kill();
            _ = child.wait();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Process> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts `command`, and returns its input and its messages.
    fn spawn(&self, command: &mut Command) -> Result<(ChildStdin, impl Read + use<>), CaptureError> {
        let mut process = self.lock();
        if process.is_stopped {
            return Err(CaptureError::Ffmpeg("it was stopped".into()));
        }
        let child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let child = process.child.insert(child.map_err(CaptureError::NoFfmpeg)?);
        let pipes = child.stdin.take().zip(child.stderr.take());
        pipes.ok_or_else(|| CaptureError::NoFfmpeg(io::ErrorKind::BrokenPipe.into()))
    }
}

impl Video {
    /// A video with the program's own sound, if it has any.
    pub fn new(format: VideoFormat, path: impl Into<PathBuf>) -> Self {
        Self { format, path: path.into(), audio: None, stopper: Stopper::default() }
    }

    /// A handle that stops its ffmpeg.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Starts ffmpeg on the frames that `feed` writes. `sound` is a WAV file that is as long as the clip.
    pub(super) fn encode(
        &self,
        size: Size,
        channels: Channels,
        clip: &Clip,
        sound: Option<File>,
        feed: impl FnOnce(&mut ChildStdin) -> Result<(), CaptureError>,
    ) -> Result<Encoding<'_>, CaptureError> {
        let (mut input, messages) = self.stopper.spawn(&mut self.command(size, channels, clip, sound)?)?;
        let stderr_reader = thread::spawn(|| read_tail(messages));
        match feed(&mut input) {
            // If ffmpeg has stopped reading, its own message says why.
            fed @ (Ok(()) | Err(CaptureError::Write(_))) => {
                Ok(Encoding { video: self, stderr_reader, has_all_frames: fed.is_ok() })
            }
            Err(error) => {
                self.stopper.kill();
                Err(error)
            }
        }
    }

    /// The error for the messages of an ffmpeg that has failed.
    fn explain(&self, stderr: String) -> CaptureError {
        // An option that only a missing encoder has is refused before the encoder is looked for.
        let lacks_encoder =
            ["Unknown encoder", "Unrecognized option"].iter().any(|words| stderr.contains(words));
        match &self.audio {
            _ if lacks_encoder => CaptureError::NoFfmpeg(io::Error::other(format!(
                "it was built without {}",
                self.format.encoders()
            ))),
            Some(audio) if stderr.contains("matches no streams") => CaptureError::NoSound(audio.clone()),
            _ => CaptureError::Ffmpeg(stderr),
        }
    }

    fn command(
        &self,
        size: Size,
        channels: Channels,
        clip: &Clip,
        sound: Option<File>,
    ) -> Result<Command, CaptureError> {
        /// The largest numerator or denominator that ffmpeg keeps in a frame rate.
        const MAX_RATE_TERM: u32 = 1_001_000;
        const PRE_ROLL_SECONDS: f64 = 1.0;

        let (seconds, frames) = clip.span(1, MAX_RATE_TERM)?;
        let pixels = match channels {
            Channels::Byte => "nv12",
            Channels::Rgb => "rgb24",
            Channels::Rgbx | Channels::Rgba => "rgba",
        };
        let mut command = Command::new("ffmpeg");
        let options = |command: &mut Command, options: &str| _ = command.args(options.split(' '));
        options(&mut command, "-hide_banner -nostdin -loglevel error -y -f rawvideo");
        let size = self.format.padded(size);
        options(
            &mut command,
            &format!("-pix_fmt {pixels} -s {size} -framerate {frames}/{seconds} -i pipe:0"),
        );
        if sound.is_some() {
            // The WAV file is unnamed, so that it cannot be left behind. ffmpeg reads it from its standard output,
            // which is the only spare handle that a child inherits on every system.
            options(&mut command, "-f wav -i pipe:1");
        }
        command.stdout(sound.map_or_else(Stdio::null, Stdio::from));
        if let Some(audio) = &self.audio {
            let [start, length] = [clip.frames().start, clip.frame_count()].map(|n| n as f64 / clip.rate());
            // The first packet after a seek does not decode whole, so ffmpeg seeks to a little before the start.
            let pre_roll = start.min(PRE_ROLL_SECONDS);
            if start > pre_roll {
                options(&mut command, &format!("-ss {:.6}", start - pre_roll));
            }
            // The sound may be a playlist, which must not reach the network.
            options(&mut command, "-protocol_whitelist file -i");
            command.arg(file_url(audio));
            // By default ffmpeg copies an input's tags and chapters, which may say who recorded it, and where.
            options(&mut command, "-map_metadata -1 -map_chapters -1");
            // Opus takes only these layouts, and not, for one, the 5.1 with side speakers that AC-3 has.
            let layouts = "aformat=channel_layouts=mono|stereo|quad|5.1|7.1";
            let trim =
                format!("apad,atrim=start={pre_roll:.6}:duration={length:.6},asetpts=PTS-{pre_roll:.6}/TB");
            options(&mut command, &format!("-map 0:v -map 1:a:0 -af {layouts},{trim}"));
        }
        options(&mut command, &self.format.options(channels == Channels::Rgba));
        command.arg(file_url(&self.path)).env("AV_LOG_FORCE_NOCOLOR", "1");
        Ok(command)
    }
}

/// An ffmpeg that has been given all that it will get, and may still be at work.
#[must_use]
pub(crate) struct Encoding<'a> {
    video: &'a Video,
    stderr_reader: JoinHandle<String>,
    has_all_frames: bool,
}

impl Encoding<'_> {
    /// Waits for the file, and returns ffmpeg's messages.
    pub fn finish(self) -> Result<String, CaptureError> {
        // The pipe closes when ffmpeg exits. So the wait below is brief, and does not keep the lock from a `Stopper`.
        let stderr = self.stderr_reader.join().unwrap_or_default();
        let status = self.video.stopper.lock().child.as_mut().map(Child::wait).transpose()?;
        // ffmpeg 5 exits with 0 if the disk fills as it ends the file. `-xerror` would mend that, but
        // would also refuse sound with one bad packet.
        let is_truncated =
            ["Error writing trailer", "Error closing file"].iter().any(|it| stderr.contains(it));
        let Some(status) = status else { return Ok(stderr) };
        if status.success() && self.has_all_frames && !is_truncated {
            Ok(stderr)
        } else if stderr.is_empty() {
            Err(CaptureError::Ffmpeg(status.to_string()))
        } else {
            Err(self.video.explain(stderr))
        }
    }
}

/// `path` in a form that ffmpeg cannot mistake for an option or for another protocol.
fn file_url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// The last of ffmpeg's messages. They are read as they come, so that it never waits to write them.
fn read_tail(messages: impl Read) -> String {
    let mut stderr = VecDeque::new();
    for byte in BufReader::new(messages).bytes().map_while(Result::ok) {
        if stderr.len() == limits::FFMPEG_MESSAGE_BYTES {
            stderr.pop_front();
        }
        stderr.push_back(byte);
    }
    String::from_utf8_lossy(stderr.make_contiguous()).trim().replace("\r\n", "\n")
}
