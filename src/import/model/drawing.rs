//! Writes the pipelines, bind groups and passes that draw a model.
//!
//! Blended materials are drawn by depth peeling, which puts the surfaces at each sample in order. A list of draws
//! is fixed once it is compiled, so it cannot be sorted as the camera turns; and sorting would still fail where one
//! mesh lies inside another.

use std::collections::{BTreeMap, BTreeSet};

use super::document::Scene;
use super::material::{Alpha, Material, Sampler};
use super::spelling::{join, quoted};

/// The forms that peel and blend. The words in capitals stand for what depends on the model.
const PEELING: &str = include_str!("peeling.txt");
const CLEAR: &str = ":load-op clear :clear-value [0.13 0.14 0.16 1]";

/// What a pipeline does with a material's triangles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    Opaque,
    Masked,
    /// Finds the depth of the next layer of blended surfaces.
    Peeled,
    /// Adds that layer's colour behind those of the layers before it.
    Blended,
}

/// How a draw's pipeline differs from the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Style {
    job: Job,
    is_unlit: bool,
    is_double_sided: bool,
}

impl Style {
    /// One for each time that `material` is drawn.
    fn of(material: &Material) -> impl Iterator<Item = Self> {
        let jobs: &[_] = match material.alpha {
            Alpha::Opaque => &[Job::Opaque],
            Alpha::Mask(_) => &[Job::Masked],
            Alpha::Blend => &[Job::Peeled, Job::Blended],
        };
        let &Material { is_unlit, is_double_sided, .. } = material;
        jobs.iter().map(move |&job| Self { job, is_unlit, is_double_sided })
    }

    fn is_solid(self) -> bool {
        matches!(self.job, Job::Opaque | Job::Masked)
    }

    fn name(self) -> String {
        let job = match self.job {
            Job::Opaque => "opaque",
            Job::Masked => "masked",
            Job::Peeled => "peeled",
            Job::Blended => "blended",
        };
        let light = if self.is_unlit { "-unlit" } else { "" };
        let sides = if self.is_double_sided { "-both-sides" } else { "" };
        format!("{job}{light}{sides}")
    }
}

/// A material's mesh, as one pipeline draws it.
struct Draw {
    style: Style,
    /// The material's number in the model, and its row in the document's table.
    number: usize,
    row: usize,
    /// The number of the bind group with its maps, if the model has any.
    maps: Option<usize>,
}

impl Draw {
    /// `scene` is the name of its first bind group.
    fn forms(&self, scene: &str, indent: &str) -> String {
        let Self { style, number, row, maps } = self;
        let maps = maps.map_or(String::new(), |group| format!(" maps{group}"));
        format!(
            "\n{indent}(set :pipeline {} :bind-groups [{scene}{maps}] :vertex-buffers [vertices{number}] \
             :index-buffer indices{number}) (draw-indexed :first-instance {row})",
            style.name()
        )
    }
}

