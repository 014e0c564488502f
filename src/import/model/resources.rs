//! Builds the camera, the meshes, the tables of materials and the textures of a model's document.

use super::framing::{FOV, Framing};
use super::material::{Alpha, Material, Sampler, Slot};
use super::needs::Needs;
use super::repeat::{Number, repeat};
use super::scene::Scene;
use crate::mesh::Placement;
use crate::mesh::gltf::Mapping;
use crate::sjon::Document;
use crate::sjon::build::{Form, Hex, Rows, Text, form};

pub fn build(scene: &Scene<'_>, document: &mut Document) {
    camera(&scene.framing, document);
    meshes(scene, document);
    material_table(scene, document);
    if scene.needs.has_moved_maps {
        mapping_table(scene, document);
    }
    if !scene.needs.slots.is_empty() {
        textures(scene, document);
    }
}

fn camera(Framing { position, target, radius, .. }: &Framing, document: &mut Document) {
    // More digits than a 500th of the model's radius would only be clutter.
    let decimals = (-libm::log10(radius / 500.0)).round().max(0.0) as usize;
    let round = |value: f64| format!("{value:.decimals$}").parse().unwrap_or(value);
    document.paragraph();
    document.comment("Drag to turn it, and scroll to come closer. `:spin 20` makes it turn by itself.");
    document.add(
        form("camera")
            .key("name", "eye")
            .key("position", position.map(round))
            .key("target", target.map(round))
            .key("fov", FOV)
            .key("near", round(radius / 10.0))
            .key("orbit", true),
    );
}

fn meshes(scene: &Scene<'_>, document: &mut Document) {
    let Placement { origin, scale } = scene.framing.placement;
    let uv_sets = &scene.needs.uv_sets;
    let format: Vec<_> = scene.needs.attributes().iter().map(|attribute| attribute.word).collect();
    document.paragraph();
    document.comment("A mesh for each material.");
    document.extend(repeat(&scene.materials.keys().copied().collect(), |n| {
        let mesh = form("mesh")
            .key("file", Text(scene.model))
            .key("material", n)
            .key("format", format.clone())
            .maybe("uv-sets", uv_sets.iter().any(|set| *set > 0).then(|| uv_sets.clone()))
            .maybe("origin", (origin != [0.0; 3]).then_some(origin))
            .maybe("scale", (scale != 1.0).then_some(scale));
        let part = format!("part{n}");
        vec![
            form("data").key("name", &part).child(mesh),
            form("buffer").key("name", format!("vertices{n}")).key("usage", ["vertex"]).key("data", &part),
            form("buffer").key("name", format!("indices{n}")).key("usage", ["index"]).key("index-of", &part),
        ]
    }));
}

fn material_table(scene: &Scene<'_>, document: &mut Document) {
    document.paragraph();
    document.comment(
        "Each row: colour and alpha; emission; the alpha below which a mask cuts; metallic and roughness;",
    );
    document.comment(
        "the strengths of the normal and occlusion maps. Colours are linear. A draw's `:first-instance` picks its row.",
    );
    if scene.needs.has_specular {
        document.comment("Then the colour of its reflections, and a 1 if that is used.");
    }
    if scene.needs.has_grey_maps() {
        document.comment(
            "Then the height of white in the height map, in widths of the map; the channel of the opacity map; and 0 0.",
        );
    }
    let mut rows = Rows::default();
    for (row, material) in scene.materials.values().enumerate() {
        rows.row(material_row(material, &scene.needs));
        rows.comment(&format!("{row} {}", material.name));
    }
    document.extend(storage_buffer("materials", "materialRows", rows));
}

/// A material's numbers, as the shader's `Material` lays them out.
fn material_row(material: &Material, needs: &Needs) -> Vec<Vec<f32>> {
    let Material { color, emission, metallic, roughness, bump, occlusion, relief, .. } = *material;
    let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
    let bump = if material.map(Slot::Normal).is_some() { bump } else { 0.0 };
    let mut groups =
        vec![color.into(), emission.into(), vec![cutoff], vec![metallic, roughness], vec![bump, occlusion]];
    if needs.has_specular {
        groups.push(material.specular.map_or(vec![0.0; 4], |[red, green, blue]| vec![red, green, blue, 1.0]));
    }
    if needs.has_grey_maps() {
        groups.push(vec![relief, f32::from(material.opacity_channel as u8), 0.0, 0.0]);
    }
    groups
}

