//! Builds the textures, pipelines and steps of each pass. [`bind`](super::bind) builds what they bind.

use super::frames::Steps;
use super::model::{Pass, Sampling, Size, storage_buffer};
use super::plan::{Feedback, PassPlan, Plan, StorageSize};
use super::prelude::{Shader, Shaders};
use super::scope::{Scope, Supply};
use super::screen::{self, Blit, Draw, Unwritten};
use crate::compile::messages::formats;
use crate::compile::sugar::expansion::Expansion;
use crate::program::schema::Choice;
use crate::program::{FilterMode, RESERVED, TextureFormat};
use crate::sjon::Node;
use crate::sjon::build::{Form, Spell, Text, form};
use crate::wgsl::{EntryPoint, Stage, Variable};

const CANVAS: &str = "context-current-texture";
const SWAPS: &str = "__swaps";

/// Builds the forms of the pass at `position`.
pub struct Emitter<'e> {
    pub scope: &'e Scope<'e>,
    pub plan: &'e Plan,
    pub position: usize,
    pub out: &'e mut Expansion,
}

/// Builds every form of a graph but its frame, and returns the steps of each pass.
pub fn graph(scope: &Scope<'_>, plan: &Plan, shaders: Vec<Shaders>, out: &mut Expansion) -> Vec<Steps> {
    // In written order, so that a rename changes nothing but a name.
    let mut shared: Vec<_> = plan.storage.iter().collect();
    shared.sort_by_key(|(_, storage)| storage.span);
    for (name, storage) in shared {
        let StorageSize { bytes, per_pixel } = storage.size;
        let others = ["vertex", "index", "indirect", "copy-dst"];
        let mut usage = vec!["storage", "copy-src"];
        if storage.is_exported {
            usage.extend(others);
        }
        let buffer = form("buffer").key("name", storage_buffer(name)).key("usage", usage);
        out.add(
            storage.span,
            buffer.key("size", bytes).maybe("per-pixel", (per_pixel > 0).then_some(per_pixel)),
        );
    }
    let passes = scope.graph.passes.iter().zip(&plan.passes);
    let swapped = passes.filter(|(_, plan)| plan.feedback == Feedback::SwappedFirst);
    let swaps: Vec<_> =
        swapped.map(|(pass, _)| form("swap-texture").key("texture", pass.texture())).collect();
    let has_swaps = !swaps.is_empty();
    if has_swaps {
        out.add(scope.graph.at.span(), form("queue").key("name", SWAPS).children(swaps));
    }
    let emit = |(position, shaders)| Emitter { scope, plan, position, out }.steps(shaders);
    let mut steps: Vec<_> = shaders.into_iter().enumerate().map(emit).collect();
    if has_swaps {
        steps[0].perform.insert(0, SWAPS.into());
    }
    steps
}

impl<'e> Emitter<'e> {
    pub fn pass(&self) -> &'e Pass<'e> {
        &self.scope.graph.passes[self.position]
    }

    fn own_plan(&self) -> PassPlan {
        self.plan.passes[self.position]
    }

    pub fn add(&mut self, form: Form) {
        self.out.add(self.pass().at.span(), form);
    }

