//! Decodes a video's sound, and mixes it with a program's own.

use std::io::Read;

use super::error::FootageError;
use super::feed::Ending;
use super::track::Track;
use super::{Footage, leading};
use crate::engine::Soundtrack;
use crate::ffmpeg::{self, Options, Producer};
use crate::program::{SAMPLE_RATE, sample_at};

/// A program's sound and that of its footage. Either may be missing.
pub struct Mix {
    own: Option<Soundtrack>,
    footage: Option<Samples>,
}

impl Mix {
    /// `None` if there is no sound at all.
    pub fn new(own: Option<Soundtrack>, given: &[(String, Footage)], ending: Ending) -> Option<Self> {
        let footage = leading(given).and_then(Footage::track).cloned();
        let footage = footage.map(|track| Samples { track, loops: ending == Ending::Loop, decoder: None });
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
        let name = self.track.path.display().to_string();
        let mut ffmpeg = match self.decoder.take().filter(|(_, next)| *next == first) {
            Some((ffmpeg, _)) => ffmpeg,
            None => self.start(first).map_err(FootageError::not_started("ffmpeg", &name))?,
        };
        let mut bytes = vec![0; size_of_val(sums)];
        if ffmpeg.output.read_exact(&mut bytes).is_err() {
            return Err(FootageError::damaged(&name, &ffmpeg.finish().messages));
        }
        let samples = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        for (sum, sample) in sums.as_flattened_mut().iter_mut().zip(samples).filter(|(_, it)| it.is_finite())
        {
            *sum = (*sum + sample).clamp(-1.0, 1.0);
        }
        self.decoder = Some((ffmpeg, first + sums.len() as i64));
        Ok(())
    }

    fn start(&self, first: i64) -> std::io::Result<Producer> {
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
