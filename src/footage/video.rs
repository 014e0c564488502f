//! A file that ffmpeg reads: its stream of video, the times of its frames, and its sound.

use std::path::{Path, PathBuf};

use super::error::FootageError;
use super::pace::Pace;
use super::probe::{Entries, Packets, Probe};
use super::sound::Track;
use super::stream::Stream;
use crate::ffmpeg::{Options, Outcome};
use crate::formats::Format;

/// The rate of a stream that states none, which is ffmpeg's default too.
const DEFAULT_RATE: f64 = 25.0;

pub struct Video {
    pub path: PathBuf,
    pub name: String,
    pub stream: Stream,
    /// Its first frame is at time 0, wherever the container's clock starts.
    pub pace: Pace,
    pub frame_count: u64,
    /// When each frame starts on the container's clock. It is empty if the container does not say.
    pub stamps: Vec<i64>,
    /// The seconds in a tick of that clock.
    pub tick: f64,
    /// Whether it is an MPEG stream, which has no index, and may have been cut at any byte.
    pub is_broadcast: bool,
    /// Whether it is an image file with one frame.
    pub is_still: bool,
    pub track: Option<Track>,
}

impl Video {
    /// `format` is what the file's first bytes say that it is.
    pub fn open(path: &Path, name: &str, format: Option<Format>) -> Result<Self, FootageError> {
        let (mut probe, outcome) = Probe::run(name, true, |command| _ = command.footage(path))?;
        check(name, format, &outcome)?;
        let stream = Stream::choose(&probe).map_err(|problem| FootageError::unusable(name, problem))?;
        let mut packets = probe.packets.remove(&stream.index).unwrap_or_default();
        let entries = &probe.streams[&stream.index];
        let frame_count = packets.starts.len() as u64 + packets.untimed;
        if frame_count == 0 {
            return Err(FootageError::unusable(name, "it has no frames"));
        }
        if packets.untimed > 0 {
            packets.starts.clear();
        }
        let tick = entries.ratio("time_base").unwrap_or(1.0);
        let pace = pace(entries, &packets, tick);
        let origin = packets.starts.first().map(|first| *first as f64 * tick);
        let origin = origin.or(entries.number("start_time")).unwrap_or(0.0);
        Ok(Self {
            track: Track::choose(path, &probe, origin, pace.time_of(frame_count)),
            path: path.into(),
            name: name.into(),
            stream,
            pace,
            frame_count,
            stamps: packets.starts,
            tick,
            is_broadcast: matches!(&*probe.container, "mpegts" | "mpeg"),
            is_still: frame_count == 1
                && (format.is_some_and(Format::is_picture) || probe.container.ends_with("_pipe")),
        })
    }
}

/// Refuses a file that ffprobe could not read to its end.
fn check(name: &str, format: Option<Format>, outcome: &Outcome) -> Result<(), FootageError> {
    let says = |words: &str| outcome.messages.contains(words);
    // ffprobe exits with 0 for a file that ends too soon, and an MP4 that does may lack its index altogether.
    if ["partial file", "ended prematurely", "moov atom not found"].into_iter().any(says) {
        return Err(FootageError::unusable(name, "it is damaged: it is cut short"));
    }
    match format {
        _ if outcome.is_success => Ok(()),
        Some(Format::MP4 | Format::WEBM | Format::GIF | Format::PNG) => {
            Err(FootageError::damaged(name, outcome))
        }
        None | Some(Format::BINARY) => {
            Err(FootageError::unusable(name, "it is not an image or a video of a kind that pngine reads"))
        }
        Some(format) => {
            Err(FootageError::unusable(name, format!("this is {format}, which cannot be used as footage")))
        }
    }
}

fn pace(stream: &Entries, packets: &Packets, tick: f64) -> Pace {
    /// No container's clock is so coarse that it moves the frames of a constant rate by more seconds than this.
    const MOST_ROUNDING: f64 = 0.002;

    let stated: Vec<_> =
        ["r_frame_rate", "avg_frame_rate"].iter().filter_map(|key| stream.ratio(key)).collect();
    let average = stated.last().copied().unwrap_or(DEFAULT_RATE);
    let Some(&first) = packets.starts.first() else { return average.into() };
    let times: Vec<_> = packets.starts.iter().map(|start| start.abs_diff(first) as f64 * tick).collect();
    let last = match (packets.last, &times[..]) {
        (Some((_, length @ 1..)), _) => length as f64 * tick,
        (_, [.., before, last]) => last - before,
        _ => average.recip(),
    };
    // A rate that was measured with a coarse clock is near a whole number, or near NTSC's 1000/1001 of one.
    let standard = |rate: &f64| [rate.round(), (rate * 1.001).round() * 1000.0 / 1001.0];
    let mut rates: Vec<_> = stated.iter().flat_map(standard).chain(stated.iter().copied()).collect();
    // Over a few frames several rates may fit, and then the one that is nearest to the stated rate is right.
    let is_close = |rate: &f64| stated.iter().any(|stated| (rate / stated - 1.0).abs() < 4e-4);
    rates.retain(is_close);
    // ffmpeg rounds each of an APNG's delays, so their errors add up.
    let drift = if stream.text("codec_name") == "apng" { tick } else { 0.0 };
    Pace::fit(times, last, &rates, |frame| tick.min(MOST_ROUNDING) + frame * drift)
}
