//! One component of a constant, and GLSL's arithmetic on it.

use crate::diagnostic::Diagnostic;
use crate::token::Token;
use crate::types::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Xor,
    Or,
}

/// Each operator's symbol and precedence, in the order of the enum.
const OPERATORS: [(Operator, &str, u8); 19] = [
    (Operator::Multiply, "*", 11),
    (Operator::Divide, "/", 11),
    (Operator::Remainder, "%", 11),
    (Operator::Add, "+", 10),
    (Operator::Subtract, "-", 10),
    (Operator::ShiftLeft, "<<", 9),
    (Operator::ShiftRight, ">>", 9),
    (Operator::Less, "<", 8),
    (Operator::Greater, ">", 8),
    (Operator::LessOrEqual, "<=", 8),
    (Operator::GreaterOrEqual, ">=", 8),
    (Operator::Equal, "==", 7),
    (Operator::NotEqual, "!=", 7),
    (Operator::BitAnd, "&", 6),
    (Operator::BitXor, "^", 5),
    (Operator::BitOr, "|", 4),
    (Operator::And, "&&", 3),
    (Operator::Xor, "^^", 2),
    (Operator::Or, "||", 1),
];

impl Operator {
    /// The operator with this symbol, and its precedence. The lowest is 1.
    pub fn parse(symbol: &str) -> Option<(Self, u8)> {
        OPERATORS.iter().find(|row| row.1 == symbol).map(|&(operator, _, precedence)| (operator, precedence))
    }

    pub fn symbol(self) -> &'static str {
        OPERATORS[self as usize].1
    }

    /// The result for one pair of components. Integers wrap, and dividing one by zero gives what WGSL gives
    /// at run time. A remainder has the sign of the dividend, as in C and WGSL, and in WebGL on Direct3D and
    /// Metal. GLSL leaves both undefined.
    pub fn apply(self, left: Number, right: Number) -> Number {
        use Number::{Bool, Float, Int, Uint};
        let bits = |apply: fn(u32, u32) -> u32| left.with_bits(apply(left.bits(), right.bits()));
        match (self, left, right) {
            (Self::Less, ..) => Bool(left < right),
            (Self::Greater, ..) => Bool(left > right),
            (Self::LessOrEqual, ..) => Bool(left <= right),
            (Self::GreaterOrEqual, ..) => Bool(left >= right),
            (Self::Equal, ..) => Bool(left == right),
            (Self::NotEqual | Self::Xor, ..) => Bool(left != right),
            (Self::Add, Float(a), Float(b)) => Float(a + b),
            (Self::Subtract, Float(a), Float(b)) => Float(a - b),
            (Self::Multiply, Float(a), Float(b)) => Float(a * b),
            (Self::Divide, Float(a), Float(b)) => Float(a / b),
            (Self::Divide, Int(a), Int(b)) => Int(a.checked_div(b).unwrap_or(a)),
            (Self::Remainder, Int(a), Int(b)) => Int(a.checked_rem(b).unwrap_or(0)),
            (Self::ShiftRight, Int(a), _) => Int(a.wrapping_shr(right.bits())),
            (Self::ShiftRight, ..) => Uint(left.bits().wrapping_shr(right.bits())),
            (Self::ShiftLeft, ..) => bits(u32::wrapping_shl),
            (Self::Add, ..) => bits(u32::wrapping_add),
            (Self::Subtract, ..) => bits(u32::wrapping_sub),
            (Self::Multiply, ..) => bits(u32::wrapping_mul),
            (Self::Divide, ..) => bits(|a, b| a.checked_div(b).unwrap_or(a)),
            (Self::Remainder, ..) => bits(|a, b| a.checked_rem(b).unwrap_or(0)),
            (Self::BitAnd | Self::And, ..) => bits(|a, b| a & b),
            (Self::BitOr | Self::Or, ..) => bits(|a, b| a | b),
            (Self::BitXor, ..) => bits(|a, b| a ^ b),
        }
    }
}

impl Number {
    /// The value of a number token.
    pub fn parse(token: &Token) -> Result<Self, Diagnostic> {
        let text = token.text.to_ascii_lowercase();
        let malformed = || token.at.error(format!("`{}` is not a number", token.text));
        if !text.starts_with("0x") && text.contains(['.', 'e', 'f']) {
            let value: f32 = text.strip_suffix('f').unwrap_or(&text).parse().map_err(|_| malformed())?;
            return Ok(Self::Float(value));
        }
        let digits = text.strip_suffix('u').unwrap_or(&text);
        let (digits, radix) = match digits.strip_prefix("0x") {
            Some(digits) => (digits, 16),
            None if digits.starts_with('0') => (digits, 8),
            None => (digits, 10),
        };
        let bits = u32::from_str_radix(digits, radix).map_err(|error| match error.kind() {
            std::num::IntErrorKind::PosOverflow => token
                .at
                .error(format!("`{}` does not fit in 32 bits", token.text))
                .hint("add a `.` to make it a `float`"),
            _ => malformed(),
        })?;
        Ok(if text.ends_with('u') { Self::Uint(bits) } else { Self::Int(bits.cast_signed()) })
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Bool(_) => Scalar::Bool,
            Self::Int(_) => Scalar::Int,
            Self::Uint(_) => Scalar::Uint,
            Self::Float(_) => Scalar::Float,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool(value) => value.into(),
            Self::Int(value) => value.cast_unsigned(),
            Self::Uint(value) => value,
            Self::Float(value) => value.to_bits(),
        }
    }

    /// The number of the same type that has these bits.
    pub fn with_bits(self, bits: u32) -> Self {
        match self {
            Self::Bool(_) => Self::Bool(bits & 1 == 1),
            Self::Int(_) => Self::Int(bits.cast_signed()),
            Self::Uint(_) => Self::Uint(bits),
            Self::Float(_) => Self::Float(f32::from_bits(bits)),
        }
    }

    /// Its exact value, whatever its type.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => u8::from(value).into(),
            Self::Int(value) => value.into(),
            Self::Uint(value) => value.into(),
            Self::Float(value) => value.into(),
        }
    }

    pub fn to_f32(self) -> f32 {
        self.to_f64() as f32
    }

    pub fn is_zero(self) -> bool {
        self.to_f64() == 0.0
    }

    /// Converts it as a constructor such as `int(…)` does.
    pub fn convert(self, scalar: Scalar) -> Self {
        match (scalar, self) {
            (Scalar::Bool, _) => Self::Bool(!self.is_zero()),
            (Scalar::Float, _) => Self::Float(self.to_f32()),
            (Scalar::Int, Self::Float(value)) => Self::Int(value as i32),
            (Scalar::Uint, Self::Float(value)) if value < 0.0 => Self::Uint((value as i32).cast_unsigned()),
            (Scalar::Uint, Self::Float(value)) => Self::Uint(value as u32),
            (Scalar::Int, _) => Self::Int(self.bits().cast_signed()),
            (Scalar::Uint, _) => Self::Uint(self.bits()),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Float(value) => Self::Float(-value),
            _ => self.with_bits(self.bits().wrapping_neg()),
        }
    }
}
