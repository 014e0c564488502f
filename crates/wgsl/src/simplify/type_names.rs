//! How WGSL spells types.

use std::fmt;

use super::types::{Length, Scalar, Space, Type};

/// As authors spell it. An abstract type is shown as the concrete one that it would become.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("?"),
            Self::Numbers(1, scalar) => scalar.fmt(f),
            Self::Numbers(size, Scalar::Bool) => write!(f, "vec{size}<bool>"),
            Self::Numbers(size, scalar) => write!(f, "vec{size}{}", scalar.concrete().suffix()),
            Self::Matrix(columns, rows, scalar) => {
                write!(f, "mat{columns}x{rows}{}", scalar.concrete().suffix())
            }
            Self::Array(element, Length::Fixed(count)) => write!(f, "array<{element}, {count}>"),
            Self::Array(element, Length::Override(_)) => write!(f, "array<{element}, …>"),
            Self::Array(element, Length::Runtime) => write!(f, "array<{element}>"),
            Self::Struct(declared) => f.write_str(&declared.name),
            Self::Atomic(scalar) => write!(f, "atomic<{scalar}>"),
            Self::Pointer(space, target) => match space {
                Space::Function => write!(f, "ptr<function, {target}>"),
                Space::Private => write!(f, "ptr<private, {target}>"),
                Space::Workgroup => write!(f, "ptr<workgroup, {target}>"),
                Space::Uniform => write!(f, "ptr<uniform, {target}>"),
                Space::Storage { is_writable: false } => write!(f, "ptr<storage, {target}>"),
                Space::Storage { is_writable: true } => write!(f, "ptr<storage, {target}, read_write>"),
            },
            Self::Texture(texture) => f.write_str(&texture.spelling),
            Self::Sampler { compares: false } => f.write_str("sampler"),
            Self::Sampler { compares: true } => f.write_str("sampler_comparison"),
        }
    }
}

/// What the name of a predeclared scalar, vector or matrix type says.
#[derive(Clone, Debug, PartialEq)]
pub enum Numeric {
    Whole(Type),
    /// A name such as `vec3`, which leaves the numbers open. The type has abstract integers for them.
    Open(Type),
}

impl Numeric {
    pub fn named(name: &str) -> Option<Self> {
        let size = |digit: u8| usize::from(digit - b'0');
        let (shape, suffix) = match *name.as_bytes() {
            [b'v', b'e', b'c', count @ b'2'..=b'4', ..] => {
                (Type::Numbers(size(count), Scalar::AbstractInt), &name[4..])
            }
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', ..] => {
                (Type::Matrix(size(columns), size(rows), Scalar::AbstractInt), &name[6..])
            }
            _ => {
                let scalar = match name {
                    "bool" => Scalar::Bool,
                    "i32" => Scalar::I32,
                    "u32" => Scalar::U32,
                    "f32" => Scalar::F32,
                    "f16" => Scalar::F16,
                    _ => return None,
                };
                return Some(Self::Whole(Type::Numbers(1, scalar)));
            }
        };
        if suffix.is_empty() {
            return Some(Self::Open(shape));
        }
        let fits = |scalar: &Scalar| scalar.is_float() || matches!(shape, Type::Numbers(..));
        Some(Self::Whole(shape.with_scalar(Scalar::of_suffix(suffix).filter(fits)?)))
    }
}
