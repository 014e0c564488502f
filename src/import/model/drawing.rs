//! Builds the bind groups, the passes and the frame that draw a model.
//!
//! Blended materials are drawn by depth peeling, which puts the surfaces at each sample in order. A list of draws
//! is fixed once it is compiled, so it cannot be sorted as the camera turns; and sorting would still fail where one
//! mesh lies inside another.

use std::collections::BTreeMap;

use super::material::{Material, Sampler};
use super::pipelines::{Job, SAMPLES, Variant};
use super::scene::Scene;
use crate::sjon::Document;
use crate::sjon::build::{Form, Spell, Text, form};

/// The shader that lays the blended surfaces over the solid ones, and resolves the samples.
const COMBINE: &str = include_str!("combine.wgsl");
const BACKGROUND: [f64; 4] = [0.13, 0.14, 0.16, 1.0];

/// A material's mesh, as one pipeline draws it.
struct Draw {
    variant: Variant,
    /// The material's number in the model.
    number: usize,
    /// Its row in the document's table.
    row: usize,
    /// The name of the bind group with its maps, if the model has any.
    maps: Option<String>,
}

impl Draw {
    /// Adds this draw to a pass or a bundle.
    fn add_to(&self, pass: Form, first_bind_group: &str) -> Form {
        let set = form("set")
            .key("pipeline", self.variant.name())
            .key("bind-groups", Vec::from_iter([first_bind_group].into_iter().chain(self.maps.as_deref())))
            .key("vertex-buffers", [format!("vertices{}", self.number)])
            .key("index-buffer", format!("indices{}", self.number));
        pass.child(set).beside(form("draw-indexed").key("first-instance", self.row))
    }
}

pub fn build(scene: &Scene<'_>, document: &mut Document) {
    let (draws, map_groups) = draws(scene);
    let (solid, layered): (Vec<_>, Vec<_>) = draws.into_iter().partition(|draw| draw.variant.is_solid());
    document.paragraph();
    document.extend(solid.first().map(|draw| scene_group(scene, "scene", draw.variant)));
    document.extend(map_groups);
    solid_pass(&solid, !layered.is_empty(), document);

    let mut steps = vec!["show"];
    if !layered.is_empty() {
        peeling(scene, &layered, document);
        combining(document);
        steps.extend(["wipe", "layers", "rest", "combine"]);
    }
    let before = (!scene.needs.slots.is_empty()).then_some(["upload"]);
    document.paragraph();
    document.add(form("frame").key("name", "main").maybe("before", before).key("perform", steps));
}

/// Every draw, and the bind groups that hold their maps. Materials with the same maps share one.
fn draws(scene: &Scene<'_>) -> (Vec<Draw>, Vec<Form>) {
    let layout = Variant::all(scene).first().copied().map(Variant::name).unwrap_or_default();
    let samplers = scene.samplers();
    let mut draws = Vec::new();
    let mut groups = Vec::new();
    let mut group_names = BTreeMap::new();
    for (row, (&number, material)) in scene.materials.iter().enumerate() {
        let mut maps = None;
        if !scene.needs.slots.is_empty() {
            let name =
                group_names.entry(bindings(scene, material, &samplers)).or_insert_with_key(|bindings| {
                    let name = format!("maps{}", groups.len());
                    groups.push(map_group(&name, &layout, bindings));
                    name
                });
            maps = Some(name.clone());
        }
        draws.extend(Variant::of(material).map(|variant| Draw { variant, number, row, maps: maps.clone() }));
    }
    (draws, groups)
}

/// What a material binds for one of the shader's maps. The sampler is at the binding after the texture's.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MapBinding {
    binding: usize,
    texture: String,
    sampler: usize,
}

fn bindings(scene: &Scene<'_>, material: &Material, samplers: &[Sampler]) -> Vec<MapBinding> {
    let slots = scene.needs.slots.iter().map(|&slot| {
        let map = material.map(slot);
        MapBinding {
            binding: 2 * slot as usize,
            texture: map.map_or("white".into(), |map| format!("{}{}", slot.texture_prefix(), map.image)),
            sampler: map.and_then(|map| samplers.binary_search(&map.sampler).ok()).unwrap_or(0),
        }
    });
    slots.collect()
}

fn map_group(name: &str, layout: &str, bindings: &[MapBinding]) -> Form {
    let mut group = bind_group(name, layout).key("group", 1).new_line();
    for MapBinding { binding, texture, sampler } in bindings {
        group = group.child(entry(*binding, "texture", texture)).beside(entry(
            binding + 1,
            "sampler",
            &format!("sampler{sampler}"),
        ));
    }
    group
}

/// A bind group with the entries that every pipeline has in group 0.
fn scene_group(scene: &Scene<'_>, name: &str, layout: Variant) -> Form {
    let group = bind_group(name, &layout.name()).new_line().child(entry(0, "buffer", "eye")).beside(entry(
        1,
        "buffer",
        "materials",
    ));
    if scene.needs.has_moved_maps { group.beside(entry(2, "buffer", "mappings")) } else { group }
}

