//! The numbers that are read from a texture, and how they are made from the words that the shader writes.

use std::fmt;

const SIGN: u32 = 1 << 31;

/// One channel of a texel, as a shader reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// From a float, `unorm`, `snorm` or depth format.
    Float(f32),
    /// From a `uint`, `sint` or stencil format.
    Integer(i64),
}

/// One texel of a picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texel {
    /// Its column and its row, from the top left.
    pub at: [u32; 2],
    /// A number for each channel that its format has.
    pub numbers: Vec<Number>,
}

/// The least and the greatest value of each channel. A NaN counts only in a channel that holds nothing else.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Range {
    /// A number for each channel that the format has.
    pub least: Vec<Number>,
    /// The same.
    pub greatest: Vec<Number>,
}

/// The type of the numbers that a shader reads from a texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Float,
    Signed,
    Unsigned,
}

/// What a texel holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Channels {
    pub scalar: Scalar,
    pub count: usize,
}

impl Channels {
    /// The texel whose numbers have those bits.
    pub fn texel(self, at: [u32; 2], bits: &[u32]) -> Texel {
        Texel { at, numbers: bits.iter().take(self.count).map(|bits| self.number(*bits)).collect() }
    }

    /// What the words of the shader's `Range` mean.
    pub fn range(self, words: &[u32]) -> Range {
        Range {
            least: words.iter().take(self.count).map(|word| self.number_of_key(!word)).collect(),
            greatest: words.iter().skip(4).take(self.count).map(|word| self.number_of_key(*word)).collect(),
        }
    }

    /// Undoes the shader's `keys`.
    fn number_of_key(self, key: u32) -> Number {
        self.number(match self.scalar {
            Scalar::Float if key < SIGN => !key,
            Scalar::Float | Scalar::Signed => key ^ SIGN,
            Scalar::Unsigned => key,
        })
    }

    fn number(self, bits: u32) -> Number {
        match self.scalar {
            Scalar::Float => Number::Float(f32::from_bits(bits)),
            Scalar::Signed => Number::Integer(bits.cast_signed().into()),
            Scalar::Unsigned => Number::Integer(bits.into()),
        }
    }
}

impl Number {
    /// Its text with at most four significant digits, unless it is an integer.
    pub fn brief(self) -> String {
        match self {
            Self::Float(float) => Self::Float(format!("{float:.3e}").parse().unwrap_or(float)).to_string(),
            Self::Integer(_) => self.to_string(),
        }
    }
}

/// The fewest digits that tell it from every other number. Those that are not finite are `NaN`, `inf` and `-inf`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Float(float) if float == 0.0 || (1e-4..1e7).contains(&float.abs()) => write!(f, "{float}"),
            Self::Float(float) => write!(f, "{float:e}"),
            Self::Integer(integer) => write!(f, "{integer}"),
        }
    }
}

/// JSON has only finite numbers, so the others become their text.
impl serde::Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Float(float) if float.is_finite() => serializer.serialize_f32(float),
            Self::Float(_) => serializer.serialize_str(&self.to_string()),
            Self::Integer(integer) => serializer.serialize_i64(integer),
        }
    }
}
