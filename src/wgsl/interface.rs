//! What a shader module shows to the pipelines and bind groups that use it.

use std::fmt;
use std::ops::Range;

use pngine_wgsl::syntax::{Item, Tree};

use crate::diagnostic::Span;
use crate::program::ShaderStage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Vertex,
    Fragment,
    Compute,
}

impl Stage {
    /// The stage of an item that is an entry point.
    pub(super) fn of(tree: &Tree, item: &Item) -> Option<Self> {
        Self::named(tree.stage_word(item)?)
    }

    /// The stage that an attribute of this name marks.
    pub(super) fn named(attribute: &str) -> Option<Self> {
        match attribute {
            "vertex" => Some(Self::Vertex),
            "fragment" => Some(Self::Fragment),
            "compute" => Some(Self::Compute),
            _ => None,
        }
    }
}

impl From<ShaderStage> for Stage {
    fn from(stage: ShaderStage) -> Self {
        match stage {
            ShaderStage::Vertex => Self::Vertex,
            ShaderStage::Fragment => Self::Fragment,
            ShaderStage::Compute => Self::Compute,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        })
    }
}

/// A kind of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Float,
    Sint,
    Uint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
    /// Of the name.
    pub span: Span,
    pub inputs: Vec<Location>,
    pub outputs: Vec<Location>,
    /// The module's variables that it statically uses, as the WGSL specification defines that.
    pub variables: Vec<usize>,
    /// The group and binding of each texture that it reads through a sampler.
    pub sampled: Vec<(u32, u32)>,
    /// The module's overrides that it reaches, through defaults and `@workgroup_size` too.
    pub overrides: Vec<usize>,
    /// Its `@workgroup_size`, unless that depends on an override.
    pub workgroup_size: Option<[u32; 3]>,
}

/// An input or output with a `@location`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub location: u32,
    /// The parameter or member; for a bare return value, the function.
    pub name: String,
    pub class: Class,
    pub components: u32,
    pub span: Span,
}

/// A module-scope variable with a `@group` and a `@binding`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// Of the name.
    pub span: Span,
    pub group: u32,
    pub binding: u32,
    pub resource: Resource,
    /// Its type, as WGSL.
    pub type_name: String,
}

/// What a [`Variable`] must be bound to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resource {
    Buffer {
        storage: bool,
        writable: bool,
        /// In bytes, counting one element of a runtime-sized array.
        min_size: u32,
        /// If it or its last member is an array of structs or vectors, the stride of that array.
        element_stride: Option<u32>,
        /// Its runtime-sized array, if it has one.
        tail: Option<Tail>,
        leaves: Vec<Leaf>,
    },
    Sampler {
        comparison: bool,
    },
    Texture {
        /// `None` for a depth texture.
        class: Option<Class>,
        dimension: wgpu::TextureViewDimension,
        multisampled: bool,
    },
    StorageTexture {
        format: wgpu::TextureFormat,
        writable: bool,
    },
}

/// An array that runs to the end of its buffer. Both numbers are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tail {
    pub offset: u32,
    pub stride: u32,
}

impl Resource {
    pub fn is_writable(&self) -> bool {
        matches!(self, Self::Buffer { writable: true, .. } | Self::StorageTexture { writable: true, .. })
    }
}

/// A part of a buffer that can be set by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// The path of members, joined with dots; the variable's name if it is not a struct.
    pub name: String,
    pub offset: u32,
    pub element: Element,
    /// The count and stride, if it is an array of `element`.
    pub array: Option<(u32, u32)>,
    /// If the element is a struct or an array, the ranges of its 4-byte words that are integers, in order.
    pub integers: Vec<Range<u32>>,
    /// If it is not 0, an element is made of runs of this many numbers, each padded to a multiple of 16 bytes.
    pub run: u32,
    /// If `run` is 0, the ranges of the element's words that are padding.
    pub padding: Vec<Range<u32>>,
}

/// How a list of numbers is written into a [`Leaf`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// This many consecutive 4-byte numbers.
    Numbers(Class, u32),
    Mat3,
    Mat4,
    /// Numbers of type `f16`, which cannot be set.
    Halves,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Override {
    pub name: String,
    /// Of the name.
    pub span: Span,
    /// Its `@id`, if it states one.
    pub id: Option<u16>,
    /// `None` for `bool`.
    pub scalar: Option<Class>,
    pub has_default: bool,
}
