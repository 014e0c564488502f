//! The values of constant expressions: how they are converted, and how they are written as WGSL.

use std::fmt::Write as _;
use std::rc::Rc;

use half::f16;

use super::types::{Scalar, Type};

/// One number, of a type that is kept beside it. A `bool` is the integer 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Integer(i64),
    Float(f64),
}

impl Number {
    pub fn integer(self) -> i64 {
        match self {
            Self::Integer(value) => value,
            Self::Float(value) => value as i64,
        }
    }

    pub fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }

    /// The nearest number of a float type, unless `value` is past that type's range.
    pub fn rounded(value: f64, scalar: Scalar) -> Option<Self> {
        let rounded = match scalar {
            Scalar::F32 => f64::from(value as f32),
            Scalar::F16 => f16::from_f64(value).to_f64(),
            _ => value,
        };
        rounded.is_finite().then_some(Self::Float(rounded))
    }

    /// The low 32 bits of `value` as an `i32` or a `u32`. An abstract integer keeps them all.
    pub fn wrapped(value: i64, scalar: Scalar) -> Self {
        Self::Integer(match scalar {
            Scalar::I32 => (value as i32).into(),
            Scalar::U32 => (value as u32).into(),
            _ => value,
        })
    }

    /// What `to(number)` gives in WGSL, unless it is out of range.
    pub fn convert(self, from: Scalar, to: Scalar) -> Option<Self> {
        match (self, to) {
            (_, Scalar::Bool) => Some(self.is_true().into()),
            // A value just past the largest float is refused, though it would round to it.
            (_, Scalar::F32) if self.float().abs() > f32::MAX.into() => None,
            (_, Scalar::F16) if self.float().abs() > f16::MAX.to_f64() => None,
            (_, Scalar::AbstractFloat | Scalar::F32 | Scalar::F16) => Self::rounded(self.float(), to),
            // An `f32` that is too large becomes the largest integer that an `f32` can hold.
            (Self::Float(value), _) if from == Scalar::F32 => {
                let largest = if to == Scalar::U32 { 4_294_967_040.0 } else { 2_147_483_520.0 };
                Self::Float(value.min(largest)).convert(Scalar::AbstractFloat, to)
            }
            (Self::Float(value), Scalar::U32) => Some(Self::Integer((value as u32).into())),
            (Self::Float(value), _) => Some(Self::Integer((value as i32).into())),
            (Self::Integer(value), _) => Some(Self::wrapped(value, to))
                .filter(|wrapped| from != Scalar::AbstractInt || *wrapped == self),
        }
    }

    fn write(self, scalar: Scalar, out: &mut String) {
        let suffix = scalar.suffix();
        _ = match (scalar, self.integer()) {
            (Scalar::Bool, _) => write!(out, "{}", self.is_true()),
            // A literal has no sign, and these two have no positive twin.
            (Scalar::I32, -0x8000_0000) => write!(out, "i32(-2147483648)"),
            (Scalar::AbstractInt, i64::MIN) => write!(out, "(-{}-1)", i64::MAX),
            (Scalar::AbstractInt | Scalar::I32 | Scalar::U32, value) => write!(out, "{value}{suffix}"),
            (Scalar::AbstractFloat, _) => write!(out, "{:?}", self.float()),
            // The shortest digits for the largest `f32` are a little past it, and browsers refuse them.
            (Scalar::F32, _) if self.float().abs() == f64::from(f32::MAX) => {
                write!(out, "{:?}f", self.float())
            }
            (Scalar::F32 | Scalar::F16, _) => write!(out, "{:?}{suffix}", self.float() as f32),
        };
    }
}

impl From<bool> for Number {
    fn from(value: bool) -> Self {
        Self::Integer(value.into())
    }
}

/// A value, of a type that is kept beside it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A scalar, a vector, or a matrix column by column.
    Numbers(Vec<Number>),
    /// An array or a struct.
    Parts(Rc<[Value]>),
    /// An array or a struct of zeros, which may be far larger than its text.
    Zeros,
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Numbers(vec![number])
    }
}

