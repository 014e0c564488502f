//! What an import takes from beside an OBJ file: its material libraries, and their textures.

use std::collections::{BTreeMap, BTreeSet};

use super::found::{Found, readable};
use super::material::{Alpha, Channel, Material, Slot};
use super::mtl::{self, Library};
use super::pixels::Traits;
use crate::formats::Format;
use crate::mesh::gltf::{Reader, read_first};
use crate::mesh::obj::Obj;
use crate::text::one_line;
use crate::{images, limits};

/// The materials that `obj` uses. Their images are copied, under names that start with `stem`.
pub fn materials(obj: &Obj, stem: &str, read: Reader<'_>) -> Result<Found, String> {
    let mut found = Found::default();
    let library = libraries(obj, read, &mut found.warnings);
    let is_complete = found.warnings.is_empty() && !obj.libraries.is_empty();
    for (index, name) in obj.materials.iter().enumerate() {
        let material = library.materials.get(name);
        if material.is_none() && is_complete && !name.is_empty() {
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
        let file = read_first(&places(folder, path), read).and_then(|file| readable(&file));
        files.insert(number, file.map_err(|problem| left_out(number, problem))?);
        Ok(())
    });

    // Only their pixels tell what these maps hold.
    let in_doubt = found.materials.values().flat_map(|it| [it.map(Slot::Height), it.map(Slot::Opacity)]);
    let in_doubt: BTreeSet<_> = in_doubt.flatten().map(|map| map.image).collect();
    require_decodable(in_doubt.iter().map(|number| &files[number][..]))?;
    let mut traits = BTreeMap::new();
    found.keep_images(|number| {
        if in_doubt.contains(&number) {
            let image = images::decode_image(&files[&number]).inspect_err(|_| _ = files.remove(&number));
            traits.insert(number, Traits::of(&image.map_err(|problem| left_out(number, problem))?));
        }
        Ok(())
    });
    for (number, file) in files {
        let name = format!("{stem}-image-{number}.{}", super::gltf::extension(&file));
        found.image_files.insert(number, name.clone());
        found.assets.push((name, file));
    }
    found.materials.values_mut().for_each(|material| settle(material, &traits));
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
        let file = read_first(&places("", &path), read)?;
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
        if !names.contains(' ') || names.split(' ').filter(|name| add(name).is_err()).count() > 0 {
            warnings.push(format!("its materials are left out: {problem}"));
        }
    }
    library
}

/// Where to look for a `path` that is written in a file in `folder`. It is often one from its author's disk, so its
/// bare name is tried too.
fn places(folder: &str, path: &str) -> Vec<String> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let beside = if path.starts_with('/') { path.into() } else { format!("{folder}{path}") };
    let mut places = vec![beside, path.into(), format!("{folder}{name}"), name.into()];
    places.dedup();
    places
}

/// Decides what a material's textures mean, now that it has only those that can be read.
fn settle(material: &mut Material, traits: &BTreeMap<usize, Traits>) {
    // Programs write any colour beside a texture, and mean the texture alone.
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
        // The colour texture's alpha counts already. If it has none, the exporter meant that it is solid.
        if material.map(Slot::Color).is_some_and(|color| color.image == map.image) {
            material.maps[Slot::Opacity as usize] = None;
            if opacity_channel != Channel::Alpha && material.color[3] >= 1.0 {
                material.alpha = Alpha::Opaque;
            }
        }
    }
}
