//! A file that ffmpeg reads: its stream of video, the times of its frames, and its sound.

use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::error::FootageError;
use super::pace::Pace;
use super::probe::{Entries, Packets, Probe};
use super::stream::Stream;
use super::track::Track;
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
        if format == Some(Format::GIF) {
            // From version 7, ffmpeg lists a comment at the end as one more packet.
            packets.starts.truncate(count_gif_frames(path, name)?.unwrap_or(usize::MAX));
        }
        if probe.container.starts_with("matroska") {
            // Such a frame lies before the start of a video that was cut, and cannot be decoded.
            packets.untimed = 0;
        }
        let frame_count = packets.starts.len() as u64 + packets.untimed;
        if frame_count == 0 {
            return Err(FootageError::unusable(name, "it has no frames"));
        }
        if packets.untimed > 0 {
            packets.starts.clear();
        }
        let tick = entries.ratio("time_base").unwrap_or(1.0);
        let is_broadcast = matches!(&*probe.container, "mpegts" | "mpeg");
        if is_broadcast {
            check_clock(name, &packets.decodings, tick)?;
        }
        let has_all_decodings =
            packets.decodings.len() as u64 == frame_count && packets.decodings.is_sorted_by(|a, b| a < b);
        let pace = if !packets.starts.is_empty() {
            pace(entries, &packets.starts, packets.last, tick)
        } else if has_all_decodings && !is_bare(&probe) {
            // An AVI or a DVD has these times alone. They keep the gaps of dropped frames, and so the sound in step.
            pace(entries, &packets.decodings, None, tick)
        } else {
            stated_rate(&probe, entries, &packets, tick).into()
        };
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
            is_broadcast,
            is_still: frame_count == 1
                && (format.is_some_and(Format::is_picture) || probe.container.ends_with("_pipe")),
        })
    }
}

/// Refuses a file that ffprobe could not read to its end.
fn check(name: &str, format: Option<Format>, outcome: &Outcome) -> Result<(), FootageError> {
    let says = |words: &str| outcome.messages.contains(words);
    // ffprobe exits with 0 for a file that ends too soon, and an MP4 that does may lack its index altogether.
    if says("partial file")
        || says("ended prematurely")
        || format == Some(Format::MP4) && says("moov atom not found")
    {
        return Err(FootageError::cut_short(name));
    }
    match format {
        _ if outcome.is_success => Ok(()),
        Some(Format::MP4 | Format::WEBM | Format::GIF | Format::PNG) => {
            Err(FootageError::damaged(name, &outcome.messages))
        }
        None | Some(Format::BINARY) => {
            Err(FootageError::unusable(name, "it is not an image or a video of a kind that pngine reads"))
        }
        Some(format) => {
            Err(FootageError::unusable(name, format!("this is {format}, which cannot be used as footage")))
        }
    }
}

/// Refuses an MPEG stream whose clock jumps. Frames would be lost where it goes back, and one held where it leaps on.
fn check_clock(name: &str, decodings: &[i64], tick: f64) -> Result<(), FootageError> {
    /// The seconds from one frame to the next that reordering or a lost signal can account for.
    const STEPS: RangeInclusive<f64> = -0.5..=60.0;

    let seconds = |from: i64, to: i64| to.saturating_sub(from) as f64 * tick;
    let Some(jump) = decodings.windows(2).find(|pair| !STEPS.contains(&seconds(pair[0], pair[1]))) else {
        return Ok(());
    };
    let problem = format!(
        "its clock jumps after {:.1} s, as it does where recordings were joined; \
         `ffmpeg -i FILE -c copy whole.mkv` mends that",
        seconds(decodings[0], jump[0])
    );
    Err(FootageError::unusable(name, problem))
}

/// Refuses a GIF that is cut short, which ffmpeg would take for a shorter one. `None` if only ffmpeg can read it.
fn count_gif_frames(path: &Path, name: &str) -> Result<Option<usize>, FootageError> {
    let count = || {
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        let frames = options.read_info(File::open(path)?)?;
        frames.into_iter().try_fold(0, |count, frame| frame.map(|_| count + 1))
    };
    match count() {
        Err(gif::DecodingError::UnexpectedEof) => Err(FootageError::cut_short(name)),
        counted => Ok(counted.ok()),
    }
}

/// The rates that ffprobe gives a stream. Either may count fields rather than frames.
fn rates(stream: &Entries) -> impl Iterator<Item = f64> {
    ["r_frame_rate", "avg_frame_rate"].into_iter().filter_map(|key| stream.ratio(key))
}

/// Whether it is H.264 or HEVC with no container.
fn is_bare(probe: &Probe) -> bool {
    matches!(&*probe.container, "h264" | "hevc")
}

/// The rate of a stream whose frames have no times.
fn stated_rate(probe: &Probe, stream: &Entries, packets: &Packets, tick: f64) -> f64 {
    // With no container, what ffprobe calls the rate differs from one version to the next.
    if is_bare(probe) && packets.untimed_length > 0 {
        return (packets.untimed_length as f64 * tick).recip();
    }
    rates(stream).reduce(f64::min).unwrap_or(DEFAULT_RATE)
}

/// The pace of frames that have those `starts`. `last` is the start and the length of the last, if they are known.
fn pace(stream: &Entries, starts: &[i64], last: Option<(i64, i64)>, tick: f64) -> Pace {
    /// No container's clock is so coarse that it moves the frames of a constant rate by more seconds than this.
    const MOST_ROUNDING: f64 = 0.002;

    let stated: Vec<_> = rates(stream).collect();
    let times: Vec<_> = starts.iter().map(|start| start.abs_diff(starts[0]) as f64 * tick).collect();
    let last = match (last, &times[..]) {
        (Some((start, length @ 1..)), _) if starts.last() == Some(&start) => length as f64 * tick,
        (_, [.., before, last]) => last - before,
        _ => stated.last().unwrap_or(&DEFAULT_RATE).recip(),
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
