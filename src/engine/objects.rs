//! All the GPU objects of a running program.

use super::bindings::Bindings;
use super::pipelines::Pipelines;
use super::resources::Resources;

pub struct Objects {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
    pub resources: Resources,
    pub bindings: Bindings,
}
