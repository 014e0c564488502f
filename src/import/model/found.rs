//! The materials that were found in a model, with the images that can be used and warnings about the others.

use std::collections::BTreeMap;

use super::material::Material;
use crate::images::{self, Colors};

#[derive(Default)]
pub struct Found {
    /// By their numbers in the model.
    pub materials: BTreeMap<usize, Material>,
    /// The name of each image that has been copied beside the document.
    pub image_files: BTreeMap<usize, String>,
    pub warnings: Vec<String>,
}

impl Found {
    /// Calls `check` once for each image. If it fails, its message becomes a warning, and no material uses the image.
    pub fn keep_images(&mut self, mut check: impl FnMut(usize) -> Result<(), String>) {
        let mut checked = BTreeMap::new();
        for slot in self.materials.values_mut().flat_map(|material| &mut material.maps) {
            let Some(map) = slot else { continue };
            let is_usable = *checked.entry(map.image).or_insert_with(|| match check(map.image) {
                Ok(()) => true,
                Err(warning) => {
                    self.warnings.push(warning);
                    false
                }
            });
            if !is_usable {
                *slot = None;
            }
        }
    }
}

/// An image file with no metadata or colour profile, or why the compiler would refuse it.
pub fn prepare_image(file: &[u8]) -> Result<Vec<u8>, String> {
    let (prepared, _) = images::prepare(file, Colors::Ignore)?;
    images::image_size(&prepared)?;
    Ok(prepared)
}
