//! Rules for a run: the state that a pass, a bundle or a `set` gives, and the draws that use it.

use super::Rules;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::count;
use crate::diagnostic::Diagnostic;
use crate::program::schema::Choice;
use crate::program::{
    AnyDraw, Bound, Buffer, BufferUsage, DrawState, Entry, Primitive, Resource, Size, StepMode, offset_at,
};

impl Rules<'_, '_> {
    pub fn pool_offsets(&mut self, at: Place<'_>, list: &str, offsets: &[u32], pools: Vec<u32>) {
        let at = at.value(&format!("{list}-pool-offsets"));
        for (index, &offset) in offsets.iter().enumerate() {
            let at = at.item(index);
            match pools.get(index) {
                Some(&pool @ 2..) if offset >= pool => {
                    self.report(at.error(format!(
                        "this pool has {pool} instances, so its offset must be below that, not {offset}"
                    )));
                }
                Some(1) if offset > 0 => self.report(
                    at.warning(format!("this offset has no effect: that item of `:{list}` has no `:pool`")),
                ),
                None => self.report(at.warning(format!(
                    "this offset has no effect: `:{list}` has {}",
                    count(pools.len(), "item")
                ))),
                _ => {}
            }
        }
    }

    /// `at` gives the state.
    pub fn draws(&mut self, state: DrawState<'_>, draws: &[(&AnyDraw, Place<'_>)], at: Place<'_>) {
        let groups = state.bound.groups.iter().map(|id| self.forms[*id].pool).collect();
        self.pool_offsets(at, "bind-groups", state.bound.pool_offsets, groups);
        let buffers = state.vertex_buffers.iter().map(|id| self.forms[*id].pool).collect();
        self.pool_offsets(at, "vertex-buffers", state.vertex_pool_offsets, buffers);
        let list = at.value("vertex-buffers");
        for (slot, buffer) in state.vertex_buffers.iter().enumerate() {
            self.buffer_needs(*buffer, BufferUsage::Vertex, list.item(slot), "to hold vertices");
            let offset = offset_at(state.vertex_offsets, slot);
            self.within(*buffer, offset.into(), at.value("vertex-buffer-offsets").item(slot));
        }
        if let Some(buffer) = state.index_buffer {
            self.buffer_needs(buffer, BufferUsage::Index, at.value("index-buffer"), "to hold indices");
            self.within(buffer, state.index_offset.into(), at.value("index-buffer-offset"));
        }
        if draws.is_empty() {
            return;
        }
        self.bound_groups(state.bound, at);
        let pipeline = &self.forms[state.pipeline];
        let given = state.vertex_buffers.len();
        if given < pipeline.vertex.buffers.len() {
            let name = self.forms.describe(state.pipeline);
            let needed = count(pipeline.vertex.buffers.len(), "vertex buffer");
            let layout = self.declared(state.pipeline, |at| at.child("vertex").nth("vertex-buffer", given));
            let error = list
                .error(format!("{name} reads {needed}, but this gives it {given}"))
                .label(layout, "this has no buffer");
            return self.report(
                error.hint("list a buffer in `:vertex-buffers` for each `vertex-buffer`, in the same order"),
            );
        }
        for &(draw, at) in draws {
            if let Some(arguments) = draw.indirect() {
                self.buffer_needs(
                    arguments.buffer,
                    BufferUsage::Indirect,
                    at.value("buffer"),
                    "to hold a draw's counts",
                );
            }
            if let Err(error) = self.draw(state, draw, at) {
                return self.report(error);
            }
        }
    }

    fn draw(&self, state: DrawState<'_>, draw: &AnyDraw, at: Place<'_>) -> Result<(), Diagnostic> {
        let pipeline = &self.forms[state.pipeline];
        let end = |first: u32, count: u32| if count == 0 { 0 } else { u64::from(first) + u64::from(count) };
        if draw.is_indexed() {
            let buffer = state.index_buffer.ok_or_else(|| {
                at.error("an indexed draw needs an `:index-buffer`")
                    .hint("add one to the pass, or use `draw`")
            })?;
            let Primitive { topology, strip_index_format, .. } = pipeline.primitive;
            let Buffer { size, index_format, .. } = self.forms[buffer];
            if wgpu::PrimitiveTopology::from(topology).is_strip() && strip_index_format != Some(index_format)
            {
                let message = "an indexed draw of a strip needs its pipeline \
                               to have the indices' `:strip-index-format`";
                let primitive = self.declared(state.pipeline, |at| at.child("primitive"));
                let hint = format!("add `:strip-index-format {}` there", index_format.word());
                return Err(at.error(message).label(primitive, "the pipeline's topology").hint(hint));
            }
            let held = size.saturating_sub(state.index_offset) / index_format.size();
            if let AnyDraw::Indexed(d) = draw
                && end(d.first_index, d.index_count) > held.into()
            {
                let needed = end(d.first_index, d.index_count);
                let buffer = self.forms.describe(buffer);
                return Err(at
                    .value("index-count")
                    .error(format!("this draws {needed} indices, but {buffer} holds {held}"))
                    .hint("leave `:index-count` out to draw them all"));
            }
        }
        let (vertices, instances) = match draw {
            AnyDraw::Direct(d) => {
                (end(d.first_vertex, d.vertex_count), end(d.first_instance, d.instance_count))
            }
            AnyDraw::Indexed(d) => (0, end(d.first_instance, d.instance_count)),
            _ => return Ok(()),
        };
        for (slot, (layout, &buffer)) in pipeline.vertex.buffers.iter().zip(state.vertex_buffers).enumerate()
        {
            let (needed, key, noun) = match layout.step_mode {
                StepMode::Vertex => (vertices, "vertex-count", "vertices"),
                StepMode::Instance => (instances, "instance-count", "instances"),
            };
            let last = layout
                .attributes
                .iter()
                .map(|a| u64::from(a.offset) + wgpu::VertexFormat::from(a.format).size())
                .max();
            let size = self.forms[buffer]
                .length(Size::DEFAULT)
                .saturating_sub(offset_at(state.vertex_offsets, slot).into());
            let stride = u64::from(layout.array_stride);
            let held = size
                .checked_sub(last.unwrap_or(0))
                .map_or(Some(0), |room| Some(room.checked_div(stride)? + 1));
            if let Some(held) = held.filter(|held| needed > *held) {
                let name = self.forms.describe(buffer);
                return Err(at
                    .value(key)
                    .error(format!("this draws {needed} {noun}, but {name} holds {held}"))
                    .label(
                        self.declared(buffer, |at| at.value("size")),
                        format!("{size} bytes, read {stride} at a time"),
                    )
                    .hint("check the count, the buffer's size and the pipeline's `:array-stride`"));
            }
        }
        Ok(())
    }

    /// Checks that each group has an offset for each of its dynamic buffers, and that those stay in range.
    pub fn dynamic_offsets(&mut self, bound: Bound<'_>, at: Place<'_>) {
        let at = at.value("dynamic-offsets");
        for slot in 0..bound.groups.len().max(bound.dynamic_offsets.len()) {
            let offsets = bound.dynamic_offsets_at(slot);
            let at = at.item(slot);
            let group = bound.groups.get(slot).map(|group| &self.forms[*group]);
            let bindings =
                group.map(|group| self.forms.dynamic_bindings(group, bound.pipeline)).unwrap_or_default();
            if offsets.len() != bindings.len() {
                let needed = count(bindings.len(), "dynamic offset");
                let error = at.error(format!("group {slot} takes {needed}, but is given {}", offsets.len()));
                return self.report(error.hint(
                    "`:dynamic-offsets` has a vector for each group, as in `[[] [256]]`, with a number for each \
                     buffer whose layout has `:has-dynamic-offset true`",
                ));
            }
            for (index, (binding, offset)) in bindings.iter().zip(offsets).enumerate() {
                let entry =
                    group.and_then(|group| group.entries.iter().find(|entry| entry.binding == *binding));
                self.log.extend(entry.and_then(|entry| self.misplaced(entry, *offset, at.item(index))));
            }
        }
    }

    /// Says what is wrong with moving an entry's slice by `offset`.
    fn misplaced(&self, entry: &Entry, offset: u32, at: Place<'_>) -> Option<Diagnostic> {
        let Resource::Buffer(id) = entry.resource else { return None };
        let limits = self.forms.limits.required();
        let alignment =
            limits.min_uniform_buffer_offset_alignment.min(limits.min_storage_buffer_offset_alignment);
        let length = self.forms[id].length(Size::DEFAULT);
        let slice_end =
            if entry.size == 0 { length } else { u64::from(entry.offset) + u64::from(entry.size) };
        let end = slice_end + u64::from(offset);
        if !offset.is_multiple_of(alignment) {
            let error =
                at.error(format!("a dynamic offset must be a multiple of {alignment}, and this is {offset}"));
            Some(error.hint(format!("space the objects {alignment} bytes apart in their buffer")))
        } else if end > length {
            let error = at
                .error(format!("this reaches byte {end} of {}, which has {length}", self.forms.describe(id)));
            Some(
                error.hint(match entry.size {
                    0 => {
                        "give the group's `entry` the `:size` of one object; without it, it binds to the end"
                            .into()
                    }
                    _ => format!("give the buffer at least {end} bytes"),
                }),
            )
        } else {
            None
        }
    }
}