    fn steps(mut self, shaders: Shaders) -> Steps {
        let pass = self.pass();
        let plan = self.own_plan();
        self.textures();
        // Make the images and files that no entry point uses too, so that they are checked.
        pass.images.iter().for_each(|name| drop(self.image(name)));
        (0..pass.files).for_each(|index| drop(self.data(index)));

        let keeping = match plan.feedback {
            Feedback::None | Feedback::SwappedFirst => None,
            Feedback::Swapped => {
                Some(self.queue("swap", [form("swap-texture").key("texture", pass.texture())]))
            }
            Feedback::Copied => Some(self.copy("prev")),
        };
        let mut run = Vec::from_iter(keeping.clone());
        run.extend(match shaders.main.fragment("fs") {
            Some(fs) => self.draws(&shaders.main, fs),
            None => self.dispatches("", &shaders.main, pass.workgroups.is_none()),
        });
        let mipmaps = (pass.picture.mipmaps && pass.has_picture() && !plan.is_direct)
            .then(|| self.queue("mips", [form("generate-mipmaps").key("texture", pass.texture())]));
        run.extend(mipmaps.clone());

        let mut steps = Steps::default();
        if plan.keeps_last_draw {
            steps.opening = Some(self.copy("last"));
        }
        if pass.sequence_key().is_some() {
            let erasing =
                if pass.during.is_some() { self.erasing(keeping, mipmaps.clone()) } else { Vec::new() };
            steps.perform.push(self.sequence(run, erasing, &shaders.main));
        } else {
            steps.perform.extend(run);
        }
        let showing = match shaders.main.fragment("post") {
            Some(post) if plan.has_post => Some(self.post(&shaders.main, post)),
            _ if plan.is_shown && !plan.is_direct => Some(self.blit()),
            _ => None,
        };
        match showing {
            Some(step) if pass.during.is_some() => steps.perform.push(self.timed("shows", vec![step], None)),
            other => steps.perform.extend(other),
        }
        self.module("", shaders.main);
        if let Some(init) = shaders.init {
            let paints = init.variables().any(|(_, supply)| *supply == Supply::Screen);
            steps.init = self.dispatches("init_", &init, paints || pass.workgroups.is_none());
            if paints && mipmaps.is_some() {
                steps
                    .init
                    .push(self.queue("init_mips", [form("generate-mipmaps").key("texture", pass.texture())]));
            }
            // Its picture is erased outside its span, so it is painted each time that the span begins.
            if paints && pass.during.is_some() {
                steps.perform.insert(0, self.timed("paints", std::mem::take(&mut steps.init), Some("once")));
            }
            self.module("init_", init);
        }
        steps
    }

    fn module(&mut self, prefix: &str, shader: Shader) {
        let name = self.pass().part(&format!("{prefix}shader"));
        self.add(form("shader-module").key("name", &name));
        self.out.shaders.insert(name, shader.analysis);
    }

    /// A texture of the pass's size, with no usage yet.
    fn sized_texture(&self, name: &str, format: TextureFormat) -> Form {
        let pass = self.pass();
        let texture = form("texture").key("name", name).key("format", format.word());
        match pass.size {
            Size::Scaled(scale) => texture.key("size", "canvas").key("scale", scale),
            Size::Fixed([width, height]) if pass.picture.is_cube => texture.key("size", [width, height, 6]),
            Size::Fixed(_) => texture.key("size", pass.at.value("size")),
        }
    }

    /// Makes the texture that holds the pass's picture, and its views.
    fn textures(&mut self) {
        let pass = self.pass();
        let plan = self.own_plan();
        let name = pass.texture();
        let format = pass.picture.format;
        if !pass.has_picture() {
            // Its dispatches and its `pngine` still take their size from a texture.
            if pass.size != Size::CANVAS {
                self.add(self.sized_texture(&name, TextureFormat::R8Unorm).key("usage", ["texture-binding"]));
            }
            return;
        }
        if plan.is_direct {
            return;
        }
        let is_stored = pass
            .scripts()
            .any(|script| script.needs.stages.contains(&Stage::Compute) && script.needs.mentions("screen"));
        let usages = [
            ("texture-binding", true),
            (
                "render-attachment",
                !pass.is_compute()
                    || pass.during.is_some()
                    || plan.is_exported && formats::can_draw_colour(format),
            ),
            ("storage-binding", is_stored || plan.is_exported && formats::can_store(format)),
            ("copy-src", plan.feedback == Feedback::Copied || plan.keeps_last_draw || plan.is_exported),
            ("copy-dst", plan.is_exported),
        ];
        let usage: Vec<_> =
            usages.into_iter().filter(|(_, is_needed)| *is_needed).map(|(word, _)| word).collect();
        let texture =
            self.sized_texture(&name, format).key("usage", usage).key("mipmaps", pass.picture.mipmaps);
        let is_swapped = matches!(plan.feedback, Feedback::Swapped | Feedback::SwappedFirst);
        // Only its size can still be refused, so errors point at the key that gives the size.
        let origin = pass.at.value(if pass.at.has("size") { "size" } else { "scale" }).span();
        self.out.add(origin, texture.key("feedback", is_swapped));

        let view = |part: &str| form("texture-view").key("name", pass.part(part)).key("texture", &name);
        if pass.picture.is_cube {
            self.add(view("cube").key("dimension", "cube"));
            for face in 0..6 {
                let view = view(&format!("face{face}")).key("dimension", "2d").key("mip-level-count", 1);
                self.add(view.key("base-array-layer", face).key("array-layer-count", 1));
            }
        } else if is_stored && pass.picture.mipmaps {
            self.add(view("level0").key("mip-level-count", 1));
        }
    }

