//! MP4, WebM and GIF, by piping raw frames to the user's ffmpeg.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::pixels::Layout;
use super::{CaptureError, Clip};
use crate::limits;
use crate::program::Size;

/// A kind of file that ffmpeg writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VideoFormat {
    /// H.264 and AAC. A premultiplied canvas is shown over black.
    Mp4,
    /// VP9, with alpha, and Opus.
    WebM,
    /// 256 colours for each frame, transparency that is all or nothing, and no sound.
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

    pub(super) fn has_alpha(self) -> bool {
        self != Self::Mp4
    }

    /// The options that choose the container and the codecs, separated by spaces.
    fn options(self, layout: Layout) -> String {
        // Left alone, ffmpeg converts with BT.601's matrix whatever the tags say.
        let bt709 = |format: &str| {
            let Size { width, height } = self.padded(layout.size);
            format!(
                "-vf pad={width}:{height},scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,\
                 format={format},setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709 \
                 -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709"
            )
        };
        match self {
            Self::Mp4 => {
                format!(
                    "{} -c:v libx264 -crf 18 -c:a aac -b:a 192k -movflags +faststart -f mp4",
                    bt709("yuv420p")
                )
            }
            Self::WebM => format!(
                "{} -c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -cpu-used 4 -c:a libopus -b:a 160k -f webm",
                bt709(if layout.channels.count() == 4 { "yuva420p" } else { "yuv420p" })
            ),
            // One palette for the whole clip would have ffmpeg hold every frame until the last.
            Self::Gif => "-vf split[a][b];[a]palettegen=stats_mode=single[p];\
                          [b][p]paletteuse=new=1:dither=bayer:bayer_scale=4 -loop 0 -f gif"
                .into(),
        }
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
        let child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let child = process.child.insert(child.map_err(CaptureError::NoFfmpeg)?);
        let pipes = child.stdin.take().zip(child.stderr.take());
        pipes.ok_or_else(|| CaptureError::NoFfmpeg(io::ErrorKind::BrokenPipe.into()))
    }
}

impl Video {
    /// A video with no sound.
    pub fn new(format: VideoFormat, path: impl Into<PathBuf>) -> Self {
        Self { format, path: path.into(), audio: None, stopper: Stopper::default() }
    }

    /// A handle that stops its ffmpeg.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Runs ffmpeg on the frames that `feed` writes, and returns its messages.
    pub(super) fn encode(
        &self,
        layout: Layout,
        clip: &Clip,
        feed: impl FnOnce(&mut ChildStdin) -> Result<(), CaptureError>,
    ) -> Result<String, CaptureError> {
        let (mut input, messages) = self.stopper.spawn(&mut self.command(layout, clip)?)?;
        let listener = thread::spawn(|| listen(messages));
        match feed(&mut input) {
            // If ffmpeg has stopped reading, then its own words say why.
            fed @ (Ok(()) | Err(CaptureError::Write(_))) => {
                drop(input);
                // Its messages end as it exits, so the wait below does not keep a stopper from the lock.
                let said = listener.join().unwrap_or_default();
                let status = self.stopper.lock().child.as_mut().map(Child::wait).transpose()?;
                // ffmpeg 5 exits with 0 if the disk fills as it ends the file. `-xerror` would mend that, but
                // would also refuse sound with one bad packet.
                let is_cut =
                    ["Error writing trailer", "Error closing file"].iter().any(|it| said.contains(it));
                match status.filter(|status| fed.is_err() || is_cut || !status.success()) {
                    None => Ok(said),
                    Some(status) if said.is_empty() => Err(CaptureError::Ffmpeg(status.to_string())),
                    Some(_) => Err(CaptureError::Ffmpeg(said)),
                }
            }
            Err(error) => {
                self.stopper.kill();
                Err(error)
            }
        }
    }

    fn command(&self, layout: Layout, clip: &Clip) -> Result<Command, CaptureError> {
        /// The largest term that ffmpeg keeps in a rate.
        const MOST: u32 = 1_001_000;

        let (seconds, frames) = clip.delay(MOST)?;
        let pixels = if layout.channels.count() == 4 { "rgba" } else { "rgb24" };
        let mut command = Command::new("ffmpeg");
        let options = |command: &mut Command, options: &str| _ = command.args(options.split(' '));
        options(&mut command, "-hide_banner -nostdin -loglevel error -y -f rawvideo");
        let size = layout.size;
        options(
            &mut command,
            &format!("-pix_fmt {pixels} -s {size} -framerate {frames}/{seconds} -i pipe:0"),
        );
        if let Some(audio) = &self.audio {
            if self.format == VideoFormat::Gif {
                return Err(CaptureError::Request("a GIF has no sound".into()));
            }
            let [start, length] = [clip.frames().start, clip.frame_count()].map(|n| n as f64 / clip.rate());
            // The sound may be a playlist, which must not reach the network.
            options(&mut command, &format!("-protocol_whitelist file -ss {start:.6} -i"));
            command.arg(file_url(audio));
            options(&mut command, &format!("-map 0:v -map 1:a:0 -af apad,atrim=duration={length:.6}"));
        }
        options(&mut command, &self.format.options(layout));
        command.arg(file_url(&self.path)).env("AV_LOG_FORCE_NOCOLOR", "1");
        Ok(command)
    }
}

/// A path that ffmpeg can take for neither an option nor another protocol.
fn file_url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// The last of ffmpeg's messages. They are read as they come, so that it never waits to write them.
fn listen(messages: impl Read) -> String {
    let mut said = VecDeque::new();
    for byte in BufReader::new(messages).bytes().map_while(Result::ok) {
        if said.len() == limits::FFMPEG_MESSAGE_BYTES {
            said.pop_front();
        }
        said.push_back(byte);
    }
    String::from_utf8_lossy(said.make_contiguous()).trim().replace("\r\n", "\n")
}
