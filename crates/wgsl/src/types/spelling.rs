//! How WGSL spells types.

use std::fmt;

use super::{AddressSpace, Length, Scalar, Type};

/// An abstract type is shown as the concrete one that it would become.
impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spell(&str::to_owned))
    }
}

impl Type {
    /// The type as WGSL, with each struct under the name that `rename` gives for its own.
    pub(crate) fn spell(&self, rename: &dyn Fn(&str) -> String) -> String {
        match self {
            Self::Unknown => "?".into(),
            Self::Numbers(1, scalar) => scalar.to_string(),
            Self::Numbers(size, Scalar::Bool) => format!("vec{size}<bool>"),
            Self::Numbers(size, scalar) => format!("vec{size}{}", scalar.concrete().suffix()),
            Self::Matrix(columns, rows, scalar) => {
                format!("mat{columns}x{rows}{}", scalar.concrete().suffix())
            }
            Self::Array(element, length) => {
                let element = element.spell(rename);
                match length {
                    Length::Fixed(count) => format!("array<{element}, {count}>"),
                    Length::Override(_) => format!("array<{element}, …>"),
                    Length::Runtime => format!("array<{element}>"),
                }
            }
            Self::Struct(declared) => rename(&declared.name),
            Self::Atomic(scalar) => format!("atomic<{scalar}>"),
            Self::Pointer(space, target) => {
                let target = target.spell(rename);
                match space {
                    AddressSpace::Function => format!("ptr<function, {target}>"),
                    AddressSpace::Private => format!("ptr<private, {target}>"),
                    AddressSpace::Workgroup => format!("ptr<workgroup, {target}>"),
                    AddressSpace::Uniform => format!("ptr<uniform, {target}>"),
                    AddressSpace::Storage { is_writable: false } => format!("ptr<storage, {target}>"),
                    AddressSpace::Storage { is_writable: true } => {
                        format!("ptr<storage, {target}, read_write>")
                    }
                }
            }
            Self::Texture(texture) => texture.spelling.clone(),
            Self::Sampler { is_comparison: false } => "sampler".into(),
            Self::Sampler { is_comparison: true } => "sampler_comparison".into(),
        }
    }
}

/// What the name of a predeclared scalar, vector or matrix type says.
#[derive(Clone, Debug, PartialEq)]
pub enum NumericName {
    /// A name such as `f32` or `vec3f`.
    Complete(Type),
    /// A name such as `vec3`, which does not give the scalar type. Abstract integers stand in for that.
    Shape(Type),
}

impl NumericName {
    /// What `name` says, if it is such a name.
    pub fn parse(name: &str) -> Option<Self> {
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
                return Some(Self::Complete(Type::Numbers(1, scalar)));
            }
        };
        if suffix.is_empty() {
            return Some(Self::Shape(shape));
        }
        let fits = |scalar: &Scalar| scalar.is_float() || matches!(shape, Type::Numbers(..));
        Some(Self::Complete(shape.with_scalar(Scalar::of_suffix(suffix).filter(fits)?)))
    }
}
