//! Has ffmpeg decode a stream, and pairs each frame with its time.
//!
//! Raw frames come through ffmpeg's standard output. They carry no times, so a filter prints each one's among the
//! messages, just before the frame is written.

use std::io::Read;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};

use super::error::FootageError;
use super::picture::{Layout, Picture};
use super::stream::Stream;
use super::video::Video;
use crate::ffmpeg::{self, Options, Outcome, Producer};

/// The filters that print a frame's time. The second prints only frames that have a key, so the first adds one.
const PRINT_TIME: &str =
    r"metadata=mode=add:key=pngine:value=1,metadata=mode=print:key=pngine:direct=1:file='pipe\:2'";

pub struct Decoder {
    ffmpeg: Producer,
    stamps: Receiver<Option<i64>>,
    layout: Layout,
    /// The first message about a frame that was damaged. ffmpeg may hide the damage and go on, even with `-xerror`.
    damage: Arc<OnceLock<String>>,
}

impl Decoder {
    /// Starts ffmpeg on the input that `input` adds. Frames before `first_stamp` are decoded but not handed over.
    pub fn start(
        name: &str,
        stream: &Stream,
        first_stamp: Option<i64>,
        input: impl FnOnce(&mut Command),
    ) -> Result<Self, FootageError> {
        let mut command = ffmpeg::command("ffmpeg");
        input(command.options("-nostdin -copyts -noautorotate").options(stream.decoder));
        let trim = first_stamp.map(|stamp| format!("trim=start_pts={stamp},")).unwrap_or_default();
        command.options(&format!("-map 0:{} -vf {trim}{},{PRINT_TIME}", stream.index, stream.filters));
        // With a coarser time base two close frames would get one time, and the muxer would complain.
        command
            .options(ffmpeg::passthrough())
            .options("-enc_time_base 1/1000000 -threads 1 -f rawvideo pipe:1");
        let (sender, stamps) = mpsc::channel();
        let damage = Arc::<OnceLock<_>>::default();
        let found = Arc::clone(&damage);
        let takes = move |line: &str| match line
            .split_once(" pts:")
            .filter(|(before, _)| before.contains("frame:"))
        {
            Some((_, rest)) => {
                _ = sender.send(rest.split_whitespace().next().and_then(|stamp| stamp.parse().ok()));
                true
            }
            None => {
                if line.contains("error while decoding") {
                    _ = found.set(line.to_owned());
                }
                line.trim_end().ends_with("pngine=1")
            }
        };
        let ffmpeg =
            Producer::start(&mut command, takes).map_err(FootageError::not_started("ffmpeg", name))?;
        Ok(Self { ffmpeg, stamps, layout: stream.layout, damage })
    }

    /// The next frame, with its start on the container's clock if it has one.
    pub fn next(&mut self) -> Option<(Option<i64>, Picture)> {
        let length = self.layout.bytes();
        let mut bytes = Vec::with_capacity(length);
        let read = self.ffmpeg.output.by_ref().take(length as u64).read_to_end(&mut bytes).ok()?;
        (read == length).then(|| (self.stamps.recv().ok().flatten(), Picture { layout: self.layout, bytes }))
    }

    pub fn finish(mut self) -> Outcome {
        self.ffmpeg.finish()
    }
}

/// Gives `deliver` the frames of `video` from the one numbered `first`, with their numbers, until it returns false.
pub fn decode(
    video: &Video,
    first: u64,
    mut deliver: impl FnMut(u64, Picture) -> bool,
) -> Result<(), FootageError> {
    /// A stream that was cut, or whose last packets hold no picture, may end this many frames early.
    const MOST_MISSING: u64 = 16;

    let first_stamp = video.stamps.get(first as usize).copied().filter(|_| first > 0);
    let mut decoder = start(video, first_stamp, first_stamp)?;
    let mut frame = decoder.next();
    // A seek may land past the frame, or on one that cannot be decoded alone. Decoding from the start is slow but sure.
    if first_stamp.is_some() && frame.as_ref().is_none_or(|(stamp, _)| *stamp > first_stamp) {
        decoder = start(video, first_stamp, None)?;
        frame = decoder.next();
    }
    let mut next = 0;
    while let Some((stamp, picture)) = frame {
        if let Some(message) = decoder.damage.get().filter(|_| !video.is_broadcast) {
            return Err(FootageError::damaged(&video.name, message));
        }
        let number = match stamp.filter(|_| !video.stamps.is_empty()) {
            Some(stamp) => video.stamps.partition_point(|start| *start <= stamp).saturating_sub(1) as u64,
            None => next,
        };
        next = number + 1;
        if (first..video.frame_count).contains(&number) && !deliver(number, picture) {
            return Ok(());
        }
        frame = decoder.next();
    }
    let outcome = decoder.finish();
    let has_ended_early = next == 0 || !video.stamps.is_empty() && next + MOST_MISSING < video.frame_count;
    if outcome.is_success && !has_ended_early {
        Ok(())
    } else {
        Err(FootageError::damaged(&video.name, &outcome.messages))
    }
}

/// The picture of an image file.
pub fn first_frame(video: &Video) -> Result<Picture, FootageError> {
    let mut first = None;
    decode(video, 0, |_, picture| first.replace(picture).is_none())?;
    first.ok_or_else(|| FootageError::unusable(&video.name, "it has no frames"))
}

fn start(video: &Video, first_stamp: Option<i64>, seek_stamp: Option<i64>) -> Result<Decoder, FootageError> {
    /// With no index, ffmpeg seeks to a time and not to a key frame, which may be this many seconds earlier.
    const KEY_FRAME_INTERVAL: f64 = 10.0;

    Decoder::start(&video.name, &video.stream, first_stamp, |command| {
        // A broadcast starts with frames that cannot be decoded. In any other file such a frame is damage.
        if !video.is_broadcast {
            command.options("-xerror");
        }
        if let Some(stamp) = seek_stamp {
            let time = stamp as f64 * video.tick - if video.is_broadcast { KEY_FRAME_INTERVAL } else { 0.0 };
            command.seek(time);
        }
        command.footage(&video.path);
    })
}
