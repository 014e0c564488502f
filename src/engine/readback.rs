//! Reads buffers and query results back to the host.

use std::time::Duration;

use wgpu::BufferUsages as Usages;

use super::error::{reason, scoped};
use super::{Engine, EngineError, gpu};

/// How long a read waits for the draws before it.
const READ_TIMEOUT: Duration = Duration::from_secs(100);

impl Engine {
    /// The bytes of a buffer with `map-read` or `copy-src` usage, once the draws so far are done.
    pub fn read_buffer(&self, name: &str) -> Result<Vec<u8>, EngineError> {
        let id = self.find(&self.program.forms().buffers, name)?;
        let buffer = self.objects.resources.buffers[id].first();
        if buffer.usage().intersects(Usages::MAP_READ | Usages::COPY_SRC) {
            self.read(buffer)
        } else {
            let buffer = self.program.forms().describe(id);
            Err(EngineError::Request(format!("{buffer} needs the usage `map-read` or `copy-src` to be read")))
        }
    }

    /// The results in a query set, once the draws so far are done. An occlusion query gives 0 if no sample
    /// passed; a timestamp counts ticks of [`wgpu::Queue::get_timestamp_period`].
    pub fn read_queries(&self, name: &str) -> Result<Vec<u64>, EngineError> {
        let forms = self.program.forms();
        let id = self.find(&forms.query_sets, name)?;
        self.resolve(&self.objects.resources.query_sets[id], forms[id].count)
    }

    /// The first `count` results in a query set.
    pub(super) fn resolve(&self, set: &wgpu::QuerySet, count: u32) -> Result<Vec<u64>, EngineError> {
        let usage = Usages::QUERY_RESOLVE | Usages::COPY_SRC;
        let resolved = self.fill(u64::from(count) * 8, usage, |encoder, buffer| {
            encoder.resolve_query_set(set, 0..count, buffer, 0);
        })?;
        Ok(self.read(&resolved)?.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }

    /// A new buffer, with `commands` submitted to fill it.
    fn fill(
        &self,
        size: u64,
        usage: Usages,
        commands: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<wgpu::Buffer, EngineError> {
        let device = &self.objects.device;
        let filled = scoped(device, || {
            let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            let buffer = device.create_buffer(&descriptor);
            let mut encoder = device.create_command_encoder(&Default::default());
            commands(&mut encoder, &buffer);
            self.objects.queue.submit([encoder.finish()]);
            buffer
        });
        filled.map_err(|error| EngineError::Request(reason(&error)))
    }

    /// All the whole words of `buffer`.
    pub(super) fn read(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>, EngineError> {
        let size = buffer.size() & !3;
        if !buffer.usage().contains(Usages::MAP_READ) {
            let copy = |encoder: &mut wgpu::CommandEncoder, to: &_| {
                encoder.copy_buffer_to_buffer(buffer, 0, to, 0, size)
            };
            return self.read(&self.fill(size, Usages::MAP_READ | Usages::COPY_DST, copy)?);
        }
        let submission = self.objects.queue.submit([]);
        buffer.map_async(wgpu::MapMode::Read, ..size, drop);
        gpu::wait(
            &self.objects.device,
            submission,
            READ_TIMEOUT,
            self.history.clock.next_draw.saturating_sub(1),
        )?;
        let bytes = buffer.get_mapped_range(..size).map(|view| view.to_vec());
        buffer.unmap();
        bytes.map_err(|error| EngineError::DeviceLost(error.to_string()))
    }
}
