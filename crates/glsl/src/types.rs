//! GLSL's types. They display as the author would write them.

use std::fmt;
use std::rc::Rc;

use crate::channel::Dimension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

impl Scalar {
    pub const ALL: [Self; 4] = [Self::Bool, Self::Int, Self::Uint, Self::Float];

    /// Its name, and the prefix of the names of its vectors.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "bvec"),
            Self::Int => ("int", "ivec"),
            Self::Uint => ("uint", "uvec"),
            Self::Float => ("float", "vec"),
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    /// Whether desktop GLSL converts it to `other` implicitly.
    pub fn promotes_to(self, other: Self) -> bool {
        matches!((self, other), (Self::Int, Self::Uint) | (Self::Int | Self::Uint, Self::Float))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    /// A vector with this many components. A scalar has 1.
    Vector(Scalar, usize),
    Matrix {
        columns: usize,
        rows: usize,
    },
    Sampler(Dimension),
    /// It reads one row of a 2D texture.
    Sampler1D,
    Struct(Rc<Struct>),
    Array(Rc<Type>, usize),
}

#[derive(Debug)]
pub struct Struct {
    /// Its index among the shader's structs. This identifies it, since structs in different scopes may share
    /// a name.
    pub index: usize,
    pub name: Rc<str>,
    pub members: Vec<(Rc<str>, Type)>,
    /// Cached values of [`Type::components`] and [`Type::depth`], which would otherwise take exponential
    /// time.
    pub components: usize,
    pub depth: usize,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Type {
    pub const BOOL: Self = Self::Vector(Scalar::Bool, 1);
    pub const INT: Self = Self::Vector(Scalar::Int, 1);
    pub const FLOAT: Self = Self::Vector(Scalar::Float, 1);

    pub const fn floats(size: usize) -> Self {
        Self::Vector(Scalar::Float, size)
    }

    /// The built-in type with this name.
    pub fn named(name: &str) -> Option<Self> {
        let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| usize::from(digit - b'0'));
        let vector = |scalar: Scalar| match name.strip_prefix(scalar.names().1).map(str::as_bytes) {
            Some(&[digit]) => Some(Self::Vector(scalar, size(digit)?)),
            _ => (name == scalar.names().0).then_some(Self::Vector(scalar, 1)),
        };
        match name.as_bytes() {
            b"void" => Some(Self::Void),
            b"sampler1D" => Some(Self::Sampler1D),
            b"sampler2D" => Some(Self::Sampler(Dimension::D2)),
            b"samplerCube" => Some(Self::Sampler(Dimension::Cube)),
            b"sampler3D" => Some(Self::Sampler(Dimension::D3)),
            &[b'm', b'a', b't', side] => Some(Self::Matrix { columns: size(side)?, rows: size(side)? }),
            &[b'm', b'a', b't', columns, b'x', rows] => {
                Some(Self::Matrix { columns: size(columns)?, rows: size(rows)? })
            }
            _ => Scalar::ALL.into_iter().find_map(vector),
        }
    }

    /// The component type of a scalar, a vector or a matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Vector(scalar, _) => Some(scalar),
            Self::Matrix { .. } => Some(Scalar::Float),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Vector(_, 1))
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::Matrix { .. })
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Struct(_) | Self::Array(..))
    }

    pub fn is_sampler(&self) -> bool {
        self.sampled_dimension().is_some()
    }

    /// The dimension of the texture that it reads, if it is a sampler.
    pub fn sampled_dimension(&self) -> Option<Dimension> {
        match *self {
            Self::Sampler(dimension) => Some(dimension),
            Self::Sampler1D => Some(Dimension::D2),
            _ => None,
        }
    }

    /// Whether a variable can hold it.
    pub fn is_storable(&self) -> bool {
        *self != Self::Void && !self.is_sampler()
    }

    /// How many scalars it holds in all.
    pub fn components(&self) -> usize {
        match self {
            Self::Void | Self::Sampler(_) | Self::Sampler1D => 0,
            Self::Vector(_, size) => *size,
            Self::Matrix { columns, rows } => columns * rows,
            Self::Struct(declared) => declared.components,
            Self::Array(element, length) => element.components().saturating_mul(*length),
        }
    }

    /// How many levels of structs and arrays it has.
    pub fn depth(&self) -> usize {
        match self {
            Self::Struct(declared) => declared.depth,
            Self::Array(element, _) => element.depth() + 1,
            _ => 0,
        }
    }

    /// The type that indexing gives, and the length.
    pub fn element(&self) -> Option<(Self, usize)> {
        match *self {
            Self::Vector(scalar, size @ 2..) => Some((Self::Vector(scalar, 1), size)),
            Self::Matrix { columns, rows } => Some((Self::floats(rows), columns)),
            Self::Array(ref element, length) => Some((Self::clone(element), length)),
            _ => None,
        }
    }

    /// The types of its members or elements, in order.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Struct(declared) => declared.members.iter().map(|(_, ty)| ty.clone()).collect(),
            _ => self.element().map_or_else(Vec::new, |(element, length)| vec![element; length]),
        }
    }

    /// The components of the result of its constructor. `given` has the components of all the `arguments`.
    ///
    /// A matrix that is made from a scalar has it on the diagonal. One that is made from a smaller matrix is
    /// completed from the identity matrix.
    pub fn constructed_components<T: Clone>(
        &self,
        arguments: &[&Self],
        given: &[T],
        [zero, one]: [T; 2],
    ) -> Vec<T> {
        let (&Self::Matrix { columns, rows }, [only @ (Self::Vector(_, 1) | Self::Matrix { .. })]) =
            (self, arguments)
        else {
            return given[..self.components()].to_vec();
        };
        let component = |column: usize, row: usize| match **only {
            Self::Matrix { columns, rows } if column < columns && row < rows => &given[column * rows + row],
            _ if column != row => &zero,
            Self::Matrix { .. } => &one,
            _ => &given[0],
        };
        (0..columns * rows).map(|index| component(index / rows, index % rows).clone()).collect()
    }

    /// Its name in backticks, after "a" or "an".
    pub fn with_article(&self) -> String {
        let name = self.to_string();
        let article = if name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) { "an" } else { "a" };
        format!("{article} `{name}`")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Vector(scalar, 1) => f.write_str(scalar.names().0),
            Self::Vector(scalar, size) => write!(f, "{}{size}", scalar.names().1),
            Self::Matrix { columns, rows } if columns == rows => write!(f, "mat{columns}"),
            Self::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}"),
            Self::Sampler1D => f.write_str("sampler1D"),
            Self::Sampler(Dimension::D2) => f.write_str("sampler2D"),
            Self::Sampler(Dimension::Cube) => f.write_str("samplerCube"),
            Self::Sampler(Dimension::D3) => f.write_str("sampler3D"),
            Self::Struct(declared) => f.write_str(&declared.name),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
        }
    }
}

/// The names of `types`, with commas between.
pub fn list<'a>(types: impl IntoIterator<Item = &'a Type>) -> String {
    types.into_iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}
