//! Turns one placed glTF primitive into a mesh, at rest.

use gltf::json;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::file::Gltf;
use super::scene::{Placed, Scene, missing};
use super::transform::Transform;
use crate::compile::mesh::{Mesh, Vertex, bounds, face_normal, planar_projection, tangents, unit};
use crate::limits;

/// A primitive whose accessors have been checked.
pub struct Primitive<'a> {
    mode: Mode,
    transform: Transform,
    indices: Option<Accessor<'a>>,
    /// `None` if it has none, and so draws nothing.
    positions: Option<Accessor<'a>>,
    normals: Option<Accessor<'a>>,
    tangents: Option<Accessor<'a>>,
    colors: Option<Accessor<'a>>,
    uvs: [Option<Accessor<'a>>; 2],
    /// The morph targets that count at rest: a weight, and what it adds to positions, normals and tangents.
    targets: Vec<(f64, [Option<Accessor<'a>>; 3])>,
    /// Where its skin's joints put a vertex.
    joints: &'a [Transform],
    /// Four joints for each vertex, and their weights.
    influences: Vec<(Accessor<'a>, Accessor<'a>)>,
}

impl<'a> Primitive<'a> {
    pub fn new(gltf: &'a Gltf, scene: &'a Scene, placed: &Placed) -> Result<Self, String> {
        let (node, mesh) = (&gltf.json.nodes[placed.node], &gltf.json.meshes[placed.mesh]);
        let primitive: &json::mesh::Primitive = &mesh.primitives[placed.primitive];
        let accessor =
            |index: Option<_>, width| index.map(|index| Accessor::new(gltf, index, width)).transpose();
        let index_of = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let positions = accessor(index_of(Semantic::Positions), 3)?;
        let per_vertex = |index, width| match accessor(index, width)? {
            Some(found) if positions.is_some_and(|positions| found.count < positions.count) => {
                Err(format!("its mesh {} has an attribute that stops short of its positions", placed.mesh))
            }
            found => Ok(found),
        };
        let attribute = |semantic, width| per_vertex(index_of(semantic), width);

        let weights = node.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten();
        let mut targets = Vec::new();
        for (weight, target) in
            weights.zip(primitive.targets.iter().flatten()).filter(|(weight, _)| **weight != 0.0)
        {
            let [a, b, c] =
                [target.positions, target.normals, target.tangents].map(|index| per_vertex(index, 3));
            targets.push((f64::from(*weight), [a?, b?, c?]));
        }
        if targets.len() > limits::MORPH_TARGETS {
            return Err(format!(
                "it passes the limit of {} morph targets in use at rest",
                limits::MORPH_TARGETS
            ));
        }
        let (mut joints, mut influences) = (&[][..], Vec::new());
        if let Some(skin) = node.skin {
            joints = scene.skins.get(skin.value()).ok_or_else(|| missing("skin", skin))?;
            for set in 0..4 {
                influences
                    .extend(attribute(Semantic::Joints(set), 4)?.zip(attribute(Semantic::Weights(set), 4)?));
            }
        }
        Ok(Self {
            mode: if let Checked::Valid(mode) = primitive.mode { mode } else { Mode::Triangles },
            transform: placed.transform,
            indices: accessor(primitive.indices, 1)?,
            positions,
            normals: attribute(Semantic::Normals, 3)?,
            tangents: attribute(Semantic::Tangents, 4)?,
            colors: attribute(Semantic::Colors(0), 3)?,
            uvs: [attribute(Semantic::TexCoords(0), 2)?, attribute(Semantic::TexCoords(1), 2)?],
            targets,
            joints,
            influences,
        })
    }

    pub fn has_colors(&self) -> bool {
        self.colors.is_some()
    }

    pub fn triangles(&self) -> usize {
        let corners = self.positions.map_or(0, |positions| self.indices.unwrap_or(positions).count);
        if self.mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
    }

    /// The most vertices that [`Self::mesh`] gives, before any are split for their tangents.
    pub fn most_vertices(&self) -> usize {
        let corners = self.triangles().saturating_mul(3);
        self.positions
            .filter(|_| self.normals.is_some())
            .map_or(corners, |positions| positions.count.min(corners))
    }

    /// `tangents` is `None` if none are wanted, and otherwise says whether the normal map uses the second
    /// texture coordinates.
    pub fn mesh(&self, tangents: Option<bool>) -> Result<Mesh, String> {
        let mut indices = self.corners()?;
        // Primitives may share one long list of vertices, so each takes only those that it uses.
        let mut used = indices.clone();
        used.sort_unstable();
        used.dedup();
        if used.last().is_some_and(|last| *last as usize >= used.len()) {
            indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
        }
        let mut vertices: Vec<_> = used.iter().map(|index| self.vertex(*index as usize)).collect();
        if !vertices
            .iter()
            .flat_map(|it| it.position.iter().chain(&it.uv).chain(&it.second_uv))
            .all(|x| x.is_finite())
        {
            return Err("it has a vertex with a number that is not finite".into());
        }
        if self.uvs[0].is_none() {
            let project = planar_projection(bounds(vertices.iter().map(|vertex| vertex.position)));
            vertices.iter_mut().for_each(|vertex| vertex.uv = project(vertex.position));
        }
        if self.uvs[1].is_none() {
            vertices.iter_mut().for_each(|vertex| vertex.second_uv = vertex.uv);
        }
        if used.first().is_some_and(|first| self.transform_of(*first as usize).handedness() < 0.0) {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        if self.normals.is_none() {
            vertices = indices.as_chunks().0.iter().flat_map(|triangle| flat(triangle, &vertices)).collect();
            indices = (0..indices.len() as u32).collect();
        }
        let mut mesh = Mesh { vertices, indices: Some(indices) };
        // The specification has stated tangents ignored where normals are missing.
        if let Some(uses_second_uv) = tangents.filter(|_| self.tangents.is_none() || self.normals.is_none()) {
            tangents::generate(&mut mesh, uses_second_uv);
        }
        Ok(mesh)
    }

    /// The numbers of the vertices of each triangle in turn.
    fn corners(&self) -> Result<Vec<u32>, String> {
        let count = self.positions.map_or(0, |positions| positions.count);
        let mut corners = Vec::with_capacity(3 * self.triangles());
        for n in 0..self.triangles() {
            let places = match self.mode {
                Mode::TriangleStrip => [n, n + 1 + n % 2, n + 2 - n % 2],
                Mode::TriangleFan => [n + 1, n + 2, 0],
                _ => [3 * n, 3 * n + 1, 3 * n + 2],
            };
            for place in places {
                let index = self.indices.map_or(place as f64, |indices| indices.get::<1>(place)[0]);
                if !(0.0..count as f64).contains(&index) {
                    return Err(format!("it has a triangle that uses vertex {index}, of {count}"));
                }
                corners.push(index as u32);
            }
        }
        Ok(corners)
    }

    /// A skinned vertex follows its joints, and not its node.
    fn transform_of(&self, vertex: usize) -> Transform {
        let (mut sum, mut total) = (Transform::ZERO, 0.0);
        for (joints, weights) in &self.influences {
            for (joint, weight) in joints.get::<4>(vertex).into_iter().zip(weights.get::<4>(vertex)) {
                if let Some(joint) = self.joints.get(joint as usize) {
                    (sum, total) = (sum.plus(weight, joint), total + weight);
                }
            }
        }
        if total > 0.0 { Transform::ZERO.plus(total.recip(), &sum) } else { self.transform }
    }

    fn vertex(&self, index: usize) -> Vertex {
        let morphed = |base: Option<Accessor<'_>>, attribute: usize| {
            let changes = self
                .targets
                .iter()
                .filter_map(|(weight, all)| Some((weight, all[attribute]?.get::<3>(index))));
            let base = base.map_or([0.0; 3], |base| base.get(index));
            changes
                .fold(base, |sum, (weight, change)| [0, 1, 2].map(|axis| sum[axis] + weight * change[axis]))
        };
        let transform = self.transform_of(index);
        let [uv, second_uv] =
            self.uvs.map(|uvs| uvs.map_or([0.0; 2], |uvs| uvs.get(index).map(|x| x as f32)));
        let [red, green, blue, alpha] =
            self.colors.map_or([1.0; 4], |colors| colors.get(index).map(|x| x as f32));
        let tangent = self.tangents.map_or([0.0; 4], |tangents| {
            let [x, y, z] = unit(transform.direction(morphed(Some(tangents), 2))).unwrap_or_default();
            [x, y, z, (tangents.get::<4>(index)[3].signum() * transform.handedness()) as f32]
        });
        Vertex {
            position: transform.point(morphed(self.positions, 0)).map(|x| x as f32),
            normal: unit(transform.normal(morphed(self.normals, 1))).unwrap_or_default(),
            color: [red, green, blue],
            alpha,
            uv,
            second_uv,
            tangent,
        }
    }
}

/// A triangle's corners with its own normal, which is what glTF asks for where a primitive has none.
fn flat(triangle: &[u32; 3], vertices: &[Vertex]) -> [Vertex; 3] {
    let corners = triangle.map(|index| vertices[index as usize]);
    let normal = unit(face_normal(corners.map(|corner| corner.position)).map(f64::from)).unwrap_or_default();
    corners.map(|corner| Vertex { normal, ..corner })
}