fn mapping_table(scene: &Scene<'_>, document: &mut Document) {
    let mut rows = Rows::default();
    for material in scene.materials.values() {
        rows.row(scene.needs.slots.iter().flat_map(|slot| {
            let Mapping { uv_set, transform: [u, v] } =
                material.map(*slot).map_or(Mapping::PLAIN, |map| map.mapping);
            let attribute = scene.needs.uv_sets.binary_search(&uv_set).unwrap_or(0);
            [[u[0], u[1], u[2], attribute as f32], [v[0], v[1], v[2], 0.0]]
        }));
    }
    document.paragraph();
    document.comment(
        "For each map of each material: how u is made of (u v 1), which `uv2` those come from, how v is, and a 0.",
    );
    document.extend(storage_buffer("mappings", "mappingRows", rows));
}

fn storage_buffer(name: &str, data: &str, rows: Rows) -> [Form; 2] {
    [
        form("data").key("name", data).key("float32", rows),
        form("buffer").key("name", name).key("usage", ["storage"]).key("data", data),
    ]
}

fn textures(scene: &Scene<'_>, document: &mut Document) {
    document.paragraph();
    document.comment("Colours are stored in sRGB, and other maps as plain values.");
    image_bitmaps(scene, document);

    let mut upload = form("queue").key("name", "upload").new_line();
    for (slot, format) in [(Slot::Color, "rgba8unorm-srgb"), (Slot::Normal, "rgba8unorm")] {
        let images = scene.images(|other| other.is_color() == slot.is_color());
        let name = |n: Number| format!("{}{n}", slot.texture_prefix());
        document.extend(repeat(&images, |n| {
            let texture = form("texture")
                .key("name", name(n))
                .key("size", format!("image{n}"))
                .key("format", format)
                .key("mipmaps", true)
                .key("usage", ["texture-binding", "copy-dst", "render-attachment"]);
            vec![texture]
        }));
        upload = upload.children(repeat(&images, |n| {
            let copy = form("copy-external-image-to-texture")
                .child(form("source").key("image", format!("image{n}")))
                .beside(form("destination").key("texture", name(n)));
            vec![copy, form("generate-mipmaps").key("texture", name(n))]
        }));
    }
    // A material that lacks a map reads white in its place, which leaves its factors as they are.
    if scene.maps().any(|(_, map)| map.is_none()) {
        document.add(form("data").key("name", "whiteTexel").key("uint32", [Hex(0xFFFF_FFFF)]));
        let white = form("texture").key("name", "white").key("size", [1, 1]).key("format", "rgba8unorm");
        document.add(white.key("usage", ["texture-binding", "copy-dst"]));
        upload = upload.child(form("write-texture").key("texture", "white").key("data", "whiteTexel"));
    }
    document.add(upload);
    document.extend(scene.samplers().into_iter().enumerate().map(|(number, it)| sampler(number, it)));
}

/// An `image-bitmap` for each image, which is read from a file of its own or from the model.
fn image_bitmaps(scene: &Scene<'_>, document: &mut Document) {
    let not_colors = scene.images(|slot| !slot.is_color());
    for (number, file) in scene.image_files {
        let data = form("data").key("name", format!("file{number}")).key("file", Text(file.as_str()));
        document.add(data.maybe("color-space-conversion", not_colors.contains(number).then_some("none")));
    }
    document.extend(repeat(&scene.images(|_| true), |n| {
        let data = format!("file{n}");
        let mut forms = Vec::new();
        if scene.image_files.is_empty() {
            let image = form("mesh-image").key("file", Text(scene.model)).key("image", n);
            forms.push(form("data").key("name", &data).child(image));
        }
        forms.push(form("image-bitmap").key("name", format!("image{n}")).key("data", data));
        forms
    }));
}

fn sampler(number: usize, Sampler { wrap: [u, v], mag_filter, min_filter, mipmap_filter }: Sampler) -> Form {
    let sampler = form("sampler").key("name", format!("sampler{number}"));
    let sampler = if u == v {
        sampler.key("address-mode", u)
    } else {
        sampler.key("address-mode-u", u).key("address-mode-v", v)
    };
    let sampler = sampler.key("min-filter", min_filter);
    let sampler = match mipmap_filter {
        Some(filter) => sampler.key("mipmap-filter", filter),
        // With a clamp of 0, Vulkan would never use `:min-filter`. A quarter still rounds to the first level.
        None => sampler.key("lod-max-clamp", 0.25),
    };
    sampler.key("mag-filter", mag_filter)
}