impl FromIterator<Number> for Value {
    fn from_iter<I: IntoIterator<Item = Number>>(numbers: I) -> Self {
        Self::Numbers(numbers.into_iter().collect())
    }
}

impl Value {
    pub fn zero(ty: &Type) -> Self {
        let (count, scalar) = match *ty {
            Type::Numbers(size, scalar) => (size, scalar),
            Type::Matrix(columns, rows, scalar) => (columns * rows, scalar),
            _ => return Self::Zeros,
        };
        Self::Numbers(vec![if scalar.is_float() { Number::Float(0.0) } else { Number::Integer(0) }; count])
    }

    /// Empty for an array or a struct.
    pub fn numbers(&self) -> &[Number] {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Parts(_) | Self::Zeros => &[],
        }
    }

    /// The component at `index` of a vector. A scalar stands for each component.
    pub fn lane(&self, index: usize) -> Number {
        let numbers = self.numbers();
        numbers.get(index).or(numbers.first()).copied().unwrap_or(Number::Integer(0))
    }

    /// The element, column, component or member at `index` of a value of type `ty`.
    pub fn part(&self, ty: &Type, index: usize) -> Option<Self> {
        match self {
            Self::Numbers(numbers) => {
                let length = numbers.len() / ty.part_count()?;
                Some(Self::Numbers(numbers.chunks(length).nth(index)?.to_vec()))
            }
            Self::Parts(parts) => parts.get(index).cloned(),
            Self::Zeros => Some(Self::zero(&ty.part(index)?)),
        }
    }

    /// The value as a type of the same shape, or the first number that is out of range.
    pub fn convert(&self, from: &Type, to: &Type) -> Result<Self, Number> {
        match (self, from.scalar(), to.scalar()) {
            (Self::Numbers(numbers), Some(from), Some(to)) => {
                numbers.iter().map(|&number| number.convert(from, to).ok_or(number)).collect()
            }
            (Self::Parts(parts), ..) => {
                let types = (0..).map_while(|index| from.part(index).zip(to.part(index)));
                let converted = parts.iter().zip(types).map(|(part, (from, to))| part.convert(&from, &to));
                converted.collect::<Result<_, _>>().map(Self::Parts)
            }
            _ => Ok(self.clone()),
        }
    }

    /// Appends the value as WGSL, made of literals and of constructors with one argument for each part.
    pub fn write(&self, ty: &Type, out: &mut String) {
        match (self, ty) {
            (_, Type::Numbers(1, scalar)) => return self.lane(0).write(*scalar, out),
            (_, Type::Struct(result)) if result.is_built_in() => return self.write_result(ty, out),
            _ => {}
        }
        let spelled = ty.to_string();
        out.push_str(match ty {
            _ if !ty.is_abstract() => &spelled,
            Type::Array(..) => "array",
            _ => spelled.trim_end_matches(['i', 'f']),
        });
        out.push('(');
        if *self != Self::Zeros {
            let parts = (0..).map_while(|index| self.part(ty, index).zip(ty.part(index)));
            for (index, (part, ty)) in parts.enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                part.write(&ty, out);
            }
        }
        out.push(')');
    }

    /// The results of `modf` and `frexp` have no constructor, so this writes the call that gives one.
    fn write_result(&self, ty: &Type, out: &mut String) {
        let (Some(fraction), Some(rest), Some(argument)) = (self.part(ty, 0), self.part(ty, 1), ty.part(0))
        else {
            return;
        };
        let whole = fraction.numbers().iter().zip(rest.numbers()).map(|(fraction, rest)| {
            Number::Float(match *rest {
                Number::Float(whole) => fraction.float() + whole,
                Number::Integer(exponent) => fraction.float() * (exponent as f64).exp2(),
            })
        });
        out.push_str(if matches!(rest.lane(0), Number::Float(_)) { "modf(" } else { "frexp(" });
        whole.collect::<Self>().write(&argument, out);
        out.push(')');
    }
}
