//! Reads the material libraries of an OBJ file, as far as the metallic-roughness model can show them.

use std::collections::HashMap;

use super::material::{Alpha, Map, Material, Slot};

#[derive(Default)]
pub struct Library {
    pub materials: HashMap<String, Material>,
    /// The path of each image that a [`Map`] refers to.
    pub images: Vec<String>,
    numbers: HashMap<String, usize>,
}

/// OBJ says nothing of which side a face shows, and many files are not consistent.
pub fn default_material() -> Material {
    Material { is_double_sided: true, ..Material::default() }
}

impl Library {
    /// Adds the materials of a `.mtl` file. What it cannot read, it passes over.
    pub fn add(&mut self, file: &[u8]) {
        let text = String::from_utf8_lossy(file);
        let mut name = String::new();
        for line in text.trim_start_matches('\u{feff}').split(['\r', '\n']) {
            let words: Vec<_> = line.split_whitespace().collect();
            let [keyword, fields @ ..] = &words[..] else { continue };
            match &*keyword.to_ascii_lowercase() {
                "newmtl" => name = fields.join(" "),
                keyword => self.statement(&name, keyword, fields),
            }
        }
    }

    fn statement(&mut self, name: &str, keyword: &str, fields: &[&str]) {
        let blank = || Material { name: name.into(), ..default_material() };
        let material = self.materials.entry(name.into()).or_insert_with(blank);
        let numbers: Vec<f32> = fields.iter().map_while(|field| field.parse().ok()).collect();
        let slot = match (keyword, &numbers[..]) {
            ("map_kd", _) => Slot::Color,
            ("map_ke", _) => Slot::Emission,
            // Blender writes a normal map as `map_Bump`; `bump` is a height map, which is not shown.
            ("norm" | "map_bump", _) => Slot::Normal,
            (keyword, numbers) => return set(material, keyword, numbers),
        };
        let path = path(fields);
        let image = *self.numbers.entry(path.clone()).or_insert_with(|| {
            self.images.push(path);
            self.images.len() - 1
        });
        material.maps[slot as usize] = Some(Map::new(image));
    }
}

fn set(material: &mut Material, keyword: &str, numbers: &[f32]) {
    match (keyword, numbers) {
        ("kd", &[red, green, blue, ..]) => material.color[..3].copy_from_slice(&[red, green, blue]),
        ("ke", &[red, green, blue, ..]) => material.emission = [red, green, blue],
        // The inverse of the rule by which Blender writes a roughness as a Phong exponent.
        ("ns", &[exponent, ..]) => material.roughness = 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt(),
        ("pr", &[roughness, ..]) => material.roughness = roughness,
        ("pm", &[metallic, ..]) => material.metallic = metallic,
        // Programs disagree on which way `Tr` runs, so only `d` is read.
        ("d", &[opacity, ..]) if opacity < 1.0 => {
            (material.color[3], material.alpha) = (opacity, Alpha::Blend)
        }
        ("map_d", _) if material.alpha == Alpha::Opaque => material.alpha = Alpha::Mask(0.5),
        _ => {}
    }
}

/// The path at the end of a texture's statement, after options such as `-bm 0.5` and `-clamp on`.
fn path(mut fields: &[&str]) -> String {
    while let [option, _, rest @ ..] = fields
        && option.starts_with('-')
    {
        fields = &rest[rest.iter().take_while(|field| field.parse::<f32>().is_ok()).count()..];
    }
    fields.join(" ").replace('\\', "/")
}
