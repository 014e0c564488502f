//! Passes and bundles. Fields mean what WebGPU's members and arguments of the same name do.

#[cfg(feature = "compiler")]
use super::Step;
use super::declare::{choice, form};
use super::{
    Buffer, ComputePipeline, Extent, Forms, Group, Id, LoadOp, QuerySet, RenderPipeline, Size, StoreOp,
    Surface, Texture, TextureFormat, View, triple,
};

/// The longest cycle of pool instances that is prepared for turn by turn.
const SHORT_PERIOD: u32 = 6;

form! {
    RenderPass {
        name: String = String::new(),
        pipeline: Option<Id<RenderPipeline>> = None,
        bind_groups: Vec<Id<Group>> [count(0, 8)] = Vec::new(),
        vertex_buffers: Vec<Id<Buffer>> [count(0, 16)] = Vec::new(),
        index_buffer: Option<Id<Buffer>> = None,
        color_attachments: Vec<ColorAttachment> [child("color-attachment"), count(0, 8)] = Vec::new(),
        depth_stencil_attachment: Option<DepthAttachment> [child("depth-stencil-attachment")] = None,
        commands: Vec<RenderCommand> [any_child] = Vec::new(),
        bind_groups_pool_offsets: Vec<u32> = Vec::new(),
        vertex_buffers_pool_offsets: Vec<u32> = Vec::new(),
        viewport: Option<Vec<f32>> [count(4, 6)] = None,
        scissor_rect: Option<[u32; 4]> = None,
        stencil_reference: u32 = 0,
        blend_constant: [f32; 4] = [0.0; 4],
        occlusion_query_set: Option<Id<QuerySet>> = None,
        timestamp_writes: Option<TimestampWrites> [child("timestamp-writes")] = None,
        execute_bundles: Vec<Id<Bundle>> = Vec::new(),
        /// For each group, an offset for each of its dynamic buffers, in the order of their bindings.
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32)] = Vec::new(),
        /// The byte at which each vertex buffer is read from.
        vertex_buffer_offsets: Vec<u32> [multiple_of(4)] = Vec::new(),
        /// The byte at which the index buffer is read from.
        index_buffer_offset: u32 [multiple_of(2)] = 0,
        /// A viewport whose first four numbers are shares of the target's width and height.
        viewport_share: Option<Vec<f32>> [count(4, 6), range(0, 1)] = None,
    }

    /// Changes the state between draws. If any draw follows, the compiler fills in all that it keeps.
    SetRender {
        pipeline: Option<Id<RenderPipeline>> = None,
        bind_groups: Vec<Id<Group>> [count(0, 8)] = Vec::new(),
        vertex_buffers: Vec<Id<Buffer>> [count(0, 16)] = Vec::new(),
        index_buffer: Option<Id<Buffer>> = None,
        /// For each group, an offset for each of its dynamic buffers, in the order of their bindings.
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32)] = Vec::new(),
        /// The byte at which each vertex buffer is read from.
        vertex_buffer_offsets: Vec<u32> [multiple_of(4)] = Vec::new(),
        /// The byte at which the index buffer is read from.
        index_buffer_offset: u32 [multiple_of(2)] = 0,
        bind_groups_pool_offsets: Vec<u32> = Vec::new(),
        vertex_buffers_pool_offsets: Vec<u32> = Vec::new(),
        viewport: Option<Vec<f32>> [count(4, 6)] = None,
        /// A viewport whose first four numbers are shares of the target's width and height.
        viewport_share: Option<Vec<f32>> [count(4, 6), range(0, 1)] = None,
        scissor_rect: Option<[u32; 4]> = None,
        stencil_reference: Option<u32> = None,
        blend_constant: Option<[f32; 4]> = None,
    }

    ColorAttachment {
        view: Surface,
        load_op: LoadOp,
        store_op: StoreOp,
        clear_value: [f32; 4] = [0.0; 4],
        resolve_target: Option<Surface> = None,
        /// The slice of a `3d` texture to draw to.
        depth_slice: Option<u32> = None,
    }

    DepthAttachment {
        /// The texture that it draws to, whether directly or through `view`.
        texture: Id<Texture> [written_as("view")],
        depth_load_op: Option<LoadOp> = None,
        depth_store_op: Option<StoreOp> = None,
        depth_clear_value: Option<f32> [range(0, 1)] = None,
        stencil_load_op: Option<LoadOp> = None,
        stencil_store_op: Option<StoreOp> = None,
        stencil_clear_value: u32 = 0,
        /// A texture or a view. The bytecode holds it only if it is a view.
        view: Option<DepthView> [required] = None,
        /// Whether depth is tested but never written, so that shaders may read it meanwhile.
        depth_read_only: bool = false,
        /// The same for the stencil.
        stencil_read_only: bool = false,
    }

    TimestampWrites {
        query_set: Id<QuerySet>,
        beginning_of_pass_write_index: u32 = 0,
        end_of_pass_write_index: u32 = 1,
    }

    OcclusionQuery {
        query_index: u32 = 0,
        draws: Vec<AnyDraw> [any_child, not_empty],
    }

    Draw {
        vertex_count: u32 [inferred],
        instance_count: u32 = 1,
        first_vertex: u32 = 0,
        first_instance: u32 = 0,
    }

    DrawIndexed {
        index_count: u32 [inferred],
        instance_count: u32 = 1,
        first_index: u32 = 0,
        base_vertex: i32 = 0,
        first_instance: u32 = 0,
    }

    Indirect {
        buffer: Id<Buffer>,
        offset: u32 [multiple_of(4)] = 0,
    }

    Bundle {
        name: String = String::new(),
        pipeline: Id<RenderPipeline>,
        color_formats: Vec<TextureFormat> [count(0, 8)],
        depth_stencil_format: Option<TextureFormat> = None,
        sample_count: u32 = 1,
        bind_groups: Vec<Id<Group>> [count(0, 8)] = Vec::new(),
        vertex_buffers: Vec<Id<Buffer>> [count(0, 16)] = Vec::new(),
        index_buffer: Option<Id<Buffer>> = None,
        /// Holds its only draw, which is all that the first files could say, unless it has `commands`.
        draw: AnyDraw [written_as("commands"), first_members(2)],
        commands: Vec<RenderCommand> [any_child, required, not_empty] = Vec::new(),
        /// For each group, an offset for each of its dynamic buffers, in the order of their bindings.
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32)] = Vec::new(),
        /// The byte at which each vertex buffer is read from.
        vertex_buffer_offsets: Vec<u32> [multiple_of(4)] = Vec::new(),
        /// The byte at which the index buffer is read from.
        index_buffer_offset: u32 [multiple_of(2)] = 0,
        depth_read_only: bool = false,
        stencil_read_only: bool = false,
    }

    ComputePass {
        name: String = String::new(),
        pipeline: Id<ComputePipeline>,
        bind_groups: Vec<Id<Group>> [count(0, 8)] = Vec::new(),
        bind_groups_pool_offsets: Vec<u32> = Vec::new(),
        commands: Vec<ComputeCommand> [any_child, not_empty],
        /// For each group, an offset for each of its dynamic buffers, in the order of their bindings.
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32)] = Vec::new(),
        timestamp_writes: Option<TimestampWrites> [child("timestamp-writes")] = None,
    }

    /// Changes the state between dispatches. The compiler fills in all that it keeps.
    SetCompute {
        pipeline: Id<ComputePipeline> [inferred],
        bind_groups: Vec<Id<Group>> [count(0, 8)] = Vec::new(),
        /// For each group, an offset for each of its dynamic buffers, in the order of their bindings.
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32)] = Vec::new(),
        bind_groups_pool_offsets: Vec<u32> = Vec::new(),
    }

    Dispatch {
        workgroups: Workgroups [count(1, 3)],
        /// The pipeline's workgroup width and height, when the workgroups cover the canvas or a texture.
        tile: [u32; 2] [derived, at_least(1)] = [1; 2],
        /// Its workgroup depth, when they cover a texture.
        tile_depth: u32 [derived, at_least(1)] = 1,
    }
}

