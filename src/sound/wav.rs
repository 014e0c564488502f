//! Writes WAV files, with nothing in them but the sound.

/// How a sample is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Int16,
    Int24,
    Float,
}

#[derive(Clone, Copy)]
pub struct Wav {
    pub rate: u32,
    pub is_mono: bool,
    pub depth: Depth,
}

impl Wav {
    const HEADER_BYTES: usize = 44;

    fn channels(self) -> usize {
        if self.is_mono { 1 } else { 2 }
    }

    fn sample_bytes(self) -> usize {
        match self.depth {
            Depth::Int16 => 2,
            Depth::Int24 => 3,
            Depth::Float => 4,
        }
    }

    /// The length of a file of that many frames.
    pub fn file_bytes(self, frames: u64) -> u64 {
        Self::HEADER_BYTES as u64 + frames * (self.channels() * self.sample_bytes()) as u64
    }

    /// The start of a file of that many frames, or `None` if they pass the 4 GiB that it can hold.
    pub fn header(self, frames: u64) -> Option<Vec<u8>> {
        let frame_bytes = (self.channels() * self.sample_bytes()) as u16;
        let data = u32::try_from(frames.checked_mul(frame_bytes.into())?).ok()?;
        let format_tag: u16 = if self.depth == Depth::Float { 3 } else { 1 };
        let parts: [&[u8]; 12] = [
            b"RIFF",
            &data.checked_add(Self::HEADER_BYTES as u32 - 8)?.to_le_bytes(),
            b"WAVEfmt ",
            &16_u32.to_le_bytes(),
            &format_tag.to_le_bytes(),
            &(self.channels() as u16).to_le_bytes(),
            &self.rate.to_le_bytes(),
            &(self.rate * u32::from(frame_bytes)).to_le_bytes(),
            &frame_bytes.to_le_bytes(),
            &(self.sample_bytes() as u16 * 8).to_le_bytes(),
            b"data",
            &data.to_le_bytes(),
        ];
        Some(parts.concat())
    }

    pub fn append(self, frames: impl Iterator<Item = [f32; 2]>, bytes: &mut Vec<u8>) {
        let size = self.sample_bytes();
        let full = (1_u32 << (size * 8 - 1)) as f32;
        for frame in frames {
            for sample in &frame[..self.channels()] {
                let word = match self.depth {
                    Depth::Float => sample.to_le_bytes(),
                    _ => ((sample * full).round().clamp(-full, full - 1.0) as i32).to_le_bytes(),
                };
                bytes.extend_from_slice(&word[..size]);
            }
        }
    }
}
