//! Expands a `pass-graph`: each pass becomes a shader, a texture, a pipeline, a bind group and a pass.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::Expansion;
use super::prelude::{self, Completed, Supply, VERTEX_STAGE};
use crate::compile::place::Place;
use crate::compile::read::Reader;
use crate::compile::sources::Code;
use crate::compile::surface::{Pass, PassGraph};
use crate::diagnostic::{Diagnostic, Span};
use crate::program::schema::Spelling;
use crate::sjon::{self, Item, Kind, Node};
use crate::wgsl::{self, EntryPoint, Outline, Resource, Stage};

const BLIT: &str = "
@group(0) @binding(0) var screen: texture_2d<f32>;

@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return textureLoad(screen, vec2u(at.xy), 0);
}
";

pub fn expand(at: Place<'_>, reader: &mut Reader<'_>, out: &mut Expansion) {
    let Some(PassGraph { passes }) = reader.typed(at, Spelling::Lenient) else { return };
    let before = reader.log.failures();
    let mut graph =
        Graph { reader, out, earlier: HashMap::new(), made: HashSet::new(), frame: Steps::default() };
    for (index, (form, at)) in passes.iter().zip(at.children("pass")).enumerate() {
        if let Some((_, first)) = graph.earlier.get(&form.name) {
            let error = at.value("name").error(format!("two passes are called `{}`", form.name));
            graph.reader.log.push(error.label(*first, "the first is here"));
            continue;
        }
        let is_last = index + 1 == passes.len();
        let is_pooled = graph
            .pass(Site { form, at, is_last, is_main: is_last || form.name == "main" })
            .unwrap_or_else(|error| {
                graph.reader.log.push(error);
                false
            });
        graph.earlier.insert(form.name.clone(), (is_pooled, at.value("name").span()));
    }
    // No pass writes what a queue does, so the queues can all go first, and the frame needs one submit.
    let Steps { init, queues, passes } = graph.frame;
    if reader.log.failures() == before {
        out.emit(
            at.span(),
            &format!("(frame :name __pass_frame :init [{init}] :perform [{queues} {passes}])"),
            &[],
        );
    } else {
        // What was generated is incomplete, and would only add errors of its own.
        out.nodes.retain(|node| !(at.0.span.start..at.0.span.end).contains(&node.span.start));
    }
}

/// The lists of the generated frame, as text.
#[derive(Default)]
struct Steps {
    init: String,
    queues: String,
    passes: String,
}

struct Graph<'g, 'a> {
    reader: &'g mut Reader<'a>,
    out: &'g mut Expansion,
    /// Whether each earlier pass feeds back, and where it is named.
    earlier: HashMap<String, (bool, Span)>,
    /// The resources that are generated on first use, and have been.
    made: HashSet<String>,
    frame: Steps,
}

#[derive(Clone, Copy)]
struct Site<'s> {
    form: &'s Pass,
    at: Place<'s>,
    is_last: bool,
    /// Whether it draws to the canvas.
    is_main: bool,
}

impl Site<'_> {
    /// What every kind of pass may mention.
    fn offer(self, name: &str) -> Option<Supply> {
        match name {
            "pngine" => Some(Supply::Inputs),
            "pointer" => Some(Supply::Pointer),
            "samp" if !self.form.images.is_empty() => Some(Supply::Sampler),
            _ => self.form.images.iter().position(|image| image == name).map(Supply::Image),
        }
    }
}

