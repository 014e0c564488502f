//! The notation: text to a tree with spans, and back. Knows nothing of WebGPU.

mod tree;

pub use tree::{Form, Item, Kind, Node, Pair};
