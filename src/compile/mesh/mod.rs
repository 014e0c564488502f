//! The meshes that `(data …)` can generate or load.
//!
//! All arithmetic is in `f32`, in the order written, with `libm`'s trigonometry: the bytes are the
//! same on every machine. Seams and poles are not snapped, and zeros keep their signs.

mod obj;
mod shapes;
mod teapot;
#[cfg(test)]
mod tests;

pub use obj::obj;
pub use shapes::{Cone, TooManyVertices, cone, cube, plane, sphere, torus};
pub use teapot::teapot;

/// Every attribute that a generator's `:format` can ask for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub color: [f32; 3],
    pub uv: [f32; 2],
}

/// A triangle list, counter-clockwise seen from outside.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Option<Vec<u32>>,
}

const WHITE: [f32; 3] = [1.0; 3];

/// (b − a) × (c − a): it faces outwards, and its length is twice the triangle's area.
fn face_normal([a, b, c]: [[f32; 3]; 3]) -> [f32; 3] {
    let edge = |to: [f32; 3]| [0, 1, 2].map(|axis| to[axis] - a[axis]);
    let (u, v) = (edge(b), edge(c));
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i])
}

/// Texture coordinates that stretch over the xy bounding box of `positions`.
fn planar_projection(positions: impl Iterator<Item = [f32; 3]> + Clone) -> impl Fn([f32; 3]) -> [f32; 2] {
    let axes = [0, 1].map(|axis| {
        let along = positions.clone().map(|position| position[axis]);
        let least = along.clone().min_by(f32::total_cmp).unwrap_or(0.0);
        let scale = 1.0 / (along.max_by(f32::total_cmp).unwrap_or(0.0) - least);
        // A mesh may be flat along this axis.
        (least, if scale.is_finite() { scale } else { 0.0 })
    });
    move |position| [0, 1].map(|axis| (position[axis] - axes[axis].0) * axes[axis].1)
}
