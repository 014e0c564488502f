//! Tangents by MikkTSpace, which is what glTF prescribes and what normal maps are baked against.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};

use super::{Mesh, Vertex};

/// About the most triangles around one position that MikkTSpace is given at a time. It compares each of them with
/// all the others, and recurses through them.
const BATCH_FAN: usize = 256;

/// Gives every vertex a tangent along its first texture coordinates.
pub fn generate(mesh: &mut Mesh) {
    let uvs: Vec<_> = mesh.vertices.iter().map(|vertex| vertex.uv).collect();
    generate_along(mesh, &uvs);
}

/// Gives every vertex a tangent along `uvs`, which has a pair for each. A vertex whose corners disagree, as at the
/// fold of a mirrored texture, is split.
pub fn generate_along(mesh: &mut Mesh, uvs: &[[f32; 2]]) {
    let Some(mut indices) = mesh.indices.take() else {
        let tangents = corner_tangents(&mesh.vertices, uvs, &Vec::from_iter(0..mesh.vertices.len() as u32));
        return mesh.vertices.iter_mut().zip(tangents).for_each(|(vertex, tangent)| vertex.tangent = tangent);
    };
    let tangents = corner_tangents(&mesh.vertices, uvs, &indices);
    let mut is_set = vec![false; mesh.vertices.len()];
    let mut copies = HashMap::new();
    for (index, tangent) in indices.iter_mut().zip(tangents) {
        let mut vertex = *index as usize;
        if is_set[vertex] && mesh.vertices[vertex].tangent != tangent {
            vertex =
                *copies.entry((vertex, tangent.map(f32::to_bits))).or_insert_with(|| mesh.duplicate(vertex));
        }
        is_set[*index as usize] = true;
        mesh.vertices[vertex].tangent = tangent;
        *index = vertex as u32;
    }
    mesh.indices = Some(indices);
}

/// A tangent for each of `indices`.
fn corner_tangents(vertices: &[Vertex], uvs: &[[f32; 2]], indices: &[u32]) -> Vec<[f32; 4]> {
    let (batches, degenerate) = batches(vertices, indices);
    let mut tangents = vec![[0.0; 4]; indices.len()];
    for triangles in &batches {
        let mut batch = Batch { vertices, uvs, indices, triangles, tangents: &mut tangents };
        // Its error type has no values.
        _ = bevy_mikktspace::generate_tangents::<_, Libm>(&mut batch);
    }
    if degenerate.is_empty() {
        return tangents;
    }

    // A corner of a degenerate triangle takes the tangent of the first equal corner of a proper one. MikkTSpace
    // does the same, but searches the whole mesh for each.
    let corners = |triangle: &usize| 3 * triangle..3 * triangle + 3;
    let key = |corner: usize| {
        let index = indices[corner] as usize;
        (bits(vertices[index].position), bits(vertices[index].normal), bits(uvs[index]))
    };
    let mut found: HashMap<_, _> =
        degenerate.iter().flat_map(corners).map(|corner| (key(corner), None)).collect();
    for corner in batches.iter().flatten().flat_map(corners) {
        if let Some(tangent) = found.get_mut(&key(corner)) {
            tangent.get_or_insert(tangents[corner]);
        }
    }
    for corner in degenerate.iter().flat_map(corners) {
        let normal = vertices[indices[corner] as usize].normal;
        tangents[corner] = found[&key(corner)].unwrap_or_else(|| any_tangent(normal));
    }
    tangents
}

/// The numbers of the proper triangles, in batches, and of those that have two corners at one position. There is
/// one batch unless more than [`BATCH_FAN`] triangles meet somewhere.
fn batches(vertices: &[Vertex], indices: &[u32]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let mut numbers = HashMap::new();
    let number = |vertex: &Vertex| {
        let next = numbers.len();
        *numbers.entry(bits(vertex.position)).or_insert(next)
    };
    let positions: Vec<usize> = vertices.iter().map(number).collect();
    let mut triangles_at = vec![0; numbers.len()];
    let mut batches = Vec::new();
    let mut degenerate = Vec::new();
    for (triangle, corners) in indices.as_chunks::<3>().0.iter().enumerate() {
        let [a, b, c] = corners.map(|index| positions[index as usize]);
        if a == b || b == c || c == a {
            degenerate.push(triangle);
            continue;
        }
        let batch = triangles_at[a].max(triangles_at[b]).max(triangles_at[c]) / BATCH_FAN;
        [a, b, c].into_iter().for_each(|position| triangles_at[position] += 1);
        batches.resize_with(batches.len().max(batch + 1), Vec::new);
        batches[batch].push(triangle);
    }
    (batches, degenerate)
}

/// A key that is the same for equal numbers. Adding zero turns −0 into 0.
fn bits<const N: usize>(numbers: [f32; N]) -> [u32; N] {
    numbers.map(|number| (number + 0.0).to_bits())
}

/// A triangle with no area in the texture has no direction, so any at a right angle to the normal will do.
fn any_tangent([x, y, z]: [f32; 3]) -> [f32; 4] {
    let across = if x.abs() > z.abs() { [-y, x, 0.0] } else { [0.0, -z, y] };
    let [x, y, z] = super::unit(across.map(f64::from)).unwrap_or([1.0, 0.0, 0.0]);
    [x, y, z, 1.0]
}

/// Some triangles of a mesh, as MikkTSpace reads them.
struct Batch<'a> {
    vertices: &'a [Vertex],
    uvs: &'a [[f32; 2]],
    indices: &'a [u32],
    triangles: &'a [usize],
    /// One for each index.
    tangents: &'a mut [[f32; 4]],
}

impl Batch<'_> {
    fn index(&self, face: usize, corner: usize) -> usize {
        self.indices[3 * self.triangles[face] + corner] as usize
    }
}

impl Geometry<Libm> for Batch<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices[self.index(face, corner)].position
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertices[self.index(face, corner)].normal
    }

    /// A normal map's green points up its picture, and our v runs down it.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.uvs[self.index(face, corner)];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let is_unit = |[x, y, z, _]: &[f32; 4]| (x * x + y * y + z * z - 1.0).abs() < 0.01;
        let tangent = space.map(|space| space.tangent_encoded()).filter(is_unit);
        self.tangents[3 * self.triangles[face] + corner] =
            tangent.unwrap_or_else(|| any_tangent(self.normal(face, corner)));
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
