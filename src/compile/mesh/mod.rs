//! The meshes that `(data …)` can generate or load.
//!
//! All arithmetic is in `f32`, in the order written, with `libm`'s trigonometry: the bytes are the
//! same on every machine. Seams and poles are not snapped, and zeros keep their signs.

pub mod gltf;
mod model;
pub mod obj;
mod polygon;
mod shapes;
pub mod tangents;
mod teapot;
#[cfg(test)]
mod tests;

pub use model::Model;
pub use shapes::{Cone, TooManyVertices, cone, cube, plane, sphere, torus};
pub use teapot::teapot;

/// Every attribute that a generator's `:format` can ask for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub color: [f32; 3],
    pub alpha: f32,
    pub uv: [f32; 2],
    pub second_uv: [f32; 2],
    /// Zero until it is read from a file or [generated](tangents).
    pub tangent: [f32; 4],
}

impl Vertex {
    /// White and opaque.
    fn new(position: [f32; 3], normal: [f32; 3], uv: [f32; 2]) -> Self {
        Self { position, normal, color: [1.0; 3], alpha: 1.0, uv, second_uv: uv, tangent: [0.0; 4] }
    }
}

/// A triangle list, counter-clockwise seen from outside.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Option<Vec<u32>>,
}

/// `vector` at a length of 1, unless it has no direction.
fn unit(vector @ [x, y, z]: [f64; 3]) -> Option<[f32; 3]> {
    let length = libm::sqrt(x * x + y * y + z * z);
    length.is_normal().then(|| vector.map(|part| (part / length) as f32))
}

/// (b − a) × (c − a): it faces outwards, and its length is twice the triangle's area.
fn face_normal([a, b, c]: [[f32; 3]; 3]) -> [f32; 3] {
    let edge = |to: [f32; 3]| [0, 1, 2].map(|axis| to[axis] - a[axis]);
    let (u, v) = (edge(b), edge(c));
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i])
}

/// The least and greatest corners of the box around `positions`.
pub fn bounds(positions: impl IntoIterator<Item = [f32; 3]>) -> [[f32; 3]; 2] {
    positions.into_iter().fold([[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]], |[least, greatest], position| {
        [
            [0, 1, 2].map(|axis| std::cmp::min_by(least[axis], position[axis], f32::total_cmp)),
            [0, 1, 2].map(|axis| std::cmp::max_by(greatest[axis], position[axis], f32::total_cmp)),
        ]
    })
}

/// Texture coordinates that stretch over the x and y of these [`bounds`].
fn planar_projection([least, greatest]: [[f32; 3]; 2]) -> impl Fn([f32; 3]) -> [f32; 2] {
    // A mesh may be flat along an axis.
    let scales = [0, 1].map(|axis| Some(1.0 / (greatest[axis] - least[axis])).filter(|it| it.is_finite()));
    move |position| [0, 1].map(|axis| (position[axis] - least[axis]) * scales[axis].unwrap_or(0.0))
}
