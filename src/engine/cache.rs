//! Caches a program's pipelines and decoded images, so that an edited version of it need not make them again.

use super::host::Texels;
use super::pipelines::Pipelines;
use crate::program::{Forms, Id, Image, Matching, Program, Table};

/// It holds none of the program's buffers or textures, and can be sent to another thread.
#[derive(Clone)]
pub struct BuildCache {
    pub(super) program: Program,
    pub(super) device: wgpu::Device,
    pub(super) pipelines: Pipelines,
    pub(super) texels: Table<Image, Texels>,
}

/// A [`BuildCache`], with its forms matched to those of the program that is being built.
pub struct Reusable<'a>(Option<(&'a BuildCache, Matching)>);

impl<'a> Reusable<'a> {
    pub fn new(cache: Option<&'a BuildCache>, device: &wgpu::Device, forms: &Forms) -> Self {
        let cache = cache.filter(|cache| cache.device == *device);
        Self(cache.map(|cache| (cache, Matching::new(cache.program.forms(), forms))))
    }

    pub fn pipelines(&self) -> Option<(&'a Pipelines, &Matching)> {
        self.0.as_ref().map(|(cache, matching)| (&cache.pipelines, matching))
    }

    /// What an image was decoded to, if it is unchanged.
    pub fn texels(&self, image: Id<Image>) -> Option<&'a Texels> {
        let (cache, matching) = self.0.as_ref()?;
        Some(&cache.texels[matching.unchanged(image)?])
    }
}
