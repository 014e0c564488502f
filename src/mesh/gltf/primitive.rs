//! Turns one placed glTF primitive into a mesh, at rest.

use std::collections::BTreeMap;

use gltf::json;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::file::Gltf;
use super::scene::{Placed, Scene, missing};
use super::texture::Mapping;
use super::transform::Transform;
use crate::limits;
use crate::mesh::{
    Mesh, Options, Placement, Vertex, bounds, distinct, face_normal, finite_uv, planar_projection, tangents,
    unit,
};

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
    /// Its sets of texture coordinates, by number.
    uvs: BTreeMap<u32, Accessor<'a>>,
    /// Where its material reads a normal map, which is what tangents must follow.
    normal_mapping: Mapping,
    /// The morph targets that count at rest: a weight, and what it adds to positions, normals and tangents.
    targets: Vec<(f64, [Option<Accessor<'a>>; 3])>,
    /// Where its skin's joints put a vertex.
    joints: &'a [Transform],
    /// Four joints for each vertex, and their weights.
    influences: Vec<(Accessor<'a>, Accessor<'a>)>,
}

impl<'a> Primitive<'a> {
    pub fn new(gltf: &'a Gltf, scene: &'a Scene, placed: &Placed) -> Result<Self, String> {
        let node = &gltf.json.nodes[placed.node];
        let mesh = &gltf.json.meshes[placed.mesh];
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
        let mut joints = &[][..];
        let mut influences = Vec::new();
        if let Some(skin) = node.skin {
            joints = scene.skins.get(skin.value()).ok_or_else(|| missing("skin", skin))?;
            for set in 0..4 {
                influences
                    .extend(attribute(Semantic::Joints(set), 4)?.zip(attribute(Semantic::Weights(set), 4)?));
            }
        }
        let mut uvs = BTreeMap::new();
        for set in 0..limits::UV_SETS {
            uvs.extend(attribute(Semantic::TexCoords(set), 2)?.map(|accessor| (set, accessor)));
        }
        let material = primitive.material.and_then(|index| gltf.materials.get(index.value()));
        Ok(Self {
            mode: if let Checked::Valid(mode) = primitive.mode { mode } else { Mode::Triangles },
            transform: placed.transform,
            indices: accessor(primitive.indices, 1)?,
            positions,
            normals: attribute(Semantic::Normals, 3)?,
            tangents: attribute(Semantic::Tangents, 4)?,
            colors: attribute(Semantic::Colors(0), 3)?,
            uvs,
            normal_mapping: material
                .map_or(Mapping::PLAIN, |material| Mapping::of(&material["normalTexture"])),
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
        match self.positions {
            Some(positions) if self.normals.is_some() => positions.count.min(corners),
            _ => corners,
        }
    }

    /// Where the vertices of its triangles are.
    pub fn positions(&self) -> Result<Vec<[f64; 3]>, String> {
        Ok(distinct(&self.corners()?).into_iter().map(|index| self.position(index as usize)).collect())
    }

    pub fn mesh(&self, options: &Options) -> Result<Mesh, String> {
        let mut indices = self.corners()?;
        if indices.iter().min().is_some_and(|first| self.transform_of(*first as usize).handedness() < 0.0) {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        // `sources` has the number in the file of each vertex of the mesh.
        let sources;
        if self.normals.is_some() {
            // Primitives may share one long list of vertices, so each takes only those that it uses.
            sources = distinct(&indices);
            if sources.last().is_some_and(|last| *last as usize >= sources.len()) {
                indices
                    .iter_mut()
                    .for_each(|index| *index = sources.partition_point(|other| other < index) as u32);
            }
        } else {
            // glTF then asks for flat shading, so triangles share no vertices.
            sources = indices;
            indices = (0..sources.len() as u32).collect();
        }
        let positions: Vec<_> = sources.iter().map(|index| self.position(*index as usize)).collect();
        let project = planar_projection(bounds(positions.iter().copied()));
        let uvs = |set: u32| -> Vec<_> {
            match self.uvs.get(&set).or(self.uvs.get(&0)) {
                Some(uvs) => sources.iter().map(|index| finite_uv(uvs.get(*index as usize))).collect(),
                None => positions.iter().copied().map(&project).collect(),
            }
        };
        let vertices = sources.iter().zip(&positions).zip(uvs(0));
        let vertices = vertices
            .map(|((index, position), uv)| self.vertex(*index as usize, *position, uv, options.placement));
        let mut mesh = Mesh::new(vertices.collect(), Some(indices));
        mesh.uv_sets = options.uv_sets.iter().map(|set| (*set, uvs(*set))).collect();
        if self.normals.is_none() {
            for (corners, triangle) in mesh.vertices.chunks_mut(3).zip(positions.as_chunks().0) {
                let normal = unit(face_normal(*triangle)).unwrap_or_default();
                corners.iter_mut().for_each(|corner| corner.normal = normal);
            }
        }
        // The specification has stated tangents ignored where normals are missing.
        if options.wants_tangents && (self.tangents.is_none() || self.normals.is_none()) {
            let mapping = self.normal_mapping;
            let mapped: Vec<_> = uvs(mapping.uv_set).into_iter().map(|uv| mapping.apply(uv)).collect();
            tangents::generate_along(&mut mesh, &mapped);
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
        let mut sum = Transform::ZERO;
        let mut total = 0.0;
        for (joints, weights) in &self.influences {
            for (joint, weight) in joints.get::<4>(vertex).into_iter().zip(weights.get::<4>(vertex)) {
                if let Some(joint) = self.joints.get(joint as usize) {
                    (sum, total) = (sum.plus(weight, joint), total + weight);
                }
            }
        }
        if total > 0.0 { Transform::ZERO.plus(total.recip(), &sum) } else { self.transform }
    }

    /// A position, a normal or a tangent, with its morph targets added. `attribute` is 0, 1 or 2 for those.
    fn morphed(&self, attribute: usize, index: usize) -> [f64; 3] {
        let base =
            [self.positions, self.normals, self.tangents][attribute].map_or([0.0; 3], |base| base.get(index));
        let changes =
            self.targets.iter().filter_map(|(weight, all)| Some((weight, all[attribute]?.get::<3>(index))));
        changes.fold(base, |sum, (weight, change)| [0, 1, 2].map(|axis| sum[axis] + weight * change[axis]))
    }

    fn position(&self, index: usize) -> [f64; 3] {
        self.transform_of(index).point(self.morphed(0, index))
    }

    fn vertex(&self, index: usize, position: [f64; 3], uv: [f32; 2], placement: Placement) -> Vertex {
        let transform = self.transform_of(index);
        let [red, green, blue, alpha] =
            self.colors.map_or([1.0; 4], |colors| colors.get(index).map(|x| x as f32));
        let tangent = self.tangents.map_or([0.0; 4], |tangents| {
            let [x, y, z] = unit(transform.direction(self.morphed(2, index))).unwrap_or_default();
            [x, y, z, (tangents.get::<4>(index)[3].signum() * transform.handedness()) as f32]
        });
        Vertex {
            position: placement.apply(position).map(|x| x as f32),
            normal: unit(transform.normal(self.morphed(1, index))).unwrap_or_default(),
            color: [red, green, blue],
            alpha,
            uv,
            tangent,
        }
    }
}
