//! A video's sound track, and the options that put it on the clock of the pictures.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::probe::Probe;
use crate::ffmpeg::Options;

/// The first packet after a seek does not decode whole, so ffmpeg seeks to this many seconds before the start.
const PRE_ROLL: f64 = 1.0;

/// The sound track of a video.
#[derive(Clone, Debug)]
pub struct Track {
    pub path: PathBuf,
    pub index: u32,
    /// How many tracks the file has.
    pub among: usize,
    /// The time of the first picture on the container's clock.
    origin: f64,
    /// The length of the pictures in seconds. Sound that goes on after them is cut off.
    pub length: f64,
    pub is_mono: bool,
    /// Whether it is AAC in an MP4 that starts and ends with the pictures.
    is_aligned_aac: bool,
}

impl Track {
    /// The default track that `probe` has found, of those that ffmpeg knows how to decode.
    pub(super) fn choose(path: &Path, probe: &Probe, origin: f64, length: f64) -> Option<Self> {
        /// An encoder fills up its last packet, which lasts less than this many seconds.
        const PACKET: f64 = 0.05;

        let mut tracks = probe.streams_of("audio");
        tracks
            .retain(|(_, track)| track.number("channels") > Some(0) && track.text("sample_fmt") != "unknown");
        let &(index, track) = tracks.first()?;
        let is_aligned_aac = probe.container.starts_with("mov,")
            && track.text("codec_name") == "aac"
            && origin == 0.0
            && track.number("start_pts") == Some(0)
            && track.number("duration").is_some_and(|own: f64| (own - length).abs() < PACKET);
        let is_mono = track.is_set("channels");
        Some(Self { path: path.into(), index, among: tracks.len(), origin, length, is_mono, is_aligned_aac })
    }

    /// Whether an MP4 of those seconds can take the track's packets as they are.
    pub fn can_be_copied(&self, seconds: &Range<f64>) -> bool {
        self.is_aligned_aac && seconds.start == 0.0 && (seconds.end - self.length).abs() < 1e-3
    }

    /// Adds the file as an input that is ready to play from `start`.
    pub fn add_input(&self, command: &mut Command, start: f64) {
        command.options("-copyts");
        if start > PRE_ROLL {
            command.seek(self.origin + start.min(self.length) - PRE_ROLL);
        }
        command.footage(&self.path);
    }

    /// The filters that give exactly those seconds of that input, with silence wherever the track has nothing.
    pub fn filters(&self, seconds: &Range<f64>) -> String {
        // Padding needs some sound to follow, so the cut to the start comes last, and the clock starts before it.
        let clock = (seconds.start.min(self.length) - PRE_ROLL).max(0.0);
        let [start, end, length] = [seconds.start, seconds.end, self.length].map(|time| time - clock);
        format!(
            "asetpts=PTS-({:.6})/TB,aresample=async=1:min_hard_comp=0.02:first_pts=0,atrim=end={length:.6},apad,\
             atrim=start={start:.6}:end={end:.6},asetpts=PTS-STARTPTS",
            self.origin + clock
        )
    }
}
