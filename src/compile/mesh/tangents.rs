//! Tangents by MikkTSpace, which is what glTF prescribes and what normal maps are baked against.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};

use super::{Mesh, Vertex};

/// Gives every vertex a tangent, along the second texture coordinates if `uses_second_uv`. A vertex whose corners
/// disagree, as at the fold of a mirrored texture, is split.
pub fn generate(mesh: &mut Mesh, uses_second_uv: bool) {
    let unindexed: Vec<u32> =
        if mesh.indices.is_none() { (0..mesh.vertices.len() as u32).collect() } else { vec![] };
    let indices = mesh.indices.as_deref().unwrap_or(&unindexed);
    let mut corners = Corners {
        vertices: &mesh.vertices,
        indices,
        uses_second_uv,
        tangents: vec![[0.0; 4]; indices.len()],
    };
    // Its error type has no values.
    _ = bevy_mikktspace::generate_tangents::<_, Libm>(&mut corners);
    let tangents = corners.tangents;

    let Some(indices) = &mut mesh.indices else {
        return mesh.vertices.iter_mut().zip(tangents).for_each(|(vertex, tangent)| vertex.tangent = tangent);
    };
    let (mut is_set, mut copies) = (vec![false; mesh.vertices.len()], HashMap::new());
    for (index, tangent) in indices.iter_mut().zip(tangents) {
        let vertex = &mut mesh.vertices[*index as usize];
        if !std::mem::replace(&mut is_set[*index as usize], true) {
            vertex.tangent = tangent;
        } else if vertex.tangent != tangent {
            let copy = Vertex { tangent, ..*vertex };
            *index = *copies.entry((*index, tangent.map(f32::to_bits))).or_insert_with(|| {
                mesh.vertices.push(copy);
                mesh.vertices.len() as u32 - 1
            });
        }
    }
}

struct Corners<'a> {
    vertices: &'a [Vertex],
    indices: &'a [u32],
    uses_second_uv: bool,
    /// One for each index.
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.vertices[self.indices[3 * face + corner] as usize]
    }
}

impl Geometry<Libm> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal
    }

    /// A normal map's green points up its picture, and our v runs down it.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let vertex = self.vertex(face, corner);
        let [u, v] = if self.uses_second_uv { vertex.second_uv } else { vertex.uv };
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let [x, y, z] = self.vertex(face, corner).normal;
        // A triangle with no area in the texture has no direction, so any at a right angle to the normal will do.
        let across = if x.abs() > z.abs() { [-y, x, 0.0] } else { [0.0, -z, y] };
        let [x, y, z] = super::unit(across.map(f64::from)).unwrap_or([1.0, 0.0, 0.0]);
        let tangent = space.map(|space| space.tangent_encoded());
        let is_sound = |[x, y, z, _]: &[f32; 4]| (x * x + y * y + z * z - 1.0).abs() < 0.01;
        self.tangents[3 * face + corner] = tangent.filter(is_sound).unwrap_or([x, y, z, 1.0]);
    }
}

/// Arithmetic that gives the same bytes on every machine.
struct Libm;

impl Ops for Libm {
    fn sqrt(x: f32) -> f32 {
        libm::sqrtf(x)
    }

    fn acos(x: f32) -> f32 {
        libm::acos(x.into()) as f32
    }
}
