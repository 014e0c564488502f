//! MP4, WebM and QuickTime, by piping raw frames to the user's ffmpeg.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::pixels::Channels;
use super::planes::Planes;
use super::{CaptureError, Clip, matroska};
use crate::ffmpeg::{self, Options, file_url, read_tail};
use crate::footage::Track;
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
    /// ProRes 4444, with alpha, and uncompressed sound, in a QuickTime file.
    Mov,
}

impl VideoFormat {
    /// The size of a video of that canvas. H.264 needs even sides, and gets black at the right and bottom.
    pub fn padded(self, size: Size) -> Size {
        match self {
            Self::Mp4 => Size::new(size.width.next_multiple_of(2), size.height.next_multiple_of(2)),
            Self::WebM | Self::Gif | Self::Mov => size,
        }
    }

    /// The values that [`Video::crf`] may have, if the format takes one.
    pub fn crf_range(self) -> Option<RangeInclusive<u8>> {
        match self {
            Self::Mp4 => Some(0..=51),
            Self::WebM => Some(0..=63),
            Self::Gif | Self::Mov => None,
        }
    }

    /// The deepest planes that ffmpeg encodes it from, if they have more than 8 bits. VP9 with alpha has only 8.
    pub(super) fn deep_planes(self, has_alpha: bool) -> Option<Planes> {
        match self {
            Self::Mp4 => Some(Planes { bits: 10, has_alpha: false }),
            Self::WebM if !has_alpha => Some(Planes { bits: 12, has_alpha: false }),
            Self::Mov => Some(Planes { bits: 10, has_alpha: true }),
            Self::WebM | Self::Gif => None,
        }
    }

    fn sound_options(self) -> &'static str {
        match self {
            Self::Mp4 => "-c:a aac -b:a 192k",
            Self::Mov => "-c:a pcm_s24le",
            Self::WebM | Self::Gif => "-c:a libopus -b:a 160k",
        }
    }

    fn encoders(self) -> &'static str {
        match self {
            Self::Mp4 => "libx264",
            Self::Mov => "prores_ks",
            Self::WebM | Self::Gif => "libvpx or libopus",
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
    /// The constant rate factor, within [`VideoFormat::crf_range`]. A lower one gives a better and larger file. By
    /// default it is 18 for MP4, and 24 for WebM.
    pub crf: Option<u8>,
    stopper: Stopper,
}

/// What ffmpeg is given to encode.
pub(super) struct Material<'a> {
    pub size: Size,
    pub channels: Channels,
    /// What the frames have been converted to, if they are deep.
    pub planes: Option<Planes>,
    /// Whether a sample of chroma is to be the plain mean of its four pixels.
    pub keeps_chroma: bool,
    pub clip: &'a Clip,
    pub sound: Option<Sound<'a>>,
}

