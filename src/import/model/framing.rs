//! Places a camera so that it sees all of a model, from whichever side it is turned to.

use std::ops::Range;

use crate::mesh::{Placement, bounds};

/// The camera's angle of view, in degrees.
pub const FOV: f64 = 30.0;
/// The direction from the model to the camera: from its front, a little to the right and above.
const TOWARDS: [f64; 3] = [0.48, 0.36, 0.8];
/// The distance, in radii, at which a sphere fills most of that angle.
const DISTANCE: f64 = 4.1;
/// A model that is further than this from the origin, in radii, is moved there. 32-bit floats would lose its details.
const FAR_FROM_ORIGIN: f64 = 100.0;
/// A model of any other radius is scaled, so that the squares of its lengths fit in 32-bit floats.
const ORDINARY_RADII: Range<f64> = 1e-3..1e6;

pub struct Framing {
    /// What is done to the model's positions. The other fields apply after it.
    pub placement: Placement,
    pub position: [f64; 3],
    pub target: [f64; 3],
    /// The distance from the target to the furthest vertex.
    pub radius: f64,
}

impl Framing {
    pub fn of(positions: &[[f64; 3]]) -> Self {
        let [least, greatest] = bounds(positions.iter().copied());
        let middle = [0, 1, 2].map(|axis| least[axis].midpoint(greatest[axis]));
        let furthest = positions.iter().map(|position| distance(*position, middle)).fold(0.0, f64::max);
        let radius = if furthest.is_normal() { furthest } else { 1.0 };

        let mut placement = Placement::default();
        if distance(middle, [0.0; 3]) > FAR_FROM_ORIGIN * radius {
            placement.origin = middle;
        }
        if !ORDINARY_RADII.contains(&radius) {
            placement.scale = libm::exp10(-libm::log10(radius).round());
        }
        let target = placement.apply(middle);
        let radius = radius * placement.scale;
        let position = [0, 1, 2].map(|axis| target[axis] + TOWARDS[axis] * DISTANCE * radius);
        Self { placement, position, target, radius }
    }
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    libm::hypot(libm::hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2])
}
