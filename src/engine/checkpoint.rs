//! Undoes a draw, so that the same step of a simulation can be seen at several moments.

use std::collections::HashSet;

use super::history::History;
use super::{Engine, EngineError, scoped};
use crate::program::{
    Buffer, BufferUsage, FormId, Forms, Id, Invalid, Program, RenderPass, Size, Texture, TextureUsage,
};

/// The positions in each pair of [`Copies`].
const ORIGINAL: usize = 0;
const COPY: usize = 1;

/// An engine's state between two draws.
pub struct Checkpoint {
    history: History,
    copies: Copies,
}

/// Each resource that a draw may leave changed for the next, and a copy of its contents.
#[derive(Default)]
struct Copies {
    buffers: Vec<[wgpu::Buffer; 2]>,
    textures: Vec<[wgpu::Texture; 2]>,
}

impl Checkpoint {
    /// Encodes the copies that put the engine's buffers and textures back. [`Engine::rewind`] does the rest.
    pub fn restore(&self, encoder: &mut wgpu::CommandEncoder) {
        self.copies.copy(encoder, COPY, ORIGINAL);
    }
}

impl Copies {
    fn copy(&self, encoder: &mut wgpu::CommandEncoder, from: usize, to: usize) {
        for pair in &self.buffers {
            encoder.copy_buffer_to_buffer(&pair[from], 0, &pair[to], 0, pair[from].size() & !3);
        }
        for pair in &self.textures {
            for mip_level in 0..pair[from].mip_level_count() {
                let level =
                    |end: usize| wgpu::TexelCopyTextureInfo { mip_level, ..pair[end].as_image_copy() };
                let extent = pair[from].size().mip_level_size(mip_level, pair[from].dimension());
                encoder.copy_texture_to_texture(level(from), level(to), extent);
            }
        }
    }
}

fn buffer_may_change(buffer: &Buffer) -> bool {
    let has = |usage| buffer.usage.has(usage);
    (has(BufferUsage::Storage) || has(BufferUsage::CopyDst)) && !has(BufferUsage::MapRead)
}

/// The textures that a draw may change, and that a later pass may read.
fn changing_textures(forms: &Forms) -> Vec<Id<Texture>> {
    let loaded = forms.render_passes.iter().flat_map(RenderPass::loaded_surfaces);
    let loaded: HashSet<_> = loaded.filter_map(|surface| forms.texture_of(surface)).collect();
    let is_changing = |(id, texture): &(Id<Texture>, &Texture)| {
        use TextureUsage::{CopyDst, CopySrc, RenderAttachment, StorageBinding, TextureBinding};
        let has_any = |usages: [_; 3]| usages.into_iter().any(|usage| texture.usage.has(usage));
        // An input is filled once, and the picture of a layer is drawn afresh before anything reads it.
        let is_players = texture.input || forms.layers.iter().any(|layer| layer.picture == *id);
        !is_players
            && has_any([RenderAttachment, StorageBinding, CopyDst])
            && (has_any([TextureBinding, StorageBinding, CopySrc]) || loaded.contains(id))
    };
    forms.textures.entries().filter(is_changing).map(|(id, _)| id).collect()
}

impl Program {
    /// The bytes in the copies of a [`Checkpoint`], on a canvas of that size.
    pub(crate) fn checkpoint_bytes(&self, canvas: Size) -> u64 {
        let forms = self.forms();
        let buffers = forms.buffers.entries().filter(|(_, buffer)| buffer_may_change(buffer));
        let mut saved: HashSet<FormId> = buffers.map(|(id, _)| id.into()).collect();
        saved.extend(changing_textures(forms).into_iter().map(FormId::from));
        forms.memory(canvas).filter(|(form, _)| saved.contains(form)).map(|(_, bytes)| bytes).sum()
    }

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
        for id in changing_textures(&forms) {
            forms[id].usage.set(TextureUsage::CopySrc, true);
            forms[id].usage.set(TextureUsage::CopyDst, true);
        }
        Self::verify(forms).map(Some)
    }
}

impl Engine {
    /// The present state, in the copies of an `earlier` checkpoint if there is one. The program must be
    /// [`Program::rewindable`], and the canvas must keep its size.
    pub(crate) fn checkpoint(&self, earlier: Option<Checkpoint>) -> Result<Checkpoint, EngineError> {
        let device = &self.objects.device;
        let history = self.history.clone();
        // A stateless program needs no copies, except while a step that runs once is still to come, since that may
        // read what it writes.
        let is_waiting = self.frame.is_some_and(|frame| history.is_waiting(self.program.forms(), frame));
        if !self.is_stateful() && self.next_draw() > 0 && !is_waiting {
            return Ok(Checkpoint { history, copies: Copies::default() });
        }
        let copies = match earlier {
            Some(earlier) => earlier.copies,
            None => scoped(device, || self.copies()).map_err(|_| EngineError::OutOfMemory)?,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        copies.copy(&mut encoder, ORIGINAL, COPY);
        self.objects.queue.submit([encoder.finish()]);
        Ok(Checkpoint { history, copies })
    }

    /// Goes back to `checkpoint`, after a draw that ended with [`Checkpoint::restore`].
    pub(crate) fn rewind(&mut self, checkpoint: &Checkpoint) {
        self.history.clone_from(&checkpoint.history);
        // The draw that is undone may have left a picture in a layer or a pass that had none.
        self.history.is_inside.fill(true);
        self.history.layers.iter_mut().for_each(|layer| layer.is_showing = true);
    }

    fn copies(&self) -> Copies {
        let forms = self.program.forms();
        let device = &self.objects.device;
        let resources = &self.objects.resources;
        let buffers = forms.buffers.entries().filter(|(_, form)| buffer_may_change(form));
        let buffers = buffers.flat_map(|(id, _)| resources.buffers[id].instances()).map(|buffer| {
            let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
            let spare =
                wgpu::BufferDescriptor { label: None, size: buffer.size(), usage, mapped_at_creation: false };
            [buffer.clone(), device.create_buffer(&spare)]
        });
        let textures = changing_textures(forms).into_iter();
        let textures = textures.flat_map(|id| resources.textures[id].instances()).map(|view| {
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
        Copies { buffers: buffers.collect(), textures: textures.collect() }
    }
}
