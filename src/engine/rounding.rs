//! Rounds textures to the values of a coarser format, between the passes of a draw.
//!
//! A deep capture gives a simulation's textures more bits, so that its picture has them. Rounding them before they are
//! used again keeps the simulation on the course that it takes in a window.

use std::collections::HashMap;

use super::painter::Painting;
#[cfg(feature = "capture")]
use super::{Engine, painter::Subject};
use crate::program::{Id, Task, Texture};

/// A texture to round, by a copy to another and back. Both have one layer, one mip level and one sample.
#[cfg(feature = "capture")]
pub struct Rounding {
    pub texture: Id<Texture>,
    /// It differs from `texture` only in its format.
    pub coarse: Id<Texture>,
    /// The passes that it is rounded before.
    pub passes: Vec<Task>,
}

#[derive(Default)]
pub struct Rounder {
    before: HashMap<Task, Vec<Id<Texture>>>,
    copies: HashMap<Id<Texture>, Vec<Painting>>,
}

impl Rounder {
    /// The copies that must run before `pass`, in order.
    pub fn before(&self, pass: Task) -> impl Iterator<Item = &Painting> {
        self.before.get(&pass).into_iter().flatten().flat_map(|texture| &self.copies[texture])
    }
}

#[cfg(feature = "capture")]
impl Engine {
    /// Rounds a texture in every later draw. The engine must keep its size from now on.
    pub(crate) fn add_rounding(&mut self, Rounding { texture, coarse, passes }: Rounding) {
        let objects = &self.objects;
        let copy = |from: &wgpu::TextureView, to: &wgpu::TextureView| {
            objects.pipelines.painter.painting(&objects.device, Subject::Copy, Some(from), to.texture())
        };
        let [fine, coarse] = [texture, coarse].map(|id| objects.resources.textures[id].instances());
        let copies =
            fine.iter().zip(coarse).flat_map(|(fine, coarse)| [copy(fine, coarse), copy(coarse, fine)]);
        self.rounder.copies.insert(texture, copies.collect());
        for pass in passes {
            self.rounder.before.entry(pass).or_default().push(texture);
        }
    }
}
