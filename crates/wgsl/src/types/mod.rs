//! WGSL's types, with their sizes and their automatic conversions.

mod spelling;

use std::fmt;
use std::rc::Rc;

pub(crate) use self::spelling::NumericName;

/// The type of one number. The abstract ones belong to constants that state no type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the type of its name in the specification")]
pub enum Scalar {
    Bool,
    AbstractInt,
    AbstractFloat,
    I32,
    U32,
    F32,
    F16,
}

impl Scalar {
    /// Whether it is a floating-point type, abstract or not.
    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F32 | Self::F16)
    }

    /// Whether it is an integer type, abstract or not.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::AbstractInt | Self::I32 | Self::U32)
    }

    /// Whether it is left to the context to choose a concrete type.
    pub fn is_abstract(self) -> bool {
        matches!(self, Self::AbstractInt | Self::AbstractFloat)
    }

    /// The type that it takes when nothing around it decides.
    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            other => other,
        }
    }

    /// Whether WGSL converts it to `other` without being asked.
    pub fn converts_to(self, other: Self) -> bool {
        match self {
            Self::AbstractInt => other != Self::Bool,
            Self::AbstractFloat => other.is_float(),
            _ => self == other,
        }
    }

    /// Whichever of the two the other converts to.
    pub fn common(self, other: Self) -> Option<Self> {
        if self.converts_to(other) { Some(other) } else { other.converts_to(self).then_some(self) }
    }

    /// The letter that ends the short names of its vectors, and its literals.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::I32 => "i",
            Self::U32 => "u",
            Self::F32 => "f",
            Self::F16 => "h",
            Self::Bool | Self::AbstractInt | Self::AbstractFloat => "",
        }
    }

    /// The type whose [`suffix`](Self::suffix) this is.
    pub fn of_suffix(suffix: &str) -> Option<Self> {
        [Self::I32, Self::U32, Self::F32, Self::F16].into_iter().find(|scalar| scalar.suffix() == suffix)
    }

    /// Its size in memory.
    pub fn bytes(self) -> u64 {
        if self == Self::F16 { 2 } else { 4 }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::AbstractInt | Self::I32 => "i32",
            Self::U32 => "u32",
            Self::AbstractFloat | Self::F32 => "f32",
            Self::F16 => "f16",
        })
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the address space of its name")]
pub enum AddressSpace {
    Function,
    Private,
    Workgroup,
    Uniform,
    Storage { is_writable: bool },
}

impl AddressSpace {
    /// Whether a shader may assign to such a variable.
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Uniform | Self::Storage { is_writable: false })
    }

    /// Whether each invocation has its own copy of such a variable.
    pub fn is_per_invocation(self) -> bool {
        matches!(self, Self::Function | Self::Private)
    }
}

/// How many elements an array has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// This many.
    Fixed(u32),
    /// It depends on an override whose value is not known yet. Two such lengths are the same if they hold the same token.
    Override(usize),
    /// As many elements as the buffer holds.
    Runtime,
}

/// The size and the alignment of a type, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The bytes that one value takes.
    pub size: u64,
    /// The number that its offset is a multiple of.
    pub alignment: u64,
}

impl Layout {
    /// The distance between two of them in an array.
    fn stride(self) -> u64 {
        self.size.checked_next_multiple_of(self.alignment).unwrap_or(u64::MAX)
    }

    fn repeated(self, count: u64) -> Self {
        Self { size: self.stride().saturating_mul(count), ..self }
    }

    /// The layout of a struct whose members have these layouts.
    pub fn of_members(members: impl IntoIterator<Item = Self>) -> Self {
        let add = |before: Self, member: Self| Self {
            size: Self { alignment: member.alignment, ..before }.stride().saturating_add(member.size),
            alignment: before.alignment.max(member.alignment),
        };
        members.into_iter().fold(Self { size: 0, alignment: 1 }, add).repeated(1)
    }
}

/// A struct type.
#[derive(Debug)]
pub struct Struct {
    /// Its name. That of a struct which a built-in function returns starts with `__`, as no other name can.
    pub name: String,
    /// The name and the type of each member.
    pub members: Vec<(String, Type)>,
    layout: Layout,
    is_constructible: bool,
    longest_array: u32,
}

