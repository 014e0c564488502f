//! Builds the frame of a toy. It fills the site's inputs, starts again after a resize, runs each entry point, and shows
//! the screen.

use std::collections::HashMap;
use std::fmt::Write;

use super::resources::{Bound, DISPATCH, MOUSE, Resources, SIZE, TIME};
use super::{MODULE, Toy};
use crate::compile::sugar::expansion::uncommented;
use crate::compile::sugar::graph::{self, Draw, Unwritten};
use crate::diagnostic::Diagnostic;
use crate::program::{Source, TextureFormat};
use crate::sjon::Node;
use crate::sjon::build::{Form, Text, form};
use crate::toy::{self, Count, Entry};

/// The buffer of the workgroup counts that depend on the size of the screen.
const COUNTS: &str = "__toy_counts";

pub fn frame(toy: &Toy<'_>, resources: &mut Resources<'_, '_>) -> Result<(), Diagnostic> {
    let module = &toy.analysis.module;
    let used: HashMap<_, _> =
        module.entry_points.iter().map(|entry| (&entry.name, &entry.variables)).collect();
    let variables =
        |entry: &Entry| used.get(&entry.name).copied().into_iter().flatten().map(|&at| &module.variables[at]);
    let uses = |entry: &Entry, name: &str| variables(entry).any(|variable| variable.name == name);
    let entries: Vec<_> = toy.completion.entries.iter().filter(|entry| !entry.is_skipped).collect();
    if entries.is_empty() {
        let error = toy.at.value("code-file").error("this shader has no entry point that runs");
        return Err(error.hint("add `@compute @workgroup_size(16, 16) fn main(…) { … }`"));
    }
    let is_used = |name: &str| entries.iter().any(|entry| uses(entry, name));
    let copy = (is_used("pass_in") && is_used("pass_out")).then(|| copy_layers(toy, resources));

    let mut counts = Vec::new();
    let mut runs = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let bound = variables(entry).map(|variable| Ok((variable.binding, resources.bind(variable)?)));
        let bound = bound.collect::<Result<Vec<_>, Diagnostic>>()?;
        // Passes are listed by name when one looks inside, so the entry point's is kept if a form can have it.
        let is_plain = entry.name.len() < 64 && entry.name.is_ascii();
        let name = format!("__toy{index}_{}", if is_plain { &entry.name } else { "pass" });
        compute_pass(&name, (MODULE, &entry.name), bound, dispatch(toy, entry, &mut counts), resources);
        let mut steps = vec![name.clone()];
        steps.extend(copy.clone().filter(|_| uses(entry, "pass_out")));
        let is_counted = uses(entry, "dispatch");
        if entry.once || entry.repeats > 1 || is_counted {
            let name = format!("{name}_runs");
            let sequence =
                form("sequence").key("name", &name).key("perform", steps).key("repeat", entry.repeats);
            let sequence = sequence.maybe("when", entry.once.then_some("resized"));
            resources.add(sequence.maybe("counter", is_counted.then_some(DISPATCH)));
            steps = vec![name];
        }
        runs.extend(steps);
    }

    let setup = setup(toy, is_used("mouse"), &counts, resources);
    let show = show(resources);
    let restart = "__toy_restart";
    let erasing = std::mem::take(&mut resources.erasing);
    resources.add(form("sequence").key("name", restart).key("when", "resized").key("perform", erasing));
    let steps = [vec![setup, restart.into()], runs, vec![show]].concat();
    resources.add(form("frame").key("name", "__toy").key("perform", steps));
    Ok(())
}

/// The dispatch of an entry point. If the setup pass must work out its workgroups, their WGSL is added to `counts`.
fn dispatch(toy: &Toy<'_>, entry: &Entry, counts: &mut Vec<String>) -> Form {
    match &entry.workgroups {
        _ if entry.covers_screen && !toy.completion.is_capped => form("dispatch").key("workgroups", "canvas"),
        &[Count::Fixed(x), Count::Fixed(y), Count::Fixed(z)] => form("dispatch").key("workgroups", [x, y, z]),
        varying => {
            let offset = counts.len() * size_of::<u32>();
            counts.extend(varying.iter().map(|count| match count {
                Count::Fixed(count) => count.to_string(),
                Count::Varying(code) => code.clone(),
            }));
            form("dispatch-indirect").key("buffer", COUNTS).key("offset", offset)
        }
    }
}

fn bind_group(name: &str, pipeline: &str, bound: impl IntoIterator<Item = (u32, Bound)>) -> Form {
    let entry =
        |(binding, (key, resource)): (u32, Bound)| form("entry").key("binding", binding).key(key, resource);
    form("bind-group").key("name", name).key("layout", pipeline).children(bound.into_iter().map(entry))
}

