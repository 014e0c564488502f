//! Proves what a player may leave out: draws that no later draw can see, and uploads that change nothing.

use std::collections::{HashMap, HashSet};

use super::Document;
use crate::program::*;

/// A part of a resource. Two parts that differ are taken to overlap without either covering the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Whole,
    Bytes(u64, u64),
    /// What a copy from this texture, or from the canvas, replaces.
    CopyOf(Option<Id<Texture>>),
    Image {
        image: Id<Image>,
        level: u32,
        origin: [u32; 3],
    },
    /// Whatever a shader happens to store.
    Some,
}

#[derive(Clone, Copy)]
enum Access {
    Read(FormId),
    Write(FormId, Part),
}

pub fn analyze(document: &mut Document<'_>) {
    let forms = &document.forms;
    let steps = forms.queues.ids().map(Step::Queue).chain(forms.compute_passes.ids().map(Step::Compute));
    let steps = steps.chain(forms.render_passes.ids().map(Step::Render));
    let accesses: HashMap<FormId, _> = steps.map(|step| (step.into(), accesses(document, step))).collect();
    let stateful = forms.frames.map(|frame| is_stateful(forms, frame, &accesses));

    // An upload is needed only once if no other write can reach its level and layer.
    let mut writers = HashMap::<_, usize>::new();
    for access in accesses.values().flatten() {
        match *access {
            Access::Write(texture, Part::Image { level, origin, .. }) => {
                *writers.entry((texture, Some((level, origin[2])))).or_default() += 1
            }
            Access::Write(texture, _) => *writers.entry((texture, None)).or_default() += 1,
            Access::Read(_) => {}
        }
    }
    let Forms { queues, textures, frames, .. } = &mut document.forms;
    for action in queues.iter_mut().flat_map(|queue| &mut queue.actions) {
        if let Action::Upload(Upload {
            destination: UploadDestination { texture, mip_level, origin },
            once,
            ..
        }) = action
        {
            let is_alone = writers[&((*texture).into(), Some((*mip_level, triple(origin, 0)[2])))] == 1;
            *once = is_alone
                && !writers.contains_key(&((*texture).into(), None))
                && textures[*texture].size != TextureSize::Canvas;
        }
    }
    frames.iter_mut().zip(stateful.iter()).for_each(|(frame, stateful)| frame.stateful = *stateful);
}

/// Whether the frame reads anything that it writes, before it has replaced all that it writes there.
fn is_stateful(forms: &Forms, frame: &Frame, accesses: &HashMap<FormId, Vec<Access>>) -> bool {
    // A step that is listed again reads nothing that was not safe the first time.
    let mut seen = HashSet::new();
    let steps: Vec<_> = frame.steps().map(FormId::from).filter(|step| seen.insert(*step)).collect();
    let all = || steps.iter().flat_map(|step| &accesses[step]).copied();
    let mut stale = HashMap::<_, HashSet<_>>::new();
    for access in all() {
        if let Access::Write(resource, part) = access {
            stale.entry(resource).or_default().insert(part);
        }
    }
    // A write to a pool replaces one instance, and a read may be of another.
    let is_pooled =
        |resource: FormId| resource.kind == Kind::Texture && forms.textures[resource.typed()].pool > 1;
    all().any(|access| match access {
        Access::Read(resource) => stale.get(&resource).is_some_and(|parts| !parts.is_empty()),
        Access::Write(resource, part) => {
            match (stale.get_mut(&resource).filter(|_| !is_pooled(resource)), part) {
                (Some(parts), Part::Whole) => parts.clear(),
                (None, _) | (_, Part::Some) => {}
                (Some(parts), part) => drop(parts.remove(&part)),
            }
            false
        }
    })
}

/// What a step reads and writes, in order. The canvas starts each draw afresh, so it is left out.
fn accesses(document: &Document<'_>, step: Step) -> Vec<Access> {
    let mut recorder = Recorder { document, forms: &document.forms, accesses: Vec::new() };
    match step {
        Step::Queue(queue) => document.forms[queue].actions.iter().for_each(|action| recorder.action(action)),
        Step::Compute(pass) => recorder.compute(&document.forms[pass]),
        Step::Render(pass) => recorder.render(&document.forms[pass]),
    }
    recorder.accesses
}

