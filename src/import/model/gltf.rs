//! Reads the materials of a glTF model, and copies the model with the files that it names.

use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Value};

use super::found::{Found, prepare_image};
use super::material::{Alpha, Map, Material, Sampler, Slot};
use crate::formats::Format;
use crate::import::builder::Builder;
use crate::limits;
use crate::mesh::gltf::{EXTENSIONS, Gltf, Mapping, Reader, fetch, items_mut, numbers, split};
use crate::text::one_line;

/// The materials whose indices are `used`. An index past the file's last material means the default material.
pub fn materials(gltf: &Gltf, used: impl Iterator<Item = usize>, read: Reader<'_>) -> Found {
    let material = |index| gltf.materials.get(index).map_or_else(Material::default, |it| material(gltf, it));
    let mut found =
        Found { materials: used.map(|index| (index, material(index))).collect(), ..Found::default() };
    let unknown = gltf.json.extensions_used.iter().filter(|name| !EXTENSIONS.contains(&name.as_str()));
    found.warnings.extend(unknown.map(|name| format!("the extension {} is not shown", one_line(name))));
    for (index, material) in &mut found.materials {
        for slot in &mut material.maps {
            if slot.take_if(|map| map.mapping.uv_set >= limits::UV_SETS).is_some() {
                let limit = format!("it passes the limit of {} sets of texture coordinates", limits::UV_SETS);
                found.warnings.push(format!("a texture of material {index} is left out: {limit}"));
            }
        }
    }
    found.keep_images(|image| {
        let file = gltf.image(image, read).and_then(|file| prepare_image(&file));
        file.map(drop).map_err(|problem| format!("image {image} is left out: {problem}"))
    });
    found
}

fn material(gltf: &Gltf, stated: &Value) -> Material {
    let pbr = &stated["pbrMetallicRoughness"];
    let extensions = &stated["extensions"];
    let strength = number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
    let mut material = Material {
        name: stated["name"].as_str().unwrap_or_default().into(),
        emission: factors(&stated["emissiveFactor"], 0.0).map(|channel| channel * strength),
        bump: number(&stated["normalTexture"]["scale"], 1.0),
        occlusion: number(&stated["occlusionTexture"]["strength"], 1.0),
        alpha: match stated["alphaMode"].as_str() {
            Some("MASK") => Alpha::Mask(number(&stated["alphaCutoff"], 0.5)),
            Some("BLEND") => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        is_double_sided: stated["doubleSided"] == true,
        is_unlit: !extensions["KHR_materials_unlit"].is_null(),
        ..Material::default()
    };
    let mut textures = vec![
        (Slot::Normal, &stated["normalTexture"]),
        (Slot::Occlusion, &stated["occlusionTexture"]),
        (Slot::Emission, &stated["emissiveTexture"]),
    ];
    // Many older files use this retired extension. If they also have metallic-roughness values, those are a fallback.
    let glossy = &extensions["KHR_materials_pbrSpecularGlossiness"];
    if glossy.is_object() {
        material.color = factors(&glossy["diffuseFactor"], 1.0);
        material.specular = Some(factors(&glossy["specularFactor"], 1.0));
        material.roughness = 1.0 - number(&glossy["glossinessFactor"], 1.0);
        textures.push((Slot::Color, &glossy["diffuseTexture"]));
        textures.push((Slot::Specular, &glossy["specularGlossinessTexture"]));
    } else {
        material.color = factors(&pbr["baseColorFactor"], 1.0);
        material.metallic = number(&pbr["metallicFactor"], 1.0);
        material.roughness = number(&pbr["roughnessFactor"], 1.0);
        textures.push((Slot::Color, &pbr["baseColorTexture"]));
        textures.push((Slot::Metal, &pbr["metallicRoughnessTexture"]));
    }
    for (slot, info) in textures {
        material.maps[slot as usize] = map(gltf, info);
    }
    material
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}

fn factors<const N: usize>(array: &Value, default: f64) -> [f32; N] {
    numbers(array, [default; N]).map(|number| number as f32)
}

/// `info` is a material's reference to a texture.
fn map(gltf: &Gltf, info: &Value) -> Option<Map> {
    let index = usize::try_from(info["index"].as_u64()?).ok()?;
    let image = gltf.image_of(index)?;
    let stated = gltf.json.textures[index].sampler.and_then(|sampler| gltf.json.get(sampler));
    Some(Map { image, sampler: stated.map_or(Sampler::SMOOTH, sampler), mapping: Mapping::of(info) })
}

fn sampler(stated: &json::texture::Sampler) -> Sampler {
    let (min_filter, mipmap_filter) = match stated.min_filter {
        Some(Checked::Valid(MinFilter::Nearest)) => ("nearest", None),
        Some(Checked::Valid(MinFilter::Linear)) => ("linear", None),
        Some(Checked::Valid(MinFilter::NearestMipmapNearest)) => ("nearest", Some("nearest")),
        Some(Checked::Valid(MinFilter::NearestMipmapLinear)) => ("nearest", Some("linear")),
        Some(Checked::Valid(MinFilter::LinearMipmapNearest)) => ("linear", Some("nearest")),
        _ => ("linear", Some("linear")),
    };
    let is_sharp = matches!(stated.mag_filter, Some(Checked::Valid(MagFilter::Nearest)));
    Sampler {
        wrap: [stated.wrap_s, stated.wrap_t].map(|mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => "clamp-to-edge",
            Checked::Valid(WrappingMode::MirroredRepeat) => "mirror-repeat",
            _ => "repeat",
        }),
        mag_filter: if is_sharp { "nearest" } else { "linear" },
        min_filter,
        mipmap_filter,
    }
}

/// Copies the model and each file that it names beside the document, and returns the name of the model's copy.
pub fn copy(bytes: &[u8], read: Reader<'_>, builder: &mut Builder<'_>) -> Result<String, String> {
    let (mut tree, binary) = split(bytes)?;
    let mut names_files = false;
    for (list, noun) in [("buffers", "buffer"), ("images", "image")] {
        for (index, item) in items_mut(&mut tree, list).enumerate() {
            let uri = item["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
            // An image that cannot be read gets a warning elsewhere, if any material uses it.
            let Some(Ok(bytes)) = uri.map(|uri| fetch(uri, read)) else { continue };
            item["uri"] = builder.add_asset(&format!("{noun}-{index}"), extension(&bytes), bytes).into();
            names_files = true;
        }
    }
    if !names_files {
        let extension = if Format::of(bytes) == Some(Format::GLB) { "glb" } else { "gltf" };
        return Ok(builder.add_asset("model", extension, bytes));
    }
    // The JSON has changed, so the copy is a `.gltf`, and the binary chunk of a `.glb` needs a file of its own.
    if let Some(binary) = binary
        && let Some(buffer) = tree.pointer_mut("/buffers/0")
        && buffer["uri"].is_null()
    {
        buffer["uri"] = builder.add_asset("buffer", "bin", binary).into();
    }
    Ok(builder.add_asset("model", "gltf", format!("{tree:#}\n")))
}

/// The extension for a file with these bytes.
pub fn extension(bytes: &[u8]) -> &'static str {
    let known =
        [(Format::PNG, "png"), (Format::JPEG, "jpg"), (Format::WEBP, "webp"), (Format::RADIANCE, "hdr")];
    known
        .into_iter()
        .find(|(format, _)| Format::of(bytes) == Some(*format))
        .map_or("bin", |(_, extension)| extension)
}
