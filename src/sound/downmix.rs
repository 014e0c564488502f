//! Mixes the channels of a sound to stereo.

use std::f32::consts::FRAC_1_SQRT_2;

pub const MOST_CHANNELS: usize = 8;

/// The gain of one input channel in the left and the right output.
type Gains = [f32; 2];

const MONO: Gains = [1.0, 1.0];
const LEFT: Gains = [1.0, 0.0];
const RIGHT: Gains = [0.0, 1.0];
const CENTRE: Gains = [FRAC_1_SQRT_2; 2];
const SUBWOOFER: Gains = [0.0; 2];
const SURROUND_LEFT: Gains = [FRAC_1_SQRT_2, 0.0];
const SURROUND_RIGHT: Gains = [0.0, FRAC_1_SQRT_2];
const SURROUND_CENTRE: Gains = [0.5; 2];

/// The speakers of a file that names none, for one channel and up. The browser player has the same table.
const STANDARD: [&[Gains]; MOST_CHANNELS] = [
    &[MONO],
    &[LEFT, RIGHT],
    &[LEFT, RIGHT, CENTRE],
    &[LEFT, RIGHT, SURROUND_LEFT, SURROUND_RIGHT],
    &[LEFT, RIGHT, CENTRE, SURROUND_LEFT, SURROUND_RIGHT],
    &[LEFT, RIGHT, CENTRE, SUBWOOFER, SURROUND_LEFT, SURROUND_RIGHT],
    &[LEFT, RIGHT, CENTRE, SUBWOOFER, CENTRE, SURROUND_LEFT, SURROUND_RIGHT],
    &[LEFT, RIGHT, CENTRE, SUBWOOFER, SURROUND_LEFT, SURROUND_RIGHT, SURROUND_LEFT, SURROUND_RIGHT],
];

/// The speaker of each bit of a WAV channel mask, from the lowest.
#[rustfmt::skip]
const MASK_BITS: [Gains; 18] = [
    LEFT, RIGHT, CENTRE, SUBWOOFER,
    SURROUND_LEFT, SURROUND_RIGHT,                  // back
    LEFT, RIGHT,                                    // front, beside the centre
    SURROUND_CENTRE,                                // back
    SURROUND_LEFT, SURROUND_RIGHT,                  // side
    SURROUND_CENTRE,                                // overhead
    SURROUND_LEFT, SURROUND_CENTRE, SURROUND_RIGHT, // top front
    SURROUND_LEFT, SURROUND_CENTRE, SURROUND_RIGHT, // top back
];

/// The gains of each channel.
#[derive(Clone, PartialEq)]
pub struct Downmix(Vec<Gains>);

impl Downmix {
    /// `None` unless there are from 1 to [`MOST_CHANNELS`].
    pub fn standard(channels: usize) -> Option<Self> {
        Some(Self(STANDARD.get(channels.checked_sub(1)?)?.to_vec()))
    }

    /// The same channels, on the speakers that a WAV channel mask names. A mask that does not name one for each is
    /// ignored, and a lone channel always plays on both sides.
    pub fn with_mask(&self, mask: u32) -> Self {
        let named = (0..).zip(MASK_BITS).filter(|(bit, _)| mask >> bit & 1 == 1);
        let gains: Vec<_> = named.map(|(_, gains)| gains).collect();
        if gains.len() == self.channels() && gains.len() > 1 { Self(gains) } else { self.clone() }
    }

    pub fn channels(&self) -> usize {
        self.0.len()
    }

    /// `frame` has a sample for each channel.
    pub fn apply(&self, frame: &[f32]) -> [f32; 2] {
        if let ([LEFT, RIGHT], &[left, right]) = (&self.0[..], frame) {
            return [left, right];
        }
        self.0.iter().zip(frame).fold([0.0; 2], |[left, right], ([to_left, to_right], sample)| {
            [left + to_left * sample, right + to_right * sample]
        })
    }
}
