//! What an import takes from a glTF file beside its meshes: materials, and the files that it names.

use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Value};

use super::material::{Alpha, Map, Material, Sampler};
use crate::compile::mesh::gltf::{Gltf, Reader, fetch, split};
use crate::formats::Format;

/// The material with that index, or the default one.
pub fn material(gltf: &Gltf, index: usize) -> Material {
    let Some(stated) = gltf.json.materials.get(index) else { return Material::default() };
    // The gltf crate types some extensions of some textures. As JSON, all of them read alike.
    let tree = json::serialize::to_value(stated).unwrap_or_default();
    let (pbr, extensions) = (&stated.pbr_metallic_roughness, &tree["extensions"]);
    let strength = number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
    let textures = [
        &tree["pbrMetallicRoughness"]["baseColorTexture"],
        &tree["pbrMetallicRoughness"]["metallicRoughnessTexture"],
        &tree["normalTexture"],
        &tree["occlusionTexture"],
        &tree["emissiveTexture"],
    ];
    let mut material = Material {
        name: stated.name.clone().unwrap_or_default(),
        color: pbr.base_color_factor.0,
        emission: stated.emissive_factor.0.map(|channel| channel * strength),
        metallic: pbr.metallic_factor.0,
        roughness: pbr.roughness_factor.0,
        bump: stated.normal_texture.as_ref().map_or(1.0, |texture| texture.scale),
        occlusion: stated.occlusion_texture.as_ref().map_or(1.0, |texture| texture.strength.0),
        alpha: match stated.alpha_mode {
            Checked::Valid(AlphaMode::Mask) => Alpha::Mask(stated.alpha_cutoff.unwrap_or_default().0),
            Checked::Valid(AlphaMode::Blend) => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        is_double_sided: stated.double_sided,
        is_unlit: !extensions["KHR_materials_unlit"].is_null(),
        maps: textures.map(|texture| map(gltf, texture)),
    };
    // Many older downloads have only this retired model. Its diffuse colour and its gloss are most of the look.
    let retired = &extensions["KHR_materials_pbrSpecularGlossiness"];
    if retired.is_object() && pbr.base_color_texture.is_none() {
        material.color = [0, 1, 2, 3].map(|channel| number(&retired["diffuseFactor"][channel], 1.0));
        let has_gloss_map = retired["specularGlossinessTexture"].is_object();
        material.roughness =
            if has_gloss_map { 0.6 } else { 1.0 - number(&retired["glossinessFactor"], 1.0) };
        (material.metallic, material.maps[0]) = (0.0, map(gltf, &retired["diffuseTexture"]));
    }
    material
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}

/// `info` is a material's reference to a texture.
fn map(gltf: &Gltf, info: &Value) -> Option<Map> {
    let index = usize::try_from(info["index"].as_u64()?).ok()?;
    let plain = Map::new(gltf.image_of(index)?);
    let sampler = gltf.json.textures[index].sampler.and_then(|sampler| gltf.json.get(sampler));
    let moved = &info["extensions"]["KHR_texture_transform"];
    let [x, y] = [0, 1].map(|axis| number(&moved["offset"][axis], 0.0));
    let [wide, high] = [0, 1].map(|axis| number(&moved["scale"][axis], 1.0));
    let (sin, cos) = libm::sincosf(number(&moved["rotation"], 0.0));
    Some(Map {
        sampler: sampler.map_or(plain.sampler, |sampler| Sampler {
            wrap: [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Checked::Valid(WrappingMode::ClampToEdge) => "clamp-to-edge",
                Checked::Valid(WrappingMode::MirroredRepeat) => "mirror-repeat",
                _ => "repeat",
            }),
            is_sharp: matches!(sampler.mag_filter, Some(Checked::Valid(MagFilter::Nearest))),
        }),
        uses_second_uv: moved["texCoord"].as_u64().or(info["texCoord"].as_u64()) == Some(1),
        transform: [[cos * wide, sin * high, x], [-sin * wide, cos * high, y]],
        ..plain
    })
}

/// A copy of the model, first, and of each file that it names, under names that start with `stem`.
pub fn copy(bytes: &[u8], stem: &str, read: Reader<'_>) -> Result<Vec<(String, Vec<u8>)>, String> {
    let (mut tree, binary) = split(bytes)?;
    let mut files = Vec::new();
    for (list, noun) in [("buffers", "buffer"), ("images", "image")] {
        let items = tree.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for (index, item) in items.enumerate() {
            let uri = item["uri"].as_str().filter(|uri| !uri.starts_with("data:"));
            // An image that cannot be read has been reported, if any material uses it.
            let Some(Ok(bytes)) = uri.map(|uri| fetch(uri, read)) else { continue };
            let name = format!("{stem}-{noun}-{index}.{}", extension(&bytes));
            item["uri"] = name.clone().into();
            files.push((name, bytes));
        }
    }
    if files.is_empty() {
        let extension = if Format::of(bytes) == Some(Format::GLB) { "glb" } else { "gltf" };
        return Ok(vec![(format!("{stem}-model.{extension}"), bytes.into())]);
    }
    if let Some((binary, buffer)) =
        binary.zip(tree.pointer_mut("/buffers/0").filter(|it| it["uri"].is_null()))
    {
        buffer["uri"] = format!("{stem}-buffer.bin").into();
        files.push((format!("{stem}-buffer.bin"), binary.into()));
    }
    files.insert(0, (format!("{stem}-model.gltf"), format!("{tree:#}\n").into_bytes()));
    Ok(files)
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
