//! Makes a document that shows a glTF or OBJ model, under an orbit camera and a studio's light.

mod document;
mod framing;
mod gltf;
mod material;
mod mtl;
mod needs;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use self::document::Scene;
use self::framing::{Framing, distance, middle};
use self::material::{Alpha, Material, Slot};
use self::needs::Needs;
use super::result::{ImportError, Imported};
use crate::compile::Files;
use crate::compile::mesh;
use crate::compile::mesh::gltf::{EXTENSIONS, Gltf, Reader};
use crate::compile::mesh::obj::Obj;
use crate::formats::Format;
use crate::images::{self, Colors};
use crate::limits;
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
        let mut read = |path: &str| {
            let bytes = files.read(path).map_err(|error| match error.kind() {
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
        let parts = positions(&model)?;
        let mut found =
            Found { warnings: model.omissions().into_iter().map(Into::into).collect(), ..Found::default() };
        let (mut copies, license) = match &model {
            mesh::Model::Gltf(gltf, _) => {
                found.take_from_gltf(gltf, parts.keys().copied(), read);
                let copies =
                    if self.path.is_some() { Vec::new() } else { gltf::copy(self.bytes, stem, read)? };
                (copies, gltf.json.asset.copyright.as_deref().unwrap_or_default())
            }
            mesh::Model::Obj(obj) => {
                found.take_from_obj(obj, stem, read);
                let copy = self.path.is_none().then(|| (format!("{stem}-model.obj"), self.bytes.into()));
                (Vec::from_iter(copy), "")
            }
        };

        let framing = Framing::of(parts.values().flatten().copied());
        // What is see-through comes last, and the furthest of it first.
        let rank = |(material, positions): (&Material, &Vec<_>)| match material.alpha {
            Alpha::Blend => -distance(middle(positions.iter().copied()), framing.position),
            _ => f32::NEG_INFINITY,
        };
        let ranks: Vec<_> = found.materials.values().zip(parts.values()).map(rank).collect();
        let mut order = Vec::from_iter(0..ranks.len());
        order.sort_by(|a, b| ranks[*a].total_cmp(&ranks[*b]));

        let (lighting, license) = (format!("{stem}-lighting.wgsl"), one_line(license));
        let scene = Scene {
            title: &one_line(&Path::new(self.name).file_stem().unwrap_or_default().to_string_lossy()),
            license: &license[..license.floor_char_boundary(limits::META_BYTES)],
            model: self.path.or(copies.first().map(|(name, _)| &**name)).unwrap_or_default(),
            lighting: &lighting,
            image_files: &found.image_files,
            materials: &found.materials,
            order: &order,
            needs: &Needs::of(found.materials.values(), model.has_colors()),
            framing: &framing,
            warnings: &found.warnings,
        };
        let document = scene.document();
        copies.extend(found.assets.into_iter().chain([(lighting, LIGHTING.into())]));
        Ok(Imported { document, assets: copies, warnings: found.warnings })
    }
}

/// The positions of the vertices of each material that has any triangles.
fn positions(model: &mesh::Model) -> Result<BTreeMap<usize, Vec<[f32; 3]>>, String> {
    let mut primitives = BTreeMap::<_, Vec<_>>::new();
    for (primitive, material) in model.materials().into_iter().enumerate() {
        primitives.entry(material).or_default().push(primitive);
    }
    let extent = model.extent(&primitives.values().flatten().copied().collect::<Vec<_>>())?;
    if extent.bytes(VERTEX_BYTES) > limits::PAYLOAD_BYTES {
        return Err(format!(
            "its meshes pass the limit of {} MiB of data in a program",
            limits::PAYLOAD_BYTES >> 20
        ));
    }
    let mut positions = BTreeMap::new();
    for (material, primitives) in primitives {
        let vertices = model.mesh(&primitives, false)?.vertices;
        if !vertices.is_empty() {
            positions.insert(material, vertices.iter().map(|vertex| vertex.position).collect());
        }
    }
    if positions.is_empty() { Err("there is no triangle in it".into()) } else { Ok(positions) }
}

/// The materials of a model, and what came of looking for their images.
#[derive(Default)]
struct Found {
    materials: BTreeMap<usize, Material>,
    /// The name of each image that is one of the `assets`.
    image_files: BTreeMap<usize, String>,
    assets: Vec<(String, Vec<u8>)>,
    warnings: Vec<String>,
}

impl Found {
    fn take_from_gltf(&mut self, gltf: &Gltf, used: impl Iterator<Item = usize>, read: Reader<'_>) {
        self.materials = used.map(|index| (index, gltf::material(gltf, index))).collect();
        let unknown = gltf.json.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str()));
        self.warnings.extend(unknown.map(|name| format!("the extension {} is not shown", one_line(name))));
        self.keep_images(|image| {
            let prepared = gltf.image(image, read).and_then(|file| images::prepare(&file, Colors::Ignore));
            prepared.map(drop).map_err(|problem| format!("image {image} is left out: {problem}"))
        });
    }

    fn take_from_obj(&mut self, obj: &Obj, stem: &str, read: Reader<'_>) {
        let mut library = mtl::Library::default();
        for names in obj.libraries.iter().collect::<BTreeSet<_>>() {
            // One statement may name several files, or one with a space in its name.
            let whole = beside(names, read).map(|file| vec![file]);
            let mut several = || names.split(' ').map(|name| beside(name, read).ok()).collect::<Option<_>>();
            match whole.or_else(|problem| several().ok_or(problem)) {
                Ok(files) => files.iter().for_each(|file| library.add(file)),
                Err(problem) => self.warnings.push(format!("its materials are left out: {problem}")),
            }
        }
        for (index, name) in obj.materials.iter().enumerate() {
            let mut material = library.materials.get(name).cloned().unwrap_or_else(mtl::default_material);
            // Programs write any colour beside a texture, and mean the texture alone. So it is with vertex colours.
            if material.map(Slot::Color).is_some() || obj.has_colors() {
                material.color[..3].fill(1.0);
            }
            if material.map(Slot::Emission).is_some() {
                material.emission = [1.0; 3];
            }
            self.materials.insert(index, material);
        }
        let mut files = Vec::new();
        self.keep_images(|image| {
            let path = &library.images[image];
            let prepared = beside(path, read).and_then(|file| images::prepare(&file, Colors::Ignore));
            files.push((
                image,
                prepared.map_err(|problem| format!("`{}` is left out: {problem}", one_line(path)))?.0,
            ));
            Ok(())
        });
        for (image, file) in files {
            let name = format!("{stem}-image-{image}.{}", gltf::extension(&file));
            self.image_files.insert(image, name.clone());
            self.assets.push((name, file));
        }
    }

    /// Takes out of the materials each image that `check` has a warning about.
    fn keep_images(&mut self, mut check: impl FnMut(usize) -> Result<(), String>) {
        let mut verdicts = BTreeMap::new();
        for slot in self.materials.values_mut().flat_map(|material| &mut material.maps) {
            let mut is_sound = |image| check(image).map_err(|warning| self.warnings.push(warning)).is_ok();
            *slot = slot.filter(|map| *verdicts.entry(map.image).or_insert_with(|| is_sound(map.image)));
        }
    }
}

/// A file that an OBJ model names. Its path is often one from its author's disk, so its bare name is tried too.
fn beside(path: &str, read: Reader<'_>) -> Result<Vec<u8>, String> {
    read(path).or_else(|problem| path.rsplit_once(['/', '\\']).map_or(Err(problem), |(_, name)| read(name)))
}
