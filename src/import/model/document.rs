//! Writes the document that shows a model.

use std::collections::{BTreeMap, BTreeSet};

use super::framing::{FOV, Framing};
use super::material::{Alpha, Map, Material, Sampler, Slot};
use super::needs::Needs;
use crate::decompile::print_value;
use crate::sjon;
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
    /// The positions of those in the order in which they are drawn.
    pub order: &'a [usize],
    pub needs: &'a Needs,
    pub framing: &'a Framing,
    pub warnings: &'a [String],
}

/// How a draw's pipeline differs from the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Style {
    is_blended: bool,
    is_masked: bool,
    is_unlit: bool,
    cull_mode: &'static str,
}

impl Style {
    /// A material that is see-through on both sides is drawn twice, with its far side first.
    fn of(material: &Material) -> impl Iterator<Item = Self> {
        let (is_blended, is_masked) =
            (material.alpha == Alpha::Blend, matches!(material.alpha, Alpha::Mask(_)));
        let cull_modes: &[_] = match (material.is_double_sided, is_blended) {
            (true, true) => &["front", "back"],
            (true, false) => &["none"],
            (false, _) => &["back"],
        };
        cull_modes.iter().map(move |cull_mode| Self {
            is_blended,
            is_masked,
            is_unlit: material.is_unlit,
            cull_mode,
        })
    }

    fn name(self) -> String {
        let parts = [
            (
                true,
                if self.is_blended {
                    "blended"
                } else if self.is_masked {
                    "masked"
                } else {
                    "opaque"
                },
            ),
            (self.is_unlit, "unlit"),
            (self.cull_mode == "none", "both-sides"),
            (self.cull_mode == "front", "inside"),
        ];
        join(parts.into_iter().filter_map(|(applies, word)| applies.then_some(word)), "-")
    }
}

fn join<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn quoted(text: &str) -> String {
    print_value(sjon::Kind::String(text.into()))
}

/// Each number rounded to a multiple of a power of ten near `step`.
fn numbers(values: &[f32], step: f32) -> String {
    let decimals = (-libm::log10f(step)).round().max(0.0) as usize;
    let short = |value: &f32| format!("{value:.decimals$}").parse().ok().filter(|it: &f32| it.is_finite());
    // Adding zero turns −0 into 0.
    join(values.iter().map(|value| short(value).unwrap_or(0.0) + 0.0), " ")
}

/// `forms` once for each of `values`, which they call `$n`, on lines that start with `indent`.
fn repeat(values: &BTreeSet<usize>, indent: &str, forms: &[&str]) -> String {
    let lines = |indent: &str| join(forms.iter().map(|form| format!("\n{indent}{form}")), "");
    let count = values.len();
    let header = match (values.first(), values.last()) {
        (Some(only), _) if count == 1 => return lines(indent).replace("$n", &only.to_string()),
        (Some(0), Some(last)) if last + 1 == count => format!(":index n :count {count}"),
        (Some(_), _) => format!(":index i :count {count} :let [n (nth [{}] $i)]", join(values, " ")),
        (None, _) => return String::new(),
    };
    format!("\n{indent}(repeat {header}{})", lines(&format!("{indent}  ")))
}

