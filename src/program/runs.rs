//! A pass or a bundle as a list of runs: some state, and then the draws or dispatches that use it.
//!
//! The first run has the state of the pass's own keys, and each `set` starts another. The compiler writes the
//! whole state into each `set`, so no run depends on the pipeline, groups or buffers of an earlier one.

use std::iter::once;

use super::{
    AnyDraw, Buffer, Bundle, ComputeCommand, ComputePass, ComputePipeline, Forms, Group, GroupSource, Id,
    RenderCommand, RenderPass, RenderPipeline, SetCompute, SetRender,
};

/// The bind groups of a run, and the pipeline that they are bound for. Each list is by slot.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub pipeline: GroupSource,
    pub groups: &'a [Id<Group>],
    pub pool_offsets: &'a [u32],
    pub dynamic_offsets: &'a [Vec<u32>],
}

/// The state that a run of draws needs. Each list is by slot, and offsets past the end of a list are 0.
#[derive(Clone, Copy)]
pub struct DrawState<'a> {
    pub pipeline: Id<RenderPipeline>,
    pub bound: Bound<'a>,
    pub vertex_buffers: &'a [Id<Buffer>],
    pub vertex_pool_offsets: &'a [u32],
    pub vertex_offsets: &'a [u32],
    pub index_buffer: Option<Id<Buffer>>,
    pub index_offset: u32,
}

#[derive(Clone, Copy)]
pub struct DrawRun<'a> {
    /// `None` for the first run.
    pub set: Option<&'a SetRender>,
    /// `None` if it has no pipeline.
    pub state: Option<DrawState<'a>>,
    /// The commands up to the next `set`.
    pub commands: &'a [RenderCommand],
    /// The draw of a bundle that has only one, in place of `commands`.
    pub only_draw: Option<&'a AnyDraw>,
}

#[derive(Clone, Copy)]
pub struct DispatchRun<'a> {
    pub pipeline: Id<ComputePipeline>,
    pub bound: Bound<'a>,
    /// The commands up to the next `set`.
    pub commands: &'a [ComputeCommand],
}

/// The offset for `slot`, or 0 if the list ends before that.
pub fn offset_at(offsets: &[u32], slot: usize) -> u32 {
    offsets.get(slot).copied().unwrap_or(0)
}

impl<'a> Bound<'a> {
    pub fn dynamic_offsets_at(&self, slot: usize) -> &'a [u32] {
        self.dynamic_offsets.get(slot).map_or(&[], Vec::as_slice)
    }
}

/// The state of a pass, a bundle or a `set`, which all have the same field names.
macro_rules! draw_state {
    ($form:expr, $pipeline:expr, $pool_offsets:expr, $vertex_pool_offsets:expr) => {
        DrawState {
            pipeline: $pipeline,
            bound: Bound {
                pipeline: GroupSource::Render($pipeline),
                groups: &$form.bind_groups,
                pool_offsets: $pool_offsets,
                dynamic_offsets: &$form.dynamic_offsets,
            },
            vertex_buffers: &$form.vertex_buffers,
            vertex_pool_offsets: $vertex_pool_offsets,
            vertex_offsets: &$form.vertex_buffer_offsets,
            index_buffer: $form.index_buffer,
            index_offset: $form.index_buffer_offset,
        }
    };
}

impl SetRender {
    pub fn state(&self) -> Option<DrawState<'_>> {
        let pipeline = self.pipeline?;
        Some(draw_state!(self, pipeline, &self.bind_groups_pool_offsets, &self.vertex_buffers_pool_offsets))
    }

    /// Whether it sets state that a render pass has and a bundle lacks.
    pub fn changes_the_pass(&self) -> bool {
        let Self { viewport, viewport_share, scissor_rect, stencil_reference, blend_constant, .. } = self;
        viewport.is_some()
            || viewport_share.is_some()
            || scissor_rect.is_some()
            || stencil_reference.is_some()
            || blend_constant.is_some()
    }
}

