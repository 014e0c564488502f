//! The values of constant expressions: how they are converted, and how they are written as WGSL.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::rc::Rc;

use half::f16;

use crate::types::{Scalar, Type};

/// One number, of a type that is kept beside it. A `bool` is the integer 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    /// An integer or a `bool`.
    Integer(i64),
    /// A float, which has been rounded to its type.
    Float(f64),
}

impl Number {
    /// The number as an integer, with any fraction dropped.
    pub fn integer(self) -> i64 {
        match self {
            Self::Integer(value) => value,
            Self::Float(value) => value as i64,
        }
    }

    /// The number as a float.
    pub fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Whether it is not zero.
    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }

    /// The nearest number of a float type, unless `value` is past that type's range.
    pub(crate) fn rounded(value: f64, scalar: Scalar) -> Option<Self> {
        let rounded = match scalar {
            Scalar::F32 => f64::from(value as f32),
            Scalar::F16 => f16::from_f64(value).to_f64(),
            _ => value,
        };
        rounded.is_finite().then_some(Self::Float(rounded))
    }

    /// The low 32 bits of `value` as an `i32` or a `u32`. An abstract integer keeps them all.
    pub(crate) fn wrapped(value: i64, scalar: Scalar) -> Self {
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
            (Self::Integer(value), _) => {
                let wrapped = Self::wrapped(value, to);
                // A concrete integer keeps its bits, and an abstract one must keep its value.
                (from != Scalar::AbstractInt || wrapped == self).then_some(wrapped)
            }
        }
    }

    /// The number with the digits that its author would have written, for a message.
    pub(crate) fn shown(self) -> String {
        let digits = match self {
            Self::Integer(value) => value.to_string(),
            Self::Float(value) if f64::from(value as f32) == value => {
                format!("{:?}", value as f32).replace(".0e", "e")
            }
            Self::Float(value) => format!("{value:?}"),
        };
        digits.trim_end_matches(".0").into()
    }

    fn write(self, scalar: Scalar, out: &mut String) {
        let suffix = scalar.suffix();
        _ = match (scalar, self.integer()) {
            (Scalar::Bool, _) => write!(out, "{}", self.is_true()),
            // A literal has no sign, and the types of these two cannot hold their magnitudes.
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
    /// The zero value of a type.
    pub fn zero(ty: &Type) -> Self {
        let (count, scalar) = match *ty {
            Type::Numbers(size, scalar) => (size, scalar),
            Type::Matrix(columns, rows, scalar) => (columns * rows, scalar),
            _ => return Self::Zeros,
        };
        Self::Numbers(vec![if scalar.is_float() { Number::Float(0.0) } else { Number::Integer(0) }; count])
    }

    /// Its numbers, unless it is an array or a struct.
    pub fn numbers(&self) -> &[Number] {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Parts(_) | Self::Zeros => &[],
        }
    }

    /// The component at `index` of a vector. A scalar stands for each component.
    pub fn component(&self, index: usize) -> Number {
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

    /// Appends the value as WGSL, made of literals and of constructors with one argument for each part.
    /// `rename` is as for [`Type::write`].
    pub(crate) fn write(&self, ty: &Type, rename: &dyn Fn(&str) -> String, out: &mut String) {
        match (self, ty) {
            (_, Type::Numbers(1, scalar)) => return self.component(0).write(*scalar, out),
            (_, Type::Struct(result)) if result.is_built_in() => return self.write_result(ty, out),
            _ => {}
        }
        // An abstract type has no name, so its constructor gives only the shape.
        _ = match ty {
            _ if !ty.is_abstract() => ty.write(rename, out),
            Type::Numbers(size, _) => write!(out, "vec{size}"),
            Type::Matrix(columns, rows, _) => write!(out, "mat{columns}x{rows}"),
            _ => write!(out, "array"),
        };
        out.push('(');
        if *self != Self::Zeros {
            let parts = (0..).map_while(|index| self.part(ty, index).zip(ty.part(index)));
            for (index, (part, ty)) in parts.enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                part.write(&ty, rename, out);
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
        out.push_str(if matches!(rest.component(0), Number::Float(_)) { "modf(" } else { "frexp(" });
        whole.collect::<Self>().write(&argument, &str::to_owned, out);
        out.push(')');
    }
}

/// Converts values. An array is converted only once to each scalar type, so that the uses of a table share it.
#[derive(Default)]
pub(crate) struct Converter {
    /// By the address of the elements and the new scalar type. The original is kept too, so that no other array
    /// gets its address.
    arrays: HashMap<(*const Value, Scalar), (Value, Value)>,
}

impl Converter {
    /// `value` as a type of the same shape, or the first number that is out of range.
    pub fn convert(&mut self, value: &Value, from: &Type, to: &Type) -> Result<Value, Number> {
        match (value, from.scalar(), to.scalar()) {
            (Value::Numbers(numbers), Some(from), Some(to)) => {
                numbers.iter().map(|&number| number.convert(from, to).ok_or(number)).collect()
            }
            (Value::Parts(elements), _, Some(scalar)) if matches!(to, Type::Array(..)) => {
                let key = (elements.as_ptr(), scalar);
                if let Some((_, converted)) = self.arrays.get(&key) {
                    return Ok(converted.clone());
                }
                let converted = self.convert_parts(elements, from, to)?;
                self.arrays.insert(key, (value.clone(), converted.clone()));
                Ok(converted)
            }
            (Value::Parts(members), ..) => self.convert_parts(members, from, to),
            _ => Ok(value.clone()),
        }
    }

    fn convert_parts(&mut self, parts: &[Value], from: &Type, to: &Type) -> Result<Value, Number> {
        let types = (0..).map_while(|index| from.part(index).zip(to.part(index)));
        let converted = parts.iter().zip(types).map(|(part, (from, to))| self.convert(part, &from, &to));
        converted.collect::<Result<_, _>>().map(Value::Parts)
    }
}
