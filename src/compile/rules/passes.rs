//! Rules for passes and bundles: their state, draws and dispatches.

use super::Rules;
use super::attachments::Signature;
use super::counts::draw_places;
use super::formats::shown;
use crate::compile::place::Place;
use crate::compile::words::count;
use crate::diagnostic::Diagnostic;
use crate::program::*;

impl Rules<'_, '_> {
    pub fn render_pass(&mut self, pass: &RenderPass, at: Place<'_>) {
        let before = self.log.failures();
        self.attachments(pass, at);
        let signature =
            Some(Signature::of_pass(self.forms, pass, at)).filter(|_| self.log.failures() == before);
        if pass.viewport.as_ref().is_some_and(|viewport| viewport.len() == 5) {
            self.report(at.value("viewport").error("`:viewport` takes 4 or 6 numbers, but this has 5"));
        }
        if let (None, Some(query)) = (pass.occlusion_query_set, at.children("occlusion-query").next()) {
            let error = query.error("an `occlusion-query` needs its pass to have `:occlusion-query-set`");
            self.report(
                error.hint("declare a `(query-set :name … :type occlusion :count …)`, and name it there"),
            );
        }
        match (pass.state(), draw_places(at).next()) {
            (Some(state), _) => {
                self.agrees(signature.as_ref(), state.pipeline);
                self.draws(state, pass.draws(), at);
                self.pool_offsets(
                    at,
                    "bind-groups",
                    state.group_offsets,
                    state.groups.iter().map(|id| self.forms[*id].pool).collect(),
                );
                self.pool_offsets(
                    at,
                    "vertex-buffers",
                    state.vertex_offsets,
                    state.vertex_buffers.iter().map(|id| self.forms[*id].pool).collect(),
                );
                self.reads_attachment(pass, state, at);
            }
            (None, Some(draw)) => self.report(
                draw.error("this pass has no `:pipeline` to draw with").hint("add `:pipeline` to the pass"),
            ),
            (None, None) => self.log.extend(
                at.ignored(&["bind-groups", "vertex-buffers", "index-buffer"], "without `:pipeline`"),
            ),
        }
        for (index, id) in pass.execute_bundles.iter().enumerate() {
            let bundle = self.document.at(*id).map(|at| Signature::of_bundle(&self.forms[*id], at));
            let conflict = signature.as_ref().zip(bundle).and_then(|(pass, bundle)| pass.conflict(&bundle));
            let span = at.value("execute-bundles").item(index).span();
            self.log.extend(conflict.map(|error| Diagnostic { span, ..error }));
        }
    }

    pub fn bundle(&mut self, bundle: &Bundle, at: Place<'_>) {
        if let Some(index) =
            bundle.color_formats.iter().position(|format| format.wgpu().is_depth_stencil_format())
        {
            let error = at
                .value("color-formats")
                .item(index)
                .error(format!("{} is not a colour format", shown(bundle.color_formats[index])));
            return self.report(error.hint("give it as `:depth-stencil-format`"));
        }
        if let Some(format) =
            bundle.depth_stencil_format.filter(|format| !format.wgpu().is_depth_stencil_format())
        {
            let error = at
                .value("depth-stencil-format")
                .error(format!("{} is not a depth or stencil format", shown(format)));
            return self.report(error.hint("give it in `:color-formats`"));
        }
        let swaps = |group: &Id<Group>| !self.forms.feedback_textures(&self.forms[*group]).is_empty();
        if let Some(slot) = bundle.bind_groups.iter().position(swaps) {
            let error = at
                .value("bind-groups")
                .item(slot)
                .error("a bundle cannot bind a texture that has `:feedback`");
            return self
                .report(error.hint("a bundle is recorded once, so make this draw in the pass itself"));
        }
        self.agrees(Some(&Signature::of_bundle(bundle, at)), bundle.pipeline);
        self.draws(bundle.state(), [&bundle.draw].into_iter(), at);
    }

    pub fn compute_pass(&mut self, pass: &ComputePass, at: Place<'_>) {
        self.bound_groups(
            GroupSource::Compute(pass.pipeline),
            &pass.bind_groups,
            &pass.bind_groups_pool_offsets,
            at,
        );
        let pools = pass.bind_groups.iter().map(|id| self.forms[*id].pool).collect();
        self.pool_offsets(at, "bind-groups", &pass.bind_groups_pool_offsets, pools);
        for (command, at) in pass.commands.iter().zip(at.all_children()) {
            if let ComputeCommand::Indirect(arguments) = command {
                self.buffer_needs(
                    arguments.buffer,
                    BufferUsage::Indirect,
                    at.value("buffer"),
                    "to hold a dispatch's counts",
                );
            }
        }
    }

    fn agrees(&mut self, signature: Option<&Signature>, pipeline: Id<RenderPipeline>) {
        let pipeline = self.document.at(pipeline).map(|at| Signature::of_pipeline(&self.forms[pipeline], at));
        self.log.extend(signature.zip(pipeline).and_then(|(ours, pipeline)| ours.conflict(&pipeline)));
    }

