//! Keeps a simulation on the course that it takes in a window, though its textures have more bits.
//!
//! Each such texture gets a *coarse copy* in its old format. Before a pass that moves the simulation on, the engine
//! rounds the texture by way of that copy, and the pass reads the copy. Rounding alone would not do, since an adapter
//! may filter each format with another precision. Later passes read the texture itself, with all its bits.

use std::collections::{HashMap, HashSet};

use super::state::{self, Use};
use super::storage::Shaders;
use crate::engine::Rounding;
use crate::program::{
    Action, Forms, Frame, Group, Id, Resource, Size, SwapTexture, Task, Texture, TextureDimension,
    TextureUsage, View,
};

pub struct Simulation<'a> {
    forms: &'a Forms,
    storage: &'a Shaders,
    /// For each texture, the passes that use it while their draw has yet to write some state.
    passes: HashMap<Id<Texture>, HashSet<Task>>,
    used_by_layers: HashSet<Id<Texture>>,
}

impl<'a> Simulation<'a> {
    pub fn new(forms: &'a Forms, storage: &'a Shaders, state: &HashSet<Id<Texture>>) -> Self {
        let (mut passes, mut used_by_layers) = (HashMap::<_, HashSet<_>>::new(), HashSet::new());
        let writes_state =
            |(texture, used): &(Id<Texture>, Use)| *used != Use::Read && state.contains(texture);
        for (id, frame) in forms.frames.entries() {
            let mut is_leading = false;
            for task in tasks(forms, frame).into_iter().rev() {
                let uses = state::uses(forms, storage, task);
                is_leading |= uses.iter().any(writes_state);
                for (texture, _) in uses {
                    if forms.layer_of(id).is_some() {
                        used_by_layers.insert(texture);
                    } else if is_leading && !matches!(task, Task::Queue(_)) {
                        passes.entry(texture).or_default().insert(task);
                    }
                }
            }
        }
        Self { forms, storage, passes, used_by_layers }
    }

    /// Whether a texture has one array layer, one mip level and one sample, and is the program's alone.
    pub fn can_round(&self, id: Id<Texture>) -> bool {
        let texture = &self.forms[id];
        texture.dimension == TextureDimension::D2
            && self.forms.extent(texture, Size::new(1, 1)).depth == 1
            && !texture.has_levels()
            && texture.sample_count == 1
            && !self.used_by_layers.contains(&id)
    }

    /// Gives `texture` its coarse copy in `deep`, if the simulation uses it.
    pub fn add_coarse_copy(&self, deep: &mut Forms, texture: Id<Texture>) -> Option<Rounding> {
        let (forms, mut passes) = (self.forms, self.passes.get(&texture)?.clone());
        let coarse =
            deep.textures.add(Texture { name: String::new(), input: false, ..forms[texture].clone() });
        for id in [texture, coarse] {
            deep[id].usage.set(TextureUsage::RenderAttachment, true);
            deep[id].usage.set(TextureUsage::TextureBinding, true);
        }
        let swap = |texture| Action::SwapTexture(SwapTexture { texture });
        for queue in deep.queues.iter_mut() {
            let swaps = queue.actions.iter().filter(|action| **action == swap(texture)).count();
            queue.actions.extend(std::iter::repeat_n(swap(coarse), swaps));
        }

        let reads: HashSet<_> = passes.iter().flat_map(|pass| self.reads(*pass, texture)).collect();
        for &(group, index) in &reads {
            deep[group].entries[index].resource = match forms[group].entries[index].resource {
                Resource::View(view) => Resource::View(deep.views.add(View {
                    name: String::new(),
                    texture: coarse,
                    ..forms[view].clone()
                })),
                _ => Resource::Texture(coarse),
            };
        }
        // A later pass that shares one of those groups reads the copy too, which must then be fresh.
        let all_tasks = forms.frames.iter().flat_map(|frame| tasks(forms, frame));
        passes
            .extend(all_tasks.filter(|task| self.reads(*task, texture).iter().any(|it| reads.contains(it))));
        Some(Rounding { texture, coarse, passes: Vec::from_iter(passes) })
    }

    /// The group and the index of each entry through which `task` only reads `texture`.
    fn reads(&self, task: Task, texture: Id<Texture>) -> Vec<(Id<Group>, usize)> {
        let bindings = state::bindings(self.forms, self.storage, task).into_iter();
        bindings.filter(|it| it.texture == texture && it.used == Use::Read).map(|it| it.entry).collect()
    }
}

/// All that a frame may run, in order.
fn tasks(forms: &Forms, frame: &Frame) -> Vec<Task> {
    frame.all_steps().flat_map(|step| forms.possible_tasks(step)).collect()
}
