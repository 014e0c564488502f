//! All that is known of a model by the time that its document is built.

use std::collections::{BTreeMap, BTreeSet};

use super::framing::Framing;
use super::material::{Map, Material, Sampler, Slot};
use super::needs::Needs;

pub struct Scene<'a> {
    /// The paths of the model and of the lighting's WGSL, from the document.
    pub model: &'a str,
    pub lighting: &'a str,
    /// The file of each image, for a model that does not hold its own.
    pub image_files: &'a BTreeMap<usize, String>,
    /// The materials that are in use, by their numbers in the model.
    pub materials: &'a BTreeMap<usize, Material>,
    pub needs: Needs,
    pub framing: Framing,
}

impl Scene<'_> {
    /// What each material has in each slot that the shader reads.
    pub fn maps(&self) -> impl Iterator<Item = (Slot, Option<&Map>)> {
        self.materials
            .values()
            .flat_map(|material| self.needs.slots.iter().map(|slot| (*slot, material.map(*slot))))
    }

    /// The distinct samplers, sorted.
    pub fn samplers(&self) -> Vec<Sampler> {
        Vec::from_iter(BTreeSet::from_iter(self.maps().filter_map(|(_, map)| Some(map?.sampler))))
    }

    /// The numbers of the images in the slots that `is_wanted` accepts.
    pub fn images(&self, is_wanted: impl Fn(Slot) -> bool) -> BTreeSet<usize> {
        self.maps().filter(|(slot, _)| is_wanted(*slot)).filter_map(|(_, map)| Some(map?.image)).collect()
    }
}
