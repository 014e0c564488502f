//! The contents of a `data` form, as they are cached and as later stages see them.

use std::ops::Range;

use crate::compile::surface::Channel;
use crate::program::Element;
use crate::program::schema::Bytes;

#[derive(Clone)]
pub struct Contents {
    pub bytes: Bytes,
    pub element: Element,
    pub indices: Option<Indices>,
    pub shape: Option<VertexShape>,
}

/// How a shape lays out its vertices.
#[derive(Clone)]
pub struct VertexShape {
    /// Each with its bytes in a vertex.
    pub channels: Vec<(Channel, Range<u32>)>,
    pub is_indexed: bool,
}

#[derive(Clone)]
pub struct Indices {
    pub bytes: Bytes,
    pub element: Element,
}