/// Where a video's sound comes from.
pub(super) enum Sound<'a> {
    /// A WAV file that is as long as the clip.
    Wav(File),
    /// A file in any format, for the whole run.
    File(&'a Path),
    Footage(&'a Track),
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
    /// A video with the sound of the program and its footage, if they have any.
    pub fn new(format: VideoFormat, path: impl Into<PathBuf>) -> Self {
        Self { format, path: path.into(), audio: None, crf: None, stopper: Stopper::default() }
    }

    /// A handle that stops its ffmpeg.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Starts ffmpeg on the frames that `feed` gives, with their indices, to the function that it is passed.
    pub(super) fn encode(
        &self,
        material: Material<'_>,
        feed: impl FnOnce(&mut (dyn FnMut(u64, &[u8]) -> io::Result<()> + Send)) -> Result<(), CaptureError>,
    ) -> Result<Encoding<'_>, CaptureError> {
        let (clip, size) = (material.clip, self.format.padded(material.size));
        let (_, fourcc) = material.pixel_format();
        let (mut input, messages) = self.stopper.spawn(&mut self.command(material)?)?;
        ffmpeg::widen(&input);
        let stderr_reader = thread::spawn(|| read_tail(messages, |_| false));
        let fed = feed(&mut |index, pixels| {
            if !clip.is_variable() {
                return input.write_all(pixels);
            }
            if index == 0 {
                input.write_all(&matroska::header(size, fourcc, clip.rate()))?;
            }
            matroska::write_frame(&mut input, clip.seconds_of(index), pixels)
        });
        match fed {
            // If ffmpeg has stopped reading, its own message says why.
            Ok(()) | Err(CaptureError::Write(_)) => {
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

    fn command(&self, material: Material<'_>) -> Result<Command, CaptureError> {
        /// The largest numerator or denominator that ffmpeg keeps in a frame rate.
        const MAX_RATE_TERM: u32 = 1_001_000;

        let (options, (pixels, _)) = (self.picture_options(&material), material.pixel_format());
        let Material { size, clip, sound, .. } = material;
        let mut command = ffmpeg::command("ffmpeg");
        command.options("-nostdin -y").stdout(Stdio::null());
        if clip.is_variable() {
            command.options("-probesize 32 -f matroska -i pipe:0");
        } else {
            let (seconds, frames) = clip.span(1, MAX_RATE_TERM)?;
            let size = self.format.padded(size);
            command.options(&format!(
                "-f rawvideo -pix_fmt {pixels} -s {size} -framerate {frames}/{seconds} -i pipe:0"
            ));
        }
        if let Some(sound) = sound {
            self.add_sound(&mut command, sound, clip);
        }
        if clip.is_variable() {
            self.keep_times(&mut command, clip);
        }
        // By default ffmpeg copies an input's tags and chapters, which may say who recorded it, and where.
        command.options("-map_metadata -1 -map_metadata:s -1 -map_chapters -1");
        command.options(&options).arg(file_url(&self.path));
        Ok(command)
    }

    /// The options that choose the container and the codec of the pictures, separated by spaces.
    fn picture_options(&self, material: &Material<'_>) -> String {
        // The values are a canvas's, which are sRGB: its primaries are BT.709's, but its transfer is its own.
        const TAGS: &str = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
                            -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

        let encoded = match (self.format, material.planes) {
            (VideoFormat::Mov, _) => Some("yuva444p10le".into()),
            (_, Some(planes)) => Some(format!("yuv420p{}le", planes.bits)),
            (VideoFormat::Mp4, None) => None,
            _ if material.channels == Channels::Rgba => Some("yuva420p".into()),
            _ => Some("yuv420p".into()),
        };
        // Left alone, ffmpeg converts with BT.601's matrix whatever the tags say.
        let given = if material.planes.is_some() { "in_color_matrix=bt709:in_range=tv:" } else { "" };
        let scaler = if material.keeps_chroma { "area" } else { "bicubic" };
        let conversion = encoded.map_or(String::new(), |encoded: String| {
            format!("scale={given}out_color_matrix=bt709:out_range=tv:flags={scaler}+accurate_rnd,format={encoded},")
        });
        let codec = match self.format {
            VideoFormat::Mp4 => {
                // ffmpeg's scaler puts a sample of chroma in the middle of its pixels, which is not H.264's default.
                let siting = if material.planes.is_some() { "-chroma_sample_location center" } else { "" };
                format!("libx264 -crf {} {siting} -movflags +faststart -f mp4", self.crf.unwrap_or(18))
            }
            VideoFormat::Mov => "prores_ks -profile:v 4444 -movflags +write_colr -f mov".into(),
            VideoFormat::WebM | VideoFormat::Gif => {
                format!("libvpx-vp9 -crf {} -b:v 0 -row-mt 1 -cpu-used 4 -f webm", self.crf.unwrap_or(24))
            }
        };
        format!("-vf {conversion}{TAGS} -c:v {codec}")
    }

    /// Adds the options by which each frame of a clip with a variable rate keeps its start and its length.
    fn keep_times(&self, command: &mut Command, clip: &Clip) {
        // ffmpeg 5 tells `setts` the encoder's time base but gives it times in the container's, so the two must agree.
        let ticks = if self.format == VideoFormat::WebM { 1000 } else { 90_000 };
        command.options(ffmpeg::passthrough()).options(&format!("-enc_time_base:v 1/{ticks}"));
        // A frame lasts until the next one. The encoder gives the last the usual length, however long it is held.
        if ffmpeg::is_5_1_or_later() {
            let last = clip.seconds_of(clip.frame_count() - 1);
            let (start, length) = (last.start, last.end - last.start);
            command.options(&format!(
                r"-bsf:v setts=pts=PTS:dts=DTS:duration=if(gte((PTS+1)*TB\,{start:.6})\,{length:.6}/TB\,DURATION)"
            ));
        }
    }

    /// Adds the second input, and the options that fit it to `clip`.
    fn add_sound(&self, command: &mut Command, sound: Sound<'_>, clip: &Clip) {
        const PRE_ROLL_SECONDS: f64 = 1.0;
        /// Opus takes only these layouts, and not, for one, the 5.1 with side speakers that AC-3 has.
        const LAYOUTS: &str = "aformat=channel_layouts=mono|stereo|quad|5.1|7.1";

        let seconds = clip.seconds();
        match sound {
            // The WAV file is unnamed, so that it cannot be left behind. ffmpeg reads it from its standard output,
            // which is the only spare handle that a child inherits on every system.
            Sound::Wav(file) => command.options("-f wav -i pipe:1").stdout(file),
            Sound::File(path) => {
                // The first packet after a seek does not decode whole, so ffmpeg seeks to a little before the start.
                let (pre_roll, length) = (seconds.start.min(PRE_ROLL_SECONDS), seconds.end - seconds.start);
                if seconds.start > pre_roll {
                    command.options(&format!("-ss {:.6}", seconds.start - pre_roll));
                }
                // The sound may be a playlist, which must not reach the network.
                command.options("-protocol_whitelist file -i").arg(file_url(path));
                let trim = format!(
                    "apad,atrim=start={pre_roll:.6}:duration={length:.6},asetpts=PTS-{pre_roll:.6}/TB"
                );
                command.options(&format!("-map 0:v -map 1:a:0 -af {LAYOUTS},{trim}"))
            }
            Sound::Footage(track) => {
                track.add_input(command, seconds.start);
                command.options(&format!("-map 0:v -map 1:{}", track.index));
                if self.format == VideoFormat::Mp4 && track.can_be_copied(&seconds) {
                    command.options("-c:a copy");
                    return;
                }
                command.options(&format!("-af {},{LAYOUTS}", track.filters(&seconds)))
            }
        }
        .options(self.format.sound_options());
    }
}

impl Material<'_> {
    /// ffmpeg's name for the format of the frames, and their four-character code.
    fn pixel_format(&self) -> (String, [u8; 4]) {
        match (self.planes, self.channels) {
            (Some(planes), _) => planes.pixel_format(),
            (None, Channels::Byte) => ("nv12".into(), *b"NV12"),
            (None, Channels::Rgb) => ("rgb24".into(), *b"RGB\x18"),
            (None, _) => ("rgba".into(), *b"RGBA"),
        }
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
