//! Takes meshes and images out of the model files that a document names. Each file is read once.

use std::sync::Arc;

use crate::compile::assets::Assets;
use crate::compile::assets::cache::WithFiles;
use crate::compile::assets::memo::Identity;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::count;
use crate::compile::surface::{MeshFile, MeshImage};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::images::{self, Colors};
use crate::mesh::{Mesh, Model, Options};
use crate::program::schema::Bytes;

fn unusable(path: &str, at: Place<'_>, problem: &str) -> Diagnostic {
    at.error(format!("cannot use `{path}`: {problem}")).code(ErrorCode::File)
}

/// Runs `work` with a way to read the files beside the model at `path`.
fn with_neighbours<T>(
    path: &str,
    at: Place<'_>,
    assets: &mut Assets<'_>,
    work: impl FnOnce(&mut dyn FnMut(&str) -> Result<Vec<u8>, String>) -> Result<T, String>,
) -> Result<WithFiles<T>, Diagnostic> {
    let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    let mut files = Vec::new();
    let mut read = |name: &str| {
        // A path from the root stays one, so that it is judged as it would be in the document.
        let path = if name.starts_with('/') { name.into() } else { format!("{folder}{name}") };
        let bytes = assets.read_model(&path, at.span()).map_err(|error| error.message)?;
        files.push((path, bytes.clone()));
        Ok(bytes.to_vec())
    };
    let value = work(&mut read).map_err(|problem| unusable(path, at, &problem))?;
    Ok(WithFiles { value, files })
}

fn read(path: &str, at: Place<'_>, assets: &mut Assets<'_>) -> Result<Arc<Model>, Diagnostic> {
    if let Some(earlier) =
        assets.cache.models.get(path).filter(|it| assets.reread_model(&it.files, at.span()))
    {
        return Ok(earlier.value);
    }
    let bytes = assets.read_model(path, at.span())?;
    let mut made = with_neighbours(path, at, assets, |read| Model::open(&bytes, read).map(Arc::new))?;
    made.files.insert(0, (path.into(), bytes));
    Ok(assets.cache.models.insert(path.into(), made).value)
}

/// The model at `path`, which is written `at`. What it must leave out is reported on first use.
fn open(path: &str, at: Place<'_>, assets: &mut Assets<'_>, log: &mut Log) -> Result<Arc<Model>, Diagnostic> {
    if let Some(opened) = assets.models.get(path) {
        return opened.clone();
    }
    let opened = read(path, at, assets);
    for omission in opened.iter().flat_map(|model| model.omissions()) {
        log.push(at.warning(format!("`{path}`: {omission}")).code(ErrorCode::File));
    }
    assets.models.insert(path.into(), opened.clone());
    opened
}

/// Some of a model's primitives, which fit the budget as one mesh.
pub struct Selection {
    pub model: Arc<Model>,
    pub primitives: Vec<usize>,
}

impl Selection {
    /// `form` is what chose them, and is written `at`.
    pub fn mesh(&self, options: &Options, form: &MeshFile, at: Place<'_>) -> Result<Mesh, Diagnostic> {
        let mesh = self.model.mesh(&self.primitives, options);
        mesh.map_err(|problem| unusable(&form.file, at.value("file"), &problem))
    }
}

/// The primitives that `form` asks for. `vertex_bytes` is what each of their vertices will take.
pub fn select(
    form: &MeshFile,
    at: Place<'_>,
    vertex_bytes: usize,
    assets: &mut Assets<'_>,
    log: &mut Log,
) -> Result<Selection, Diagnostic> {
    let path = &form.file;
    let file = at.value("file");
    let model = open(path, file, assets, log)?;
    let materials = model.materials();
    // Selecting takes time, and a `repeat` may select many times, so it counts against the budget.
    assets.spend(materials.len() / 16, at.span())?;
    let chosen: Vec<_> = match (form.primitive, form.material) {
        (None, None) => (0..materials.len()).collect(),
        (Some(primitive), None) if (primitive as usize) < materials.len() => vec![primitive as usize],
        (Some(primitive), None) => {
            let error = at.value("primitive").error(format!("`{path}` has no primitive {primitive}"));
            return Err(error.hint(format!("it has {}, counted from 0", count(materials.len(), "primitive"))));
        }
        (None, Some(wanted)) => {
            if !materials.contains(&(wanted as usize)) {
                let used = std::collections::BTreeSet::from_iter(&materials);
                let listed: Vec<_> = used.iter().take(20).map(ToString::to_string).collect();
                let error =
                    at.value("material").error(format!("no primitive of `{path}` has material {wanted}"));
                let more = if used.len() > listed.len() { " and more" } else { "" };
                return Err(error.hint(format!("its primitives have {}{more}", listed.join(", "))));
            }
            (0..materials.len()).filter(|index| materials[*index] == wanted as usize).collect()
        }
        (Some(_), Some(_)) => {
            return Err(Diagnostic::error(at.key("material"), "give `:primitive` or `:material`, not both"));
        }
    };
    let refuse = |problem: String| unusable(path, file, &problem);
    let extent = model.extent(&chosen).map_err(refuse)?;
    if extent.indices == 0 {
        return Err(refuse("there is no triangle in it".into()));
    }
    assets.check_budget(extent.bytes(vertex_bytes), at.span())?;
    Ok(Selection { model, primitives: chosen })
}

/// The file of the image that `form` asks for. glTF has decoders ignore an image's colour space and orientation.
pub fn image(
    form: &MeshImage,
    at: Place<'_>,
    assets: &mut Assets<'_>,
    log: &mut Log,
) -> Result<Bytes, Diagnostic> {
    let path = &form.file;
    let file = at.value("file");
    let index = form.image as usize;
    let model = open(path, file, assets, log)?;
    let Model::Gltf(gltf, _) = &*model else {
        let error = file.error(format!("`{path}` is an OBJ file, which holds no images"));
        return Err(error.hint("read its textures from their own files, with `(data :file …)`"));
    };
    if index >= gltf.json.images.len() {
        let error = at.value("image").error(format!("`{path}` has no image {index}"));
        return Err(error.hint(format!("it has {}, counted from 0", count(gltf.json.images.len(), "image"))));
    }
    let key = (Identity::of(&model), index);
    let earlier =
        assets.cache.model_images.get(&key).filter(|it| assets.reread_model(&it.files, file.span()));
    if let Some(WithFiles { value: (prepared, cost), .. }) = earlier {
        return assets.spend(cost, at.span()).map(|()| prepared);
    }
    let WithFiles { value: bytes, files } =
        with_neighbours(path, file, assets, |read| gltf.image(index, read))?;
    let cost = bytes.len().max(images::growth(&bytes).unwrap_or_default().unwrap_or(0));
    assets.spend(cost, at.span())?;
    let refuse = |problem| unusable(path, at.value("image"), &format!("image {index}: {problem}"));
    let (prepared, _) = images::prepare(&bytes, Colors::Ignore).map_err(refuse)?;
    Ok(assets.cache.model_images.insert(key, WithFiles { value: (prepared.into(), cost), files }).value.0)
}
