//! Writes the whole state into each `set`, so that a player need not remember any.
//!
//! As in WebGPU, a slot keeps its group or buffer until another is set there, and a pipeline ignores the
//! slots that it has no use for. Only state that a draw or a dispatch uses is kept, since the rest need not
//! be valid: a pass that starts with a `set` hands its own groups and buffers over to that.

use crate::compile::document::Document;
use crate::compile::messages::place::Place;
use crate::program::schema::Schema;
use crate::program::{
    AnyDraw, Buffer, Bundle, ComputeCommand, ComputePass, DrawState, Forms, Group, GroupSource, Id,
    RenderCommand, RenderPass, SetCompute, SetRender,
};

/// What is bound in each slot, with two lists of offsets that may be shorter.
struct Slots<T, A, B> {
    bound: Vec<T>,
    pool_offsets: Vec<A>,
    offsets: Vec<B>,
}

type GroupSlots = Slots<Id<Group>, u32, Vec<u32>>;

impl<T: Clone, A: Clone + Default + PartialEq, B: Clone + Default + PartialEq> Slots<T, A, B> {
    fn new(bound: &[T], pool_offsets: &[A], offsets: &[B]) -> Self {
        Self { bound: bound.to_vec(), pool_offsets: pool_offsets.to_vec(), offsets: offsets.to_vec() }
    }

    /// Takes over what a `set` gives, and returns what it must hold for a pipeline that uses `needed` slots.
    fn set(&mut self, bound: &[T], pool_offsets: &[A], offsets: &[B], needed: usize) -> Self {
        let kept = self.bound.iter().skip(bound.len());
        self.bound = bound.iter().chain(kept).cloned().collect();
        let used = needed.max(bound.len());
        Self {
            bound: self.bound.iter().take(used).cloned().collect(),
            pool_offsets: set_offsets(&mut self.pool_offsets, pool_offsets, bound.len(), used),
            offsets: set_offsets(&mut self.offsets, offsets, bound.len(), used),
        }
    }
}

/// Replaces the first offsets of `held` with `given`, and clears the rest of those for the `replaced` slots.
/// Returns those for the `used` slots, less the defaults at the end.
fn set_offsets<T: Clone + Default + PartialEq>(
    held: &mut Vec<T>,
    given: &[T],
    replaced: usize,
    used: usize,
) -> Vec<T> {
    let mut new = given.to_vec();
    new.resize(replaced.max(given.len()), T::default());
    // No slot is this high, and a long list must not be copied for each `set`.
    new.extend(held.iter().take(MOST_SLOTS).skip(new.len()).cloned());
    *held = new.clone();
    new.truncate(used.max(given.len()));
    while new.pop_if(|last| *last == T::default()).is_some() {}
    new
}

const MOST_SLOTS: usize = 16;

pub fn complete_render_pass(document: &mut Document<'_>, id: Id<RenderPass>, at: Place<'_>) {
    let mut commands = std::mem::take(&mut document.forms[id].commands);
    let pass = &document.forms[id];
    let own = CurrentState {
        groups: Slots::new(&pass.bind_groups, &pass.bind_groups_pool_offsets, &pass.dynamic_offsets),
        vertices: Slots::new(
            &pass.vertex_buffers,
            &pass.vertex_buffers_pool_offsets,
            &pass.vertex_buffer_offsets,
        ),
        rest: SetRender {
            pipeline: pass.pipeline,
            index_buffer: pass.index_buffer,
            index_buffer_offset: pass.index_buffer_offset,
            ..SetRender::blank()
        },
    };
    complete_draws(document, own, &mut commands, at);
    let form = &mut document.forms[id];
    if commands.first().is_some_and(|first| first.set().is_some()) {
        form.bind_groups.clear();
        form.bind_groups_pool_offsets.clear();
        form.dynamic_offsets.clear();
        form.vertex_buffers.clear();
        form.vertex_buffers_pool_offsets.clear();
        form.vertex_buffer_offsets.clear();
        form.index_buffer = None;
        form.index_buffer_offset = 0;
    }
    form.commands = commands;
}

pub fn complete_bundle(document: &mut Document<'_>, id: Id<Bundle>, at: Place<'_>) {
    let mut commands = std::mem::take(&mut document.forms[id].commands);
    let DrawState { pipeline, bound, vertex_buffers, vertex_offsets, index_buffer, index_offset, .. } =
        document.forms[id].state();
    let own = CurrentState {
        groups: Slots::new(bound.groups, &[], bound.dynamic_offsets),
        vertices: Slots::new(vertex_buffers, &[], vertex_offsets),
        rest: SetRender {
            pipeline: Some(pipeline),
            index_buffer,
            index_buffer_offset: index_offset,
            ..SetRender::blank()
        },
    };
    complete_draws(document, own, &mut commands, at);
    let form = &mut document.forms[id];
    if commands.first().is_some_and(|first| first.set().is_some()) {
        form.bind_groups.clear();
        form.dynamic_offsets.clear();
        form.vertex_buffers.clear();
        form.vertex_buffer_offsets.clear();
        form.index_buffer = None;
        form.index_buffer_offset = 0;
    }
    form.commands = commands;
}