choice! {
    AnyDraw {
        Direct(Draw) = "draw",
        Indexed(DrawIndexed) = "draw-indexed",
        Indirect(Indirect) = "draw-indirect",
        IndexedIndirect(Indirect) = "draw-indexed-indirect",
    }

    RenderCommand {
        /// Written as the draw itself.
        Draw(AnyDraw) = "",
        Occlusion(OcclusionQuery) = "occlusion-query",
        Set(Box<SetRender>) = "set",
    }

    ComputeCommand {
        Dispatch(Dispatch) = "dispatch",
        Indirect(Indirect) = "dispatch-indirect",
        Set(SetCompute) = "set",
    }

    Workgroups {
        Count(Vec<u32>) = "count",
        Canvas = "canvas",
        Texture(Id<Texture>) = "texture",
        View(Id<View>) = "texture-view",
    }

    #[derive(Copy)]
    DepthView {
        Texture(Id<Texture>) = "texture",
        View(Id<View>) = "texture-view",
    }
}

impl RenderPass {
    /// Everything that it draws or resolves to.
    pub fn surfaces(&self) -> impl Iterator<Item = Surface> {
        let colors = self.color_attachments.iter().flat_map(|color| [Some(color.view), color.resolve_target]);
        colors.flatten().chain(self.depth_stencil_attachment.iter().map(DepthAttachment::surface))
    }

