//! Takes back a draw, so that the same step of a simulation can be seen at several moments.

use super::history::History;
use super::{Engine, EngineError, scoped};
use crate::program::{Buffer, BufferUsage, Invalid, Program, Texture, TextureUsage};

/// An engine's state between two draws.
pub struct Checkpoint {
    history: History,
    spares: Spares,
}

/// Each resource that a draw may change, and a spare that holds its contents.
#[derive(Default)]
struct Spares {
    buffers: Vec<[wgpu::Buffer; 2]>,
    textures: Vec<[wgpu::Texture; 2]>,
}

fn buffer_may_change(buffer: &Buffer) -> bool {
    let has = |usage| buffer.usage.has(usage);
    (has(BufferUsage::Storage) || has(BufferUsage::CopyDst)) && !has(BufferUsage::MapRead)
}

fn texture_may_change(texture: &Texture) -> bool {
    let writes = [TextureUsage::RenderAttachment, TextureUsage::StorageBinding, TextureUsage::CopyDst];
    writes.into_iter().any(|usage| texture.usage.has(usage))
}

impl Program {
    /// This program with the usages that a [`Checkpoint`] needs. `None` if it calls WASM as it draws, since a
    /// module's state cannot be read.
    pub(crate) fn rewindable(&self) -> Result<Option<Self>, Invalid> {
        let mut forms = self.forms().clone();
        if !forms.wasm_calls.is_empty() {
            return Ok(None);
        }
        for buffer in forms.buffers.iter_mut().filter(|buffer| buffer_may_change(buffer)) {
            buffer.usage.set(BufferUsage::CopySrc, true);
            buffer.usage.set(BufferUsage::CopyDst, true);
        }
        for texture in forms.textures.iter_mut().filter(|texture| texture_may_change(texture)) {
            texture.usage.set(TextureUsage::CopySrc, true);
            texture.usage.set(TextureUsage::CopyDst, true);
        }
        Self::verify(forms).map(Some)
    }
}

impl Engine {
    /// The present state. The program must be [`Program::rewindable`].
    pub(crate) fn checkpoint(&self) -> Result<Checkpoint, EngineError> {
        // What runs only once may read what it writes, even in a program whose draws cannot see each other.
        let needs_spares = self.is_stateful() || self.next_draw() == 0;
        let spares =
            scoped(&self.objects.device, || if needs_spares { self.spares() } else { Spares::default() });
        let spares = spares.map_err(|_| EngineError::OutOfMemory)?;
        self.copy_state(&spares, [0, 1]);
        Ok(Checkpoint { history: self.history.clone(), spares })
    }

    /// Goes back to `checkpoint`. The canvas must have kept its size since.
    pub(crate) fn rewind(&mut self, checkpoint: &Checkpoint) {
        self.history.clone_from(&checkpoint.history);
        self.copy_state(&checkpoint.spares, [1, 0]);
    }

    fn copy_state(&self, spares: &Spares, [from, to]: [usize; 2]) {
        let mut encoder = self.objects.device.create_command_encoder(&Default::default());
        for pair in &spares.buffers {
            encoder.copy_buffer_to_buffer(&pair[from], 0, &pair[to], 0, pair[from].size() & !3);
        }
        for pair in &spares.textures {
            for mip_level in 0..pair[from].mip_level_count() {
                let level =
                    |end: usize| wgpu::TexelCopyTextureInfo { mip_level, ..pair[end].as_image_copy() };
                let extent = pair[from].size().mip_level_size(mip_level, pair[from].dimension());
                encoder.copy_texture_to_texture(level(from), level(to), extent);
            }
        }
        self.objects.queue.submit([encoder.finish()]);
    }

    fn spares(&self) -> Spares {
        let (forms, device, resources) =
            (self.program.forms(), &self.objects.device, &self.objects.resources);
        let buffers = forms.buffers.entries().filter(|(_, form)| buffer_may_change(form));
        let buffers = buffers.flat_map(|(id, _)| resources.buffers[id].instances()).map(|buffer| {
            let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
            let spare =
                wgpu::BufferDescriptor { label: None, size: buffer.size(), usage, mapped_at_creation: false };
            [buffer.clone(), device.create_buffer(&spare)]
        });
        let textures = forms.textures.entries().filter(|(_, form)| texture_may_change(form));
        let textures = textures.flat_map(|(id, _)| resources.textures[id].instances()).map(|view| {
            let texture = view.texture();
            let spare = device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: texture.size(),
                mip_level_count: texture.mip_level_count(),
                sample_count: texture.sample_count(),
                dimension: texture.dimension(),
                format: texture.format(),
                usage: texture.usage(),
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            [texture.clone(), spare]
        });
        Spares { buffers: buffers.collect(), textures: textures.collect() }
    }
}