struct Recorder<'r> {
    document: &'r Document<'r>,
    forms: &'r Forms,
    accesses: Vec<Access>,
}

fn texture(surface: Surface) -> Option<Id<Texture>> {
    if let Surface::Texture(texture) = surface { Some(texture) } else { None }
}

impl Recorder<'_> {
    fn read<T: Listed>(&mut self, resources: impl IntoIterator<Item = Id<T>>) {
        self.accesses.extend(resources.into_iter().map(|id| Access::Read(id.into())));
    }

    fn write<T: Listed>(&mut self, resources: impl IntoIterator<Item = Id<T>>, part: Part) {
        self.accesses.extend(resources.into_iter().map(|id| Access::Write(id.into(), part)));
    }

    fn action(&mut self, action: &Action) {
        match action {
            // A module's memory lasts from call to call: it is read, then changed in some way.
            Action::Write(WriteBuffer { data: Source::Call(call), .. }) => {
                self.read([*call]);
                self.write([*call], Part::Some);
            }
            Action::Write(_) => {}
            Action::CopyBuffer(copy) => self.read([copy.source]),
            Action::Resolve(queries) => self.read([queries.query_set]),
            Action::CopyTexture(CopyTexture { source, destination }) => {
                self.read(texture(source.texture));
                self.write(texture(destination.texture), Part::CopyOf(texture(source.texture)));
            }
            Action::Upload(Upload { source, destination, .. }) => {
                let (level, origin) = (destination.mip_level, triple(&destination.origin, 0));
                self.write([destination.texture], Part::Image { image: source.image, level, origin });
            }
        }
        if let Some((buffer, range)) = self.forms.buffer_written(action) {
            let Buffer { size, pool, .. } = self.forms[buffer];
            let is_whole = range == (0..size.into()) && pool == 1;
            self.write([buffer], if is_whole { Part::Whole } else { Part::Bytes(range.start, range.end) });
        }
    }

    fn compute(&mut self, pass: &ComputePass) {
        self.read(pass.commands.iter().filter_map(|command| match command {
            ComputeCommand::Indirect(arguments) => Some(arguments.buffer),
            ComputeCommand::Dispatch(_) => None,
        }));
        self.groups(GroupSource::Compute(pass.pipeline), &pass.bind_groups);
    }

    fn render(&mut self, pass: &RenderPass) {
        let mut seen = HashSet::new();
        let bundles = pass
            .execute_bundles
            .iter()
            .filter(|bundle| seen.insert(**bundle))
            .map(|bundle| &self.forms[*bundle]);
        self.read(pass.draws().filter_map(AnyDraw::indirect).map(|arguments| arguments.buffer));
        for state in pass.state().into_iter().chain(bundles.map(Bundle::state)) {
            self.read(state.vertex_buffers.iter().copied().chain(state.index_buffer));
            self.groups(GroupSource::Render(state.pipeline), state.groups);
        }
        for color in &pass.color_attachments {
            self.read(texture(color.view).filter(|_| color.load_op == LoadOp::Load));
        }
        if let Some(depth) = &pass.depth_stencil_attachment {
            self.read(
                [depth.depth_load_op, depth.stencil_load_op]
                    .contains(&Some(LoadOp::Load))
                    .then_some(depth.view),
            );
        }
        self.write(pass.surfaces().filter_map(texture), Part::Whole);
        let sets =
            pass.timestamp_writes.iter().map(|writes| writes.query_set).chain(pass.occlusion_query_set);
        self.write(sets, Part::Some);
    }

    fn groups(&mut self, pipeline: GroupSource, groups: &[Id<Group>]) {
        for supplied in
            (0..).zip(groups).flat_map(|(slot, group)| self.document.supplied(pipeline, slot, *group))
        {
            let resource: FormId = match supplied.entry.resource {
                Resource::Buffer(buffer) => buffer.into(),
                Resource::Texture(texture) => texture.into(),
                Resource::View(view) => self.forms[view].texture.into(),
                Resource::Sampler(_) => continue,
            };
            self.accesses.push(Access::Read(resource));
            if supplied.used.variable.resource.is_writable() {
                self.accesses.push(Access::Write(resource, Part::Some));
            }
        }
    }
}