impl Scene<'_> {
    pub fn document(&self) -> String {
        let sections =
            [self.heading(), self.meshes(), self.tables(), self.textures(), self.pipelines(), self.frame()];
        join(sections.iter().map(|section| section.trim_matches('\n')).filter(|it| !it.is_empty()), "\n\n")
            + "\n"
    }

    fn heading(&self) -> String {
        let Framing { position, target, radius } = self.framing;
        let license =
            Some(self.license).filter(|it| !it.is_empty()).map(|it| format!(" :license {}", quoted(it)));
        format!(
            "; A model under a studio's light, as `pngine import` shows it.\n{}\n(meta :title {}{})\n\n\
             ; Drag to turn it, and scroll to come closer. `:spin 20` makes it turn by itself.\n\
             (camera :name eye :position [{}] :target [{}] :fov {FOV} :near {} :orbit true)",
            join(self.warnings.iter().map(|warning| format!("; Note: {}\n", one_line(warning))), ""),
            quoted(self.title),
            license.unwrap_or_default(),
            numbers(position, radius / 500.0),
            numbers(target, radius / 500.0),
            numbers(&[radius / 10.0], radius / 500.0),
        )
    }

    fn meshes(&self) -> String {
        let format = join(self.needs.attributes().iter().map(|(word, ..)| word), " ");
        let forms = [
            &format!(
                "(data :name part$n (mesh :file {} :material $n :format [{format}]))",
                quoted(self.model)
            ),
            "(buffer :name vertices$n :usage [vertex] :data part$n)",
            "(buffer :name indices$n :usage [index] :index-of part$n)",
        ];
        format!(
            "; A mesh for each material.{}",
            repeat(&self.materials.keys().copied().collect(), "", &forms)
        )
    }

    fn tables(&self) -> String {
        let rows = self.materials.values().enumerate().map(|(row, material)| {
            let Material { color, emission, metallic, roughness, bump, occlusion, .. } = material;
            let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
            let bump = material.map(Slot::Normal).map_or(0.0, |_| *bump);
            let groups = [&color[..], emission, &[cutoff], &[*metallic, *roughness], &[bump, *occlusion]];
            let line = format!(
                "  {}  ; {row} {}",
                join(groups.map(|group| numbers(group, 1e-4)), "   "),
                one_line(&material.name)
            );
            line.trim_end().to_owned() + "\n"
        });
        let mut text = format!(
            "; Each row: colour and alpha; emission; the alpha below which a mask cuts; metallic and roughness;\n\
             ; the strengths of the normal and occlusion maps. Colours are linear. A draw's `:first-instance` picks its row.\n\
             (data :name materialRows :float32 [\n{}])\n\
             (buffer :name materials :usage [storage] :data materialRows)\n",
            join(rows, "")
        );
        if self.needs.has_moved_maps {
            let row = |material: &Material| {
                let mappings = self.needs.slots.iter().map(|slot| {
                    let Map { transform: [u, v], uses_second_uv, .. } =
                        material.map(*slot).copied().unwrap_or(Map::new(0));
                    format!("{} {}  {} 0", numbers(&u, 1e-6), u8::from(uses_second_uv), numbers(&v, 1e-6))
                });
                format!("  {}\n", join(mappings, "    "))
            };
            text += &format!(
                "\n; For each map of each material: how u is made of (u v 1), which coordinates those are, how v is, and a 0.\n\
                 (data :name mappingRows :float32 [\n{}])\n\
                 (buffer :name mappings :usage [storage] :data mappingRows)\n",
                join(self.materials.values().map(row), "")
            );
        }
        text
    }

    fn maps(&self) -> impl Iterator<Item = (Slot, Option<&Map>)> {
        self.materials
            .values()
            .flat_map(|material| self.needs.slots.iter().map(|slot| (*slot, material.map(*slot))))
    }

    fn samplers(&self) -> Vec<Sampler> {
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
        for (number, file) in self.image_files {
            text += &format!("\n(data :name file{number} :file {})", quoted(file));
        }
        text +=
            &repeat(&images(&|_| true), "", &[&held, bitmap][usize::from(!self.image_files.is_empty())..]);
        let mut actions = String::new();
        for (is_color, name, format) in [(true, "colors", "rgba8unorm-srgb"), (false, "values", "rgba8unorm")]
        {
            let images = images(&|slot| slot.is_color() == is_color);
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
        for (number, Sampler { wrap: [u, v], is_sharp }) in self.samplers().into_iter().enumerate() {
            let wrap = if u == v {
                format!(":address-mode {u}")
            } else {
                format!(":address-mode-u {u} :address-mode-v {v}")
            };
            let near = if is_sharp { "" } else { " :mag-filter linear" };
            text += &format!(
                "\n(sampler :name sampler{number} {wrap} :min-filter linear :mipmap-filter linear{near})"
            );
        }
        text
    }

    fn styles(&self) -> BTreeSet<Style> {
        self.materials.values().flat_map(Style::of).collect()
    }

    fn pipelines(&self) -> String {
        let (mut attributes, mut stride) = (String::new(), 0);
        for (_, floats, location) in self.needs.attributes() {
            attributes += &format!(
                "\n      (attribute :shader-location {location} :offset {stride} :format float32x{floats})"
            );
            stride += 4 * floats;
        }
        let code = self.needs.shader();
        let mut text = format!(
            "(shader-module :name shader :include [{}] :code \"\"\"\n{code}\"\"\")",
            quoted(self.lighting)
        );
        for style in self.styles() {
            let constants = [(style.is_masked, "MASKED"), (style.is_unlit, "UNLIT")]
                .into_iter()
                .filter(|(is_set, _)| *is_set);
            let constants = join(constants.map(|(_, name)| format!(" (constant :name {name} :value 1)")), "");
            let blend = "\n    (blend (color :src-factor src-alpha :dst-factor one-minus-src-alpha) (alpha))";
            text += &format!(
                "\n\n(render-pipeline :name {} :layout auto\
                 \n  (vertex :module shader\n    (vertex-buffer :array-stride {stride}{attributes}))\
                 \n  (fragment :module shader{constants} (target :format preferred-canvas-format{}))\
                 \n  (primitive :cull-mode {}) (multisample :count 4)\
                 \n  (depth-stencil :format depth32float :depth-compare less-equal :depth-write-enabled {}))",
                style.name(),
                if style.is_blended { blend } else { "" },
                style.cull_mode,
                !style.is_blended,
            );
        }
        text
    }

    /// The entries of the bind group that holds a material's maps.
    fn entries(&self, material: &Material, samplers: &[Sampler]) -> String {
        let entries = self.needs.slots.iter().map(|&slot| {
            let map = material.map(slot);
            let texture = map.map(|map| format!("{}{}", if slot.is_color() { "colors" } else { "values" }, map.image));
            let sampler = map.and_then(|map| samplers.binary_search(&map.sampler).ok()).unwrap_or(0);
            let (texture, binding) = (texture.unwrap_or_else(|| "white".into()), 2 * slot as usize);
            format!("\n  (entry :binding {binding} :texture {texture}) (entry :binding {} :sampler sampler{sampler})", binding + 1)
        });
        join(entries, "")
    }

    fn frame(&self) -> String {
        let layout = self.styles().first().copied().map(Style::name).unwrap_or_default();
        let mappings = if self.needs.has_moved_maps { " (entry :binding 2 :buffer mappings)" } else { "" };
        let mut text = format!(
            "(bind-group :name scene :layout {layout}\n  (entry :binding 0 :buffer eye) (entry :binding 1 :buffer materials){mappings})\n"
        );
        let (materials, samplers): (Vec<_>, _) = (self.materials.iter().collect(), self.samplers());
        let (mut groups, mut draws) = (BTreeMap::new(), String::new());
        for &row in self.order {
            let (number, material) = materials[row];
            let (entries, next) = (self.entries(material, &samplers), groups.len());
            // Materials with the same maps share a group.
            let group = (!entries.is_empty()).then(|| {
                *groups.entry(entries).or_insert_with_key(|entries| {
                    text += &format!("(bind-group :name maps{next} :layout {layout} :group 1{entries})\n");
                    next
                })
            });
            let group = group.map_or(String::new(), |group| format!(" maps{group}"));
            for pipeline in Style::of(material).map(Style::name) {
                draws += &format!(
                    "\n  (set :pipeline {pipeline} :bind-groups [scene{group}] :vertex-buffers [vertices{number}] \
                     :index-buffer indices{number}) (draw-indexed :first-instance {row})"
                );
            }
        }
        let before = if groups.is_empty() { "" } else { " :before [upload]" };
        format!(
            "{text}\n\
             (texture :name samples :size canvas :format preferred-canvas-format :sample-count 4 :usage [render-attachment])\n\
             (texture :name depth :size canvas :format depth32float :sample-count 4 :usage [render-attachment])\n\
             (render-pass :name show\
             \n  (color-attachment :view samples :resolve-target context-current-texture\
             \n    :load-op clear :clear-value [0.13 0.14 0.16 1] :store-op discard)\
             \n  (depth-stencil-attachment :view depth :depth-load-op clear :depth-clear-value 1 :depth-store-op discard){draws})\n\n\
             (frame :name main{before} :perform [show])"
        )
    }
}
