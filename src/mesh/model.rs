//! A model file of either kind, as numbered primitives that each have a material.

use super::gltf::{Gltf, Primitive, Reader, Scene};
use super::obj::Obj;
use super::{Mesh, Options, tangents};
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

const NOT_FINITE: &str = "it has a vertex with a number that is not finite";

impl Model {
    /// Tells the kind by the bytes. `read` supplies the buffers that a `.gltf` names.
    pub fn open(bytes: &[u8], read: Reader<'_>) -> Result<Self, String> {
        if bytes.is_empty() {
            return Err("the file is empty".into());
        }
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
            (gltf.has_animations, "its animations are not played, so it stays at rest"),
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
                    .map(|index| index.map_or(usize::MAX, |index| index.value()).min(gltf.materials.len()))
                    .collect()
            }
        }
    }

    /// Of an OBJ file's vertices, only those of flat faces are counted. Each other one costs the file some text.
    pub fn extent(&self, primitives: &[usize]) -> Result<Extent, String> {
        let mut all = Extent::default();
        for &index in primitives {
            let (vertices, indices) = match self {
                Self::Obj(obj) => (obj.groups[index].flat_vertices, obj.groups[index].corners.len()),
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
    pub fn mesh(&self, primitives: &[usize], options: &Options) -> Result<Mesh, String> {
        let mut mesh = Mesh::new(Vec::new(), Some(Vec::new()));
        match self {
            Self::Obj(obj) => {
                mesh = obj.mesh(primitives, options.placement);
                if options.wants_tangents {
                    tangents::generate(&mut mesh);
                }
            }
            Self::Gltf(gltf, scene) => {
                for &index in primitives {
                    mesh.append(Primitive::new(gltf, scene, &scene.placed[index])?.mesh(options)?);
                }
            }
        }
        if !mesh.vertices.iter().flat_map(|vertex| vertex.position).all(f32::is_finite) {
            return Err(format!("{NOT_FINITE} in 32 bits"));
        }
        Ok(mesh)
    }

    /// Where the corners of those primitives' triangles are, before any rounding. Check their [`Self::extent`] first.
    pub fn positions(&self, primitives: &[usize]) -> Result<Vec<[f64; 3]>, String> {
        let mut positions = Vec::new();
        match self {
            Self::Obj(obj) => positions = obj.positions(primitives),
            Self::Gltf(gltf, scene) => {
                for &index in primitives {
                    positions.extend(Primitive::new(gltf, scene, &scene.placed[index])?.positions()?);
                }
            }
        }
        if positions.as_flattened().iter().all(|x| x.is_finite()) {
            Ok(positions)
        } else {
            Err(NOT_FINITE.into())
        }
    }

    /// Whether any vertex of those primitives has a colour of its own.
    pub fn has_colors(&self, primitives: &[usize]) -> bool {
        match self {
            Self::Obj(obj) => obj.has_colors(primitives),
            Self::Gltf(gltf, scene) => primitives.iter().any(|index| {
                Primitive::new(gltf, scene, &scene.placed[*index]).is_ok_and(|it| it.has_colors())
            }),
        }
    }
}