impl Graph<'_, '_> {
    fn emit(&mut self, site: Site<'_>, template: &str, spliced: &[Place<'_>]) {
        self.out.emit(site.at.span(), template, spliced);
    }

    /// Expands one pass, and returns whether its texture is a pool.
    fn pass(&mut self, site: Site<'_>) -> Result<bool, Diagnostic> {
        let Site { form, at, .. } = site;
        let code = self.reader.assets.code(at, "code-file")?;
        let texts = [&code.text].into_iter().chain(&form.init);
        let words: HashSet<String> =
            texts.flat_map(|text| wgsl::identifiers(text).map(|(_, word)| word.into())).collect();
        let outline = wgsl::outline(&code.text);
        let has = |wanted| outline.entry_points.iter().any(|(stage, ..)| *stage == wanted);
        let is_pooled = match (has(Stage::Fragment), has(Stage::Compute)) {
            (true, false) => self.fragment(site, code, &outline).map(|()| form.feedback)?,
            (false, true) => self.compute(site, code, &outline).map(|()| false)?,
            (true, true) => Err(at
                .error("this `pass` has both fragment and compute entry points")
                .hint("split it into two passes; the second can read the first by its name"))?,
            (false, false) => Err(at
                .error("this `pass` has no fragment or compute entry point")
                .hint("add `@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { … }`"))?,
        };
        // What no entry point uses is made all the same, so that it is checked like the rest.
        for (index, name) in form.images.iter().enumerate() {
            self.image(site, index);
            self.unmentioned(&words, name, at.value("images").item(index));
        }
        for index in (0..form.file.len()).filter(|_| has(Stage::Fragment)) {
            self.data(site, index);
            self.unmentioned(&words, &format!("D{index}"), at.value("file").item(index));
        }
        if let Some(text) = &form.init {
            let code = Code::of_token(text.clone(), at.value("init").span(), at.span());
            let outline = wgsl::outline(text);
            if !outline.entry_points.iter().all(|(stage, ..)| *stage == Stage::Compute)
                || outline.entry_points.is_empty()
            {
                return Err(at
                    .value("init")
                    .error("`:init` holds WGSL with compute entry points, and no others"));
            }
            let passes =
                self.dispatches(site, &format!("{}__init_", form.name), code, &outline, is_pooled)?;
            self.frame.init += &passes;
        }
        Ok(is_pooled)
    }

    fn texture(&mut self, site: Site<'_>, usage: &str, pool: u32) {
        let storage = if site.form.init.is_some() { "storage-binding" } else { "" };
        let rest = format!(
            ":size canvas :format rgba8unorm :usage [texture-binding {usage} {storage}] :pool {pool}"
        );
        self.emit(site, &format!("(texture :name {}__tex {rest})", site.form.name), &[]);
    }

    fn fragment(&mut self, site: Site<'_>, code: Code, outline: &Outline) -> Result<(), Diagnostic> {
        let Site { form, at, is_last, is_main } = site;
        let name = &form.name;
        let has = |wanted| {
            outline.entry_points.iter().any(|(stage, _, name)| *stage == Stage::Fragment && name == wanted)
        };
        if !has("fs") {
            return Err(at
                .error("the fragment entry point of a `pass` must be called `fs`")
                .hint("rename it"));
        }
        if form.feedback && is_main {
            return Err(at
                .value("feedback")
                .error("the main pass draws to the canvas, so it cannot feed back")
                .hint(format!(
                    "add a last pass that shows this one: `textureLoad({name}, vec2u(at.xy), 0)`"
                )));
        }
        if !form.feedback {
            self.reader
                .log
                .extend(at.ignored(&["init"], "without `:feedback true`: the pass starts each draw afresh"));
        }
        let has_post = is_main && has("post");
        let earlier = &self.earlier;
        let offer = |word: &str| match word {
            "samp" => Some(Supply::Sampler),
            "postTex" if has("post") => Some(Supply::Post),
            _ if form.feedback && word.strip_prefix("prev_") == Some(name) => Some(Supply::Previous),
            _ => site.offer(word).or_else(|| {
                let data =
                    word.strip_prefix('D').and_then(|n| n.parse().ok()).filter(|n| *n < form.file.len());
                let output = || {
                    earlier.get(word).map(|&(is_pooled, _)| Supply::Output { pass: word.into(), is_pooled })
                };
                data.map(Supply::Data).or_else(output)
            }),
        };
        let completed = prelude::complete(code, outline, offer, self.reader);
        let to_texture = !is_main || has_post;
        if to_texture || !is_last || form.init.is_some() {
            self.texture(site, "render-attachment", if form.feedback { 2 } else { 1 });
        }
        let Some(shader) = completed else { return Ok(()) };
        let prefix = format!("{name}__");
        let module = format!("{prefix}shader");
        for entry in &shader.analysis.module.entry_points {
            if entry.name == "fs" {
                let group = self.group(site, &prefix, "", &shader, entry, false)?;
                self.draw(site, [name, &prefix, &module, "fs"], group, to_texture);
            }
        }
        for entry in
            shader.analysis.module.entry_points.iter().filter(|entry| has_post && entry.name == "post")
        {
            let group = self.group(site, &prefix, "post_", &shader, entry, false)?;
            self.draw(
                site,
                [&format!("{name}__post"), &format!("{name}__post_"), &module, "post"],
                group,
                false,
            );
        }
        self.module(site, module, shader);
        Ok(())
    }

    fn compute(&mut self, site: Site<'_>, code: Code, outline: &Outline) -> Result<(), Diagnostic> {
        let name = &site.form.name;
        self.reader.log.extend(site.at.ignored(&["feedback", "file"], "on a compute pass"));
        self.texture(site, "storage-binding", 1);
        let passes = self.dispatches(site, &format!("{name}__"), code, outline, false)?;
        self.frame.passes += &passes;
        if site.is_main {
            let blit = format!("{name}__blit");
            let template = format!(
                "(shader-module :name {blit}_shader :code \"\"\"{BLIT}{VERTEX_STAGE}\"\"\")
                 (bind-group :name {blit}_bg :layout {blit}_pipe (entry :binding 0 :texture {name}__tex))"
            );
            self.emit(site, &template, &[]);
            self.draw(
                site,
                [&blit, &format!("{blit}_"), &format!("{blit}_shader"), "fs"],
                format!("{blit}_bg"),
                false,
            );
        }
        Ok(())
    }

    /// Makes a compute pass of each entry point, and returns their names.
    fn dispatches(
        &mut self,
        site: Site<'_>,
        prefix: &str,
        code: Code,
        outline: &Outline,
        fills_previous: bool,
    ) -> Result<String, Diagnostic> {
        if let Some(span) = prelude::computed_workgroup_size(&code.text) {
            return Err(site
                .at
                .error("the workgroup size of a `pass` must be written as whole numbers")
                .label(code.locate(&self.reader.assets.sources, span), "this is not one")
                .hint("write it out, as in `@workgroup_size(8, 8)`"));
        }
        let offer = |word: &str| if word == "screen" { Some(Supply::Screen) } else { site.offer(word) };
        let mut passes = String::new();
        let Some(shader) = prelude::complete(code, outline, offer, self.reader) else { return Ok(passes) };
        let entries =
            shader.analysis.module.entry_points.iter().filter(|entry| entry.stage == Stage::Compute);
        for (index, entry) in entries.enumerate() {
            let part = format!("c{index}_");
            let group = self.group(site, prefix, &part, &shader, entry, fills_previous)?;
            let template = format!(
                "(compute-pipeline :name {prefix}{part}pipe :layout auto (compute :module {prefix}shader :entry $0))
                 (compute-pass :name {prefix}c{index} :pipeline {prefix}{part}pipe :bind-groups [{group}]
                   (dispatch :workgroups canvas))"
            );
            let name = Node { span: site.at.span(), ..Node::name(&entry.name) };
            self.emit(site, &template, &[Place(&name)]);
            _ = write!(passes, " {prefix}c{index}");
        }
        self.module(site, format!("{prefix}shader"), shader);
        Ok(passes)
    }

    fn module(&mut self, site: Site<'_>, name: String, shader: Completed) {
        self.emit(site, &format!("(shader-module :name {name})"), &[]);
        self.out.shaders.insert(name, shader.analysis);
    }

    /// Makes a render pass that covers the pass's texture or the canvas, and its pipeline `{prefix}pipe`.
    fn draw(
        &mut self,
        site: Site<'_>,
        [pass, prefix, module, entry]: [&str; 4],
        group: String,
        to_texture: bool,
    ) {
        let (view, format) = match to_texture {
            true => (format!("{}__tex", site.form.name), "rgba8unorm"),
            false => ("context-current-texture".into(), "preferred-canvas-format"),
        };
        let template = format!(
            "(render-pipeline :name {prefix}pipe :layout auto (vertex :module {module} :entry vs)
               (fragment :module {module} :entry {entry} (target :format {format})))
             (render-pass :name {pass} :pipeline {prefix}pipe :bind-groups [{group}]
               (color-attachment :view {view} :load-op clear :store-op store :clear-value [0 0 0 1])
               (draw :vertex-count 3))"
        );
        self.emit(site, &template, &[]);
        _ = write!(self.frame.passes, " {pass}");
    }

    /// Makes the bind group for what `entry` uses, on the pipeline `{prefix}{part}pipe`, and returns its
    /// name; or nothing, if it uses nothing.
    fn group(
        &mut self,
        site: Site<'_>,
        prefix: &str,
        part: &str,
        shader: &Completed,
        entry: &EntryPoint,
        fills_previous: bool,
    ) -> Result<String, Diagnostic> {
        let own = &site.form.name;
        let (mut entries, mut pool) = (String::new(), 1);
        for variable in entry.variables.iter().map(|index| &shader.analysis.module.variables[*index]) {
            let supply = &shader.supplies[variable.binding as usize];
            if matches!(supply, Supply::Previous | Supply::Output { is_pooled: true, .. }) {
                pool = 2;
            }
            let resource = match supply {
                Supply::Inputs => self.input(site, "u", "pngine-inputs", 16),
                Supply::Pointer => self.input(site, "p", "pointer-inputs", 48),
                Supply::Sampler => {
                    self.once(site, "sampler", "__pass_sampler", ":mag-filter linear :min-filter linear", &[])
                }
                Supply::Output { pass, is_pooled: true } => format!(":texture {pass}__tex :ping-pong 0"),
                Supply::Output { pass, .. } => format!(":texture {pass}__tex"),
                Supply::Post if entry.name == "fs" => {
                    return Err(site.at.error("`postTex` is what `fs` draws, so only `post` can read it"));
                }
                Supply::Previous => format!(":texture {own}__tex :ping-pong 1"),
                Supply::Screen if fills_previous => format!(":texture {own}__tex :ping-pong 1"),
                Supply::Post | Supply::Screen => format!(":texture {own}__tex"),
                Supply::Data(index) => self.data(site, *index),
                Supply::Image(index) => self.image(site, *index),
                Supply::Own => {
                    let size =
                        if let Resource::Buffer { min_size, .. } = variable.resource { min_size } else { 0 };
                    let rest =
                        format!(":size {} :usage [uniform copy-dst]", u64::from(size).next_multiple_of(16));
                    self.once(site, "buffer", &format!("{prefix}own"), &rest, &[])
                }
            };
            _ = write!(entries, "(entry :binding {} {resource})", variable.binding);
        }
        if entries.is_empty() {
            return Ok(entries);
        }
        let group = format!("{prefix}{part}bg");
        self.emit(
            site,
            &format!("(bind-group :name {group} :layout {prefix}{part}pipe :pool {pool} {entries})"),
            &[],
        );
        Ok(group)
    }

    /// Makes a form unless it has been made, and returns the key and value with which an entry binds it.
    fn once(&mut self, site: Site<'_>, head: &str, name: &str, rest: &str, spliced: &[Place<'_>]) -> String {
        if self.made.insert(name.into()) {
            self.emit(site, &format!("({head} :name {name} {rest})"), spliced);
            if head == "queue" {
                _ = write!(self.frame.queues, " {name}");
            }
        }
        format!(":{head} {name}")
    }

    /// A buffer that is written from a built-in input on every draw. All passes share it.
    fn input(&mut self, site: Site<'_>, letter: &str, source: &str, size: u32) -> String {
        let buffer = format!("__pass_{letter}buf");
        self.once(
            site,
            "queue",
            &format!("__pass_{letter}q"),
            &format!("(write-buffer :buffer {buffer} :data {source})"),
            &[],
        );
        self.once(site, "buffer", &buffer, &format!(":size {size} :usage [uniform copy-dst]"), &[])
    }

    fn unmentioned(&mut self, words: &HashSet<String>, variable: &str, at: Place<'_>) {
        if !words.contains(variable) {
            self.reader
                .log
                .push(at.warning(format!("this pass never mentions `{variable}`, so this has no effect")));
        }
    }

    fn data(&mut self, site: Site<'_>, index: usize) -> String {
        let name = format!("{}__d{index}", site.form.name);
        self.once(site, "buffer", &name, ":usage [storage] :file $0", &[site.at.value("file").item(index)])
    }

    fn image(&mut self, site: Site<'_>, index: usize) -> String {
        let (name, image) = (&site.form.images[index], [site.at.value("images").item(index)]);
        let upload = format!(
            "(copy-external-image-to-texture (source :image $0) (destination :texture {name}__image))"
        );
        self.once(site, "queue", &format!("{name}__upload"), &upload, &image);
        let rest = ":size $0 :format rgba8unorm :usage [texture-binding copy-dst render-attachment]";
        self.once(site, "texture", &format!("{name}__image"), rest, &image)
    }
}

