//! A model file of either kind, as numbered primitives that each have a material.

use super::gltf::{Gltf, Primitive, Reader, Scene};
use super::obj::Obj;
use super::{Mesh, tangents};
use crate::formats::Format;

pub enum Model {
    Gltf(Box<Gltf>, Scene),
    Obj(Box<Obj>),
}

/// How large a mesh will be, as far as that can be told before it is made.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub vertices: usize,
    pub indices: usize,
}

impl Extent {
    /// The least that it can take, with that many bytes in a vertex.
    pub fn bytes(self, vertex_bytes: usize) -> usize {
        self.vertices.saturating_mul(vertex_bytes).saturating_add(self.indices.saturating_mul(2))
    }
}

impl Model {
    /// Tells the kind by the bytes. `read` supplies the buffers that a `.gltf` names.
    pub fn open(bytes: &[u8], read: Reader<'_>) -> Result<Self, String> {
        if Gltf::recognizes(bytes) {
            let gltf = Gltf::open(bytes, read)?;
            let scene = Scene::of(&gltf)?;
            return match (scene.placed.is_empty(), scene.has_lines) {
                (true, true) => Err("it has only points and lines, and a mesh is made of triangles".into()),
                (true, false) => Err("its scene has no mesh in it".into()),
                (false, _) => Ok(Self::Gltf(Box::new(gltf), scene)),
            };
        }
        let parse = || Obj::parse(bytes).map(|obj| Self::Obj(Box::new(obj)));
        let refusal = |format| format!("this is {format}, not a glTF or Wavefront OBJ model");
        match Format::of(bytes) {
            None => parse(),
            // Some exporters leave a stray zero in a comment or a name.
            Some(Format::BINARY) => parse().map_err(|_| refusal(Format::BINARY)),
            Some(format) if format.is_text() => Err(format!("this is {format}; save it as UTF-8")),
            Some(format) => Err(refusal(format)),
        }
    }

    /// What the file holds that a mesh leaves out.
    pub fn omissions(&self) -> Vec<&'static str> {
        let Self::Gltf(gltf, scene) = self else { return Vec::new() };
        let all = [
            (!gltf.json.skins.is_empty(), "its skins are left at rest"),
            (!gltf.json.animations.is_empty(), "its animations are not played, so it stays at rest"),
            (scene.has_lines, "its points and lines are left out, since a mesh is made of triangles"),
        ];
        all.into_iter().filter_map(|(applies, omission)| applies.then_some(omission)).collect()
    }

    /// The material of each primitive. In glTF, those with none have the number after the file's last.
    pub fn materials(&self) -> Vec<usize> {
        match self {
            Self::Obj(obj) => obj.groups.iter().map(|group| group.material).collect(),
            Self::Gltf(gltf, scene) => {
                let (json, placed) = (&gltf.json, scene.placed.iter());
                let stated =
                    placed.map(|placed| json.meshes[placed.mesh].primitives[placed.primitive].material);
                stated
                    .map(|index| index.map_or(usize::MAX, |index| index.value()).min(json.materials.len()))
                    .collect()
            }
        }
    }

    /// The vertices of an OBJ file are not counted: they can be no more than its text has corners.
    pub fn extent(&self, primitives: &[usize]) -> Result<Extent, String> {
        let mut all = Extent::default();
        for &index in primitives {
            let (vertices, indices) = match self {
                Self::Obj(obj) => (0, obj.groups[index].corners.len()),
                Self::Gltf(gltf, scene) => {
                    let primitive = Primitive::new(gltf, scene, &scene.placed[index])?;
                    (primitive.most_vertices(), primitive.triangles().saturating_mul(3))
                }
            };
            all = Extent {
                vertices: all.vertices.saturating_add(vertices),
                indices: all.indices.saturating_add(indices),
            };
        }
        Ok(all)
    }

    /// Those primitives as one indexed mesh. Check its [`Self::extent`] against a budget first.
    pub fn mesh(&self, primitives: &[usize], wants_tangents: bool) -> Result<Mesh, String> {
        match self {
            Self::Obj(obj) => {
                let mut mesh = obj.mesh(primitives.iter().map(|index| &obj.groups[*index]));
                if wants_tangents {
                    tangents::generate(&mut mesh, false);
                }
                Ok(mesh)
            }
            Self::Gltf(gltf, scene) => {
                let (mut vertices, mut indices) = (Vec::new(), Vec::new());
                for placed in primitives.iter().map(|index| &scene.placed[*index]) {
                    let material = gltf.json.meshes[placed.mesh].primitives[placed.primitive].material;
                    let normal_map = material.and_then(|index| gltf.json.get(index)?.normal_texture.as_ref());
                    let tangents = wants_tangents.then(|| normal_map.is_some_and(|map| map.tex_coord == 1));
                    let mut part = Primitive::new(gltf, scene, placed)?.mesh(tangents)?;
                    let base = vertices.len() as u32;
                    indices.extend(part.indices.into_iter().flatten().map(|index| base + index));
                    if vertices.is_empty() {
                        vertices = part.vertices
                    } else {
                        vertices.append(&mut part.vertices)
                    }
                }
                Ok(Mesh { vertices, indices: Some(indices) })
            }
        }
    }

    /// Whether any vertex has a colour of its own.
    pub fn has_colors(&self) -> bool {
        match self {
            Self::Obj(obj) => obj.has_colors(),
            Self::Gltf(gltf, scene) => scene
                .placed
                .iter()
                .any(|placed| Primitive::new(gltf, scene, placed).is_ok_and(|it| it.has_colors())),
        }
    }
}
