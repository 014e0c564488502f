//! Writes the document that shows a model. Its pipelines and passes are in [`super::drawing`].

use std::collections::{BTreeMap, BTreeSet};

use super::framing::{FOV, Framing};
use super::material::{Alpha, Map, Material, Sampler, Slot};
use super::needs::Needs;
use super::spelling::{floats, join, numbers, quoted, repeat, rounded};
use crate::mesh::Placement;
use crate::mesh::gltf::Mapping;
use crate::text::one_line;

/// All that the document says.
pub struct Scene<'a> {
    pub title: &'a str,
    pub license: &'a str,
    /// The paths of the model and of the lighting's WGSL, from the document.
    pub model: &'a str,
    pub lighting: &'a str,
    /// The file of each image, for a model that does not hold its own.
    pub image_files: &'a BTreeMap<usize, String>,
    /// Those that are in use, by their numbers in the model.
    pub materials: &'a BTreeMap<usize, Material>,
    pub needs: &'a Needs,
    pub framing: &'a Framing,
    pub warnings: &'a [String],
}

impl Scene<'_> {
    pub fn document(&self) -> String {
        let sections = [
            self.heading(),
            self.meshes(),
            self.material_table(),
            self.mapping_table(),
            self.textures(),
            self.pipelines(),
            self.frame(),
        ];
        join(sections.iter().map(|section| section.trim_matches('\n')).filter(|it| !it.is_empty()), "\n\n")
            + "\n"
    }

    fn heading(&self) -> String {
        let Framing { position, target, radius, .. } = self.framing;
        let license =
            Some(self.license).filter(|it| !it.is_empty()).map(|it| format!(" :license {}", quoted(it)));
        format!(
            "; A model under a studio's light, as `pngine import` shows it.\n{}\n(meta :title {}{})\n\n\
             ; Drag to turn it, and scroll to come closer. `:spin 20` makes it turn by itself.\n\
             (camera :name eye :position [{}] :target [{}] :fov {FOV} :near {} :orbit true)",
            join(self.warnings.iter().map(|warning| format!("; Note: {}\n", one_line(warning))), ""),
            quoted(self.title),
            license.unwrap_or_default(),
            rounded(position, radius / 500.0),
            rounded(target, radius / 500.0),
            rounded(&[radius / 10.0], radius / 500.0),
        )
    }

    fn meshes(&self) -> String {
        let mut keys =
            format!(":format [{}]", join(self.needs.attributes().iter().map(|(word, ..)| word), " "));
        if self.needs.uv_sets.iter().any(|set| *set > 0) {
            keys += &format!(" :uv-sets [{}]", join(&self.needs.uv_sets, " "));
        }
        let Placement { origin, scale } = self.framing.placement;
        if origin != [0.0; 3] {
            keys += &format!(" :origin [{}]", numbers(origin));
        }
        if scale != 1.0 {
            keys += &format!(" :scale {}", numbers([scale]));
        }
        let forms = [
            &format!("(data :name part$n (mesh :file {} :material $n {keys}))", quoted(self.model)),
            "(buffer :name vertices$n :usage [vertex] :data part$n)",
            "(buffer :name indices$n :usage [index] :index-of part$n)",
        ];
        format!(
            "; A mesh for each material.{}",
            repeat(&self.materials.keys().copied().collect(), "", &forms)
        )
    }

    /// A material's numbers, as the shader's `Material` lays them out.
    fn row(&self, material: &Material) -> String {
        let Material { color, emission, metallic, roughness, bump, occlusion, relief, .. } = *material;
        let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
        let bump = material.map(Slot::Normal).map_or(0.0, |_| bump);
        let mut groups = Vec::from(
            [&color[..], &emission, &[cutoff], &[metallic, roughness], &[bump, occlusion]].map(floats),
        );
        if self.needs.has_specular {
            groups.push(floats(
                &material.specular.map_or([0.0; 4], |[red, green, blue]| [red, green, blue, 1.0]),
            ));
        }
        if self.needs.has_grey_maps() {
            groups.push(floats(&[relief, f32::from(material.opacity_channel as u8), 0.0, 0.0]));
        }
        groups.join("   ")
    }

    fn material_table(&self) -> String {
        let mut text = String::from(
            "; Each row: colour and alpha; emission; the alpha below which a mask cuts; metallic and roughness;\n\
             ; the strengths of the normal and occlusion maps. Colours are linear. A draw's `:first-instance` picks its row.\n",
        );
        if self.needs.has_specular {
            text += "; Then the colour of its reflections, and a 1 if that is used.\n";
        }
        if self.needs.has_grey_maps() {
            text += "; Then the height of white in the height map, in widths of the map; the channel of the opacity map; and 0 0.\n";
        }
        text += "(data :name materialRows :float32 [\n";
        for (row, material) in self.materials.values().enumerate() {
            text += format!("  {}  ; {row} {}", self.row(material), one_line(&material.name)).trim_end();
            text += "\n";
        }
        text + "])\n(buffer :name materials :usage [storage] :data materialRows)"
    }

    fn mapping_table(&self) -> String {
        if !self.needs.has_moved_maps {
            return String::new();
        }
        let row = |material: &Material| {
            let mappings = self.needs.slots.iter().map(|slot| {
                let Mapping { uv_set, transform: [u, v] } =
                    material.map(*slot).map_or(Mapping::PLAIN, |map| map.mapping);
                let attribute = self.needs.uv_sets.binary_search(&uv_set).unwrap_or(0);
                format!("{} {attribute}  {} 0", floats(&u), floats(&v))
            });
            format!("  {}\n", join(mappings, "    "))
        };
        format!(
            "; For each map of each material: how u is made of (u v 1), which `uv2` those come from, how v is, and a 0.\n\
             (data :name mappingRows :float32 [\n{}])\n\
             (buffer :name mappings :usage [storage] :data mappingRows)",
            join(self.materials.values().map(row), "")
        )
    }

    fn maps(&self) -> impl Iterator<Item = (Slot, Option<&Map>)> {
        self.materials
            .values()
            .flat_map(|material| self.needs.slots.iter().map(|slot| (*slot, material.map(*slot))))
    }

    pub(super) fn samplers(&self) -> Vec<Sampler> {
        Vec::from_iter(BTreeSet::from_iter(self.maps().filter_map(|(_, map)| Some(map?.sampler))))
    }

    fn textures(&self) -> String {
        const USAGE: &str = ":usage [texture-binding copy-dst render-attachment]";
        if self.needs.slots.is_empty() {
            return String::new();
        }
        let images = |wanted: &dyn Fn(Slot) -> bool| -> BTreeSet<_> {
            self.maps().filter(|(slot, _)| wanted(*slot)).filter_map(|(_, map)| Some(map?.image)).collect()
        };
        let bitmap = "(image-bitmap :name image$n :data file$n)";
        let held = format!("(data :name file$n (mesh-image :file {} :image $n))", quoted(self.model));
        let mut text = String::from("; Colours are stored in sRGB, and other maps as plain values.");
        let values = images(&|slot| !slot.is_color());
        for (number, file) in self.image_files {
            let conversion = if values.contains(number) { " :color-space-conversion none" } else { "" };
            text += &format!("\n(data :name file{number} :file {}{conversion})", quoted(file));
        }
        text +=
            &repeat(&images(&|_| true), "", &[&held, bitmap][usize::from(!self.image_files.is_empty())..]);
        let mut actions = String::new();
        for (kind, format) in [(Slot::Color, "rgba8unorm-srgb"), (Slot::Normal, "rgba8unorm")] {
            let (name, images) = (kind.texture_prefix(), images(&|slot| slot.is_color() == kind.is_color()));
            let texture =
                format!("(texture :name {name}$n :size image$n :format {format} :mipmaps true {USAGE})");
            let upload = format!(
                "(copy-external-image-to-texture (source :image image$n) (destination :texture {name}$n))"
            );
            text += &repeat(&images, "", &[&texture]);
            actions += &repeat(&images, "  ", &[&upload, &format!("(generate-mipmaps :texture {name}$n)")]);
        }
        if self.maps().any(|(_, map)| map.is_none()) {
            text += "\n(data :name whiteTexel :uint32 [0xFFFFFFFF])\n\
                     (texture :name white :size [1 1] :format rgba8unorm :usage [texture-binding copy-dst])";
            actions += "\n  (write-texture :texture white :data whiteTexel)";
        }
        text += &format!("\n(queue :name upload{actions})");
        for (number, sampler) in self.samplers().into_iter().enumerate() {
            text += &format!("\n(sampler :name sampler{number} {})", sampler_keys(sampler));
        }
        text
    }
}

fn sampler_keys(Sampler { wrap: [u, v], mag_filter, min_filter, mipmap_filter }: Sampler) -> String {
    let wrap = if u == v {
        format!(":address-mode {u}")
    } else {
        format!(":address-mode-u {u} :address-mode-v {v}")
    };
    // With a bound of 0, Vulkan would never use the filter for minifying. A quarter still rounds to the first level.
    let levels =
        mipmap_filter.map_or(":lod-max-clamp 0.25".into(), |filter| format!(":mipmap-filter {filter}"));
    format!("{wrap} :min-filter {min_filter} {levels} :mag-filter {mag_filter}")
}
