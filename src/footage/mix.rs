//! Decodes a video's sound, and mixes it with a program's own.

use std::io::{self, Read};

use super::error::FootageError;
use super::feed::Ending;
use super::track::Track;
use super::{Footage, leading};
use crate::engine::Soundtrack;
use crate::ffmpeg::{self, Options, Producer};
use crate::program::{SAMPLE_RATE, sample_at};

/// A loop of up to this many seconds is kept in memory, so that no lap waits for another ffmpeg to start.
const KEPT_SECONDS: f64 = 30.0;
/// A jump ahead of up to this many seconds is read through. If ffmpeg is slow to start, the clock has moved on by the
/// time that it has, and starting another would never catch up.
const SKIPPED_SECONDS: f64 = 30.0;

/// A program's sound and that of its footage. Either may be missing.
pub struct Mix {
    own: Option<Soundtrack>,
    footage: Option<Samples>,
}

impl Mix {
    /// `None` if there is no sound at all.
    pub fn new(own: Option<Soundtrack>, given: &[(String, Footage)], ending: Ending) -> Option<Self> {
        let footage = leading(given).and_then(Footage::track).cloned();
        let loops = ending == Ending::Loop;
        let footage = footage.map(|track| Samples { track, loops, decoder: None, kept: Vec::new() });
        (own.is_some() || footage.is_some()).then_some(Self { own, footage })
    }

    /// As [`Soundtrack::read`].
    pub fn read(&mut self, first: i64, samples: &mut [[f32; 2]]) -> Result<(), FootageError> {
        match &mut self.own {
            Some(own) => own.read(first, samples)?,
            None => samples.fill([0.0; 2]),
        }
        self.footage.as_mut().map_or(Ok(()), |footage| footage.add(first, samples))
    }
}

/// A track as stereo samples at the program's rate.
struct Samples {
    track: Track,
    loops: bool,
    /// ffmpeg, and the number of the sample that it gives next.
    decoder: Option<(Producer, i64)>,
    /// A short loop from its start, as far as it has been decoded.
    kept: Vec<[f32; 2]>,
}

impl Samples {
    /// Adds the samples from `first` on to `sums`.
    fn add(&mut self, first: i64, sums: &mut [[f32; 2]]) -> Result<(), FootageError> {
        let (end, length) = (first + sums.len() as i64, self.track.length);
        let mut at = first.max(0);
        let mut lap = if self.loops { (at as f64 / f64::from(SAMPLE_RATE) / length).floor() } else { 0.0 };
        while at < end {
            // Each lap starts where its pictures do, so that rounding does not build up.
            let [lap_start, lap_end] = [lap, lap + 1.0].map(|lap| sample_at(lap * length));
            let until = lap_end.clamp(at, end);
            self.add_within(at - lap_start, &mut sums[(at - first) as usize..(until - first) as usize])?;
            if !self.loops || lap_end == lap_start {
                break;
            }
            (at, lap) = (until, lap + 1.0);
        }
        Ok(())
    }

    fn add_within(&mut self, first: i64, sums: &mut [[f32; 2]]) -> Result<(), FootageError> {
        if sums.is_empty() {
            return Ok(());
        }
        if self.loops && self.track.length <= KEPT_SECONDS {
            let (first, known) = (first.max(0) as usize, self.kept.len());
            if first + sums.len() > known {
                let more = self.decode(known as i64, first + sums.len() - known)?;
                self.kept.extend(more);
            }
            add_to(sums, &self.kept[first..]);
        } else {
            add_to(sums, &self.decode(first, sums.len())?);
        }
        Ok(())
    }

    fn decode(&mut self, first: i64, count: usize) -> Result<Vec<[f32; 2]>, FootageError> {
        const SAMPLE_BYTES: usize = size_of::<[f32; 2]>();

        let name = self.track.path.display().to_string();
        let is_near = |next: i64| (next..=next + sample_at(SKIPPED_SECONDS)).contains(&first);
        let (mut ffmpeg, next) = match self.decoder.take().filter(|(_, next)| is_near(*next)) {
            Some(decoder) => decoder,
            None => (self.start(first).map_err(FootageError::not_started("ffmpeg", &name))?, first),
        };
        let mut skipped = (&mut ffmpeg.output).take((first - next) as u64 * SAMPLE_BYTES as u64);
        let mut bytes = vec![0; count * SAMPLE_BYTES];
        if io::copy(&mut skipped, &mut io::sink()).and_then(|_| ffmpeg.output.read_exact(&mut bytes)).is_err()
        {
            return Err(FootageError::damaged(&name, &ffmpeg.finish().messages));
        }
        self.decoder = Some((ffmpeg, first + count as i64));
        let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Ok(numbers.as_chunks().0.to_vec())
    }

    fn start(&self, first: i64) -> io::Result<Producer> {
        let Track { index, length, is_mono, .. } = self.track;
        let start = first as f64 / f64::from(SAMPLE_RATE);
        let mut command = ffmpeg::command("ffmpeg");
        self.track.add_input(command.options("-nostdin"), start);
        // Silence follows the end, so that a lap is never a sample short.
        let filters = self.track.filters(&(start..length + 1.0));
        // ffmpeg's own way from mono to stereo loses 3 dB.
        let spread = if is_mono { ",pan=stereo|c0=c0|c1=c0" } else { "" };
        command.options(&format!(
            "-map 0:{index} -af {filters}{spread} -ac 2 -ar {SAMPLE_RATE} -f f32le pipe:1"
        ));
        Producer::start(&mut command, |_| false)
    }
}

fn add_to(sums: &mut [[f32; 2]], samples: &[[f32; 2]]) {
    let pairs = sums.as_flattened_mut().iter_mut().zip(samples.as_flattened());
    for (sum, sample) in pairs.filter(|(_, sample)| sample.is_finite()) {
        *sum = (*sum + sample).clamp(-1.0, 1.0);
    }
}
