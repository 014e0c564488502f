//! Runs the user's ffmpeg: names files to it safely, collects its messages, and stops it when it is no longer wanted.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;
use std::thread::{self, JoinHandle};

use crate::limits;

/// The demuxers that may open footage. Each reads only the file that it is given, unlike those for playlists.
const DEMUXERS: &str = "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,dv,nut,ivf,yuv4mpegpipe,h264,hevc,m4v,\
                        mpegvideo,obu,gif,apng,gif_pipe,bmp_pipe,tiff_pipe,psd_pipe,qoi_pipe,dds_pipe,dpx_pipe,\
                        j2k_pipe,jpegxl_pipe,pam_pipe,pbm_pipe,pgm_pipe,ppm_pipe";

/// Builds the command line of ffmpeg or ffprobe.
pub trait Options {
    /// Adds options that are separated by spaces. None may come from a file or its name.
    fn options(&mut self, options: &str) -> &mut Self;

    /// Makes the next input start at or before that second on its own clock. The command needs `-copyts`.
    fn seek(&mut self, time: f64) -> &mut Self;

    /// Adds a file as an input that cannot lead ffmpeg to any other file or address.
    fn footage(&mut self, path: &Path) -> &mut Self;
}

impl Options for Command {
    fn options(&mut self, options: &str) -> &mut Self {
        self.args(options.split_whitespace())
    }

    fn seek(&mut self, time: f64) -> &mut Self {
        if time > 0.0 {
            self.options(&format!("-noaccurate_seek -seek_timestamp 1 -ss {time:.6}"))
        } else {
            self
        }
    }

    fn footage(&mut self, path: &Path) -> &mut Self {
        self.options("-protocol_whitelist file -format_whitelist").args([DEMUXERS, "-i"]).arg(file_url(path))
    }
}

/// A command for `ffmpeg` or `ffprobe` that prints only errors.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.options("-hide_banner -loglevel error").env("AV_LOG_FORCE_NOCOLOR", "1").stdin(Stdio::null());
    command
}

/// `path` in a form that ffmpeg cannot mistake for an option or for another protocol.
pub fn file_url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// Whether ffmpeg is version 5.1 or later. A build from git states no version, so this looks for an option of 5.1's.
pub fn is_5_1_or_later() -> bool {
    static HAS_OPTION: LazyLock<bool> = LazyLock::new(|| {
        let help = command("ffmpeg").options("-h long").output();
        help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains("\n-fps_mode"))
    });
    *HAS_OPTION
}

/// The option by which ffmpeg neither drops nor repeats a frame.
pub fn passthrough() -> &'static str {
    if is_5_1_or_later() { "-fps_mode passthrough" } else { "-vsync passthrough" }
}

/// Lets a pipe hold much of a frame, so that the processes at its ends need not take turns every 64 KiB.
#[cfg(target_os = "linux")]
pub fn widen(pipe: impl std::os::fd::AsFd) {
    /// The most that Linux allows an ordinary user by default.
    const BYTES: usize = 1 << 20;
    _ = rustix::pipe::fcntl_setpipe_size(pipe, BYTES);
}

/// Only Linux can widen a pipe.
#[cfg(not(target_os = "linux"))]
pub fn widen<T>(_pipe: T) {}

/// The last of ffmpeg's messages, without the lines that `takes` accepts. They are read as they come, so that ffmpeg
/// never waits to write them.
pub fn read_tail(messages: impl Read, mut takes: impl FnMut(&str) -> bool) -> String {
    const MOST: usize = limits::FFMPEG_MESSAGE_BYTES;

    let (mut messages, mut line, mut tail) = (BufReader::new(messages), Vec::new(), VecDeque::new());
    while messages.by_ref().take(MOST as u64).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        if !takes(&String::from_utf8_lossy(&line)) {
            tail.extend(line.iter().copied());
            tail.drain(..tail.len().saturating_sub(MOST));
        }
        line.clear();
    }
    String::from_utf8_lossy(tail.make_contiguous()).trim().replace("\r\n", "\n")
}

/// An ffmpeg or an ffprobe whose output is read. It is killed if it is dropped before its end.
pub struct Producer {
    pub output: ChildStdout,
    child: Child,
    messages: Option<JoinHandle<String>>,
}

/// How a [`Producer`] ended.
pub struct Outcome {
    pub is_success: bool,
    /// What it printed or, if it failed in silence, its exit status.
    pub messages: String,
}

impl Producer {
    /// Starts `command`. `takes` sees each line of its messages, and returns whether that is data and no message.
    pub fn start(
        command: &mut Command,
        takes: impl FnMut(&str) -> bool + Send + 'static,
    ) -> io::Result<Self> {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (output, messages) =
            child.stdout.take().zip(child.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        widen(&output);
        Ok(Self { output, child, messages: Some(thread::spawn(|| read_tail(messages, takes))) })
    }

    /// Waits for it to exit, once its output has ended.
    pub fn finish(&mut self) -> Outcome {
        let messages = self.messages.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        match self.child.wait() {
            Ok(status) if status.success() => Outcome { is_success: true, messages },
            Ok(status) if messages.is_empty() => Outcome { is_success: false, messages: status.to_string() },
            _ => Outcome { is_success: false, messages },
        }
    }
}

impl Drop for Producer {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The first of `messages`, which is the cause of the others, without the `[h264 @ 0x55d0]` that names its source.
pub fn cause(messages: &str) -> &str {
    let mut line = messages.lines().next().unwrap_or("it gave no reason");
    while let Some((_, rest)) = line.strip_prefix('[').and_then(|line| line.split_once("] ")) {
        line = rest;
    }
    line.trim()
}
