//! Replaces a running program with an edited version of it, and keeps its state.
//!
//! There are two steps, so that the slow one can run on another thread while the old program plays on. A new engine
//! is built, with the [`Salvage`] of an earlier one. Then it inherits the buffers, the
//! textures and the history of the one that is running.

use super::bindings::Bindings;
use super::builder::Builder;
use super::error::scoped;
use super::resources::copy_common_texels;
use super::salvage::Salvage;
use super::{Engine, EngineError};
use crate::program::{
    Buffer, BufferUsage, FormId, Forms, Frame, Id, Kind, Matching, Program, Table, Texture, When,
};

impl Engine {
    /// Runs `program`, an edited version of the present one, from now on. Only the pipelines that have changed are
    /// built. On failure the engine stays as it was.
    ///
    /// Buffers, textures and the draw's number are kept, so a simulation runs on, and starting values that have
    /// changed are set. But if the edit has reshaped a storage buffer or a texture, or has changed data or an
    /// image, then all start afresh. Returns whether they were kept. Either way, set the host's own uniforms again.
    pub fn reload(&mut self, program: &Program) -> Result<bool, EngineError> {
        let (device, queue) = (&self.objects.device, &self.objects.queue);
        let mut next =
            Self::build(device, queue, program, self.size, self.memory_budget, Some(&self.salvage()))?;
        let is_kept = next.inherit(self)?;
        *self = next;
        Ok(is_kept)
    }

    pub(crate) fn salvage(&self) -> Salvage {
        Salvage {
            program: self.program.clone(),
            device: self.objects.device.clone(),
            pipelines: self.objects.pipelines.clone(),
            texels: self.host.texels.clone(),
        }
    }

    /// Makes this engine, which has not drawn, carry on from `old` at its size, and returns whether it can.
    /// The two then share their buffers and textures.
    pub(crate) fn inherit(&mut self, old: &mut Self) -> Result<bool, EngineError> {
        let program = self.program.clone();
        let edit = Edit::new(old.program.forms(), program.forms());
        self.frame =
            old.frame.filter(|frame| frame.index() > 0).and_then(|old| edit.heir_of(old)).or(self.frame);
        let fits = program.check_size(old.size, self.memory_budget).is_ok();
        if self.objects.device != old.objects.device || !fits || !edit.keeps_state() {
            return Ok(false);
        }
        let (device, queue) = (&old.objects.device, &old.objects.queue);
        let (builder, theirs) = (Builder { device, queue, forms: edit.new }, &old.objects.resources);
        let mut resources = if self.size == old.size {
            self.objects.resources.clone()
        } else {
            self.objects.resources.resized(builder, old.size)?
        };

        let mut writes = Vec::new();
        let (values_before, values) = (starting_values(edit.old), starting_values(edit.new));
        for (id, buffer) in edit.new.buffers.entries() {
            let Some(twin) = edit.matching.unchanged(id) else { continue };
            // A fresh buffer has the new starting values already, and none of the old.
            if holds_state(buffer) || values[id] == values_before[twin] {
                resources.buffers[id] = theirs.buffers[twin].clone();
                let changed = values[id].iter().filter(|value| !values_before[twin].contains(value));
                writes.extend(changed.map(|value| (id, value)));
            }
        }
        let mut copies = Vec::new();
        for id in edit.new.textures.ids() {
            match (edit.matching.unchanged(id), edit.matching.namesake(id)) {
                (Some(twin), _) => resources.textures[id] = theirs.textures[twin].clone(),
                (None, Some(twin)) => {
                    let first = u64::from(old.history.swaps[twin]);
                    let instances = (first..).zip(resources.textures[id].instances());
                    copies.extend(instances.map(|(turn, to)| (theirs.textures[twin].at(turn), to.clone())));
                }
                (None, None) => {}
            }
        }
        let bindings = Bindings::build(builder, &self.objects.pipelines, &resources)?;

        let copy = || {
            let mut encoder = device.create_command_encoder(&Default::default());
            for (from, to) in copies.iter().map(|(from, to)| (from.texture(), to.texture())) {
                if from.usage().contains(wgpu::TextureUsages::COPY_SRC)
                    && to.usage().contains(wgpu::TextureUsages::COPY_DST)
                {
                    copy_common_texels(&mut encoder, from, to);
                }
            }
            queue.submit([encoder.finish()]);
        };
        scoped(device, copy).map_err(|_| EngineError::OutOfMemory)?;
        for (id, value) in writes {
            queue.write_buffer(resources.buffers[id].first(), value.offset.into(), &value.bytes);
        }
        (self.objects.resources, self.objects.bindings, self.size) = (resources, bindings, old.size);
        self.history.inherit(&old.history, edit.new, &edit.matching);
        if edit.keeps_wasm() {
            std::mem::swap(&mut self.host.wasm, &mut old.host.wasm);
        }
        Ok(true)
    }
}

/// Two versions of a program.
struct Edit<'a> {
    old: &'a Forms,
    new: &'a Forms,
    matching: Matching,
}

impl<'a> Edit<'a> {
    fn new(old: &'a Forms, new: &'a Forms) -> Self {
        Self { old, new, matching: Matching::new(old, new) }
    }

    /// Whether what the old version has left in its buffers and textures means the same to the new one.
    fn keeps_state(&self) -> bool {
        let is_stateful = self.new.frames.iter().any(|frame| frame.stateful);
        let is_harmless = |id: FormId, twin: FormId| match id.kind {
            Kind::Data | Kind::Image | Kind::WasmCall => false,
            Kind::Buffer => !holds_state(&self.new.buffers[id.typed()]),
            Kind::Texture => {
                // A pass graph works these out from what its shaders read.
                let (old, new) = (&self.old.textures[twin.typed()], &self.new.textures[id.typed()]);
                *new == Texture { usage: new.usage, feedback: new.feedback, ..old.clone() }
            }
            // With no simulation to lose, the edit of a pass that runs once had better be seen.
            Kind::Sequence => is_stateful || self.new.sequences[id.typed()].when == When::Always,
            _ => true,
        };
        let mut changed = self.new.ids().filter(|id| self.matching.unchanged_form(*id).is_none());
        changed.all(|id| self.matching.namesake_form(id).is_none_or(|twin| is_harmless(id, twin)))
    }

    /// Whether the old version's WASM instances serve the new one, whose calls have the same numbers.
    fn keeps_wasm(&self) -> bool {
        self.new.wasm_calls.len() == self.old.wasm_calls.len()
            && self.new.wasm_calls.ids().all(|id| self.matching.unchanged(id) == Some(id))
    }

    fn heir_of(&self, old: Id<Frame>) -> Option<Id<Frame>> {
        self.new.frames.ids().find(|id| self.matching.namesake(*id) == Some(old))
    }
}

fn holds_state(buffer: &Buffer) -> bool {
    buffer.usage.has(BufferUsage::Storage)
}

/// What a setting writes to one buffer.
#[derive(PartialEq)]
struct StartingValue {
    offset: u32,
    bytes: Vec<u8>,
    /// The buffer may have a moved value in its place, which a setting that is no longer a control must undo.
    is_control: bool,
}

fn starting_values(forms: &Forms) -> Table<Buffer, Vec<StartingValue>> {
    let mut values = forms.buffers.map(|_| Vec::new());
    for setting in &forms.settings {
        for place in forms.places_of(&setting.name) {
            let (offset, bytes) = (place.offset, place.encode(&setting.value));
            values[place.buffer].push(StartingValue { offset, bytes, is_control: setting.is_control() });
        }
    }
    values
}