    fn pool_offsets(&mut self, at: Place<'_>, list: &str, offsets: &[u32], pools: Vec<u32>) {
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

    fn draws<'d>(&mut self, state: DrawState<'_>, draws: impl Iterator<Item = &'d AnyDraw>, at: Place<'_>) {
        let list = at.value("vertex-buffers");
        for (slot, buffer) in state.vertex_buffers.iter().enumerate() {
            self.buffer_needs(*buffer, BufferUsage::Vertex, list.item(slot), "to hold vertices");
        }
        if let Some(buffer) = state.index_buffer {
            self.buffer_needs(buffer, BufferUsage::Index, at.value("index-buffer"), "to hold indices");
        }
        let mut draws = draws.zip(draw_places(at)).peekable();
        if draws.peek().is_none() {
            return;
        }
        self.bound_groups(GroupSource::Render(state.pipeline), state.groups, state.group_offsets, at);
        let (pipeline, given) = (&self.forms[state.pipeline], state.vertex_buffers.len());
        if given < pipeline.vertex.buffers.len() {
            let (name, needed) =
                (self.forms.describe(state.pipeline), count(pipeline.vertex.buffers.len(), "vertex buffer"));
            let layout = self.declared(state.pipeline, |at| at.child("vertex").nth("vertex-buffer", given));
            let error = list
                .error(format!("{name} reads {needed}, but this gives it {given}"))
                .label(layout, "this has no buffer");
            return self.report(
                error.hint("list a buffer in `:vertex-buffers` for each `vertex-buffer`, in the same order"),
            );
        }
        for (draw, at) in draws {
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
        if matches!(draw, AnyDraw::Indexed(_) | AnyDraw::IndexedIndirect(_)) {
            let buffer = state.index_buffer.ok_or_else(|| {
                at.error("an indexed draw needs an `:index-buffer`")
                    .hint("add one to the pass, or use `draw`")
            })?;
            let Primitive { topology, strip_index_format, .. } = pipeline.primitive;
            let Buffer { size, index_format, .. } = self.forms[buffer];
            if wgpu::PrimitiveTopology::from(topology).is_strip() && strip_index_format != Some(index_format)
            {
                return Err(at
                    .error("an indexed draw of a strip needs its pipeline to have the indices' `:strip-index-format`")
                    .label(self.declared(state.pipeline, |at| at.child("primitive")), "the pipeline's topology")
                    .hint(format!("add `:strip-index-format {}` there", schema::Choice::word(&index_format))));
            }
            let held = size / wgpu::IndexFormat::from(index_format).byte_size();
            if let AnyDraw::Indexed(d) = draw
                && end(d.first_index, d.index_count) > held.into()
            {
                let (needed, buffer) = (end(d.first_index, d.index_count), self.forms.describe(buffer));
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
        for (layout, &buffer) in pipeline.vertex.buffers.iter().zip(state.vertex_buffers) {
            let (needed, key, noun) = match layout.step_mode {
                StepMode::Vertex => (vertices, "vertex-count", "vertices"),
                StepMode::Instance => (instances, "instance-count", "instances"),
            };
            let last = layout
                .attributes
                .iter()
                .map(|a| u64::from(a.offset) + wgpu::VertexFormat::from(a.format).size())
                .max();
            let (size, stride) = (self.forms[buffer].length(Size::DEFAULT), u64::from(layout.array_stride));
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

    /// Reports a texture that the pass both draws to and binds, on any draw.
    fn reads_attachment(&mut self, pass: &RenderPass, state: DrawState<'_>, at: Place<'_>) {
        for (slot, &group) in state.groups.iter().enumerate() {
            let (instances, offset) =
                (self.forms[group].pool, state.group_offsets.get(slot).copied().unwrap_or(0));
            let is_attached = |entry: &Entry| {
                let (Resource::Texture(id), false) = (entry.resource, entry.previous) else { return false };
                let pool = self.forms[id].pool;
                let turns = pass.color_attachments.iter().any(|color| color.view == Surface::Texture(id));
                pass.surfaces().any(|surface| surface == Surface::Texture(id))
                    && match entry.ping_pong.map(u64::from) {
                        None => true,
                        // Draw n binds (n + offset) % instances + step, and draws to n, both modulo the pool.
                        Some(step) if turns => {
                            (step + u64::from(offset)).is_multiple_of(gcd(instances, pool).into())
                        }
                        Some(step) => (0..instances.into())
                            .any(|instance| (instance + step).is_multiple_of(pool.into())),
                    }
            };
            if let Some(position) = self.forms[group].entries.iter().position(is_attached) {
                let error =
                    at.value("bind-groups").item(slot).error("a pass cannot read a texture that it draws to");
                let entry = self.declared(group, |at| at.nth("entry", position).value("texture"));
                self.report(error.label(entry, "the group binds it here").hint(
                    "draw to another texture; or give it `:feedback true`, the entry `:previous true`, and the frame a `swap-texture`",
                ));
            }
        }
    }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}
