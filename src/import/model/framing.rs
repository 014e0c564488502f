//! Places a camera so that it sees all of a model, from whichever side it is turned to.

use crate::compile::mesh::bounds;

/// The camera's angle of view, in degrees.
pub const FOV: f32 = 30.0;
/// The way from the model to the camera: from its front, a little to the right and above.
const TOWARDS: [f32; 3] = [0.48, 0.36, 0.8];
/// The distance, in radii, at which a sphere fills most of that angle.
const DISTANCE: f32 = 4.1;

pub struct Framing {
    pub position: [f32; 3],
    pub target: [f32; 3],
    /// The distance from the target to the furthest vertex.
    pub radius: f32,
}

impl Framing {
    pub fn of(positions: impl Iterator<Item = [f32; 3]> + Clone) -> Self {
        let target = middle(positions.clone());
        let furthest = positions.map(|position| distance(position, target)).fold(0.0, f32::max);
        let radius = if furthest.is_normal() { furthest } else { 1.0 };
        Self {
            position: [0, 1, 2].map(|axis| target[axis] + TOWARDS[axis] * DISTANCE * radius),
            target,
            radius,
        }
    }
}

/// The middle of the box around `positions`.
pub fn middle(positions: impl Iterator<Item = [f32; 3]>) -> [f32; 3] {
    let [least, greatest] = bounds(positions);
    [0, 1, 2].map(|axis| least[axis].midpoint(greatest[axis]))
}

pub fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| f64::from(a - b)).map(|gap| gap * gap).sum::<f64>().sqrt() as f32
}
