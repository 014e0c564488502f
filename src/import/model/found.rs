//! The materials of a model, and what came of looking for their images.

use std::collections::BTreeMap;

use super::material::Material;
use crate::images::{self, Colors};

#[derive(Default)]
pub struct Found {
    /// By their numbers in the model.
    pub materials: BTreeMap<usize, Material>,
    /// The name of each image that is one of the `assets`.
    pub image_files: BTreeMap<usize, String>,
    pub assets: Vec<(String, Vec<u8>)>,
    pub warnings: Vec<String>,
}

impl Found {
    /// Takes out of the materials each image that `check` has a warning about.
    pub fn keep_images(&mut self, mut check: impl FnMut(usize) -> Result<(), String>) {
        let mut verdicts = BTreeMap::new();
        for slot in self.materials.values_mut().flat_map(|material| &mut material.maps) {
            let mut is_usable = |image| check(image).map_err(|warning| self.warnings.push(warning)).is_ok();
            *slot = slot.filter(|map| *verdicts.entry(map.image).or_insert_with(|| is_usable(map.image)));
        }
    }
}

/// An image file with no metadata or colour profile, or why the compiler would refuse it.
pub fn readable(file: &[u8]) -> Result<Vec<u8>, String> {
    let (prepared, _) = images::prepare(file, Colors::Ignore)?;
    images::image_size(&prepared)?;
    Ok(prepared)
}
