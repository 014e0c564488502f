//! Takes meshes and images out of the model files that a document names. Each file is read once.

use std::rc::Rc;

use super::assets::Assets;
use super::log::Log;
use super::mesh::{Mesh, Model};
use super::place::Place;
use super::surface::{MeshFile, MeshImage};
use super::words::count;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::images::{self, Colors};

fn unusable(path: &str, at: Place<'_>, problem: &str) -> Diagnostic {
    at.error(format!("cannot use `{path}`: {problem}")).code(ErrorCode::File)
}

/// Runs `work` with a way to read the files beside the model at `path`.
fn with_neighbours<T>(
    path: &str,
    at: Place<'_>,
    assets: &mut Assets<'_>,
    work: impl FnOnce(&mut dyn FnMut(&str) -> Result<Vec<u8>, String>) -> Result<T, String>,
) -> Result<T, Diagnostic> {
    let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    let mut read =
        |name: &str| assets.read_model(&format!("{folder}{name}"), at.span()).map_err(|error| error.message);
    work(&mut read).map_err(|problem| unusable(path, at, &problem))
}

/// The model at `path`, which is written `at`. What it must leave out is reported on first use.
fn open(path: &str, at: Place<'_>, assets: &mut Assets<'_>, log: &mut Log) -> Result<Rc<Model>, Diagnostic> {
    if let Some(opened) = assets.models.get(path) {
        return opened.clone();
    }
    let bytes = assets.read_model(path, at.span());
    let opened = bytes
        .and_then(|bytes| with_neighbours(path, at, assets, |read| Model::open(&bytes, read)).map(Rc::new));
    for omission in opened.iter().flat_map(|model| model.omissions()) {
        log.push(at.warning(format!("`{path}`: {omission}")).code(ErrorCode::File));
    }
    assets.models.insert(path.into(), opened.clone());
    opened
}

/// The mesh that `form` asks for. `vertex_bytes` is what each of its vertices will take.
pub fn mesh(
    form: &MeshFile,
    at: Place<'_>,
    (vertex_bytes, wants_tangents): (usize, bool),
    assets: &mut Assets<'_>,
    log: &mut Log,
) -> Result<Mesh, Diagnostic> {
    let (path, file) = (&form.file, at.value("file"));
    let model = open(path, file, assets, log)?;
    let materials = model.materials();
    // Even choosing takes time, and a `repeat` may choose many times.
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
    assets.afford(extent.bytes(vertex_bytes), at.span())?;
    model.mesh(&chosen, wants_tangents).map_err(refuse)
}

/// The file of the image that `form` asks for. glTF has decoders ignore an image's colour space and orientation.
pub fn image(
    form: &MeshImage,
    at: Place<'_>,
    assets: &mut Assets<'_>,
    log: &mut Log,
) -> Result<Vec<u8>, Diagnostic> {
    let (path, file, index) = (&form.file, at.value("file"), form.image as usize);
    let model = open(path, file, assets, log)?;
    let Model::Gltf(gltf, _) = &*model else {
        let error = file.error(format!("`{path}` is an OBJ file, which holds no images"));
        return Err(error.hint("read its textures from their own files, with `(data :file …)`"));
    };
    if index >= gltf.json.images.len() {
        let error = at.value("image").error(format!("`{path}` has no image {index}"));
        return Err(error.hint(format!("it has {}, counted from 0", count(gltf.json.images.len(), "image"))));
    }
    let bytes = with_neighbours(path, file, assets, |read| gltf.image(index, read))?;
    assets.spend(bytes.len().max(images::growth(&bytes).unwrap_or_default().unwrap_or(0)), at.span())?;
    let prepared = images::prepare(&bytes, Colors::Ignore);
    Ok(prepared.map_err(|problem| unusable(path, at.value("image"), &format!("image {index}: {problem}")))?.0)
}
