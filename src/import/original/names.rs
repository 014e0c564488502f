//! Names the forms, since the file names only its frames and scenes.
//!
//! A resource is named after the shader's variable that it is bound to, or else after its use. A pipeline has a topic,
//! taken from its entry points, which also names its shader, groups and passes: `shadow_vs` gives `shadow-pipeline` and
//! `shadow-pass`.

use std::collections::{HashMap, HashSet};

use super::shaders::Variables;
use crate::program::schema::Choice;
use crate::program::*;
use crate::sjon::Names;

/// Words of an entry point's name that say nothing of its topic.
const STAGE_WORDS: [&str; 9] = ["main", "vs", "vert", "vertex", "fs", "frag", "fragment", "cs", "compute"];
/// A shorter name, such as a minifier gives, says less than the form's use does.
const SHORTEST: usize = 3;

pub fn assign(forms: &mut Forms, variables: &Variables<'_>) {
    let mut namer = Namer { forms, names: Names::new(&RESERVED), given: HashMap::new() };
    namer.frames();
    namer.variables(variables);
    namer.resources();
    namer.pipelines();
    namer.the_rest();
    for (id, name) in namer.given {
        *forms.name_mut(id) = name;
    }
}

struct Namer<'a> {
    forms: &'a Forms,
    names: Names,
    given: HashMap<FormId, String>,
}

/// A pass or a bundle, with its pipeline and its groups.
type User<'a> = (FormId, GroupSource, &'a [Id<Group>]);

impl<'a> Namer<'a> {
    /// Names a form, unless it has been named. Returns its name.
    fn offer(&mut self, id: impl Into<FormId>, wanted: &str) -> String {
        self.given.entry(id.into()).or_insert_with(|| self.names.unique(wanted)).clone()
    }

    fn users(&self) -> impl Iterator<Item = User<'a>> + use<'a> {
        let Forms { render_passes, compute_passes, bundles, .. } = self.forms;
        let render = render_passes.entries().filter_map(|(id, pass)| {
            Some((id.into(), GroupSource::Render(pass.pipeline?), &pass.bind_groups[..]))
        });
        let compute = compute_passes
            .entries()
            .map(|(id, pass)| (id.into(), GroupSource::Compute(pass.pipeline), &pass.bind_groups[..]));
        let bundles = bundles
            .entries()
            .map(|(id, bundle)| (id.into(), GroupSource::Render(bundle.pipeline), &bundle.bind_groups[..]));
        compute.chain(render).chain(bundles)
    }

    fn frames(&mut self) {
        let forms = self.forms;
        for id in forms.frames.ids().map(FormId::from).chain(forms.sequences.ids().map(FormId::from)) {
            self.offer(id, forms.name(id));
        }
    }

    /// Names each resource after a variable of the first pipeline that binds it.
    fn variables(&mut self, variables: &Variables<'_>) {
        let forms = self.forms;
        let mut seen = HashSet::new();
        for (_, pipeline, groups) in self.users() {
            let Some(bindings) = variables.of(forms, pipeline) else { continue };
            for (slot, group) in (0..).zip(groups).filter(|(_, group)| seen.insert(**group)) {
                for entry in &forms[*group].entries {
                    let name = bindings.name(slot, entry.binding).map(|name| words(name).join("-"));
                    if let Some(name) = name.filter(|name| name.len() >= SHORTEST) {
                        self.offer(resource_id(entry.resource), &name);
                    }
                }
            }
        }
    }

    /// Names the other resources after their uses, and data after what it fills.
    fn resources(&mut self) {
        let forms = self.forms;
        let actions = || forms.queues.iter().flat_map(|queue| &queue.actions);
        for action in actions() {
            match action {
                Action::Write(WriteBuffer { buffer, data: Source::Inputs | Source::SceneTime, .. }) => {
                    self.offer(*buffer, "inputs");
                }
                Action::Write(WriteBuffer { buffer, data: Source::Pointer, .. }) => {
                    _ = self.offer(*buffer, "pointer")
                }
                _ => {}
            }
        }
        for (id, buffer) in forms.buffers.entries() {
            let name = self.offer(id, buffer_use(buffer));
            if let Some(data) = buffer.data {
                self.offer(data, &format!("{name}-data"));
            }
        }
        for (id, texture) in forms.textures.entries() {
            self.offer(id, texture_use(texture));
        }
        for (id, view) in forms.views.entries() {
            self.offer(id, &format!("{}-view", self.given[&view.texture.into()]));
        }
        for action in actions() {
            match action {
                Action::Write(WriteBuffer { buffer, data: Source::Data(data), .. }) => {
                    self.offer(*data, &format!("{}-data", self.given[&(*buffer).into()]));
                }
                Action::Upload(Upload { source, destination, .. }) => {
                    self.offer(source.image, &format!("{}-image", self.given[&destination.texture.into()]));
                }
                _ => {}
            }
        }
        for (id, image) in forms.images.entries() {
            let name = self.offer(id, "image");
            self.offer(image.data, &format!("{name}-file"));
        }
    }

