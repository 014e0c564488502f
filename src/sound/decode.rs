//! Decodes a sound file from any position, and keeps only a few seconds of it in memory.

use std::collections::VecDeque;

use symphonia::core::formats::{SeekMode, SeekTo};
use symphonia::core::units::Timestamp;

use super::error::SoundError;
use super::open::Opened;
use crate::program::schema::Bytes;

pub struct Decoder {
    file: Bytes,
    sound: Opened,
    /// The frames that were decoded last.
    recent: VecDeque<[f32; 2]>,
    /// The number of the first of those.
    start: i64,
    /// The first second, once it has been decoded. Near its seam, a loop reads from both ends of the file, and this
    /// saves a seek each time.
    first_second: Option<Vec<[f32; 2]>>,
}

impl Decoder {
    pub fn new(file: Bytes) -> Result<Self, SoundError> {
        Ok(Self { sound: Opened::new(&file)?, file, recent: VecDeque::new(), start: 0, first_second: None })
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.sound.codec.rate
    }

    /// Fills `frames` from the frame `first` on. What lies outside the file, or does not decode, is silent.
    pub fn read(&mut self, first: i64, frames: &mut [[f32; 2]]) {
        let (before, frames) = frames.split_at_mut((first.min(0).unsigned_abs() as usize).min(frames.len()));
        before.fill([0.0; 2]);
        let first = first.max(0);
        let second = self.rate() as usize;
        if first + frames.len() as i64 > self.rate().into() {
            return self.decode(first, frames);
        }
        let first_second = self.first_second.take().unwrap_or_else(|| {
            let mut first_second = vec![[0.0; 2]; second];
            self.decode(0, &mut first_second);
            first_second
        });
        frames.copy_from_slice(&self.first_second.insert(first_second)[first as usize..][..frames.len()]);
    }

    fn end(&self) -> i64 {
        self.start + self.recent.len() as i64
    }

    fn decode(&mut self, first: i64, frames: &mut [[f32; 2]]) {
        // A packet may depend on those before it, so decoding starts this much early: an MP3 needs up to 10 of them.
        let preroll = i64::from(self.rate() / 4).max(16_384);
        if first < self.start || first > self.end() + 2 * preroll {
            self.seek(first - preroll);
            self.start = first;
            self.recent.clear();
        }
        let last = first + frames.len() as i64;
        while self.end() < last {
            let Ok(Some(packet)) = self.sound.next_packet() else { break };
            let at = packet.pts.get();
            if at.saturating_add_unsigned(packet.dur.get()) < first - preroll {
                continue;
            }
            // The timestamps of a damaged file may jump ahead. The gap is filled with silence, as far as it is read.
            let gap_end = at.min(last).saturating_sub(self.start).max(0) as usize;
            if gap_end > self.recent.len() {
                self.recent.resize(gap_end, [0.0; 2]);
            }
            let overlap = self.end().saturating_sub(at).max(0) as usize;
            if let Ok(decoded) = self.sound.codec.decode(&packet.data) {
                self.recent.extend(decoded.skip(overlap).map(|frame| frame.map(finite)));
            }
        }
        let from = (first - self.start) as usize;
        let known = self.recent.range(from.min(self.recent.len())..).copied();
        frames
            .iter_mut()
            .zip(known.chain(std::iter::repeat([0.0; 2])))
            .for_each(|(frame, value)| *frame = value);
        // One second before `first` is kept, since the next read may overlap this one or start a little earlier.
        let old = from.saturating_sub(self.rate() as usize).min(self.recent.len());
        self.recent.drain(..old);
        self.start += old as i64;
    }

    /// Goes to the packet that has `frame`, or to one before it.
    fn seek(&mut self, frame: i64) {
        let to = SeekTo::Timestamp { ts: Timestamp::new(frame), track_id: self.sound.track.id };
        if frame > 0 && self.sound.reader.seek(SeekMode::Accurate, to).is_ok() {
            self.sound.codec.reset();
        } else if let Ok(sound) = Opened::new(&self.file) {
            // symphonia will not seek past the length that it has guessed. Reopen the file, and let `decode` skip
            // packets.
            self.sound = sound;
        }
    }
}

/// A file of floats may hold NaNs, infinities or huge values.
fn finite(sample: f32) -> f32 {
    if sample.is_nan() { 0.0 } else { sample.clamp(-16.0, 16.0) }
}
