//! Rules for passes and bundles as a whole.

use super::Rules;
use super::attachments::Signature;
use super::counts::{draw_places, run_places};
use crate::compile::messages::formats::shown;
use crate::compile::messages::place::Place;
use crate::diagnostic::Diagnostic;
use crate::program::{
    Bound, BufferUsage, Bundle, ComputeCommand, ComputePass, DrawRun, Entry, Group, Id, RenderPass,
    RenderPipeline, Resource, Surface, offset_at,
};

/// The keys of a `set` that only a pass can obey.
const PASS_KEYS: [&str; 5] =
    ["viewport", "viewport-share", "scissor-rect", "stencil-reference", "blend-constant"];

impl Rules<'_, '_> {
    pub fn render_pass(&mut self, pass: &RenderPass, at: Place<'_>) {
        let before = self.log.failures();
        self.attachments(pass, at);
        let signature = (self.log.failures() == before).then(|| Signature::of_pass(self.forms, pass, at));
        run_places(at).for_each(|at| self.viewport(at));
        if let (None, Some(query)) = (pass.occlusion_query_set, at.children("occlusion-query").next()) {
            let error = query.error("an `occlusion-query` needs its pass to have `:occlusion-query-set`");
            self.report(
                error.hint("declare a `(query-set :name … :type occlusion :count …)`, and name it there"),
            );
        }
        self.runs(pass.runs(), signature.as_ref(), at);
        for (run, at) in pass.runs().zip(run_places(at)) {
            run.state.into_iter().for_each(|state| self.reads_attachment(pass, state.bound, at));
        }
        if pass.pipeline.is_none() && pass.commands.is_empty() {
            self.log.extend(
                at.ignored(&["bind-groups", "vertex-buffers", "index-buffer"], "without `:pipeline`"),
            );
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
        for (run, at) in bundle.runs().zip(run_places(at)) {
            if let Some(slot) = run.state.and_then(|state| state.bound.groups.iter().position(swaps)) {
                let error = at
                    .value("bind-groups")
                    .item(slot)
                    .error("a bundle cannot bind a texture that has `:feedback`");
                return self
                    .report(error.hint("a bundle is recorded once, so make this draw in the pass itself"));
            }
            if let Some(key) = PASS_KEYS.into_iter().find(|key| at.has(key)) {
                let error = Diagnostic::error(at.key(key), format!("a bundle cannot change `:{key}`"));
                return self.report(error.hint("set it in the pass that executes the bundle"));
            }
        }
        if let Some(query) = at.children("occlusion-query").next() {
            let error = query.error("a bundle cannot hold an `occlusion-query`");
            return self.report(error.hint("make this draw in the pass itself"));
        }
        if draw_places(at).next().is_none() {
            return self
                .report(at.error("this bundle draws nothing").hint("add `(draw …)` or `(draw-indexed …)`"));
        }
        self.runs(bundle.runs(), Some(&Signature::of_bundle(bundle, at)), at);
    }

    pub fn compute_pass(&mut self, pass: &ComputePass, at: Place<'_>) {
        for (run, at) in pass.runs().zip(run_places(at)).filter(|(run, _)| !run.commands.is_empty()) {
            self.bound_groups(run.bound, at);
            let pools = run.bound.groups.iter().map(|id| self.forms[*id].pool).collect();
            self.pool_offsets(at, "bind-groups", run.bound.pool_offsets, pools);
        }
        let buffers = pass.commands.iter().filter_map(|command| match command {
            ComputeCommand::Indirect(arguments) => Some(arguments.buffer),
            ComputeCommand::Dispatch(_) | ComputeCommand::Set(_) => None,
        });
        for (buffer, at) in buffers.zip(at.children("dispatch-indirect")) {
            self.buffer_needs(
                buffer,
                BufferUsage::Indirect,
                at.value("buffer"),
                "to hold a dispatch's counts",
            );
        }
    }

    fn runs<'r>(
        &mut self,
        runs: impl Iterator<Item = DrawRun<'r>>,
        signature: Option<&Signature>,
        at: Place<'_>,
    ) {
        let mut places = draw_places(at);
        for (run, at) in runs.zip(run_places(at)) {
            let draws: Vec<_> = run.draws().zip(&mut places).collect();
            match (run.state, draws.first()) {
                (Some(state), _) => {
                    self.agrees(signature, state.pipeline);
                    self.draws(state, &draws, at);
                }
                (None, Some((_, draw))) => {
                    let error = draw.error("this pass has no `:pipeline` to draw with");
                    return self.report(error.hint("add `:pipeline` to the pass"));
                }
                (None, None) => {}
            }
        }
    }

    /// `at` is a pass or a `set`.
    fn viewport(&mut self, at: Place<'_>) {
        for key in ["viewport", "viewport-share"] {
            if at.value(key).0.vector().is_some_and(|numbers| numbers.len() == 5) {
                self.report(at.value(key).error(format!("`:{key}` takes 4 or 6 numbers, but this has 5")));
            }
        }
        if at.has("viewport") && at.has("viewport-share") {
            let error = Diagnostic::error(at.key("viewport-share"), "there is only one viewport");
            self.report(
                error.label(at.key("viewport"), "this gives it too").hint("remove one of the two keys"),
            );
        }
    }

    fn agrees(&mut self, signature: Option<&Signature>, pipeline: Id<RenderPipeline>) {
        let pipeline = self.document.at(pipeline).map(|at| Signature::of_pipeline(&self.forms[pipeline], at));
        self.log.extend(signature.zip(pipeline).and_then(|(ours, pipeline)| ours.conflict(&pipeline)));
    }

    /// Reports a texture that the pass both draws to and binds, on any draw.
    fn reads_attachment(&mut self, pass: &RenderPass, bound: Bound<'_>, at: Place<'_>) {
        // Shaders may read a depth attachment that the pass does not write.
        let depth = pass.depth_stencil_attachment.as_ref();
        let read_only = depth.filter(|it| it.depth_read_only || it.stencil_read_only).map(|it| it.texture);
        for (slot, &group) in bound.groups.iter().enumerate() {
            let instances = self.forms[group].pool;
            let offset = offset_at(bound.pool_offsets, slot);
            let is_attached = |entry: &Entry| {
                let (Resource::Texture(id), false) = (entry.resource, entry.previous) else { return false };
                let pool = self.forms[id].pool;
                let turns = pass.color_attachments.iter().any(|color| color.view == Surface::Texture(id));
                pass.surfaces().any(|surface| surface == Surface::Texture(id))
                    && read_only != Some(id)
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
                    "draw to another texture; or give it `:feedback true`, \
                     the entry `:previous true`, and the frame a `swap-texture`",
                ));
            }
        }
    }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}