    /// The surfaces whose earlier contents it may see.
    #[cfg(feature = "capture")]
    pub fn loaded_surfaces(&self) -> impl Iterator<Item = Surface> {
        let colors = self.color_attachments.iter().filter(|color| color.load_op == LoadOp::Load);
        let depth = self.depth_stencil_attachment.iter().filter(|depth| depth.keeps_any());
        colors.map(|color| color.view).chain(depth.map(DepthAttachment::surface))
    }
}

impl DepthAttachment {
    /// Whether the pass starts with any of what the texture held: it loads an aspect, or leaves one alone.
    #[cfg(any(feature = "capture", feature = "compiler"))]
    pub fn keeps_any(&self) -> bool {
        let load_ops = [self.depth_load_op, self.stencil_load_op];
        load_ops.contains(&Some(LoadOp::Load))
            || load_ops == [None; 2]
            || self.depth_read_only
            || self.stencil_read_only
    }

    pub fn surface(&self) -> Surface {
        match self.view {
            Some(DepthView::View(view)) => Surface::View(view),
            Some(DepthView::Texture(texture)) => Surface::Texture(texture),
            None => Surface::Texture(self.texture),
        }
    }
}

impl RenderCommand {
    #[cfg(feature = "compiler")]
    pub fn draws_mut(&mut self) -> &mut [AnyDraw] {
        match self {
            Self::Draw(draw) => std::slice::from_mut(draw),
            Self::Occlusion(query) => &mut query.draws,
            Self::Set(_) => &mut [],
        }
    }
}

impl AnyDraw {
    #[cfg(feature = "compiler")]
    pub fn is_indexed(&self) -> bool {
        matches!(self, Self::Indexed(_) | Self::IndexedIndirect(_))
    }

    /// The buffer that holds its arguments.
    pub fn indirect(&self) -> Option<&Indirect> {
        match self {
            Self::Indirect(arguments) | Self::IndexedIndirect(arguments) => Some(arguments),
            Self::Direct(_) | Self::Indexed(_) => None,
        }
    }
}

impl Forms {
    /// After how many draws the pools of `pass` are all back at their first instances, if that is soon.
    pub fn period(&self, pass: &RenderPass) -> Option<u32> {
        let states = pass.runs().filter_map(|run| run.state);
        let groups = states.clone().flat_map(|state| state.bound.groups).map(|group| self[*group].pool);
        let buffers = states.flat_map(|state| state.vertex_buffers).map(|buffer| self[*buffer].pool);
        let attachments = pass.color_attachments.iter().map(|color| match color.view {
            Surface::Canvas | Surface::View(_) => 1,
            Surface::Texture(texture) => self[texture].pool,
        });
        let pools = groups.chain(buffers).chain(attachments);
        (1..=SHORT_PERIOD).find(|turns| pools.clone().all(|pool| turns.is_multiple_of(pool)))
    }

    /// The workgroups of a dispatch along each axis, on a canvas of that size.
    pub fn workgroup_counts(&self, dispatch: &Dispatch, canvas: Size) -> [u32; 3] {
        let covered = match dispatch.workgroups {
            Workgroups::Count(ref counts) => return triple(counts, 1),
            Workgroups::Canvas => Surface::Canvas,
            Workgroups::Texture(texture) => Surface::Texture(texture),
            Workgroups::View(view) => Surface::View(view),
        };
        let Extent { width, height, depth } = self.surface_extent(covered, canvas);
        let [across, down] = dispatch.tile;
        [width.div_ceil(across), height.div_ceil(down), depth.div_ceil(dispatch.tile_depth)]
    }

    /// How many draws to try `step` on, to see each way in which its pools meet, or the first few.
    #[cfg(feature = "compiler")]
    pub fn turns(&self, step: Step) -> u32 {
        match step {
            Step::Render(pass) => self.period(&self[pass]).unwrap_or(SHORT_PERIOD),
            Step::Compute(pass) => self[pass]
                .runs()
                .flat_map(|run| run.bound.groups)
                .map(|group| self[*group].pool.min(SHORT_PERIOD))
                .max()
                .unwrap_or(1),
            Step::Queue(_) | Step::Sequence(_) => 1,
        }
    }

    /// Whether any draw or dispatch reads its arguments from a buffer.
    pub fn has_indirect_calls(&self) -> bool {
        let mut draws = self.draw_runs().flat_map(|run| run.draws());
        let mut dispatches = self.compute_passes.iter().flat_map(|pass| &pass.commands);
        draws.any(|draw| draw.indirect().is_some())
            || dispatches.any(|c| matches!(c, ComputeCommand::Indirect(_)))
    }
}
