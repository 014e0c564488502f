//! The meshes that `(data …)` can generate or load.
//!
//! All arithmetic is in the order written, with `libm`'s trigonometry: the bytes are the same on every machine.
//! Seams and poles are not snapped, and zeros keep their signs. Shapes are made in `f32`. A model's positions stay
//! in `f64` until they are placed, since a survey's coordinates may be millions of times the size of what it shows.

pub mod gltf;
mod model;
pub mod obj;
mod options;
mod polygon;
mod shapes;
pub mod tangents;
mod teapot;
#[cfg(test)]
mod tests;
pub mod wavefront;

use std::collections::BTreeMap;
use std::ops::{Mul, Sub};

pub use model::Model;
pub use options::{Options, Placement};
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
    /// Zero until it is read from a file or [generated](tangents).
    pub tangent: [f32; 4],
}

impl Vertex {
    /// White and opaque.
    fn new(position: [f32; 3], normal: [f32; 3], uv: [f32; 2]) -> Self {
        Self { position, normal, color: [1.0; 3], alpha: 1.0, uv, tangent: [0.0; 4] }
    }
}

/// A triangle list, counter-clockwise seen from outside.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Option<Vec<u32>>,
    /// Further sets of texture coordinates, by their numbers in a glTF file. Each has a pair for every vertex.
    pub uv_sets: BTreeMap<u32, Vec<[f32; 2]>>,
}

impl Mesh {
    fn new(vertices: Vec<Vertex>, indices: Option<Vec<u32>>) -> Self {
        Self { vertices, indices, uv_sets: BTreeMap::new() }
    }

    /// A vertex's texture coordinates in that set, or its first ones if the mesh has no such set.
    pub fn uv(&self, vertex: usize, set: u32) -> [f32; 2] {
        self.uv_sets.get(&set).map_or(self.vertices[vertex].uv, |uvs| uvs[vertex])
    }

    /// Adds a copy of a vertex, and returns its index.
    fn duplicate(&mut self, vertex: usize) -> usize {
        self.uv_sets.values_mut().for_each(|uvs| uvs.push(uvs[vertex]));
        self.vertices.push(self.vertices[vertex]);
        self.vertices.len() - 1
    }

    /// Adds the triangles of `other`. Both are indexed, and have the same sets of texture coordinates.
    fn append(&mut self, other: Self) {
        if self.vertices.is_empty() {
            *self = other;
            return;
        }
        let base = self.vertices.len() as u32;
        self.indices
            .get_or_insert_default()
            .extend(other.indices.into_iter().flatten().map(|index| base + index));
        self.vertices.extend(other.vertices);
        for (set, uvs) in other.uv_sets {
            self.uv_sets.entry(set).or_default().extend(uvs);
        }
    }
}

/// `vector` at a length of 1, unless it has no direction.
fn unit(vector @ [x, y, z]: [f64; 3]) -> Option<[f32; 3]> {
    let length = libm::sqrt(x * x + y * y + z * z);
    length.is_normal().then(|| vector.map(|part| (part / length) as f32))
}

/// (b − a) × (c − a): it faces outwards, and its length is twice the triangle's area.
fn face_normal<T: Copy + Sub<Output = T> + Mul<Output = T>>([a, b, c]: [[T; 3]; 3]) -> [T; 3] {
    let edge = |to: [T; 3]| [0, 1, 2].map(|axis| to[axis] - a[axis]);
    let (u, v) = (edge(b), edge(c));
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i])
}

/// The least and greatest corners of the box around `positions`.
pub fn bounds(positions: impl IntoIterator<Item = [f64; 3]>) -> [[f64; 3]; 2] {
    positions.into_iter().fold([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]], |[least, greatest], position| {
        [
            [0, 1, 2].map(|axis| std::cmp::min_by(least[axis], position[axis], f64::total_cmp)),
            [0, 1, 2].map(|axis| std::cmp::max_by(greatest[axis], position[axis], f64::total_cmp)),
        ]
    })
}

/// Texture coordinates that stretch over the x and y of these [`bounds`].
fn planar_projection([least, greatest]: [[f64; 3]; 2]) -> impl Fn([f64; 3]) -> [f32; 2] {
    let offset = move |position: [f64; 3]| [0, 1].map(|axis| (position[axis] - least[axis]) as f32);
    let scales = offset(greatest).map(f32::recip);
    // A mesh may be flat along an axis, which gives NaN.
    move |position| finite_uv([0, 1].map(|axis| f64::from(offset(position)[axis] * scales[axis])))
}

/// Exporters write NaN for texture coordinates that they could not work out, and no other viewer minds.
fn finite_uv(uv: [f64; 2]) -> [f32; 2] {
    uv.map(|x| x as f32).map(|x| if x.is_finite() { x } else { 0.0 })
}

/// Each of `indices` once, in rising order.
fn distinct(indices: &[u32]) -> Vec<u32> {
    let mut distinct = indices.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    distinct
}
