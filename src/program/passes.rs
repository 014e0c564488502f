//! Passes and bundles. Fields mean what WebGPU's members and arguments of the same name do.

#[cfg(feature = "compiler")]
use super::Step;
use super::declare::{choice, form};
use super::{
    Buffer, ComputePipeline, Extent, Forms, Group, Id, LoadOp, QuerySet, RenderPipeline, Size, StoreOp,
    Surface, Texture, TextureFormat, View, triple,
};

/// The longest cycle of pool copies for which a player prepares each draw in advance.
const MAX_POOL_PERIOD: u32 = 6;

form! {
    /// A step that draws into textures or the canvas. It sets its state, runs its draws in order, then runs
    /// its bundles. It needs at least one attachment.
    RenderPass {
        name: String = String::new(),
        /// The pipeline that its draws run. Needed if there are any.
        pipeline: Option<Id<RenderPipeline>> = None,
        /// The bind group for each `@group`, in order.
        bind_groups: Vec<Id<Group>> [count(0, 8)] = Vec::new(),
        /// The buffer for each `vertex-buffer` of the pipeline, in order.
        vertex_buffers: Vec<Id<Buffer>> [count(0, 16)] = Vec::new(),
        /// The indices for `draw-indexed`.
        index_buffer: Option<Id<Buffer>> = None,
        color_attachments: Vec<ColorAttachment> [child("color-attachment"), count(0, 8)] = Vec::new(),
        depth_stencil_attachment: Option<DepthAttachment> [child("depth-stencil-attachment")] = None,
        commands: Vec<RenderCommand> [any_child] = Vec::new(),
        /// For each group, how many copies ahead of this draw's to use; 0 if left out.
        bind_groups_pool_offsets: Vec<u32> = Vec::new(),
        /// For each vertex buffer, how many copies ahead of this draw's to use; 0 if left out.
        vertex_buffers_pool_offsets: Vec<u32> = Vec::new(),
        /// `[x y width height]` in pixels, then optionally the least and greatest depth.
        viewport: Option<Vec<f32>> [count(4, 6)] = None,
        /// `[x y width height]` of the part that may be drawn to, clipped to the target.
        scissor_rect: Option<[u32; 4]> = None,
        /// The value that the stencil test compares, and that `replace` stores.
        stencil_reference: u32 = 0,
        /// The colour that the blend factor `constant` stands for.
        blend_constant: [f32; 4] = [0.0; 4],
        /// Where each `occlusion-query` puts its result.
        occlusion_query_set: Option<Id<QuerySet>> = None,
        timestamp_writes: Option<TimestampWrites> [child("timestamp-writes")] = None,
        /// The bundles to run after its own draws.
        execute_bundles: Vec<Id<Bundle>> = Vec::new(),
        /// For each group, a byte offset for each of its dynamic buffers, in order of binding: `[[] [256]]`.
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32)] = Vec::new(),
        /// The byte from which each vertex buffer is read.
        vertex_buffer_offsets: Vec<u32> [multiple_of(4)] = Vec::new(),
        /// The byte from which the index buffer is read.
        index_buffer_offset: u32 [multiple_of(2)] = 0,
        /// A `:viewport` in fractions of the target, so that it survives a resize: `[0.5 0 0.5 1]` is the
        /// right half. Its edges go to the nearest pixel.
        viewport_share: Option<Vec<f32>> [count(4, 6), range(0, 1)] = None,
    }

    /// Changes the state for the draws after it. In a bundle, it sets only the pipeline, groups and buffers.
    ///
    /// If a draw follows, the compiler fills in the state that it leaves unchanged.
    SetRender {
        pipeline: Option<Id<RenderPipeline>> [like("render-pass")] = None,
        bind_groups: Vec<Id<Group>> [count(0, 8), like("render-pass")] = Vec::new(),
        vertex_buffers: Vec<Id<Buffer>> [count(0, 16), like("render-pass")] = Vec::new(),
        index_buffer: Option<Id<Buffer>> [like("render-pass")] = None,
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32), like("render-pass")] = Vec::new(),
        vertex_buffer_offsets: Vec<u32> [multiple_of(4), like("render-pass")] = Vec::new(),
        index_buffer_offset: u32 [multiple_of(2), like("render-pass")] = 0,
        bind_groups_pool_offsets: Vec<u32> [like("render-pass")] = Vec::new(),
        vertex_buffers_pool_offsets: Vec<u32> [like("render-pass")] = Vec::new(),
        viewport: Option<Vec<f32>> [count(4, 6), like("render-pass")] = None,
        viewport_share: Option<Vec<f32>> [count(4, 6), range(0, 1), like("render-pass")] = None,
        scissor_rect: Option<[u32; 4]> [like("render-pass")] = None,
        stencil_reference: Option<u32> [like("render-pass")] = None,
        blend_constant: Option<[f32; 4]> [like("render-pass")] = None,
    }

    /// What one output of the fragment shader is drawn into.
    ColorAttachment {
        /// What is drawn into. `context-current-texture` is the canvas.
        view: Surface,
        /// Whether the pass starts from the clear value, or from what is there.
        load_op: LoadOp,
        /// Whether the result is kept after the pass.
        store_op: StoreOp,
        /// The red, green, blue and alpha to clear to.
        clear_value: [f32; 4] = [0.0; 4],
        /// Where the mean of each pixel's samples goes, if the view is multisampled.
        resolve_target: Option<Surface> = None,
        /// The slice of a `3d` texture to draw to.
        depth_slice: Option<u32> = None,
    }

    /// The texture that the depth and stencil tests use. Each aspect of its format takes a load and a store
    /// operation, or is read-only.
    DepthAttachment {
        /// The texture that it draws to, directly or through `view`.
        texture: Id<Texture> [written_as("view")],
        /// Whether depth starts from the clear value, or from what is there.
        depth_load_op: Option<LoadOp> = None,
        /// Whether depth is kept after the pass.
        depth_store_op: Option<StoreOp> = None,
        /// The depth to clear to: usually 1, the farthest. Needed with `clear`.
        depth_clear_value: Option<f32> [range(0, 1)] = None,
        /// Whether the stencil starts from the clear value, or from what is there.
        stencil_load_op: Option<LoadOp> = None,
        /// Whether the stencil is kept after the pass.
        stencil_store_op: Option<StoreOp> = None,
        /// The stencil value to clear to.
        stencil_clear_value: u32 = 0,
        /// What holds the depths and stencil values.
        ///
        /// The bytecode has it only if it is a view.
        view: Option<DepthView> [required] = None,
        /// That aspect is tested but never written, so the pass may also sample it. It replaces the aspect's
        /// other keys.
        depth_read_only: bool = false,
        /// That aspect is tested but never written, so the pass may also sample it. It replaces the aspect's
        /// other keys.
        stencil_read_only: bool = false,
    }

    /// Records when the pass begins and ends.
    TimestampWrites {
        /// The set that holds the results.
        query_set: Id<QuerySet>,
        /// The slot for the first timestamp.
        beginning_of_pass_write_index: u32 = 0,
        /// The slot for the second.
        end_of_pass_write_index: u32 = 1,
    }

    /// Tells whether any sample of its draws passed the depth and stencil tests.
    OcclusionQuery {
        /// The slot for its result.
        query_index: u32 = 0,
        draws: Vec<AnyDraw> [any_child, not_empty],
    }

    /// Draws vertices in order.
    Draw {
        /// How many vertices to draw. By default, to the end of the first buffer that steps by vertex.
        vertex_count: u32 [inferred],
        /// How many times to draw them.
        instance_count: u32 = 1,
        /// The vertex to start at.
        first_vertex: u32 = 0,
        /// The number of the first instance.
        first_instance: u32 = 0,
    }

    /// Draws the vertices that the index buffer lists.
    DrawIndexed {
        /// How many indices to draw. By default, to the end of the buffer.
        index_count: u32 [inferred],
        instance_count: u32 [like("draw")] = 1,
        /// The index to start at.
        first_index: u32 = 0,
        /// Added to each index.
        base_vertex: i32 = 0,
        first_instance: u32 [like("draw")] = 0,
    }

    Indirect {
        /// The buffer that holds the counts, as 32-bit integers.
        buffer: Id<Buffer>,
        /// The byte at which they start.
        offset: u32 [multiple_of(4)] = 0,
    }

    /// A recorded list of draws with its own pipeline, for render passes to run. It cannot hold an
    /// `occlusion-query`.
    Bundle {
        name: String = String::new(),
        /// The pipeline that its draws run.
        pipeline: Id<RenderPipeline>,
        /// The formats of the colour attachments of the passes that will run it.
        color_formats: Vec<TextureFormat> [count(0, 8)],
        /// The format of their depth and stencil attachment.
        depth_stencil_format: Option<TextureFormat> = None,
        /// The sample count of their attachments.
        sample_count: u32 = 1,
        bind_groups: Vec<Id<Group>> [count(0, 8), like("render-pass")] = Vec::new(),
        vertex_buffers: Vec<Id<Buffer>> [count(0, 16), like("render-pass")] = Vec::new(),
        index_buffer: Option<Id<Buffer>> [like("render-pass")] = None,
        /// Its only draw, unless it has `commands`. The first release had no other way to store one.
        draw: AnyDraw [written_as("commands"), first_members(2)],
        commands: Vec<RenderCommand> [any_child, required, not_empty] = Vec::new(),
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32), like("render-pass")] = Vec::new(),
        vertex_buffer_offsets: Vec<u32> [multiple_of(4), like("render-pass")] = Vec::new(),
        index_buffer_offset: u32 [multiple_of(2), like("render-pass")] = 0,
        /// It does not write that aspect, so it can run in a pass where that is read-only.
        depth_read_only: bool = false,
        /// It does not write that aspect, so it can run in a pass where that is read-only.
        stencil_read_only: bool = false,
    }

    /// A step that runs a compute shader. It needs at least one dispatch.
    ComputePass {
        name: String = String::new(),
        /// The pipeline that its dispatches run.
        pipeline: Id<ComputePipeline>,
        bind_groups: Vec<Id<Group>> [count(0, 8), like("render-pass")] = Vec::new(),
        bind_groups_pool_offsets: Vec<u32> [like("render-pass")] = Vec::new(),
        commands: Vec<ComputeCommand> [any_child, not_empty],
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32), like("render-pass")] = Vec::new(),
        timestamp_writes: Option<TimestampWrites> [child("timestamp-writes")] = None,
    }

    /// Changes the state for the dispatches after it.
    ///
    /// The compiler fills in the state that it leaves unchanged.
    SetCompute {
        pipeline: Id<ComputePipeline> [inferred, like("compute-pass")],
        bind_groups: Vec<Id<Group>> [count(0, 8), like("render-pass")] = Vec::new(),
        dynamic_offsets: Vec<Vec<u32>> [count(0, 32), like("render-pass")] = Vec::new(),
        bind_groups_pool_offsets: Vec<u32> [like("render-pass")] = Vec::new(),
    }

    /// Runs a grid of workgroups.
    Dispatch {
        /// `[x y z]`, where y and z default to 1; or the canvas, a texture or a view, for an invocation at
        /// each of its texels.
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
        /// A `draw` whose counts are read from a buffer.
        Indirect(Indirect) = "draw-indirect",
        /// A `draw-indexed` whose counts are read from a buffer.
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
        /// A `dispatch` whose counts are read from a buffer.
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
    pub fn loaded_surfaces(&self) -> impl Iterator<Item = Surface> {
        let colors = self.color_attachments.iter().filter(|color| color.load_op == LoadOp::Load);
        let depth = self.depth_stencil_attachment.iter().filter(|depth| depth.keeps_any());
        colors.map(|color| color.view).chain(depth.map(DepthAttachment::surface))
    }
}