impl Struct {
    /// Whether it is the result of a built-in function, such as `frexp`.
    pub fn is_built_in(&self) -> bool {
        self.name.starts_with("__")
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && (!self.is_built_in() || self.members == other.members)
    }
}

/// The shape of one layer of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are WGSL's `1d`, `2d`, `3d` and `cube`")]
pub enum Dimension {
    One,
    Two,
    Three,
    Cube,
}

/// What a texture holds, and how it is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureClass {
    /// A texture of colours or other numbers, such as `texture_2d<f32>`.
    Sampled,
    /// A depth texture.
    Depth,
    /// A storage texture.
    Storage {
        /// Whether its access mode is `read` or `read_write`.
        is_readable: bool,
        /// Whether its access mode is `write` or `read_write`.
        is_writable: bool,
    },
}

/// A texture type.
#[derive(Debug, PartialEq)]
pub struct Texture {
    /// The whole type, as WGSL.
    pub spelling: String,
    /// The shape of each layer.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub is_arrayed: bool,
    /// Whether each texel has several samples.
    pub is_multisampled: bool,
    /// What it holds.
    pub class: TextureClass,
    /// The type of each channel, as a shader reads it.
    pub scalar: Scalar,
}

impl Texture {
    /// How many coordinates select a texel of one layer.
    pub fn coordinates(&self) -> usize {
        match self.dimension {
            Dimension::One => 1,
            Dimension::Two => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }
}

/// The type of a value. Its `Display` is WGSL.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// The type of something that has been reported as wrong. Its uses cause no further problems.
    Unknown,
    /// A vector of this many numbers, or a scalar if that is 1.
    Numbers(usize, Scalar),
    /// A matrix with this many columns and rows.
    Matrix(usize, usize, Scalar),
    /// An array of elements of this type.
    Array(Rc<Type>, Length),
    /// A struct.
    Struct(Rc<Struct>),
    /// An atomic integer.
    Atomic(Scalar),
    /// A pointer to a value of this type.
    Pointer(AddressSpace, Rc<Type>),
    /// A texture.
    Texture(Rc<Texture>),
    /// A sampler.
    Sampler {
        /// Whether it is a `sampler_comparison`.
        is_comparison: bool,
    },
}

impl Type {
    /// `bool`.
    pub const BOOL: Self = Self::Numbers(1, Scalar::Bool);

    pub(crate) fn structure(name: impl Into<String>, members: Vec<(String, Self)>, layout: Layout) -> Self {
        let is_constructible = members.iter().all(|(_, ty)| ty.is_constructible());
        let longest_array = members.iter().map(|(_, ty)| ty.longest_array()).max().unwrap_or(0);
        Self::Struct(Rc::new(Struct { name: name.into(), members, layout, is_constructible, longest_array }))
    }

    /// The struct that a built-in function with two results returns.
    pub(crate) fn result(name: &str, members: [(&str, Self); 2]) -> Self {
        let layout = Layout::of_members(members.iter().map(|(_, ty)| ty.layout()));
        Self::structure(
            format!("__{name}_result"),
            members.map(|(name, ty)| (name.into(), ty)).into(),
            layout,
        )
    }

    /// Whether it is [`Type::Unknown`].
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Whether it is a texture or a sampler.
    pub fn is_handle(&self) -> bool {
        matches!(self, Self::Texture(_) | Self::Sampler { .. })
    }

    /// Whether it is an array or a struct.
    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    /// Whether it is an array or a struct that WGSL has a name for.
    pub fn is_nameable(&self) -> bool {
        match self {
            Self::Array(element, _) => {
                !self.is_abstract() && (!element.is_aggregate() || element.is_nameable())
            }
            Self::Struct(declared) => !declared.is_built_in(),
            _ => false,
        }
    }

    /// Whether its values can be made, copied and returned.
    pub fn is_constructible(&self) -> bool {
        match self {
            Self::Unknown | Self::Numbers(..) | Self::Matrix(..) => true,
            Self::Array(element, length) => matches!(length, Length::Fixed(_)) && element.is_constructible(),
            Self::Struct(declared) => declared.is_constructible,
            Self::Atomic(_) | Self::Pointer(..) | Self::Texture(_) | Self::Sampler { .. } => false,
        }
    }