    fn queue(&mut self, part: &str, actions: impl IntoIterator<Item = Form>) -> String {
        let name = self.pass().part(part);
        self.add(form("queue").key("name", &name).children(actions));
        name
    }

    /// Makes the texture `part`, and returns the queue that copies the pass's picture to it.
    fn copy(&mut self, part: &str) -> String {
        let pass = self.pass();
        let name = pass.part(part);
        let texture = self.sized_texture(&name, pass.picture.format).key("mipmaps", pass.picture.mipmaps);
        self.add(texture.key("usage", ["texture-binding", "copy-dst"]));
        let copy = form("copy-texture-to-texture")
            .child(form("source").key("texture", pass.texture()))
            .child(form("destination").key("texture", &name));
        let mipmaps = pass.picture.mipmaps.then(|| form("generate-mipmaps").key("texture", &name));
        self.queue(&format!("keep_{part}"), [copy].into_iter().chain(mipmaps))
    }

    /// Makes the steps that fill the pass's picture with zeros, and its previous one too. `keeping` is the step that
    /// makes the picture the previous one, and `mipmaps` the one that fills its levels.
    fn erasing(&mut self, keeping: Option<String>, mipmaps: Option<String>) -> Vec<String> {
        let pass = self.pass();
        if !pass.has_picture() || self.own_plan().is_direct {
            return Vec::new();
        }
        let faces = || (0..6).map(|face| pass.part(&format!("face{face}"))).collect();
        let views: Vec<_> = if pass.picture.is_cube { faces() } else { vec![pass.texture()] };
        let mut steps = Vec::new();
        for view in views {
            steps.push(pass.part(&format!("erase{}", steps.len())));
            self.add(screen::clear(&steps[steps.len() - 1], &view));
        }
        steps.extend(mipmaps);
        match keeping {
            Some(keeping) => [&steps[..], &[keeping], &steps[..]].concat(),
            None => steps,
        }
    }

    /// Makes a step that does `run` only in the pass's span.
    fn timed(&mut self, part: &str, run: Vec<String>, when: Option<&str>) -> String {
        let name = self.pass().part(part);
        let sequence = form("sequence").key("name", &name).key("perform", run).maybe("when", when);
        self.add(sequence.maybe("during", self.pass().during));
        name
    }

    /// Makes the step that does `run` as `:once`, `:repeat` and `:during` say, and `erasing` outside that span.
    fn sequence(&mut self, run: Vec<String>, erasing: Vec<String>, shader: &Shader) -> String {
        let pass = self.pass();
        // A resize changes a picture that follows the canvas, and zeroes storage that does.
        let fills_pixels = |(variable, _): (&Variable, _)| {
            let is_per_pixel = self.plan.storage.get(&variable.name).is_some_and(|it| it.size.per_pixel > 0);
            is_per_pixel && variable.resource.is_writable()
        };
        let follows_canvas = match pass.size {
            Size::Scaled(_) if pass.has_picture() => true,
            _ => !pass.has_picture() && shader.variables().any(fills_pixels),
        };
        let when = pass.once.then_some(if follows_canvas { "resized" } else { "once" });
        let name = pass.part("runs");
        let sequence = form("sequence").key("name", &name).key("perform", run).maybe("when", when);
        let sequence = sequence.key("repeat", pass.repeat).maybe("during", pass.during);
        let sequence = sequence.maybe("otherwise", (!erasing.is_empty()).then_some(erasing));
        let sequence = match self.counter() {
            Some((buffer, offset)) => sequence.key("counter", buffer).key("counter-offset", offset),
            None => sequence,
        };
        self.add(sequence);
        name
    }

