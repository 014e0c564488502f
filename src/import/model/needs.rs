//! What a model needs of its shader, which gets no line that the model has no use for.

use super::material::{Alpha, Map, Material, Slot};

/// WGSL in which a line that ends in `//if NEED…` is kept only for a model with all those needs. On a line that
/// needs a map, `OWN_UV` stands for its texture coordinates, and `ROW` ends the number of its row of `mappings`.
const SHADER: &str = include_str!("shader.txt");
/// The name of each [`Slot`]'s texture in it.
const MAPS: [&str; Slot::ALL.len()] =
    ["color_map", "metal_map", "normal_map", "occlusion_map", "emission_map"];

pub struct Needs {
    /// Those for which any material has a texture.
    pub slots: Vec<Slot>,
    /// Whether any texture is read anywhere but at the first texture coordinates.
    pub has_moved_maps: bool,
    has_second_uv: bool,
    has_colors: bool,
    has_masks: bool,
    has_unlit: bool,
}

/// One attribute of a vertex: its word in a mesh's `:format`, its floats, and its location in the shader.
pub type Attribute = (&'static str, usize, usize);

impl Needs {
    pub fn of<'a>(materials: impl Iterator<Item = &'a Material> + Clone, has_colors: bool) -> Self {
        let any = |has: &dyn Fn(&Material) -> bool| materials.clone().any(has);
        let any_map = |has: fn(&Map) -> bool| any(&|material| material.maps.iter().flatten().any(has));
        Self {
            slots: Slot::ALL
                .into_iter()
                .filter(|slot| any(&|material| material.map(*slot).is_some()))
                .collect(),
            has_moved_maps: any_map(Map::is_moved),
            has_second_uv: any_map(|map| map.uses_second_uv),
            has_colors,
            has_masks: any(&|material| matches!(material.alpha, Alpha::Mask(_))),
            has_unlit: any(&|material| material.is_unlit),
        }
    }

    pub fn attributes(&self) -> Vec<Attribute> {
        let all = [
            (true, ("position3", 3, 0)),
            (true, ("normal3", 3, 1)),
            (self.has_colors, ("color4", 4, 2)),
            (!self.slots.is_empty(), ("uv2", 2, 3)),
            (self.has_second_uv, ("second-uv2", 2, 4)),
            (self.slots.contains(&Slot::Normal), ("tangent4", 4, 5)),
        ];
        all.into_iter().filter_map(|(is_needed, attribute)| is_needed.then_some(attribute)).collect()
    }

    fn has(&self, need: &str) -> bool {
        match need {
            "colors" => self.has_colors,
            "uv" => !self.slots.is_empty(),
            "moved" => self.has_moved_maps,
            "unmoved" => !self.slots.is_empty() && !self.has_moved_maps,
            "second_uv" => self.has_second_uv,
            "masked" => self.has_masks,
            "unlit" => self.has_unlit,
            map => self.slots.iter().any(|slot| MAPS[*slot as usize] == map),
        }
    }

    pub fn shader(&self) -> String {
        let mut shader = String::new();
        for line in SHADER.lines() {
            let (code, needs) = line.split_once(" //if ").unwrap_or((line, ""));
            if !needs.split_whitespace().all(|need| self.has(need)) {
                continue;
            }
            let mut code = code.replace("SECOND_UV", if self.has_second_uv { "second_uv" } else { "uv" });
            let mut maps = self.slots.iter().map(|slot| MAPS[*slot as usize]).enumerate();
            if let Some((row, map)) = maps.find(|(_, map)| needs.contains(map)) {
                let own_uv = if self.has_moved_maps { map.replace("_map", "_uv") } else { "uv".into() };
                code =
                    code.replace("OWN_UV", &own_uv).replace("ROW", &format!("{} + {row}", self.slots.len()));
            }
            shader.extend([&code, "\n"]);
        }
        shader
    }
}
