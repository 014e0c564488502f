//! All the GPU objects of a running program.

use super::bands::Bands;
use super::bindings::Bindings;
use super::pipelines::Pipelines;
use super::resources::Resources;
use crate::program::Uniform;

pub struct Objects {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
    pub resources: Resources,
    pub bindings: Bindings,
    pub bands: Bands,
}

impl Objects {
    pub fn write_uniform(&self, place: &Uniform, value: &[f64]) {
        let buffer = self.resources.buffers[place.buffer].first();
        self.queue.write_buffer(buffer, place.offset.into(), &place.encode(value));
    }
}
