//! How WGSL spells types.

use std::fmt;

use super::{AddressSpace, Length, Scalar, Type};

/// An abstract type is shown as the concrete one that it would become.
impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(&str::to_owned, formatter)
    }
}

impl Type {
    /// Writes the type as WGSL, with each struct under the name that `rename` gives for its own.
    pub(crate) fn write(&self, rename: &dyn Fn(&str) -> String, out: &mut impl fmt::Write) -> fmt::Result {
        match self {
            Self::Unknown => out.write_str("?"),
            Self::Numbers(1, scalar) => write!(out, "{scalar}"),
            Self::Numbers(size, Scalar::Bool) => write!(out, "vec{size}<bool>"),
            Self::Numbers(size, scalar) => write!(out, "vec{size}{}", scalar.concrete().suffix()),
            Self::Matrix(columns, rows, scalar) => {
                write!(out, "mat{columns}x{rows}{}", scalar.concrete().suffix())
            }
            Self::Array(element, length) => {
                out.write_str("array<")?;
                element.write(rename, out)?;
                match length {
                    Length::Fixed(count) => write!(out, ", {count}>"),
                    Length::Override(_) => out.write_str(", …>"),
                    Length::Runtime => out.write_str(">"),
                }
            }
            Self::Struct(declared) => out.write_str(&rename(&declared.name)),
            Self::Atomic(scalar) => write!(out, "atomic<{scalar}>"),
            Self::Pointer(space, target) => {
                let (space, access) = match space {
                    AddressSpace::Function => ("function", ""),
                    AddressSpace::Private => ("private", ""),
                    AddressSpace::Workgroup => ("workgroup", ""),
                    AddressSpace::Uniform => ("uniform", ""),
                    AddressSpace::Storage { is_writable: false } => ("storage", ""),
                    AddressSpace::Storage { is_writable: true } => ("storage", ", read_write"),
                };
                write!(out, "ptr<{space}, ")?;
                target.write(rename, out)?;
                write!(out, "{access}>")
            }
            Self::Texture(texture) => out.write_str(&texture.spelling),
            Self::Sampler { is_comparison: false } => out.write_str("sampler"),
            Self::Sampler { is_comparison: true } => out.write_str("sampler_comparison"),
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

#[cfg(test)]
mod tests {
    use crate::check;
    use crate::syntax::Tree;

    #[test]
    fn a_type_is_shown_as_it_is_written() {
        for ty in [
            "array<array<vec3<bool>, 2>, 3>",
            "ptr<function, mat2x3f>",
            "ptr<storage, array<S>>",
            "ptr<storage, array<atomic<u32>>, read_write>",
            "texture_2d<f32>",
            "sampler_comparison",
        ] {
            let code = format!("struct S {{ a: f32 }} alias A = {ty};");
            let tree = Tree::parse(&code);
            let aliased = tree.expressions().next_back().unwrap();
            assert_eq!(check::module(&tree)[aliased].ty.to_string(), ty);
        }
    }
}
