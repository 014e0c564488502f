//! The choices that turn a model's vertices into a mesh's.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

/// What is made of a model's vertices.
#[derive(Default)]
pub struct Options {
    pub placement: Placement,
    /// The sets of texture coordinates that are wanted beside the first.
    pub uv_sets: BTreeSet<u32>,
    pub wants_tangents: bool,
}

/// Moves and scales a model's positions before they are rounded to 32 bits.
#[derive(Clone, Copy)]
pub struct Placement {
    /// The point of the model that becomes (0, 0, 0).
    pub origin: [f64; 3],
    pub scale: f64,
}

impl Placement {
    pub fn apply(self, position: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| (position[axis] - self.origin[axis]) * self.scale)
    }

    fn bits(self) -> ([u64; 3], u64) {
        (self.origin.map(f64::to_bits), self.scale.to_bits())
    }
}

impl Default for Placement {
    fn default() -> Self {
        Self { origin: [0.0; 3], scale: 1.0 }
    }
}

impl PartialEq for Placement {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for Placement {}

impl Hash for Placement {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}
