//! Tracks: the sound that plays by the program's clock.

use super::declare::form;
use super::{Blob, Buffer, ComputePipeline, Forms, Id, Invalid, Program};
use crate::limits::{DURATION, LAYER_DEPTH, TRACK_SAMPLES, TRACKS};

/// Samples a second, of all sound.
pub const SAMPLE_RATE: u32 = 44_100;

form! {
    /// A sound that plays from time 0, for a program that wants the samples themselves; `audio` expands to
    /// one. It needs `:file` or `:pipeline`.
    Track {
        name: String = String::new(),
        /// A sound file.
        file: Option<Id<Blob>> [compressed] = None,
        /// Computes the samples, with `:layout auto` and workgroups of 64. Binding 0 of group 0 is a storage
        /// `array<vec2f>` to fill. Binding 1 is a uniform `i32`, the number of the first sample. That may be
        /// negative, and the last may lie past the end, which the pipeline must loop or silence.
        pipeline: Option<Id<ComputePipeline>> = None,
        /// The length of a pipeline's sound, at 44,100 samples a second.
        samples: u32 [inferred, range(1, TRACK_SAMPLES)],
        repeats: bool [named("loop"), like("audio")] = true,
        volume: f32 [range(0, 100), like("audio")] = 1.0,
        /// How many decoded samples to discard from the start of its file, such as the encoder's delay.
        lead: u32 [derived, range(0, TRACK_SAMPLES)] = 0,
        /// How many to discard from the end.
        tail: u32 [derived, range(0, TRACK_SAMPLES)] = 0,
        /// The clocks of the layers that it lies in, outermost first, but for those that change nothing.
        clocks: Vec<TrackClock> [derived, count(0, LAYER_DEPTH)] = Vec::new(),
    }

    /// How the time of a layer follows from that of the piece around it.
    TrackClock {
        /// The times from and up to which it runs. Its own time starts there.
        during: Option<[f64; 2]> [at_least(0)] = None,
        /// The seconds after which its own time starts again.
        period: Option<f64> [within(*DURATION.start(), *DURATION.end())] = None,
    }

    /// Copies the 2,048 samples of a track that lead up to the draw's time.
    CopySamples {
        /// The track to read.
        track: Id<Track>,
        /// Takes them as 16,384 bytes of `vec2f`. It needs the usage `copy-dst`.
        buffer: Id<Buffer>,
    }
}

impl CopySamples {
    pub const COUNT: usize = 2048;
    /// Each sample is a `vec2f`.
    pub const BYTES: u64 = Self::COUNT as u64 * 8;
}

/// The number of the sample that starts at `time`, in seconds.
pub fn sample_at(time: f64) -> i64 {
    // The bound keeps sums of such numbers from overflowing.
    (time * f64::from(SAMPLE_RATE)).round().clamp(-1e18, 1e18) as i64
}

/// A run of the clock's samples, over which a track either plays straight on or is not heard.
pub struct Stretch {
    /// The track's sample at its start; `None` if it is not heard.
    pub first: Option<i64>,
    pub length: i64,
}

impl Track {
    /// Maps the sample `first` of the clock to a position in the track that fits an `i32`. A looping track wraps
    /// round, and any other stops at its end.
    pub fn reduce(&self, first: i64) -> i32 {
        let length = i64::from(self.samples);
        let reduced = if first >= 0 && self.repeats { first % length } else { first.min(length) };
        reduced.max(-i64::from(TRACK_SAMPLES)) as i32
    }
}

impl Forms {
    /// The track that a host may replace: the first that follows the program's own clock.
    #[cfg(feature = "sound")]
    pub fn first_audio(&self) -> Option<Id<Track>> {
        self.tracks.ids().find(|id| self[*id].clocks.is_empty())
    }

    /// The clocks between the program's and a track's, outermost first.
    fn clocks(&self, track: &Track) -> impl DoubleEndedIterator<Item = TrackClock> {
        let own = TrackClock { during: None, period: self.timeline.period() };
        std::iter::once(own).chain(track.clocks.iter().cloned())
    }

    /// What a track plays from the sample `played` on, up to the next cut or loop of a timeline.
    pub fn stretch(&self, track: &Track, played: i64) -> Stretch {
        if played < 0 {
            return Stretch { first: None, length: played.saturating_neg() };
        }
        let (mut sample, mut length) = (played, i64::MAX);
        for TrackClock { during, period } in self.clocks(track) {
            if let Some([start, end]) = during.map(|span| span.map(sample_at)) {
                if !(start..end).contains(&sample) {
                    return Stretch {
                        first: None,
                        length: if sample < start { length.min(start - sample) } else { length },
                    };
                }
                length = length.min(end - sample);
                sample -= start;
            }
            if let Some(period) = period.map(sample_at) {
                sample %= period;
                length = length.min(period - sample);
            }
        }
        Stretch { first: Some(sample), length }
    }

    /// Verifies the number of tracks, and that each has one source.
    pub fn check_tracks(&self) -> Result<(), Invalid> {
        for (id, track) in self.tracks.entries() {
            if id.index() == TRACKS {
                return Err(Invalid::new(self, id, format!("it passes the limit of {TRACKS} sounds")));
            }
            if track.file.is_some() == track.pipeline.is_some() {
                return Err(Invalid::new(self, id, "it needs either `:file` or `:pipeline`"));
            }
        }
        Ok(())
    }
}

impl Program {
    /// The time in seconds by which each of its sounds has played once, if it has any.
    pub fn sound_duration(&self) -> Option<f64> {
        let outside = |end: i64, TrackClock { during, period }| {
            let end = period.map_or(end, |period| end.min(sample_at(period)));
            during.map_or(end, |[start, stop]| (sample_at(start) + end).min(sample_at(stop)))
        };
        let end = |track: &Track| self.forms().clocks(track).rfold(track.samples.into(), outside);
        let tracks = self.forms().tracks.entries().filter(|(id, _)| !self.forms().is_idle(*id));
        Some(tracks.map(|(_, track)| end(track)).max()? as f64 / f64::from(SAMPLE_RATE))
    }

    /// This program with only the forms that its sound needs.
    #[cfg(all(feature = "capture", feature = "compiler"))]
    pub(crate) fn sound_alone(&self) -> Result<Self, Invalid> {
        let reached = self.forms().reached(self.forms().tracks.ids().map(Into::into));
        self.with_forms(Forms { settings: Vec::new(), ..self.forms().retain(|id| reached.contains(&id)) })
    }

    /// Whether it sounds just as `earlier`, another version of it, does.
    #[cfg(feature = "window")]
    pub(crate) fn sounds_like(&self, earlier: &Self) -> bool {
        let (old, new) = (earlier.forms(), self.forms());
        let is_unchanged =
            |matching: super::Matching| new.tracks.ids().all(|id| matching.unchanged(id).is_some());
        old.tracks.len() == new.tracks.len()
            && old.timeline.period() == new.timeline.period()
            && (new.tracks.is_empty() || is_unchanged(super::Matching::new(old, new)))
    }
}
