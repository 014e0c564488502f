//! Finds the textures that may carry something from one draw to the next.

use std::collections::HashMap;

use super::links::stores;
use super::storage::Shaders;
use crate::program::{Bound, Forms, Frame, Group, GroupSource, Id, LoadOp, Task, Texture};

/// The textures that a frame with state swaps or rotates, or reads before it has written them.
pub fn textures<'a>(forms: &'a Forms, storage: &'a Shaders) -> impl Iterator<Item = Id<Texture>> + 'a {
    let frames = forms.frames.iter().filter(|frame| frame.stateful);
    frames.flat_map(move |frame| first_uses(forms, storage, frame)).filter_map(move |(id, first_use)| {
        (first_use != Use::Write || forms[id].instances() > 1).then_some(id)
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    /// It is written, and what it held before may matter.
    Change,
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
pub fn uses(forms: &Forms, storage: &Shaders, task: Task) -> Vec<(Id<Texture>, Use)> {
    let mut surfaces = Vec::new();
    match task {
        Task::Render(id) => {
            for color in &forms[id].color_attachments {
                surfaces
                    .push((color.view, if color.load_op == LoadOp::Load { Use::Change } else { Use::Write }));
                surfaces.extend(color.resolve_target.map(|target| (target, Use::Write)));
            }
        }
        Task::Compute(_) => {}
        Task::Queue(id) => {
            for (source, destination) in forms[id].actions.iter().map(|action| action.texture_ends()) {
                surfaces.extend(source.map(|end| (end.texture, Use::Read)));
                surfaces.extend(destination.map(|end| (end.texture, Use::Write)));
            }
        }
    }
    let bound = bindings(forms, storage, task).into_iter().map(|it| (it.texture, it.used));
    let of_surface = |(surface, used)| Some((forms.texture_of(surface)?, used));
    bound.chain(surfaces.into_iter().filter_map(of_surface)).collect()
}

/// A texture that a task binds.
pub struct Binding {
    pub texture: Id<Texture>,
    pub used: Use,
    /// The group, and the index of the entry in it.
    pub entry: (Id<Group>, usize),
}

pub fn bindings(forms: &Forms, storage: &Shaders, task: Task) -> Vec<Binding> {
    let bounds: Vec<Bound<'_>> = match task {
        Task::Render(id) => {
            let bundled = forms[id].execute_bundles.iter().flat_map(|bundle| forms[*bundle].runs());
            forms[id].runs().chain(bundled).filter_map(|run| run.state).map(|state| state.bound).collect()
        }
        Task::Compute(id) => forms[id].runs().map(|run| run.bound).collect(),
        Task::Queue(_) => Vec::new(),
    };
    let mut bindings = Vec::new();
    for Bound { pipeline, groups, .. } in bounds {
        for (slot, group) in (0..).zip(groups) {
            for (index, entry) in forms[*group].entries.iter().enumerate() {
                let Some(texture) = forms.bound_texture(entry.resource) else { continue };
                let (address, format) = ([slot, entry.binding], forms[texture].format.wgpu());
                let used = match pipeline {
                    GroupSource::Compute(id) if storage[forms[id].compute.module].only_writes(address) => {
                        Use::Write
                    }
                    _ if stores(forms, storage, pipeline, address, format).is_empty() => Use::Read,
                    _ => Use::Change,
                };
                bindings.push(Binding { texture, used, entry: (*group, index) });
            }
        }
    }
    bindings
}
