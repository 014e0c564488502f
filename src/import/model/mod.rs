//! Makes a document that shows a glTF or OBJ model, under an orbit camera and a studio's light.

mod drawing;
mod found;
mod framing;
mod gltf;
mod material;
mod mtl;
mod needs;
mod obj;
mod pipelines;
mod pixels;
mod repeat;
mod resources;
mod scene;

use std::collections::BTreeMap;
use std::path::Path;

use self::framing::Framing;
use self::needs::{Needs, VertexColors};
use self::scene::Scene;
use super::builder::Builder;
use super::importer::{Importer, Options, Work};
use super::result::{ImportError, Imported};
use crate::files::Files;
use crate::formats::Format;
use crate::limits;
use crate::mesh;
use crate::mesh::gltf::Reader;
use crate::program::Meta;
use crate::text::one_line;

pub const IMPORTER: Importer = Importer {
    noun: "model",
    description: "a model",
    hint: "`pngine import` writes a document that shows it, and `(mesh :file \"…\")` reads it in your own",
    opens_directly: false,
    // The last four cannot be read. They are taken so that the refusal can name the format.
    extensions: &["glb", "gltf", "obj", "stl", "ply", "fbx", "blend"],
    recognizes: |_, bytes| is_gltf(bytes),
    open: |name, bytes| Ok(vec![Box::new(Model { name, bytes, path: None })]),
};

const LIGHTING: &str = include_str!("lighting.wgsl");
/// The bytes of a position and a normal, which every vertex of the document has.
const VERTEX_BYTES: usize = 24;

fn is_gltf(bytes: &[u8]) -> bool {
    Format::of(bytes) == Some(Format::GLB)
        || mesh::gltf::split(bytes).is_ok_and(|(tree, _)| tree["asset"].is_object())
}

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
        (IMPORTER.takes_extension_of(name) || is_gltf(bytes)).then_some(Self { name, bytes, path: None })
    }

    /// Says that the document will find the model at `path`, from its own folder. Otherwise the model is copied.
    #[must_use]
    pub fn at(self, path: &'a str) -> Self {
        Self { path: Some(path), ..self }
    }

    /// The document, and the files that go beside it, whose names start with `stem`. `files` has those that the
    /// model names, by their paths from its own folder.
    pub fn import(&self, stem: &str, files: &dyn Files) -> Result<Imported, ImportError> {
        self.convert(Options::new(stem, files))
    }

    /// `path` is where the document finds the model. With none, the model is copied.
    fn build(&self, path: Option<&str>, read: Reader<'_>, builder: &mut Builder<'_>) -> Result<(), String> {
        let model = mesh::Model::open(self.bytes, read)?;
        let parts = parts(&model)?;
        let framing = Framing::of(&model.positions(&parts.values().flatten().copied().collect::<Vec<_>>())?);
        let path = match (path, &model) {
            (Some(path), _) => path.into(),
            (None, mesh::Model::Gltf(..)) => gltf::copy(self.bytes, read, builder)?,
            (None, mesh::Model::Obj(_)) => builder.add_asset("model", "obj", self.bytes),
        };
        let (mut found, license, encoding) = match &model {
            mesh::Model::Gltf(gltf, _) => {
                let license = gltf.json.asset.copyright.as_deref().unwrap_or_default();
                (gltf::materials(gltf, parts.keys().copied(), read), license, VertexColors::Linear)
            }
            mesh::Model::Obj(obj) => (obj::materials(obj, read, builder)?, "", VertexColors::Srgb),
        };
        builder.warnings.extend(model.omissions().into_iter().map(Into::into));
        builder.warnings.append(&mut found.warnings);

        let mut colors = None;
        for (number, material) in &mut found.materials {
            if model.has_colors(&parts[number]) {
                colors = Some(encoding);
                // Vertex colours are multiplied by the material's colour only if a glTF file states that material.
                if !matches!(&model, mesh::Model::Gltf(gltf, _) if *number < gltf.materials.len()) {
                    material.color[..3].fill(1.0);
                }
            }
        }

        builder.document.comment("A model under a studio's light, as `pngine import` shows it.");
        for warning in &builder.warnings {
            builder.document.comment(&format!("Note: {warning}"));
        }
        let title = one_line(&Path::new(self.name).file_stem().unwrap_or_default().to_string_lossy());
        builder.credit(Meta { title, license: one_line(license), ..Meta::default() });
        let scene = Scene {
            model: &path,
            lighting: &builder.add_asset("lighting", "wgsl", LIGHTING),
            image_files: &found.image_files,
            materials: &found.materials,
            needs: Needs::of(found.materials.values(), colors),
            framing,
        };
        resources::build(&scene, &mut builder.document);
        pipelines::build(&scene, &mut builder.document);
        drawing::build(&scene, &mut builder.document);
        Ok(())
    }
}

impl Work for Model<'_> {
    fn convert(&self, options: Options<'_>) -> Result<Imported, ImportError> {
        let mut bytes_left = limits::MODEL_BYTES;
        // The compiler reads a glTF model's files again, so their names must be exact. An OBJ model's are copied.
        let is_exact = mesh::gltf::Gltf::recognizes(self.bytes);
        let mut read = |path: &str| {
            let bytes =
                if is_exact { options.files.read(path) } else { options.files.read_ignoring_case(path) };
            let bytes = bytes.map_err(|error| match error.kind() {
                std::io::ErrorKind::NotFound => format!("there is no file `{}`", one_line(path)),
                _ => format!("cannot read `{}`: {error}", one_line(path)),
            })?;
            let too_large = || format!("its files pass the limit of {} MiB", limits::MODEL_BYTES >> 20);
            bytes_left = bytes_left.checked_sub(bytes.len()).ok_or_else(too_large)?;
            Ok(bytes)
        };
        // The path is written inside a `repeat`, which would take a `$` in it for a variable.
        let path = options.path.or(self.path).filter(|path| !path.contains('$'));
        let mut builder = Builder::new(options, IMPORTER.noun);
        self.build(path, &mut read, &mut builder).map_err(ImportError::Invalid)?;
        builder.finish()
    }
}

/// The primitives that have triangles, by the numbers of their materials.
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