impl RenderPass {
    /// The state that its own keys give.
    pub fn state(&self) -> Option<DrawState<'_>> {
        let pipeline = self.pipeline?;
        Some(draw_state!(self, pipeline, &self.bind_groups_pool_offsets, &self.vertex_buffers_pool_offsets))
    }

    pub fn runs(&self) -> impl Iterator<Item = DrawRun<'_>> + Clone {
        draw_runs(self.state(), &self.commands, None)
    }

    pub fn draws(&self) -> impl Iterator<Item = &AnyDraw> {
        self.runs().flat_map(DrawRun::draws)
    }
}

impl Bundle {
    /// The state that its own keys give.
    pub fn state(&self) -> DrawState<'_> {
        draw_state!(self, self.pipeline, &[], &[])
    }

    pub fn runs(&self) -> impl Iterator<Item = DrawRun<'_>> + Clone {
        draw_runs(Some(self.state()), &self.commands, self.commands.is_empty().then_some(&self.draw))
    }
}

fn draw_runs<'a>(
    own: Option<DrawState<'a>>,
    commands: &'a [RenderCommand],
    only_draw: Option<&'a AnyDraw>,
) -> impl Iterator<Item = DrawRun<'a>> + Clone {
    let sets = commands.iter().filter_map(RenderCommand::set);
    let starts = once((None, own)).chain(sets.map(|set| (Some(set), set.state())));
    let parts = commands.split(|command| command.set().is_some());
    starts.zip(parts).map(move |((set, state), commands)| DrawRun { set, state, commands, only_draw })
}

impl<'a> DrawRun<'a> {
    pub fn draws(self) -> impl Iterator<Item = &'a AnyDraw> {
        let listed = self.commands.iter().flat_map(|command| match command {
            RenderCommand::Draw(draw) => std::slice::from_ref(draw),
            RenderCommand::Occlusion(query) => &query.draws,
            RenderCommand::Set(_) => &[],
        });
        self.only_draw.into_iter().chain(listed)
    }
}

impl RenderCommand {
    pub fn set(&self) -> Option<&SetRender> {
        if let Self::Set(set) = self { Some(set) } else { None }
    }
}

impl ComputeCommand {
    pub fn set(&self) -> Option<&SetCompute> {
        if let Self::Set(set) = self { Some(set) } else { None }
    }
}

impl ComputePass {
    pub fn runs(&self) -> impl Iterator<Item = DispatchRun<'_>> {
        let own = (self.pipeline, &self.bind_groups, &self.bind_groups_pool_offsets, &self.dynamic_offsets);
        let sets = self.commands.iter().filter_map(ComputeCommand::set);
        let sets = sets
            .map(|set| (set.pipeline, &set.bind_groups, &set.bind_groups_pool_offsets, &set.dynamic_offsets));
        let parts = self.commands.split(|command| command.set().is_some());
        once(own).chain(sets).zip(parts).map(
            |((pipeline, groups, pool_offsets, dynamic_offsets), commands)| {
                let bound =
                    Bound { pipeline: GroupSource::Compute(pipeline), groups, pool_offsets, dynamic_offsets };
                DispatchRun { pipeline, bound, commands }
            },
        )
    }
}

impl Forms {
    /// The runs of every render pass and bundle.
    pub fn draw_runs(&self) -> impl Iterator<Item = DrawRun<'_>> {
        self.render_passes.iter().flat_map(RenderPass::runs).chain(self.bundles.iter().flat_map(Bundle::runs))
    }

    /// The state of each of those runs that has a pipeline.
    pub fn draw_states(&self) -> impl Iterator<Item = DrawState<'_>> {
        self.draw_runs().filter_map(|run| run.state)
    }

    /// The groups of every run, in every pass and bundle.
    pub fn bound_groups(&self) -> impl Iterator<Item = Bound<'_>> {
        let compute = self.compute_passes.iter().flat_map(ComputePass::runs);
        self.draw_states().map(|state| state.bound).chain(compute.map(|run| run.bound))
    }
}
