//! A copy of a program with small buffers, which wgpu accepts exactly when it accepts the program.
//!
//! The no-op device keeps buffers in main memory and fills them with zeros, so checking the program itself
//! would cost as much as its buffers. Here each buffer keeps only the bytes that some rule of WebGPU looks
//! at, and a long draw or copy that is in range becomes a short one. A buffer that is used out of range, or
//! in a way that this file does not know, keeps its length, so wgpu's message about it has the author's
//! numbers.

use std::collections::HashMap;

use crate::program::{
    Action, AnyDraw, BindingLayout, Buffer, BufferUsage, ComputeCommand, DrawRun, DrawState, Forms, Id, Kind,
    Program, RenderCommand, Resource, Size, StepMode, Table, offset_at,
};
use crate::wgsl;

/// Buffers that total less than this cost less to allocate than to shrink.
const WORTH_SHRINKING: u64 = 4 << 20;
/// Every alignment in WebGPU divides this, so a length that changes by a multiple of it stays as aligned.
const ALIGNMENT: u64 = 256;
/// The bytes in the longest arguments of an indirect call.
const INDIRECT_BYTES: u64 = 20;

/// `None` if the program is better checked as it is. Needs a deep stack.
pub fn of(program: &Program, canvas: Size, limits: &wgpu::Limits) -> Option<Program> {
    let forms = program.forms();
    let total = forms.buffers.iter().map(|buffer| buffer.length(canvas) * u64::from(buffer.pool));
    if total.sum::<u64>() < WORTH_SHRINKING {
        return None;
    }
    let mut small = forms.clone();
    let mut needs = Needs { forms, canvas, bytes: forms.buffers.map(|_| 0), unexplained: references(forms) };
    needs.groups(limits);
    small.queues.iter_mut().flat_map(|queue| &mut queue.actions).for_each(|action| needs.action(action));
    for (pass, small) in forms.render_passes.iter().zip(small.render_passes.iter_mut()) {
        needs.runs(pass.runs(), &mut small.commands);
    }
    for (bundle, small) in forms.bundles.iter().zip(small.bundles.iter_mut()) {
        if small.commands.is_empty() {
            small.commands.push(RenderCommand::Draw(bundle.draw.clone()));
        }
        needs.runs(bundle.runs(), &mut small.commands);
    }
    for command in forms.compute_passes.iter().flat_map(|pass| &pass.commands) {
        if let ComputeCommand::Indirect(arguments) = command {
            needs.reach(arguments.buffer, u64::from(arguments.offset) + INDIRECT_BYTES);
        }
    }
    for sequence in forms.sequences.iter() {
        sequence.counter.into_iter().for_each(|id| needs.reach(id, u64::from(sequence.counter_offset) + 4));
    }

    for (id, buffer) in forms.buffers.entries() {
        let length = buffer.length(canvas);
        // Making a buffer's contents with WASM is a check too. A file is known to fit.
        let is_computed = buffer.file.is_some() || buffer.data.is_some_and(|data| forms[data].wasm.is_some());
        let shrunk = needs.bytes[id].min(length).next_multiple_of(ALIGNMENT) + ALIGNMENT + length % ALIGNMENT;
        if shrunk < length && needs.unexplained[id] == 0 && !is_computed && length <= limits.max_buffer_size {
            small[id] = Buffer { size: shrunk.try_into().ok()?, per_pixel: 0, data: None, ..buffer.clone() };
        }
    }
    // The verifier has checked these.
    small.uniforms.clear();
    small.settings.clear();
    program.with_forms(small).ok()
}

/// How often the forms refer to each buffer.
fn references(forms: &Forms) -> Table<Buffer, usize> {
    let mut counts = forms.buffers.map(|_| 0);
    for id in forms.ids().filter(|id| id.kind > Kind::Buffer) {
        forms.value(id).each_id(&mut |kind, &mut index| {
            if kind == Kind::Buffer {
                counts[Id::new(index as usize)] += 1;
            }
        });
    }
    counts
}

struct Needs<'a> {
    forms: &'a Forms,
    canvas: Size,
    /// How much of each buffer must stay.
    bytes: Table<Buffer, u64>,
    /// The references to each buffer that have not been accounted for.
    unexplained: Table<Buffer, usize>,
}