impl Expansion {
    /// Adds the forms of `template`, as if they were written at `origin`. The symbol `$0` stands for the
    /// first of `spliced`, and so on; those keep their own places, so their errors point at the author's text.
    fn emit(&mut self, origin: Span, template: &str, spliced: &[Place<'_>]) {
        let sjon::Parsed { mut nodes, diagnostics: errors, .. } = sjon::parse(template);
        debug_assert!(errors.is_empty(), "{errors:?} in {template}");
        nodes.iter_mut().for_each(|node| settle(node, origin, spliced));
        self.nodes.append(&mut nodes);
    }
}

fn settle(node: &mut Node, origin: Span, spliced: &[Place<'_>]) {
    if let Some(place) =
        node.symbol().and_then(|symbol| spliced.get(symbol.strip_prefix('$')?.parse::<usize>().ok()?))
    {
        return node.clone_from(place.0);
    }
    node.span = origin;
    match &mut node.kind {
        Kind::Vector { items, .. } => items.iter_mut().for_each(|item| settle(item, origin, spliced)),
        Kind::Form(form) => {
            form.head_span = origin;
            for item in &mut form.items {
                let value = match item {
                    Item::Child(child) => child,
                    Item::Pair(pair) => {
                        pair.key_span = origin;
                        &mut pair.value
                    }
                };
                settle(value, origin, spliced);
            }
        }
        _ => {}
    }
}
