//! Makes a document that shows a glTF or OBJ model, under an orbit camera and a studio's light.

mod document;
mod drawing;
mod found;
mod framing;
mod gltf;
mod material;
mod mtl;
mod needs;
mod obj;
mod pixels;
mod spelling;

use std::collections::BTreeMap;
use std::path::Path;

use self::document::Scene;
use self::framing::Framing;
use self::needs::{Needs, VertexColors};
use super::result::{ImportError, Imported};
use crate::files::Files;
use crate::formats::Format;
use crate::limits;
use crate::mesh;
use crate::mesh::gltf::Reader;
use crate::text::{file_stem, one_line};

const LIGHTING: &str = include_str!("lighting.wgsl");
/// The bytes of a position and a normal, which is the least that the document asks of a vertex.
const VERTEX_BYTES: usize = 24;

/// The file of a glTF or Wavefront OBJ model.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    name: &'a str,
    bytes: &'a [u8],
    path: Option<&'a str>,
}

impl<'a> Model<'a> {
    /// `None` unless its name or its bytes say that it is a model. One of a kind that cannot be read is refused by
    /// [`Self::import`], which names the kind.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Option<Self> {
        let extension =
            Path::new(name).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_named = ["glb", "gltf", "obj", "stl", "ply", "fbx", "blend"].contains(&&*extension);
        let has_asset = || mesh::gltf::split(bytes).is_ok_and(|(tree, _)| tree["asset"].is_object());
        (is_named || Format::of(bytes) == Some(Format::GLB) || has_asset()).then_some(Self {
            name,
            bytes,
            path: None,
        })
    }

    /// Says that the document will find the model at `path`, from its own folder. Otherwise the model is copied.
    #[must_use]
    pub fn at(self, path: &'a str) -> Self {
        // In a `repeat`, a `$` would be taken for a variable.
        Self { path: Some(path).filter(|path| !path.contains('$')), ..self }
    }

    /// The document, and the files that go beside it, whose names start with `stem`. `files` has those that the
    /// model names, by their paths from its own folder.
    pub fn import(&self, stem: &str, files: &dyn Files) -> Result<Imported, ImportError> {
        let mut left = limits::MODEL_BYTES;
        // The compiler reads a glTF model's files again, by their exact names. An OBJ model's are copied.
        let is_exact = mesh::gltf::Gltf::recognizes(self.bytes);
        let mut read = |path: &str| {
            let bytes = if is_exact { files.read(path) } else { files.read_ignoring_case(path) };
            let bytes = bytes.map_err(|error| match error.kind() {
                std::io::ErrorKind::NotFound => format!("there is no file `{}`", one_line(path)),
                _ => format!("cannot read `{}`: {error}", one_line(path)),
            })?;
            let too_large = || format!("its files pass the limit of {} MiB", limits::MODEL_BYTES >> 20);
            left = left.checked_sub(bytes.len()).ok_or_else(too_large)?;
            Ok(bytes)
        };
        let stem = Some(file_stem(stem)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "model".into());
        self.convert(&stem, &mut read).map_err(ImportError::Invalid)
    }

    fn convert(&self, stem: &str, read: Reader<'_>) -> Result<Imported, String> {
        let model = mesh::Model::open(self.bytes, read)?;
        let parts = parts(&model)?;
        let framing = Framing::of(&model.positions(&parts.values().flatten().copied().collect::<Vec<_>>())?);
        let (mut found, mut copies, license, encoding) = match &model {
            mesh::Model::Gltf(gltf, _) => {
                let found = gltf::materials(gltf, parts.keys().copied(), read);
                let copies =
                    if self.path.is_some() { Vec::new() } else { gltf::copy(self.bytes, stem, read)? };
                (
                    found,
                    copies,
                    gltf.json.asset.copyright.as_deref().unwrap_or_default(),
                    VertexColors::Linear,
                )
            }
            mesh::Model::Obj(obj) => {
                let copy = self.path.is_none().then(|| (format!("{stem}-model.obj"), self.bytes.into()));
                (obj::materials(obj, stem, read)?, Vec::from_iter(copy), "", VertexColors::Srgb)
            }
        };
        found.warnings.splice(0..0, model.omissions().into_iter().map(Into::into));

        let mut colors = None;
        for (number, material) in &mut found.materials {
            if model.has_colors(&parts[number]) {
                colors = Some(encoding);
                // Only a glTF file's own material is meant to tint the colours of vertices.
                if !matches!(&model, mesh::Model::Gltf(gltf, _) if *number < gltf.materials.len()) {
                    material.color[..3].fill(1.0);
                }
            }
        }

        let (lighting, license) = (format!("{stem}-lighting.wgsl"), one_line(license));
        let scene = Scene {
            title: &one_line(&Path::new(self.name).file_stem().unwrap_or_default().to_string_lossy()),
            license: &license[..license.floor_char_boundary(limits::META_BYTES)],
            model: self.path.or(copies.first().map(|(name, _)| &**name)).unwrap_or_default(),
            lighting: &lighting,
            image_files: &found.image_files,
            materials: &found.materials,
            needs: &Needs::of(found.materials.values(), colors),
            framing: &framing,
            warnings: &found.warnings,
        };
        let document = scene.document();
        copies.extend(found.assets.into_iter().chain([(lighting, LIGHTING.into())]));
        Ok(Imported { document, assets: copies, warnings: found.warnings })
    }
}

/// The primitives of each material that has any triangles.
fn parts(model: &mesh::Model) -> Result<BTreeMap<usize, Vec<usize>>, String> {
    let materials = model.materials();
    if model.extent(&Vec::from_iter(0..materials.len()))?.bytes(VERTEX_BYTES) > limits::PAYLOAD_BYTES {
        return Err(format!(
            "its meshes pass the limit of {} MiB of data in a program",
            limits::PAYLOAD_BYTES >> 20
        ));
    }
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for (primitive, material) in materials.into_iter().enumerate() {
        if model.extent(&[primitive])?.indices > 0 {
            parts.entry(material).or_default().push(primitive);
        }
    }
    if parts.is_empty() { Err("there is no triangle in it".into()) } else { Ok(parts) }
}