/// Draws the solid materials: to the canvas, or to textures that the passes for blended materials then read.
fn solid_pass(draws: &[Draw], is_read_later: bool, document: &mut Document) {
    document.paragraph();
    document.add(render_target("samples", "preferred-canvas-format", is_read_later));
    document.add(render_target("depth", "depth32float", is_read_later));
    let store = if is_read_later { "store" } else { "discard" };
    let color = form("color-attachment")
        .key("view", "samples")
        .maybe("resolve-target", (!is_read_later).then_some("context-current-texture"))
        .new_line()
        .key("load-op", "clear")
        .key("clear-value", BACKGROUND)
        .key("store-op", store);
    let pass =
        form("render-pass").key("name", "show").child(color).child(depth_attachment("depth", 1, store));
    document.add(draws.iter().fold(pass, |pass, draw| draw.add_to(pass, "scene")));
}

/// Draws the blended materials into `glass`. `draws` has both jobs of at least one material.
fn peeling(scene: &Scene<'_>, draws: &[Draw], document: &mut Document) {
    // Each goes behind those before it, so of two at one depth, the later material is drawn first.
    let (peeled, blended): (Vec<_>, Vec<_>) =
        draws.iter().rev().partition(|draw| draw.variant.job == Job::Peeled);
    let pass = |name: &str, bundles: Option<Vec<&str>>, load, depth: Form| {
        let pass = form("render-pass").key("name", name).maybe("execute-bundles", bundles);
        pass.child(color_attachment("glass", load)).child(depth)
    };
    let behind = scene_group(scene, "behind$n", peeled[0].variant)
        .child(entry(3, "texture", "depth"))
        .beside(entry(4, "texture", "layerDepth$other"));
    let layer_depth = depth_attachment("layerDepth$n", 1, "store");
    let two_layers = form("repeat")
        .key("index", "n")
        .key("count", 2)
        .key("let", ["other".spell(), form("-").child(1).child("$n").spell()])
        .child(render_target("layerDepth$n", "depth32float", true))
        .child(behind)
        .child(bundle("peel$n", &peeled))
        .child(bundle("tint$n", &blended))
        .child(pass("layer$n", Some(vec!["peel$n", "tint$n"]), "load", layer_depth));

    document.paragraph();
    document.comment(
        "Blended materials are drawn by depth peeling. Each `layer` pass finds the nearest surface behind the last one, at each",
    );
    document.comment(
        "sample, and adds its colour to `glass`. `rest` adds any that are left in no order; raise `:repeat` to leave fewer.",
    );
    document.add(render_target("glass", "rgba8unorm", true));
    document.add(two_layers);
    document.add(pass("wipe", None, "clear", depth_attachment("layerDepth1", 0, "store")));
    document
        .add(form("sequence").key("name", "layers").key("perform", ["layer0", "layer1"]).key("repeat", 3));
    document.add(pass("rest", Some(vec!["tint0"]), "load", depth_attachment("layerDepth0", 1, "discard")));
}

/// `draws` is not empty.
fn bundle(name: &str, draws: &[&Draw]) -> Form {
    let bundle = form("render-bundle")
        .key("name", name)
        .key("pipeline", draws[0].variant.name())
        .new_line()
        .key("color-formats", ["rgba8unorm"])
        .key("depth-stencil-format", "depth32float")
        .key("sample-count", SAMPLES);
    draws.iter().fold(bundle, |bundle, draw| draw.add_to(bundle, "behind$n"))
}

/// Draws `glass` over the solid materials, to the canvas.
fn combining(document: &mut Document) {
    let target = form("target").key("format", "preferred-canvas-format");
    document.paragraph();
    document.extend([
        form("shader-module").key("name", "combining").key("code", Text(format!("\n{COMBINE}"))),
        form("render-pipeline")
            .key("name", "combiner")
            .key("layout", "auto")
            .child(form("vertex").key("module", "combining"))
            .child(form("fragment").key("module", "combining").child(target)),
        bind_group("pictures", "combiner")
            .child(entry(0, "texture", "samples"))
            .beside(entry(1, "texture", "glass")),
        form("render-pass")
            .key("name", "combine")
            .key("pipeline", "combiner")
            .key("bind-groups", ["pictures"])
            .child(color_attachment("context-current-texture", "clear"))
            .child(form("draw").key("vertex-count", 3)),
    ]);
}

fn bind_group(name: &str, layout: &str) -> Form {
    form("bind-group").key("name", name).key("layout", layout)
}

/// `kind` is `buffer`, `texture` or `sampler`.
fn entry(binding: usize, kind: &'static str, name: &str) -> Form {
    form("entry").key("binding", binding).key(kind, name)
}

/// A multisampled texture of the canvas's size.
fn render_target(name: &str, format: &str, is_read: bool) -> Form {
    let usage =
        if is_read { vec!["render-attachment", "texture-binding"] } else { vec!["render-attachment"] };
    let texture = form("texture").key("name", name).key("size", "canvas").key("format", format);
    texture.key("sample-count", SAMPLES).key("usage", usage)
}

fn color_attachment(view: &str, load: &str) -> Form {
    form("color-attachment").key("view", view).key("load-op", load).key("store-op", "store")
}

fn depth_attachment(view: &str, clear_value: u32, store: &str) -> Form {
    form("depth-stencil-attachment")
        .key("view", view)
        .key("depth-load-op", "clear")
        .key("depth-clear-value", clear_value)
        .key("depth-store-op", store)
}
