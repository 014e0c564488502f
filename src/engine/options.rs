//! A host's choices for an engine.

use super::Shading;
use crate::limits;

/// What [`Engine::with_options`](super::Engine::with_options) takes. Start from the default, and set fields.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EngineOptions {
    /// The most bytes of buffers and textures, now and after a resize.
    pub memory_budget: u64,
    /// How passes that cover their target are run. For [`Shading::Compute`] to take a pass that has
    /// derivatives or implicit mip levels, the device needs [`wgpu::Features::SUBGROUP`].
    pub shading: Shading,
}

impl Default for EngineOptions {
    fn default() -> Self {
        Self { memory_budget: limits::GPU_MEMORY, shading: Shading::default() }
    }
}
