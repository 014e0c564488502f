//! Plays a track that comes from a sound file, resampled to 44,100 samples a second.

use super::decode::Decoder;
use super::resample::Resampler;
use crate::program::schema::Bytes;
use crate::program::{SAMPLE_RATE, Track};

pub struct FileTrack {
    track: Track,
    decoder: Decoder,
    resampler: Resampler,
}

impl FileTrack {
    /// The error says what is wrong with `file`, which is the track's.
    pub fn new(track: &Track, file: Bytes) -> Result<Self, String> {
        let decoder = Decoder::new(file).map_err(|error| error.to_string())?;
        Ok(Self { track: track.clone(), resampler: Resampler::new(decoder.rate(), SAMPLE_RATE), decoder })
    }

    /// Fills `samples` with what plays from the clock's sample `first` on.
    pub fn read(&mut self, first: i64, samples: &mut [[f32; 2]]) {
        samples.fill([0.0; 2]);
        let length = i64::from(self.track.samples);
        let mut done = first.min(0).unsigned_abs().min(samples.len() as u64) as usize;
        while done < samples.len() {
            let at = i64::from(self.track.reduce(first + done as i64));
            let count = (samples.len() - done).min((length - at) as usize);
            if count == 0 {
                break;
            }
            let start = at + i64::from(self.track.lead);
            let out = &mut samples[done..][..count];
            self.resampler.convert(start, out, |first, frames| self.decoder.read(first, frames));
            done += count;
        }
    }
}