impl Scene<'_> {
    fn styles(&self) -> BTreeSet<Style> {
        self.materials.values().flat_map(Style::of).collect()
    }

    pub(super) fn pipelines(&self) -> String {
        let code = self.needs.shader();
        let module = format!(
            "(shader-module :name shader :include [{}] :code \"\"\"\n{code}\"\"\")",
            quoted(self.lighting)
        );
        join([module].into_iter().chain(self.styles().into_iter().map(|style| self.pipeline(style))), "\n\n")
    }

    fn pipeline(&self, style: Style) -> String {
        let (mut attributes, mut stride) = (String::new(), 0);
        for (_, floats, location) in self.needs.attributes() {
            attributes += &format!(
                "\n      (attribute :shader-location {location} :offset {stride} :format float32x{floats})"
            );
            stride += 4 * floats;
        }
        // Each pipeline states every override that its entry point reads, even where that is the default.
        let mut constants = String::new();
        for (name, is_read, value) in [
            ("MASKED", self.needs.has_masks && style.is_solid(), style.job == Job::Masked),
            ("UNLIT", self.needs.has_unlit, style.is_unlit),
            ("DEPTH_ONLY", !style.is_solid(), style.job == Job::Peeled),
        ] {
            if is_read {
                constants += &format!(" (constant :name {name} :value {})", u8::from(value));
            }
        }
        let target = match style.job {
            Job::Opaque | Job::Masked => " (target :format preferred-canvas-format)",
            Job::Peeled => "\n    (target :format rgba8unorm :write-mask 0)",
            Job::Blended => {
                "\n    (target :format rgba8unorm (blend\
                 \n      (color :src-factor one-minus-dst-alpha :dst-factor one)\
                 \n      (alpha :src-factor one-minus-dst-alpha :dst-factor one)))"
            }
        };
        format!(
            "(render-pipeline :name {} :layout auto\
             \n  (vertex :module shader\n    (vertex-buffer :array-stride {stride}{attributes}))\
             \n  (fragment :module shader :entry {}{constants}{target})\
             \n  (primitive :cull-mode {}) (multisample :count 4)\
             \n  (depth-stencil :format depth32float :depth-compare less-equal :depth-write-enabled {}))",
            style.name(),
            if style.is_solid() { "fs" } else { "fs_layer" },
            if style.is_double_sided { "none" } else { "back" },
            style.job != Job::Blended,
        )
    }

    /// The entries of the bind group that holds a material's maps.
    fn entries(&self, material: &Material, samplers: &[Sampler]) -> String {
        let mut entries = String::new();
        for &slot in &self.needs.slots {
            let (map, binding) = (material.map(slot), 2 * slot as usize);
            let texture = map.map_or("white".into(), |map| format!("{}{}", slot.texture_prefix(), map.image));
            let sampler = map.and_then(|map| samplers.binary_search(&map.sampler).ok()).unwrap_or(0);
            entries += &format!("\n  (entry :binding {binding} :texture {texture})");
            entries += &format!(" (entry :binding {} :sampler sampler{sampler})", binding + 1);
        }
        entries
    }

    /// Every draw, and the forms of the bind groups that hold their maps. Materials with the same maps share one.
    fn draws(&self) -> (Vec<Draw>, String) {
        let layout = self.styles().first().copied().map(Style::name).unwrap_or_default();
        let samplers = self.samplers();
        let (mut draws, mut groups, mut forms) = (Vec::new(), BTreeMap::new(), String::new());
        for (row, (&number, material)) in self.materials.iter().enumerate() {
            let (entries, next) = (self.entries(material, &samplers), groups.len());
            let maps = (!entries.is_empty()).then(|| {
                *groups.entry(entries).or_insert_with_key(|entries| {
                    forms += &format!("(bind-group :name maps{next} :layout {layout} :group 1{entries})\n");
                    next
                })
            });
            draws.extend(Style::of(material).map(|style| Draw { style, number, row, maps }));
        }
        (draws, forms)
    }

    /// The entries that every pipeline's first bind group has.
    fn scene_entries(&self) -> String {
        let mappings = if self.needs.has_moved_maps { " (entry :binding 2 :buffer mappings)" } else { "" };
        format!("(entry :binding 0 :buffer eye) (entry :binding 1 :buffer materials){mappings}")
    }

    pub(super) fn frame(&self) -> String {
        let (draws, mut groups) = self.draws();
        let (solid, layered): (Vec<_>, Vec<_>) = draws.into_iter().partition(|draw| draw.style.is_solid());
        if let Some(first) = solid.first() {
            let (layout, entries) = (first.style.name(), self.scene_entries());
            groups.insert_str(0, &format!("(bind-group :name scene :layout {layout}\n  {entries})\n"));
        }
        let before = if self.needs.slots.is_empty() { "" } else { " :before [upload]" };
        // The passes that blend read what this one draws.
        let (usage, resolve, store, peeling, steps) = if layered.is_empty() {
            (
                "render-attachment",
                " :resolve-target context-current-texture",
                "discard",
                String::new(),
                "show",
            )
        } else {
            let steps = "show wipe layers rest combine";
            ("render-attachment texture-binding", "", "store", self.peeling(&layered) + "\n", steps)
        };
        let solid = join(solid.iter().map(|draw| draw.forms("scene", "  ")), "");
        let text = format!(
            "{groups}\n\
             (texture :name samples :size canvas :format preferred-canvas-format :sample-count 4 :usage [{usage}])\n\
             (texture :name depth :size canvas :format depth32float :sample-count 4 :usage [{usage}])\n\
             (render-pass :name show\
             \n  (color-attachment :view samples{resolve}\
             \n    {CLEAR} :store-op {store})\
             \n  (depth-stencil-attachment :view depth :depth-load-op clear :depth-clear-value 1 :depth-store-op {store})\
             {solid})\n\n"
        );
        format!("{text}{peeling}(frame :name main{before} :perform [{steps}])")
    }

    /// `draws` is not empty.
    fn peeling(&self, draws: &[Draw]) -> String {
        let mut text = PEELING.replace("SCENE_ENTRIES", &self.scene_entries());
        for (job, word) in [(Job::Peeled, "PEELED"), (Job::Blended, "BLENDED")] {
            // Each goes behind those before it, so of two at one depth, the later material is drawn first.
            let draws: Vec<_> = draws.iter().rev().filter(|draw| draw.style.job == job).collect();
            let forms = join(draws.iter().map(|draw| draw.forms("behind$n", "    ")), "");
            text = text.replace(&format!("{word}_PIPELINE"), &draws[0].style.name());
            text = text.replace(&format!(" {word}_DRAWS"), &forms);
        }
        text
    }
}