    /// Its size and alignment. The size is 0 if it is not fixed.
    pub fn layout(&self) -> Layout {
        match *self {
            Self::Numbers(count, scalar) => {
                let size = count as u64 * scalar.bytes();
                Layout { size, alignment: size.next_power_of_two() }
            }
            Self::Matrix(columns, rows, scalar) => {
                Self::Numbers(rows, scalar).layout().repeated(columns as u64)
            }
            Self::Array(ref element, Length::Fixed(count)) => element.layout().repeated(count.into()),
            Self::Struct(ref declared) => declared.layout,
            _ => Layout { size: 0, alignment: 1 },
        }
    }

    /// Its size in memory.
    pub fn bytes(&self) -> u64 {
        self.layout().size
    }

    /// The length of the longest array in it, at any depth.
    pub fn longest_array(&self) -> u32 {
        match self {
            Self::Array(element, Length::Fixed(count)) => element.longest_array().max(*count),
            Self::Struct(declared) => declared.longest_array,
            _ => 0,
        }
    }

    /// The scalar type that it is made of, which is what automatic conversions change.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Numbers(_, scalar) | Self::Matrix(.., scalar) => Some(*scalar),
            Self::Array(element, _) => element.scalar(),
            Self::Struct(declared) if declared.is_built_in() => declared.members[0].1.scalar(),
            _ => None,
        }
    }

    /// The same shape, made of another scalar type.
    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        match self {
            Self::Numbers(size, _) => Self::Numbers(*size, scalar),
            Self::Matrix(columns, rows, _) => Self::Matrix(*columns, *rows, scalar),
            Self::Array(element, length) => Self::Array(Rc::new(element.with_scalar(scalar)), *length),
            Self::Struct(declared)
                if self.scalar() == Some(Scalar::AbstractFloat) && !scalar.is_abstract() =>
            {
                // The exponent that `frexp` returns stays an integer.
                let member = |(name, ty): &(String, Self)| match ty.scalar() {
                    Some(Scalar::AbstractFloat) => (name.clone(), ty.with_scalar(scalar)),
                    _ => (name.clone(), ty.concrete()),
                };
                Self::structure(
                    &declared.name,
                    declared.members.iter().map(member).collect(),
                    declared.layout,
                )
            }
            other => other.clone(),
        }
    }

    /// Whether it is left to the context to choose a concrete type.
    pub fn is_abstract(&self) -> bool {
        self.scalar().is_some_and(Scalar::is_abstract)
    }

    /// The type that it takes when nothing around it decides.
    pub fn concrete(&self) -> Self {
        match self.scalar() {
            Some(scalar) if scalar.is_abstract() => self.with_scalar(scalar.concrete()),
            _ => self.clone(),
        }
    }

    /// Whether WGSL converts it to `other` without being asked.
    pub fn converts_to(&self, other: &Self) -> bool {
        self == other
            || matches!((self.scalar(), other.scalar()),
                (Some(from), Some(to)) if from.converts_to(to) && self.with_scalar(to) == *other)
    }

    /// The type of the element, column, component or member at `index`.
    pub fn part(&self, index: usize) -> Option<Self> {
        match self {
            Self::Numbers(2.., scalar) => Some(Self::Numbers(1, *scalar)),
            Self::Matrix(_, rows, scalar) => Some(Self::Numbers(*rows, *scalar)),
            Self::Array(element, _) => Some(Self::clone(element)),
            Self::Struct(declared) => Some(declared.members.get(index)?.1.clone()),
            _ => None,
        }
    }

    /// How many parts it has, if that is fixed.
    pub fn part_count(&self) -> Option<usize> {
        match self {
            Self::Numbers(count, _) | Self::Matrix(count, ..) => Some(*count),
            Self::Array(_, Length::Fixed(count)) => Some(*count as usize),
            Self::Struct(declared) => Some(declared.members.len()),
            _ => None,
        }
    }
}
