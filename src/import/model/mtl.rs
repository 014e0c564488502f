//! Reads the material libraries of an OBJ file, as far as the metallic-roughness model can show them.

use std::collections::{BTreeSet, HashMap};

use super::material::{Alpha, Map, Material, Slot};
use crate::mesh::wavefront;

/// The height of white in a height map, as a fraction of the map's width. The format does not define one.
pub const RELIEF: f32 = 0.02;
/// The statements for textures that are not shown.
const UNSHOWN_MAPS: [&str; 5] = ["disp", "map_ks", "map_ns", "map_pm", "map_pr"];
/// The options of a texture's statement.
const OPTIONS: [&str; 13] = [
    "-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-imfchan", "-mm", "-o", "-s", "-t", "-texres",
    "-type",
];

/// A texture's file, as a library names it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Image {
    /// The library's own folder, from the model's. It is empty or ends in a slash.
    pub folder: String,
    pub path: String,
}

#[derive(Default)]
pub struct Library {
    pub materials: HashMap<String, Material>,
    /// Each image that a [`Map`] refers to.
    pub images: Vec<Image>,
    /// The keywords of the textures that are not shown.
    pub unshown: BTreeSet<String>,
    /// The index of each of the `images`.
    numbers: HashMap<Image, usize>,
}

/// It is double-sided, because the faces of many OBJ files are not wound consistently.
pub fn default_material() -> Material {
    Material { is_double_sided: true, ..Material::default() }
}

/// A path as it is written after a keyword, with no quotes and with forward slashes.
pub fn path(written: &str) -> String {
    let unquoted = ['"', '\''].iter().find_map(|&quote| written.strip_prefix(quote)?.strip_suffix(quote));
    unquoted.unwrap_or(written).replace('\\', "/")
}

impl Library {
    /// Adds the materials of a `.mtl` file that lies in `folder`. Statements that cannot be read are ignored.
    pub fn add(&mut self, folder: &str, file: &[u8]) {
        let text = String::from_utf8_lossy(file);
        let mut name = String::new();
        let mut has_dissolve = false;
        let mut has_roughness = false;
        for line in wavefront::lines(&text) {
            let (keyword, rest) = first_word(wavefront::without_comment_after_name(line));
            let lower_case = keyword.to_ascii_lowercase();
            if lower_case == "newmtl" {
                name = rest.split_whitespace().collect::<Vec<_>>().join(" ");
                has_dissolve = false;
                has_roughness = false;
            }
            has_dissolve |= lower_case == "d";
            has_roughness |= lower_case == "pr";
            let blank = || Material { name: name.clone(), ..default_material() };
            let material = self.materials.entry(name.clone()).or_insert_with(blank);
            let slot = match &*lower_case {
                "map_kd" => Slot::Color,
                "map_ke" => Slot::Emission,
                "map_d" => Slot::Opacity,
                "norm" | "map_kn" => Slot::Normal,
                // Blender writes a normal map in this way too. Only the pixels can tell which it is.
                "bump" | "map_bump" => Slot::Height,
                // Programs that write both disagree on which way `Tr` runs, so `d` wins.
                "tr" if has_dissolve => continue,
                // If there is a `Pr`, the Phong exponent is only a fallback for programs that do not know `Pr`.
                "ns" if has_roughness => continue,
                other if UNSHOWN_MAPS.contains(&other) => {
                    self.unshown.insert(keyword.into());
                    continue;
                }
                other => {
                    set(material, other, &leading_numbers(wavefront::without_comment(rest), 3).0);
                    continue;
                }
            };
            let (mut map, strength, file) = texture(rest);
            if file.is_empty() {
                continue;
            }
            let image = Image { folder: folder.into(), path: path(file) };
            map.image = *self.numbers.entry(image.clone()).or_insert_with(|| {
                self.images.push(image);
                self.images.len() - 1
            });
            material.maps[slot as usize] = Some(map);
            match slot {
                Slot::Normal => material.bump = strength,
                Slot::Height => material.relief = strength * RELIEF,
                _ => {}
            }
        }
    }
}

fn set(material: &mut Material, keyword: &str, numbers: &[f32]) {
    match (keyword, numbers) {
        ("kd", &[red, green, blue]) => material.color[..3].copy_from_slice(&[red, green, blue]),
        ("kd", &[grey]) => material.color[..3].fill(grey),
        ("ke", &[red, green, blue]) => material.emission = [red, green, blue],
        ("ke", &[grey]) => material.emission = [grey; 3],
        // The inverse of the rule by which Blender writes a roughness as a Phong exponent.
        ("ns", &[exponent, ..]) => material.roughness = 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt(),
        ("pr", &[roughness, ..]) => material.roughness = roughness,
        ("pm", &[metallic, ..]) => material.metallic = metallic,
        ("d", &[opacity, ..]) => {
            material.color[3] = opacity.min(1.0);
            material.alpha = if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque };
        }
        // Some programs write `Tr 1` for a solid material.
        ("tr", &[transparency, ..]) if transparency < 1.0 => set(material, "d", &[1.0 - transparency]),
        _ => {}
    }
}

/// Reads the options of a texture's statement, such as `-s 2 2` and `-clamp on`. Returns a map whose `image` is not
/// set yet, the bump multiplier, and the path.
fn texture(mut rest: &str) -> (Map, f32, &str) {
    let mut map = Map::new(0);
    let mut strength = 1.0;
    let mut scale = [1.0; 2];
    let mut offset = [0.0; 2];
    let mut path = "";
    while !rest.is_empty() {
        if !rest.starts_with('-') || !rest.contains(char::is_whitespace) {
            if !path.is_empty() {
                break;
            }
            (path, rest) = split_path(rest);
            continue;
        }
        let (option, values) = first_word(rest);
        let (numbers, after_numbers) = leading_numbers(values, if option == "-bm" { 1 } else { 3 });
        rest = if numbers.is_empty() { first_word(values).1 } else { after_numbers };
        match option {
            "-s" => scale.iter_mut().zip(numbers).for_each(|(part, number)| *part = number),
            "-o" => offset.iter_mut().zip(numbers).for_each(|(part, number)| *part = number),
            "-bm" => strength = numbers.first().copied().unwrap_or(strength),
            "-clamp" if first_word(values).0 == "on" => map.sampler.wrap = ["clamp-to-edge"; 2],
            _ => {}
        }
    }
    // An OBJ file's v runs up the picture, and a mesh's runs down.
    map.mapping.transform = [[scale[0], 0.0, offset[0]], [0.0, scale[1], 1.0 - scale[1] - offset[1]]];
    (map, strength, path)
}

/// Splits a path, which may have spaces, from the options that Maya writes after it.
fn split_path(text: &str) -> (&str, &str) {
    let is_option = |at: &usize| OPTIONS.contains(&first_word(&text[at + 1..]).0);
    let end = text.match_indices(" -").map(|(at, _)| at).find(is_option).unwrap_or(text.len());
    (text[..end].trim_end(), text[end..].trim_start())
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Up to `most` finite numbers from the start of `text`, and what follows them.
fn leading_numbers(mut text: &str, most: usize) -> (Vec<f32>, &str) {
    let mut numbers = Vec::new();
    while numbers.len() < most
        && let (word, rest) = first_word(text)
        && let Some(number) = wavefront::number(word).filter(|number| number.is_finite())
    {
        numbers.push(number as f32);
        text = rest;
    }
    (numbers, text)
}