impl DepthAttachment {
    /// Whether the pass can see the texture's earlier contents, because an aspect is loaded or read-only.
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

impl Dispatch {
    /// The workgroups along each axis that give an invocation to each texel.
    pub fn counts_to_cover(&self, Extent { width, height, depth }: Extent) -> [u32; 3] {
        let [across, down] = self.tile;
        [width.div_ceil(across), height.div_ceil(down), depth.div_ceil(self.tile_depth)]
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
    /// After how many draws the pools of `pass` are all back at their first copies, unless that is over
    /// [`MAX_POOL_PERIOD`].
    pub fn period(&self, pass: &RenderPass) -> Option<u32> {
        let states = pass.runs().filter_map(|run| run.state);
        let groups = states.clone().flat_map(|state| state.bound.groups).map(|group| self[*group].pool);
        let buffers = states.flat_map(|state| state.vertex_buffers).map(|buffer| self[*buffer].pool);
        let attachments = pass.color_attachments.iter().map(|color| match color.view {
            Surface::Canvas | Surface::View(_) => 1,
            Surface::Texture(texture) => self[texture].pool,
        });
        let pools = groups.chain(buffers).chain(attachments);
        (1..=MAX_POOL_PERIOD).find(|turns| pools.clone().all(|pool| turns.is_multiple_of(pool)))
    }

    /// The workgroups of a dispatch along each axis, on a canvas of that size.
    pub fn workgroup_counts(&self, dispatch: &Dispatch, canvas: Size) -> [u32; 3] {
        let covered = match dispatch.workgroups {
            Workgroups::Count(ref counts) => return triple(counts, 1),
            Workgroups::Canvas => Surface::Canvas,
            Workgroups::Texture(texture) => Surface::Texture(texture),
            Workgroups::View(view) => Surface::View(view),
        };
        dispatch.counts_to_cover(self.surface_extent(covered, canvas))
    }

    /// How many draws of `step` to check, so as to cover each combination of its pools' copies. It is at most
    /// [`MAX_POOL_PERIOD`].
    #[cfg(feature = "compiler")]
    pub fn turns(&self, step: Step) -> u32 {
        match step {
            Step::Render(pass) => self.period(&self[pass]).unwrap_or(MAX_POOL_PERIOD),
            Step::Compute(pass) => self[pass]
                .runs()
                .flat_map(|run| run.bound.groups)
                .map(|group| self[*group].pool.min(MAX_POOL_PERIOD))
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
