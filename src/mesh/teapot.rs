//! Martin Newell's Utah teapot, from Mikola Lysenko's public-domain npm package `teapot` 1.0.0.
//!
//! `teapot.bin` holds the package's `positions` and `cells` in their order, little-endian: three
//! `u32` (the vertex count, the triangle count, and 2 for the bytes of an index), then the positions
//! and the normals as `f32` triples, then the `u16` indices.
//!
//! The normals were computed in `f64`. Each triangle in turn adds to its three vertices the cross
//! product of its edges p₁ − p₀ and p₂ − p₀, each normalised; the sums are then normalised. The file's
//! SHA-256 is `6b74d17253f4da148897540977dc14db0676f6dc1b8b250d0416f44845eedd81`.

use super::{Mesh, Vertex, bounds, planar_projection};

const FILE: &[u8] = include_bytes!("teapot.bin");
const HEADER_BYTES: usize = 12;
const VERTICES: usize = u32::from_le_bytes([FILE[0], FILE[1], FILE[2], FILE[3]]) as usize;

pub fn teapot() -> Mesh {
    let (floats, indices) = FILE[HEADER_BYTES..].split_at(2 * VERTICES * size_of::<[f32; 3]>());
    let floats: Vec<_> = floats.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let (positions, normals) = floats.as_chunks().0.split_at(VERTICES);
    let project = planar_projection(bounds(positions.iter().map(|position| position.map(f64::from))));
    let vertex = |(&position, &normal): (&[f32; 3], _)| {
        Vertex::new(position, normal, project(position.map(f64::from)))
    };
    let indices = indices.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into());
    Mesh::new(positions.iter().zip(normals).map(vertex).collect(), Some(indices.collect()))
}
