//! The parts of a built program that are slow to make and never change, for a later version of it to use again.

use super::host::Texels;
use super::pipelines::Pipelines;
use crate::program::{Forms, Id, Image, Matching, Program, Table};

/// It holds none of the program's buffers or textures, and can be sent to another thread.
#[derive(Clone)]
pub struct Salvage {
    pub(super) program: Program,
    pub(super) device: wgpu::Device,
    pub(super) pipelines: Pipelines,
    pub(super) texels: Table<Image, Texels>,
}

/// A [`Salvage`], as it bears on the program that is being built.
pub struct Reusable<'a>(Option<(&'a Salvage, Matching)>);

impl<'a> Reusable<'a> {
    pub fn new(salvage: Option<&'a Salvage>, device: &wgpu::Device, forms: &Forms) -> Self {
        let salvage = salvage.filter(|salvage| salvage.device == *device);
        Self(salvage.map(|salvage| (salvage, Matching::new(salvage.program.forms(), forms))))
    }

    pub fn pipelines(&self) -> Option<(&'a Pipelines, &Matching)> {
        self.0.as_ref().map(|(salvage, matching)| (&salvage.pipelines, matching))
    }

    /// What an image was decoded to, if it is unchanged.
    pub fn texels(&self, image: Id<Image>) -> Option<&'a Texels> {
        let (salvage, matching) = self.0.as_ref()?;
        Some(&salvage.texels[matching.unchanged(image)?])
    }
}
