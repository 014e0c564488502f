//! Finds the features that a model's materials use, and writes a shader that has only those.

use std::collections::BTreeSet;

use super::material::{Alpha, Material, Slot};
use crate::mesh::gltf::Mapping;

/// A template of WGSL. A line that ends in `//if NEED…` is kept only for a model with all those needs.
///
/// On a line that needs a map, `OWN_UV` becomes the map's texture coordinates, and `material * ROW` becomes its index
/// in `mappings`. The words that start with `UV_` become lists of a vertex's sets of texture coordinates.
const SHADER: &str = include_str!("shader.txt");
/// The entry point for blended materials.
const LAYER: &str = include_str!("layer.wgsl");
/// The name of each [`Slot`]'s texture in the shader.
const MAPS: [&str; Slot::ALL.len()] = [
    "color_map",
    "metal_map",
    "normal_map",
    "occlusion_map",
    "emission_map",
    "specular_map",
    "height_map",
    "opacity_map",
];
/// The location in the shader of a vertex's first texture coordinates. The other sets follow.
const UV_LOCATION: usize = 4;

/// How the colours of a model's vertices are encoded.
#[derive(Clone, Copy, PartialEq)]
pub enum VertexColors {
    Linear,
    Srgb,
}

pub struct Needs {
    /// The slots in which any material has a texture.
    pub slots: Vec<Slot>,
    /// The sets of texture coordinates that those textures read, in rising order.
    pub uv_sets: Vec<u32>,
    /// Whether any map has a texture transform, or reads another set of texture coordinates than the first.
    pub has_moved_maps: bool,
    pub has_masks: bool,
    pub has_unlit: bool,
    pub has_specular: bool,
    has_blending: bool,
    colors: Option<VertexColors>,
}

pub struct Attribute {
    /// Its name in a mesh's `:format`.
    pub word: &'static str,
    pub floats: usize,
    /// Its location in the shader.
    pub location: usize,
}

impl Needs {
    pub fn of<'a>(
        materials: impl Iterator<Item = &'a Material> + Clone,
        colors: Option<VertexColors>,
    ) -> Self {
        let any = |has: &dyn Fn(&Material) -> bool| materials.clone().any(has);
        let mappings = || materials.clone().flat_map(|it| it.maps.iter().flatten()).map(|map| map.mapping);
        Self {
            slots: Slot::ALL
                .into_iter()
                .filter(|slot| any(&|material| material.map(*slot).is_some()))
                .collect(),
            uv_sets: Vec::from_iter(BTreeSet::from_iter(mappings().map(|mapping| mapping.uv_set))),
            has_moved_maps: mappings().any(|mapping| mapping != Mapping::PLAIN),
            has_masks: any(&|material| matches!(material.alpha, Alpha::Mask(_))),
            has_unlit: any(&|material| material.is_unlit),
            has_specular: any(&|material| material.specular.is_some()),
            has_blending: any(&|material| material.alpha == Alpha::Blend),
            colors,
        }
    }

    /// Whether any material has a height map or an opacity map.
    pub fn has_grey_maps(&self) -> bool {
        self.slots.contains(&Slot::Height) || self.slots.contains(&Slot::Opacity)
    }

    fn has_tangents(&self) -> bool {
        self.slots.contains(&Slot::Normal) || self.slots.contains(&Slot::Height)
    }

    pub fn attributes(&self) -> Vec<Attribute> {
        let attribute = |word, floats, location| Attribute { word, floats, location };
        let mut attributes = vec![attribute("position3", 3, 0), attribute("normal3", 3, 1)];
        if self.colors.is_some() {
            attributes.push(attribute("color4", 4, 2));
        }
        if self.has_tangents() {
            attributes.push(attribute("tangent4", 4, 3));
        }
        attributes.extend((0..self.uv_sets.len()).map(|index| attribute("uv2", 2, UV_LOCATION + index)));
        attributes
    }

    fn has(&self, need: &str) -> bool {
        match need {
            "colors" => self.colors.is_some(),
            "linear_colors" => self.colors == Some(VertexColors::Linear),
            "srgb_colors" => self.colors == Some(VertexColors::Srgb),
            "uv" => !self.slots.is_empty(),
            "moved" => self.has_moved_maps,
            "unmoved" => !self.slots.is_empty() && !self.has_moved_maps,
            "tangents" => self.has_tangents(),
            "grey_maps" => self.has_grey_maps(),
            "specular" => self.has_specular,
            "masked" => self.has_masks,
            "blended" => self.has_blending,
            "unlit" => self.has_unlit,
            map => self.slots.iter().any(|slot| MAPS[*slot as usize] == map),
        }
    }

    pub fn shader(&self) -> String {
        let sets = || self.uv_sets.iter();
        let inputs =
            sets().zip(UV_LOCATION..).map(|(set, location)| format!("@location({location}) uv{set}: vec2f,"));
        let template = SHADER
            .replace("UV_INPUTS", &inputs.collect::<Vec<_>>().join(" "))
            .replace("UV_NAMES", &sets().map(|set| format!("uv{set}")).collect::<Vec<_>>().join(", "))
            .replace("UV_COUNT", &self.uv_sets.len().to_string());
        let mut shader = String::new();
        for line in template.lines() {
            let (code, needs) = line.split_once(" //if ").unwrap_or((line, ""));
            if !needs.split_whitespace().all(|need| self.has(need)) {
                continue;
            }
            let mut code = code.to_owned();
            let mut maps = self.slots.iter().map(|slot| MAPS[*slot as usize]).enumerate();
            if let Some((row, map)) = maps.find(|(_, map)| needs.contains(map)) {
                let own_uv = if self.has_moved_maps { map.replace("_map", "_uv") } else { "uv".into() };
                code =
                    code.replace("OWN_UV", &own_uv).replace("ROW", &format!("{} + {row}", self.slots.len()));
            }
            shader.extend([&code, "\n"]);
        }
        if self.has_blending { shader + LAYER } else { shader }
    }
}