/// Adds a pass called `name` that runs an entry point of a module, with its pipeline and its bind group.
fn compute_pass(
    name: &str,
    (module, entry): (&str, &str),
    bound: Vec<(u32, Bound)>,
    dispatch: Form,
    resources: &mut Resources<'_, '_>,
) {
    let pipeline = format!("{name}_pipe");
    let stage = form("compute").key("module", module).key("entry", Node::name(entry));
    resources.add(form("compute-pipeline").key("name", &pipeline).key("layout", "auto").child(stage));
    let group = (!bound.is_empty()).then(|| format!("{name}_bg"));
    if let Some(group) = &group {
        resources.add(bind_group(group, &pipeline, bound));
    }
    let pass = form("compute-pass").key("name", name).key("pipeline", &pipeline);
    resources.add(pass.key("bind-groups", Vec::from_iter(group)).child(dispatch));
}

/// Adds a module of our own, and returns its name.
fn module(step: &str, code: &str, resources: &mut Resources<'_, '_>) -> String {
    let name = format!("{step}_shader");
    resources.add(form("shader-module").key("name", &name).key("code", Text(uncommented(code))));
    name
}

/// Makes the step that fills `time`, the size of the screen, `mouse` and the workgroup `counts`.
fn setup(toy: &Toy<'_>, has_mouse: bool, counts: &[String], resources: &mut Resources<'_, '_>) -> String {
    const NAME: &str = "__toy_setup";
    let origin = toy.at.span();
    let mut code = String::from(include_str!("setup.wgsl"));
    let mut calls = String::new();
    let mut inputs = vec![(0, Source::Frame)];
    let mut filled =
        vec![(1, TIME, 16, "uniform"), (2, SIZE, 16, "uniform"), (6, "__toy_first", 16, "uniform")];
    if has_mouse {
        code += include_str!("mouse.wgsl");
        calls += " follow_pointer();";
        inputs.push((3, Source::Pointer));
        filled.push((4, MOUSE, 32, "uniform"));
    }
    if !counts.is_empty() {
        code += &toy::run_time_functions(&toy.shader.sizes);
        _ = writeln!(
            code,
            "@group(0) @binding(5) var<storage, read_write> counts: array<u32, {}>;",
            counts.len()
        );
        _ = write!(calls, " counts = array({});", counts.join(", "));
        filled.push((5, COUNTS, size_of::<u32>() * counts.len(), "indirect"));
    }
    let [width, height] = if toy.completion.is_capped { toy.form.max_size } else { [u32::MAX; 2] };
    _ = writeln!(code, "const MAX_SIZE = vec2u({width}, {height});");
    _ = writeln!(code, "@compute @workgroup_size(1) fn main() {{ follow_frame();{calls} }}");

    let mut bound = Vec::new();
    for (binding, source) in inputs {
        code.extend(source.input().map(|input| input.wgsl_struct() + "\n"));
        bound.push((binding, ("buffer", resources.out.input(origin, source))));
    }
    for (binding, name, size, usage) in filled {
        resources.add(form("buffer").key("name", name).key("size", size).key("usage", ["storage", usage]));
        bound.push((binding, ("buffer", name.into())));
    }
    let module = module(NAME, &code, resources);
    compute_pass(NAME, (&module, "main"), bound, form("dispatch").key("workgroups", [1]), resources);
    NAME.into()
}

/// Makes the step that copies each layer of `pass_out` to its texture.
fn copy_layers(toy: &Toy<'_>, resources: &mut Resources<'_, '_>) -> String {
    const NAME: &str = "__toy_copy";
    let format = resources.pass_format();
    let mut bound = vec![(0, ("buffer", SIZE.into())), (1, resources.pass_out())];
    let mut code = String::from(include_str!("copy.wgsl"));
    let mut stores = String::new();
    for layer in 0..toy.completion.layers {
        let binding = layer + 2;
        bound.push((binding, resources.layer(layer)));
        _ = writeln!(
            code,
            "@group(0) @binding({binding}) var layer{layer}: texture_storage_2d_array<{format}, write>;"
        );
        _ = write!(stores, " textureStore(layer{layer}, id.xy, 0, texel(id.xy, {layer}));");
    }
    _ = writeln!(
        code,
        "@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {{{stores} }}"
    );
    let module = module(NAME, &code, resources);
    compute_pass(NAME, (&module, "main"), bound, form("dispatch").key("workgroups", "canvas"), resources);
    NAME.into()
}

/// Makes the step that draws the screen on the canvas.
fn show(resources: &mut Resources<'_, '_>) -> String {
    let [name, pipeline, group] = ["__toy_show", "__toy_show_pipe", "__toy_show_bg"];
    let module = module(name, &[include_str!("show.wgsl"), graph::vertex_stage(false)].concat(), resources);
    let bound = [("buffer", SIZE.into()), resources.screen(), resources.sampler("bilinear")];
    resources.add(graph::pipeline(pipeline, &module, "fs", TextureFormat::Canvas));
    resources.add(bind_group(group, pipeline, (0..).zip(bound)));
    let draw = Draw { pipeline, group: Some(group), unwritten: Unwritten::None };
    resources.add(draw.pass(name, "context-current-texture", None));
    name.into()
}
