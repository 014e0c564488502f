//! Finds the material libraries of an OBJ model, and their textures.

use std::collections::{BTreeMap, BTreeSet};

use super::found::{Found, prepare_image};
use super::material::{Alpha, Channel, Material, Slot};
use super::mtl::{self, Library};
use super::pixels::Traits;
use crate::formats::Format;
use crate::import::builder::Builder;
use crate::mesh::gltf::{Reader, read_first};
use crate::mesh::obj::Obj;
use crate::text::one_line;
use crate::{images, limits};

/// The materials that `obj` uses. Their images are copied beside the document.
pub fn materials(obj: &Obj, read: Reader<'_>, builder: &mut Builder<'_>) -> Result<Found, String> {
    let mut found = Found::default();
    let library = libraries(obj, read, &mut found.warnings);
    let has_all_libraries = found.warnings.is_empty() && !obj.libraries.is_empty();
    for (index, name) in obj.materials.iter().enumerate() {
        let material = library.materials.get(name);
        if material.is_none() && has_all_libraries && !name.is_empty() {
            found.warnings.push(format!("its libraries have no material `{}`", one_line(name)));
        }
        found.materials.insert(index, material.cloned().unwrap_or_else(mtl::default_material));
    }
    found
        .warnings
        .extend(library.unshown.iter().map(|keyword| format!("its `{keyword}` textures are not shown")));

    let left_out = |number: usize, problem| {
        format!("`{}` is left out: {problem}", one_line(&library.images[number].path))
    };
    let mut files = BTreeMap::new();
    found.keep_images(|number| {
        let mtl::Image { folder, path } = &library.images[number];
        let file = read_first(&candidate_paths(folder, path), read).and_then(|file| prepare_image(&file));
        files.insert(number, file.map_err(|problem| left_out(number, problem))?);
        Ok(())
    });

    // Only the pixels tell whether a bump map holds heights or normals, and how an opacity map is to be read.
    let ambiguous = found.materials.values().flat_map(|it| [it.map(Slot::Height), it.map(Slot::Opacity)]);
    let ambiguous: BTreeSet<_> = ambiguous.flatten().map(|map| map.image).collect();
    require_decodable(ambiguous.iter().map(|number| &files[number][..]))?;
    let mut traits = BTreeMap::new();
    found.keep_images(|number| {
        if ambiguous.contains(&number) {
            match images::decode_image(&files[&number]) {
                Ok(image) => _ = traits.insert(number, Traits::of(&image)),
                Err(problem) => {
                    files.remove(&number);
                    return Err(left_out(number, problem));
                }
            }
        }
        Ok(())
    });
    for (number, file) in files {
        let name = builder.add_asset(&format!("image-{number}"), super::gltf::extension(&file), file);
        found.image_files.insert(number, name);
    }
    found.materials.values_mut().for_each(|material| interpret_maps(material, &traits));
    Ok(found)
}

/// Refuses images with more pixels than a program may hold. A small file can have very many.
fn require_decodable<'a>(files: impl Iterator<Item = &'a [u8]>) -> Result<(), String> {
    let sizes = files.filter_map(|file| images::image_size(file).ok());
    let bytes: u64 = sizes.map(|size| 4 * u64::from(size.width) * u64::from(size.height)).sum();
    if bytes > limits::GPU_MEMORY {
        let limit = limits::GPU_MEMORY >> 20;
        return Err(format!(
            "its bump and opacity maps pass the limit of {limit} MiB of texels; make them smaller"
        ));
    }
    Ok(())
}

fn libraries(obj: &Obj, read: Reader<'_>, warnings: &mut Vec<String>) -> Library {
    let mut library = Library::default();
    let mut add = |written: &str| {
        let path = mtl::path(written);
        let file = read_first(&candidate_paths("", &path), read)?;
        if let Some(format) = Format::of(&file).filter(|format| format.is_text()) {
            return Err(format!("`{}` is {format}; save it as UTF-8", one_line(&path)));
        }
        library.add(&path[..path.rfind('/').map_or(0, |slash| slash + 1)], &file);
        Ok(())
    };
    let mut added = BTreeSet::new();
    for names in obj.libraries.iter().filter(|names| added.insert(*names)) {
        // One statement may name several files, or one with a space in its name.
        let Err(problem) = add(names) else { continue };
        let mut is_read = names.contains(' ');
        if is_read {
            for name in names.split(' ') {
                is_read &= add(name).is_ok();
            }
        }
        if !is_read {
            warnings.push(format!("its materials are left out: {problem}"));
        }
    }
    library
}

/// Where to look for a `path` that is written in a file in `folder`. The path is often only valid on its
/// author's disk, so the file's name alone is tried too.
fn candidate_paths(folder: &str, path: &str) -> Vec<String> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let beside = if path.starts_with('/') { path.into() } else { format!("{folder}{path}") };
    let mut paths = vec![beside, path.into(), format!("{folder}{name}"), name.into()];
    paths.dedup();
    paths
}

/// Decides what a material's textures mean, now that it has only those that can be read.
fn interpret_maps(material: &mut Material, traits: &BTreeMap<usize, Traits>) {
    // Exporters write an arbitrary colour beside a texture, and do not mean it to tint the texture.
    if material.map(Slot::Color).is_some() {
        material.color[..3].fill(1.0);
    }
    if material.map(Slot::Emission).is_some() {
        material.emission = [1.0; 3];
    }
    if let Some(map) = material.maps[Slot::Height as usize].take_if(|map| traits[&map.image].is_normal_map)
        && material.map(Slot::Normal).is_none()
    {
        material.maps[Slot::Normal as usize] = Some(map);
        material.bump = material.relief / mtl::RELIEF;
    }
    if let Some(&map) = material.map(Slot::Opacity) {
        let Traits { opacity_channel, is_translucent, .. } = traits[&map.image];
        material.opacity_channel = opacity_channel;
        if material.alpha == Alpha::Opaque {
            material.alpha = if is_translucent { Alpha::Blend } else { Alpha::Mask(0.5) };
        }
        // The shader already uses the colour texture's alpha. If that texture has none, the material is opaque.
        if material.map(Slot::Color).is_some_and(|color| color.image == map.image) {
            material.maps[Slot::Opacity as usize] = None;
            if opacity_channel != Channel::Alpha && material.color[3] >= 1.0 {
                material.alpha = Alpha::Opaque;
            }
        }
    }
}