    /// Names pipelines, and what belongs to them.
    fn pipelines(&mut self) {
        let forms = self.forms;
        let mut topic_names = Names::new(&[]);
        let mut topics = HashMap::new();
        let run_once: HashSet<_> =
            forms.frames.iter().flat_map(|frame| &frame.init).map(|step| FormId::from(*step)).collect();
        let initializers: HashSet<_> = self
            .users()
            .filter(|(pass, ..)| run_once.contains(pass))
            .map(|(_, pipeline, _)| pipeline)
            .collect();
        for pipeline in forms.pipelines() {
            let (id, layout, default) = match pipeline {
                GroupSource::Render(id) => (FormId::from(id), forms[id].layout, "draw"),
                GroupSource::Compute(id) => (id.into(), forms[id].layout, "compute"),
                GroupSource::Layout(_) => continue,
            };
            let stages = forms.stages(pipeline);
            let stated = stages.iter().rev().find_map(|(_, stage)| topic(stage.parts().1?));
            let default = if initializers.contains(&pipeline) { "init" } else { default };
            let topic = topic_names.unique(stated.as_deref().unwrap_or(default));
            self.offer(id, &format!("{topic}-pipeline"));
            for (_, stage) in stages {
                self.offer(stage.parts().0, &format!("{topic}-shader"));
            }
            if let Layout::Explicit(layout) = layout {
                self.offer(layout, &format!("{topic}-layout"));
                for group_layout in &forms[layout].bind_group_layouts {
                    self.offer(*group_layout, &format!("{topic}-group-layout"));
                }
            }
            topics.insert(pipeline, topic);
        }
        for (id, pipeline, groups) in self.users() {
            let topic = &topics[&pipeline];
            self.offer(id, &format!("{topic}-{}", if id.kind == Kind::Bundle { "bundle" } else { "pass" }));
            for group in groups {
                self.offer(*group, &format!("{topic}-group"));
            }
        }
    }

    fn the_rest(&mut self) {
        let forms = self.forms;
        for id in forms.ids() {
            let wanted = match id.kind {
                Kind::WasmCall => words(&forms[id.typed::<WasmCall>()].func).join("-"),
                Kind::QuerySet => format!("{}-queries", forms[id.typed::<QuerySet>()].ty.word()),
                Kind::Queue => match forms[id.typed::<Queue>()].actions.first() {
                    Some(Action::Write(_) | Action::Upload(_)) => "writes".into(),
                    _ => "copies".into(),
                },
                kind => kind.head().into(),
            };
            self.offer(id, &wanted);
        }
    }
}

fn resource_id(resource: Resource) -> FormId {
    match resource {
        Resource::Buffer(id) => id.into(),
        Resource::Sampler(id) => id.into(),
        Resource::Texture(id) => id.into(),
        Resource::View(id) => id.into(),
    }
}

fn buffer_use(buffer: &Buffer) -> &'static str {
    let uses = [
        (BufferUsage::Index, "indices"),
        (BufferUsage::Vertex, "vertices"),
        (BufferUsage::Indirect, "counts"),
        (BufferUsage::Uniform, "uniforms"),
        (BufferUsage::QueryResolve, "query-results"),
        (BufferUsage::MapRead, "readback"),
        (BufferUsage::Storage, "storage"),
    ];
    uses.into_iter().find(|(usage, _)| buffer.usage.has(*usage)).map_or("buffer", |(_, name)| name)
}

fn texture_use(texture: &Texture) -> &'static str {
    if texture.format.is_depth_or_stencil() {
        "depth"
    } else if texture.sample_count > 1 {
        "multisampled"
    } else {
        "picture"
    }
}

/// What the name of an entry point says beyond its stage, if anything.
fn topic(entry: &str) -> Option<String> {
    let mut words = words(entry);
    words.retain(|word| !STAGE_WORDS.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit())));
    Some(words.join("-")).filter(|topic| topic.len() >= SHORTEST)
}

/// The words of a name in `camelCase` or `snake_case`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = '_';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push('_');
        }
        spaced.push(letter.to_ascii_lowercase());
        previous = letter;
    }
    spaced.split('_').filter(|word| !word.is_empty()).map(Into::into).collect()
}
