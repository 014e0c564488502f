//! Finds the textures that may carry something from one draw to the next.

use std::collections::HashMap;

use super::storage::Shaders;
use crate::program::{Bound, Forms, Frame, GroupSource, Id, LoadOp, Task, Texture};

/// The textures that a frame with state swaps or rotates, or reads before it has written them.
pub fn textures<'a>(forms: &'a Forms, storage: &'a Shaders) -> impl Iterator<Item = Id<Texture>> + 'a {
    let frames = forms.frames.iter().filter(|frame| frame.stateful);
    frames.flat_map(move |frame| first_uses(forms, storage, frame)).filter_map(move |(id, first_use)| {
        (first_use == Use::Read || forms[id].instances() > 1).then_some(id)
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
}

/// What a draw first does with each texture that it uses.
fn first_uses(forms: &Forms, storage: &Shaders, frame: &Frame) -> HashMap<Id<Texture>, Use> {
    let mut first = HashMap::new();
    for task in frame.steps().flat_map(|step| forms.tasks(step)) {
        for (texture, used) in uses(forms, storage, task) {
            first.entry(texture).or_insert(used);
        }
    }
    first
}

/// What a task does with textures, in order.
fn uses(forms: &Forms, storage: &Shaders, task: Task) -> Vec<(Id<Texture>, Use)> {
    let bindings = |bound| bindings(forms, storage, bound);
    let of_surface = |(surface, used)| Some((forms.texture_of(surface)?, used));
    match task {
        Task::Render(id) => {
            let pass = &forms[id];
            let bundled = pass.execute_bundles.iter().flat_map(|bundle| forms[*bundle].runs());
            let bound =
                pass.runs().chain(bundled).filter_map(|run| run.state).flat_map(|it| bindings(it.bound));
            let attached = pass.color_attachments.iter().flat_map(|color| {
                let used = if color.load_op == LoadOp::Load { Use::Read } else { Use::Write };
                [(color.view, used)]
                    .into_iter()
                    .chain(color.resolve_target.map(|target| (target, Use::Write)))
            });
            bound.chain(attached.filter_map(of_surface)).collect()
        }
        Task::Compute(id) => forms[id].runs().flat_map(|run| bindings(run.bound)).collect(),
        Task::Queue(id) => {
            let ends = forms[id].actions.iter().flat_map(|action| {
                let (source, destination) = action.texture_ends();
                [source.map(|end| (end.texture, Use::Read)), destination.map(|end| (end.texture, Use::Write))]
            });
            ends.flatten().filter_map(of_surface).collect()
        }
    }
}

fn bindings(forms: &Forms, storage: &Shaders, bound: Bound<'_>) -> Vec<(Id<Texture>, Use)> {
    let only_writes = |address| match bound.pipeline {
        GroupSource::Compute(id) => storage[forms[id].compute.module].only_writes(address),
        GroupSource::Render(_) | GroupSource::Layout(_) => false,
    };
    let entries =
        (0..).zip(bound.groups).flat_map(|(slot, id)| forms[*id].entries.iter().map(move |it| (slot, it)));
    let uses = entries.filter_map(|(slot, entry)| {
        let used = if only_writes([slot, entry.binding]) { Use::Write } else { Use::Read };
        Some((forms.bound_texture(entry.resource)?, used))
    });
    uses.collect()
}
