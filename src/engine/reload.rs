//! Replaces a running program with an edited version of it, and keeps its state.
//!
//! There are two steps, so that the slow one can run on another thread while the old program plays on. A new engine
//! is built, with the [`BuildCache`] of an earlier one. Then it inherits the buffers, the
//! textures and the history of the one that is running.

use super::bands::Bands;
use super::bindings::Bindings;
use super::builder::Builder;
use super::cache::BuildCache;
use super::error::scoped;
use super::resources::copy_common_texels;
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
    /// image, then all start afresh. Returns whether they were kept. Either way, inputs keep the host's
    /// textures, and the host must set its own uniforms again.
    pub fn reload(&mut self, program: &Program) -> Result<bool, EngineError> {
        let device = &self.objects.device;
        let queue = &self.objects.queue;
        let mut next =
            Self::build(device, queue, program, self.size, self.options, Some(&self.build_cache()))?;
        let is_kept = next.inherit(self)?;
        *self = next;
        Ok(is_kept)
    }

    pub(crate) fn build_cache(&self) -> BuildCache {
        BuildCache {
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
        // A frame that the host selected stays selected, if the new version has one of its name.
        if let Some(selected) = old.frame
            && selected.index() > 0
        {
            self.frame = edit.new_frame_for(selected).or(self.frame);
        }
        if self.objects.device != old.objects.device {
            return Ok(false);
        }
        self.inherit_inputs(old)?;
        let fits = program.check_size(old.size, self.options.memory_budget).is_ok();
        if !fits || !edit.keeps_state() {
            return Ok(false);
        }
        let device = &old.objects.device;
        let queue = &old.objects.queue;
        let builder = Builder { device, queue, forms: edit.new };
        let theirs = &old.objects.resources;
        let mut resources = if self.size == old.size {
            self.objects.resources.clone()
        } else {
            self.objects.resources.resized(builder, old.size)?
        };

        let mut writes = Vec::new();
        let values_before = starting_values(edit.old);
        let values = starting_values(edit.new);
        for (id, buffer) in edit.new.buffers.entries() {
            let Some(old_id) = edit.matching.unchanged(id) else { continue };
            // A fresh buffer has the new starting values already, and none of the old.
            if holds_state(buffer) || values[id] == values_before[old_id] {
                resources.buffers[id] = theirs.buffers[old_id].clone();
                let changed = values[id].iter().filter(|value| !values_before[old_id].contains(value));
                writes.extend(changed.map(|value| (id, value)));
            }
        }
        let mut copies = Vec::new();
        for id in edit.new.textures.ids() {
            match (edit.matching.unchanged(id), edit.matching.same_name(id)) {
                (Some(old_id), _) => resources.textures[id] = theirs.textures[old_id].clone(),
                (None, Some(old_id)) => {
                    let first = u64::from(old.history.swaps[old_id]);
                    let instances = (first..).zip(resources.textures[id].instances());
                    copies.extend(instances.map(|(turn, to)| (theirs.textures[old_id].at(turn), to.clone())));
                }
                (None, None) => {}
            }
        }
        let bindings = Bindings::build(builder, &self.objects.pipelines, &resources)?;
        let bands = Bands::new(builder, &self.objects.pipelines, old.size, self.options.memory_budget)?;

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
        self.objects.resources = resources;
        self.objects.bindings = bindings;
        self.objects.bands = bands;
        self.size = old.size;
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
        let is_harmless = |id: FormId, old_id: FormId| match id.kind {
            Kind::Data | Kind::Image | Kind::WasmCall => false,
            Kind::Buffer => !holds_state(&self.new.buffers[id.typed()]),
            Kind::Texture => {
                // A pass graph works these out from what its shaders read.
                let old = &self.old.textures[old_id.typed()];
                let new = &self.new.textures[id.typed()];
                *new == Texture { usage: new.usage, feedback: new.feedback, ..old.clone() }
            }
            // If there is no simulation to lose, restart, so that an edited pass that runs once runs again.
            Kind::Sequence => is_stateful || self.new.sequences[id.typed()].when == When::Always,
            _ => true,
        };
        let mut changed = self.new.ids().filter(|id| self.matching.unchanged_form(*id).is_none());
        changed.all(|id| self.matching.same_name_form(id).is_none_or(|old_id| is_harmless(id, old_id)))
    }

    /// Whether the old version's WASM instances serve the new one, whose calls have the same numbers.
    fn keeps_wasm(&self) -> bool {
        self.new.wasm_calls.len() == self.old.wasm_calls.len()
            && self.new.wasm_calls.ids().all(|id| self.matching.unchanged(id) == Some(id))
    }

    fn new_frame_for(&self, old: Id<Frame>) -> Option<Id<Frame>> {
        let mut own = self.new.frames.ids().filter(|id| self.new.layer_of(*id).is_none());
        own.find(|id| self.matching.same_name(*id) == Some(old))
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
    /// A viewer may have moved a control. If the setting stops being one, this differs, so the value is written again.
    is_control: bool,
    /// Keys leave their last value behind, so the same goes for one that loses them.
    is_keyed: bool,
}

fn starting_values(forms: &Forms) -> Table<Buffer, Vec<StartingValue>> {
    let mut values = forms.buffers.map(|_| Vec::new());
    for setting in &forms.settings {
        for place in forms.places_of(&setting.name) {
            let offset = place.offset;
            let bytes = place.encode(&setting.value);
            values[place.buffer].push(StartingValue {
                offset,
                bytes,
                is_control: setting.is_control(),
                is_keyed: setting.is_keyed(),
            });
        }
    }
    values
}