    /// Makes the render passes that run `fs`: one, or one for each face of a cube.
    fn draws(&mut self, shader: &Shader, fs: &EntryPoint) -> Vec<String> {
        let pass = self.pass();
        let plan = self.own_plan();
        let (view, target) = if plan.is_direct {
            (CANVAS.into(), self.canvas_target())
        } else {
            (pass.texture(), screen::target(pass.picture.format, false))
        };
        let pipeline = pass.part("pipe");
        let strip = pass.has_vertex_shader().then(|| form("primitive").key("topology", "triangle-strip"));
        self.add(screen::pipeline_to(&pipeline, &pass.part("shader"), "fs", target).children(strip));
        let group = self.group("", shader, fs);
        let draw = Draw { pipeline: &pipeline, group: group.as_deref(), unwritten: self.unwritten() };
        if pass.picture.is_cube {
            let draw_face = |face| {
                let name = pass.part(&format!("draw{face}"));
                self.add(draw.pass(&name, &pass.part(&format!("face{face}")), Some(face)));
                name
            };
            return (0..6).map(draw_face).collect();
        }
        let is_taken = self.scope.written.contains_key(&pass.name) || RESERVED.contains(&pass.name.as_str());
        let name = if is_taken { pass.part("draw") } else { pass.name.clone() };
        self.add(if pass.has_vertex_shader() {
            draw.strip(&name, &view)
        } else {
            draw.pass(&name, &view, None)
        });
        vec![name]
    }

    fn canvas_target(&self) -> Form {
        screen::target(TextureFormat::Canvas, self.pass().premultiplies)
    }

    fn unwritten(&self) -> Unwritten {
        let pass = self.pass();
        if pass.clears || !pass.script.iter().any(|script| script.needs.discards) {
            Unwritten::None
        } else if pass.channels.is_some() && !self.own_plan().is_shown {
            Unwritten::Kept
        } else {
            Unwritten::Black
        }
    }

    /// Makes a compute pass of each entry point. If `covers`, each is dispatched over the pass's size, and
    /// otherwise by its `:workgroups`.
    fn dispatches(&mut self, prefix: &str, shader: &Shader, covers: bool) -> Vec<String> {
        let pass = self.pass();
        let workgroups = match pass.workgroups {
            Some(stated) if !covers => stated.spell(),
            _ if pass.size == Size::CANVAS => "canvas".spell(),
            _ => pass.texture().spell(),
        };
        let dispatch = |(index, entry): (usize, &EntryPoint)| {
            let part = format!("{prefix}c{index}");
            let name = pass.part(&part);
            let pipeline = pass.part(&format!("{part}_pipe"));
            let stage = form("compute").key("module", pass.part(&format!("{prefix}shader")));
            let stage = stage.key("entry", Node::name(&entry.name));
            self.add(form("compute-pipeline").key("name", &pipeline).key("layout", "auto").child(stage));
            let group = self.group(&format!("{part}_"), shader, entry);
            let step = form("compute-pass").key("name", &name).key("pipeline", &pipeline);
            let step = step.key("bind-groups", Vec::from_iter(group));
            self.add(step.child(form("dispatch").key("workgroups", workgroups.clone())));
            name
        };
        shader.entry_points(Stage::Compute).enumerate().map(dispatch).collect()
    }

    fn post(&mut self, shader: &Shader, post: &EntryPoint) -> String {
        let pass = self.pass();
        let name = pass.part("post");
        let pipeline = pass.part("post_pipe");
        self.add(screen::pipeline_to(&pipeline, &pass.part("shader"), "post", self.canvas_target()));
        let group = self.group("post_", shader, post);
        let draw = Draw { pipeline: &pipeline, group: group.as_deref(), unwritten: self.unwritten() };
        self.add(draw.pass(&name, CANVAS, None));
        name
    }

    /// Makes the step that shows the pass's picture on the canvas.
    fn blit(&mut self) -> String {
        let pass = self.pass();
        let [name, module, pipeline, group] =
            ["blit", "blit_shader", "blit_pipe", "blit_bg"].map(|it| pass.part(it));
        let blit = Blit::new(pass.picture, pass.size, pass.sampling.filter == FilterMode::Linear);
        let sampling = Sampling { blends_levels: pass.picture.mipmaps, ..Sampling::DEFAULT };
        let picture = form("entry").key("binding", 0).key("texture", pass.texture());
        let sampler =
            blit.is_filtered.then(|| form("entry").key("binding", 1).key("sampler", self.sampler(sampling)));
        self.add(form("shader-module").key("name", &module).key("code", Text(blit.code)));
        self.add(screen::pipeline_to(&pipeline, &module, "fs", self.canvas_target()));
        self.add(
            form("bind-group").key("name", &group).key("layout", &pipeline).child(picture).children(sampler),
        );
        self.add(
            Draw { pipeline: &pipeline, group: Some(&group), unwritten: Unwritten::None }
                .pass(&name, CANVAS, None),
        );
        name
    }
}