impl Needs<'_> {
    /// Accounts for one reference to a buffer, which looks at no byte from `end` on.
    fn reach(&mut self, buffer: Id<Buffer>, end: u64) {
        self.bytes[buffer] = self.bytes[buffer].max(end);
        self.unexplained[buffer] -= 1;
    }

    fn holds(&self, buffer: Id<Buffer>, end: u64) -> bool {
        end <= self.forms[buffer].length(self.canvas)
    }

    fn groups(&mut self, limits: &wgpu::Limits) {
        let forms = self.forms;
        let least_sizes = least_binding_sizes(forms);
        let mut moves = forms.groups.map(|_| 0);
        for bound in forms.bound_groups() {
            for (group, offsets) in bound.groups.iter().zip(bound.dynamic_offsets) {
                moves[*group] = offsets.iter().copied().fold(moves[*group], u32::max);
            }
        }
        for (id, group) in forms.groups.entries() {
            for entry in &group.entries {
                let Resource::Buffer(buffer) = entry.resource else { continue };
                let start = u64::from(entry.offset);
                let rest = forms[buffer].length(self.canvas).saturating_sub(start);
                let most = if forms[buffer].usage.has(BufferUsage::Uniform) {
                    limits.max_uniform_buffer_binding_size
                } else {
                    limits.max_storage_buffer_binding_size
                };
                if entry.size > 0 {
                    self.reach(buffer, start + u64::from(entry.size) + u64::from(moves[id]));
                } else if rest <= most && rest.is_multiple_of(4) {
                    self.reach(
                        buffer,
                        start + u64::from(least_sizes.get(&entry.binding).copied().unwrap_or(0)),
                    );
                }
            }
        }
    }

    fn action(&mut self, action: &mut Action) {
        match action {
            Action::CopyBuffer(copy) => {
                let ends = [(copy.source, copy.source_offset), (copy.destination, copy.destination_offset)];
                if ends.iter().all(|(id, start)| self.holds(*id, u64::from(*start) + u64::from(copy.size))) {
                    copy.size = copy.size.min(4);
                }
                self.reach(copy.source, u64::from(copy.source_offset) + u64::from(copy.size));
            }
            Action::CopyBufferToTexture(copy) => {
                let bytes = self.forms.bytes_spanned(&copy.source, &copy.destination, &copy.size);
                self.reach(copy.source.buffer, bytes.end);
            }
            Action::ClearBuffer(clear) => {
                let end = |size: Option<u32>| u64::from(clear.offset) + u64::from(size.unwrap_or(0));
                if self.holds(clear.buffer, end(clear.size)) {
                    clear.size = clear.size.map(|size| size.min(4));
                }
                return self.reach(clear.buffer, end(clear.size));
            }
            _ => {}
        }
        if let Some((buffer, bytes)) = self.forms.buffer_written(action) {
            self.reach(buffer, bytes.end);
        }
    }

    /// `commands` are those of `runs`, in the miniature.
    fn runs<'r>(&mut self, runs: impl Iterator<Item = DrawRun<'r>>, commands: &mut [RenderCommand]) {
        for (run, commands) in runs.zip(commands.split_mut(|command| command.set().is_some())) {
            let Some(state) = run.state else { continue };
            let mut ends: Vec<_> = self.ends(state, None).collect();
            for draw in commands.iter_mut().flat_map(RenderCommand::draws_mut) {
                if self.ends(state, Some(draw)).all(|(buffer, end)| self.holds(buffer, end)) {
                    shorten(draw);
                }
                ends.iter_mut()
                    .zip(self.ends(state, Some(draw)))
                    .for_each(|(most, (_, end))| most.1 = end.max(most.1));
                if let Some(arguments) = draw.indirect() {
                    self.reach(arguments.buffer, u64::from(arguments.offset) + INDIRECT_BYTES);
                }
            }
            ends.into_iter().for_each(|(buffer, end)| self.reach(buffer, end));
        }
    }

    /// How far into each vertex buffer and the index buffer wgpu requires a draw to be able to read.
    fn ends(
        &self,
        state: DrawState<'_>,
        draw: Option<&AnyDraw>,
    ) -> impl Iterator<Item = (Id<Buffer>, u64)> + use<> {
        let end = |first: u32, count: u32| u64::from(first) + u64::from(count);
        let [vertices, indices, instances] = match draw {
            Some(AnyDraw::Direct(d)) => {
                [end(d.first_vertex, d.vertex_count), 0, end(d.first_instance, d.instance_count)]
            }
            Some(AnyDraw::Indexed(d)) => {
                [0, end(d.first_index, d.index_count), end(d.first_instance, d.instance_count)]
            }
            _ => [0; 3],
        };
        let layouts = &self.forms[state.pipeline].vertex.buffers;
        let slots = state.vertex_buffers.iter().enumerate().map(|(slot, buffer)| {
            let read = layouts.get(slot).map_or(0, |layout| {
                let steps = if layout.step_mode == StepMode::Vertex { vertices } else { instances };
                let attributes = layout.attributes.iter();
                let last =
                    attributes.map(|it| u64::from(it.offset) + wgpu::VertexFormat::from(it.format).size());
                steps.saturating_sub(1) * u64::from(layout.array_stride) + last.max().unwrap_or(0)
            });
            (*buffer, u64::from(offset_at(state.vertex_offsets, slot)) + read)
        });
        let index = state.index_buffer.map(|buffer| {
            (
                buffer,
                u64::from(state.index_offset) + indices * u64::from(self.forms[buffer].index_format.size()),
            )
        });
        slots.chain(index).collect::<Vec<_>>().into_iter()
    }
}

/// Reduces a draw to the first vertex of the first instance.
fn shorten(draw: &mut AnyDraw) {
    match draw {
        AnyDraw::Direct(draw) => {
            draw.first_vertex = 0;
            draw.vertex_count = draw.vertex_count.min(1);
            draw.first_instance = 0;
            draw.instance_count = draw.instance_count.min(1);
        }
        AnyDraw::Indexed(draw) => {
            draw.first_index = 0;
            draw.index_count = draw.index_count.min(1);
            draw.first_instance = 0;
            draw.instance_count = draw.instance_count.min(1);
        }
        AnyDraw::Indirect(_) | AnyDraw::IndexedIndirect(_) => {}
    }
}

/// For each binding number, the most bytes that any shader or layout demands of a buffer there.
fn least_binding_sizes(forms: &Forms) -> HashMap<u32, u32> {
    let mut sizes = HashMap::new();
    let mut demand = |binding, size: u32| {
        let known = sizes.entry(binding).or_default();
        *known = size.max(*known);
    };
    // A shader that does not compile is refused before any buffer is bound to it.
    for module in forms.shaders.iter().filter_map(|shader| wgsl::analyze(&shader.source()).ok()) {
        for variable in &module.variables {
            if let wgsl::Resource::Buffer { min_size, .. } = variable.resource {
                demand(variable.binding, min_size);
            }
        }
    }
    for entry in forms.group_layouts.iter().flat_map(|layout| &layout.entries) {
        if let BindingLayout::Buffer(layout) = &entry.layout {
            demand(entry.binding, layout.min_binding_size);
        }
    }
    sizes
}