/// The state of a render pass or a bundle, so far.
struct CurrentState {
    groups: GroupSlots,
    vertices: Slots<Id<Buffer>, u32, u32>,
    /// The pipeline and the index buffer.
    rest: SetRender,
}

fn complete_draws(
    document: &Document<'_>,
    mut held: CurrentState,
    commands: &mut [RenderCommand],
    at: Place<'_>,
) {
    let parts = commands.chunk_by_mut(|_, next| next.set().is_none());
    let sets = parts.filter_map(|part| match part {
        [RenderCommand::Set(set), draws @ ..] => Some((set, draws)),
        _ => None,
    });
    for ((set, draws), at) in sets.zip(at.children("set")) {
        let pipeline = set.pipeline.or(held.rest.pipeline);
        held.rest.pipeline = pipeline;
        if set.index_buffer.is_some() || at.has("index-buffer-offset") {
            held.rest.index_buffer = set.index_buffer.or(held.rest.index_buffer);
            held.rest.index_buffer_offset = set.index_buffer_offset;
        }
        let needed = pipeline.map_or(0, |id| document.group_count(GroupSource::Render(id)));
        let groups =
            held.groups.set(&set.bind_groups, &set.bind_groups_pool_offsets, &set.dynamic_offsets, needed);
        let needed = pipeline.map_or(0, |id| document.forms[id].vertex.buffers.len());
        let vertices = held.vertices.set(
            &set.vertex_buffers,
            &set.vertex_buffers_pool_offsets,
            &set.vertex_buffer_offsets,
            needed,
        );

        let mut whole = SetRender {
            viewport: set.viewport.take(),
            viewport_share: set.viewport_share.take(),
            scissor_rect: set.scissor_rect,
            stencil_reference: set.stencil_reference,
            blend_constant: set.blend_constant,
            ..SetRender::blank()
        };
        // Until the next draw, the pipeline and the groups need not fit each other.
        if !draws.is_empty() {
            whole = SetRender {
                pipeline,
                bind_groups: groups.bound,
                bind_groups_pool_offsets: groups.pool_offsets,
                dynamic_offsets: groups.offsets,
                vertex_buffers: vertices.bound,
                vertex_buffers_pool_offsets: vertices.pool_offsets,
                vertex_buffer_offsets: vertices.offsets,
                ..whole
            };
        }
        if draws.iter_mut().flat_map(RenderCommand::draws_mut).any(|draw| draw.is_indexed()) {
            whole.index_buffer = held.rest.index_buffer;
            whole.index_buffer_offset = held.rest.index_buffer_offset;
        }
        **set = whole;
    }
}

pub fn complete_compute_pass(document: &mut Document<'_>, id: Id<ComputePass>, at: Place<'_>) {
    let mut commands = std::mem::take(&mut document.forms[id].commands);
    let pass = &document.forms[id];
    let mut pipeline = pass.pipeline;
    let mut held = GroupSlots::new(&pass.bind_groups, &pass.bind_groups_pool_offsets, &pass.dynamic_offsets);
    let parts = commands.chunk_by_mut(|_, next| next.set().is_none());
    let sets = parts.filter_map(|part| match part {
        [ComputeCommand::Set(set), dispatches @ ..] => Some((set, dispatches)),
        _ => None,
    });
    for ((set, dispatches), at) in sets.zip(at.children("set")) {
        if at.has("pipeline") {
            pipeline = set.pipeline;
        }
        let needed = document.group_count(GroupSource::Compute(pipeline));
        let groups = held.set(&set.bind_groups, &set.bind_groups_pool_offsets, &set.dynamic_offsets, needed);
        let Slots { bound, pool_offsets, offsets } =
            if dispatches.is_empty() { Slots::new(&[], &[], &[]) } else { groups };
        *set = SetCompute {
            pipeline,
            bind_groups: bound,
            bind_groups_pool_offsets: pool_offsets,
            dynamic_offsets: offsets,
        };
    }
    let form = &mut document.forms[id];
    if commands.first().is_some_and(|first| first.set().is_some()) {
        form.bind_groups.clear();
        form.bind_groups_pool_offsets.clear();
        form.dynamic_offsets.clear();
    }
    form.commands = commands;
}

impl Forms {
    /// Drops each `set` that has nothing left to do, and stores a bundle of one draw as the first release did.
    /// Commands no longer match their places in the document afterwards.
    pub fn compact_commands(&mut self) {
        let idle = RenderCommand::Set(Box::blank());
        self.render_passes.iter_mut().for_each(|pass| pass.commands.retain(|command| *command != idle));
        for bundle in self.bundles.iter_mut() {
            bundle.commands.retain(|command| *command != idle);
            if let [RenderCommand::Draw(draw @ (AnyDraw::Direct(_) | AnyDraw::Indexed(_)))] =
                &bundle.commands[..]
            {
                bundle.draw = draw.clone();
                bundle.commands = Vec::new();
            }
        }
    }
}
