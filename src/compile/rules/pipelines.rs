//! Rules for pipelines.

use super::Rules;
use crate::compile::messages::formats::{
    PORTABLE, attaches_only_in_tier1, lacks_tier1, scalar, shown, texture_class, vertex_class,
};
use crate::compile::messages::place::Place;
use crate::compile::messages::words::count;
use crate::diagnostic::Diagnostic;
use crate::program::schema::{Choice, Schema};
use crate::program::{
    Attribute, CompareFunction, ComputePipeline, DepthStencil, FragmentStage, Multisample, Primitive,
    RenderPipeline, ShaderStage, StencilFace, StencilOperation, TextureFormat, Topology, VertexBuffer,
    VertexStage,
};

impl Rules<'_, '_> {
    pub fn compute_pipeline(&mut self, pipeline: &ComputePipeline, at: Place<'_>) {
        let at = at.child("compute");
        let limits = self.forms.limits.required();
        let [x, y, z] = match self.document.workgroup_size(pipeline) {
            Ok(size) => size,
            Err(problem) => {
                return self.report(at.error(format!("the workgroup size cannot be worked out: {problem}")));
            }
        };
        let caps = [
            (x, limits.max_compute_workgroup_size_x, "workgroup-size-x"),
            (y, limits.max_compute_workgroup_size_y, "workgroup-size-y"),
            (z, limits.max_compute_workgroup_size_z, "workgroup-size-z"),
            (
                x.saturating_mul(y).saturating_mul(z),
                limits.max_compute_invocations_per_workgroup,
                "invocations-per-workgroup",
            ),
        ];
        let raised: Vec<_> = caps.iter().filter(|(needed, cap, _)| needed > cap).collect();
        if let (Some((_, cap, name)), Some(entry)) =
            (raised.first(), self.document.entry_point(ShaderStage::Compute, &pipeline.compute))
        {
            let keys: Vec<_> =
                raised.iter().map(|(needed, _, name)| format!(":max-compute-{name} {needed}")).collect();
            self.report(
                at.error(format!(
                    "a workgroup of {x} × {y} × {z} passes the limit `max-compute-{name}`, which is {cap}"
                ))
                .label(self.document.locate(pipeline.compute.module, entry.span), "this entry point")
                .hint(format!("make it smaller, or ask for more with `(limits {})`", keys.join(" "))),
            );
        }
    }

    pub fn render_pipeline(&mut self, pipeline: &RenderPipeline, at: Place<'_>) {
        for (buffer, at) in pipeline.vertex.buffers.iter().zip(at.child("vertex").children("vertex-buffer")) {
            self.vertex_layout(buffer, at);
        }
        self.vertex_inputs(&pipeline.vertex, at.child("vertex"));
        if let Some(fragment) = &pipeline.fragment {
            self.varyings(pipeline, fragment, at.child("fragment"));
            self.targets(fragment, at.child("fragment"));
        }
        if let Some(state) = &pipeline.depth_stencil {
            self.depth_stencil(state, pipeline.primitive.topology, at.child("depth-stencil"));
        }
        let Primitive { topology, strip_index_format, .. } = pipeline.primitive;
        if strip_index_format.is_some() && !wgpu::PrimitiveTopology::from(topology).is_strip() {
            let message =
                format!("`:strip-index-format` is for strips, and the topology is `{}`", topology.word());
            let error = Diagnostic::error(at.child("primitive").key("strip-index-format"), message);
            self.report(error.hint("remove it, or use `line-strip` or `triangle-strip`"));
        }
        self.multisample(pipeline, at.child("multisample"));
    }

    fn vertex_layout(&mut self, buffer: &VertexBuffer, at: Place<'_>) {
        const BYTES: &str = "`:offset` and `:array-stride` count bytes, and a 32-bit number takes 4";
        let attributes = || buffer.attributes.iter().zip(at.children("attribute"));
        let size = |attribute: &Attribute| wgpu::VertexFormat::from(attribute.format).size();
        // Only the last to end is reported, since it tells what the stride must be.
        let ends = attributes().map(|(attribute, at)| (u64::from(attribute.offset) + size(attribute), at));
        let stride = u64::from(buffer.array_stride);
        if let Some((end, last)) =
            ends.max_by_key(|(end, _)| *end).filter(|(end, _)| stride != 0 && *end > stride)
        {
            let error =
                last.error(format!("this attribute ends at byte {end} of a vertex that has {stride}"));
            return self.report(error.label(at.value("array-stride").span(), "the stride").hint(BYTES));
        }
        for (attribute, at) in attributes() {
            let offset = u64::from(attribute.offset);
            let alignment = size(attribute).min(4);
            if !offset.is_multiple_of(alignment) {
                let message = format!("`:offset` must be a multiple of {alignment}, but it is {offset}");
                self.report(at.value("offset").error(message).hint(BYTES));
            }
        }
    }

    fn vertex_inputs(&mut self, stage: &VertexStage, at: Place<'_>) {
        let buffers = stage.buffers.iter().zip(at.children("vertex-buffer"));
        let attributes: Vec<_> =
            buffers.flat_map(|(buffer, at)| buffer.attributes.iter().zip(at.children("attribute"))).collect();
        for input in
            self.document.entry_point(ShaderStage::Vertex, stage).iter().flat_map(|entry| &entry.inputs)
        {
            let name = &input.name;
            let location = input.location;
            let ty = scalar(input.class);
            let error = match attributes.iter().find(|(attribute, ..)| attribute.shader_location == location)
            {
                Some((attribute, ..)) if vertex_class(attribute.format) == input.class => continue,
                Some((attribute, at)) => {
                    let format = attribute.format.word();
                    let given = scalar(vertex_class(attribute.format));
                    at.value("format").error(format!(
                        "`{format}` gives `{given}`, \
                         but the shader reads `{name}` as `{ty}`"
                    ))
                }
                None => at
                    .error(format!("no attribute supplies `{name}`, the vertex input at location {location}"))
                    .hint(format!(
                        "add `(attribute :shader-location {location} :offset … :format …)` \
                         to a `vertex-buffer`"
                    )),
            };
            self.report(error.label(self.document.locate(stage.module, input.span), "the input"));
        }
    }

    fn varyings(&mut self, pipeline: &RenderPipeline, fragment: &FragmentStage, at: Place<'_>) {
        let vertex = self.document.entry_point(ShaderStage::Vertex, &pipeline.vertex);
        let Some((vertex, entry)) = vertex.zip(self.document.entry_point(ShaderStage::Fragment, fragment))
        else {
            return;
        };
        for input in &entry.inputs {
            let name = &input.name;
            let location = input.location;
            let output = vertex.outputs.iter().find(|output| output.location == location);
            let (problem, span, label) = match output {
                Some(output) if (output.class, output.components) == (input.class, input.components) => {
                    continue;
                }
                Some(output) => ("has another type in the vertex stage", output.span, "the vertex output"),
                None => ("is not an output of the vertex stage", vertex.span, "the vertex entry point"),
            };
            let span_of_input = self.document.locate(fragment.module, input.span);
            if at.is_generated() {
                let error = Diagnostic::error(
                    span_of_input,
                    format!("nothing supplies `{name}`: a `pass` has no `@location` inputs"),
                );
                return self.report(error.hint(
                    "take `@builtin(position) at: vec4f`; from 0 to 1, \
                     that is `at.xy / vec2f(pngine.width, pngine.height)`",
                ));
            }
            self.report(
                at.error(format!("the fragment input `{name}`, at location {location}, {problem}"))
                    .label(span_of_input, "the fragment input")
                    .label(self.document.locate(pipeline.vertex.module, span), label)
                    .hint("let both stages use one struct for what passes between them"),
            );
        }
    }

    fn targets(&mut self, stage: &FragmentStage, at: Place<'_>) {
        let outputs =
            self.document.entry_point(ShaderStage::Fragment, stage).map_or(&[][..], |entry| &entry.outputs);
        for output in outputs.iter().filter(|output| output.location as usize >= stage.targets.len()) {
            let location = output.location;
            let targets = count(stage.targets.len(), "target");
            self.report(
                at.error(format!("the shader writes location {location}, but this stage has {targets}"))
                    .label(self.document.locate(stage.module, output.span), "the output")
                    .hint("add a `(target …)` for each location, in order from 0"),
            );
        }
        for (location, (target, at)) in (0..).zip(stage.targets.iter().zip(at.children("target"))) {
            let format = at.value("format");
            let name = shown(target.format);
            let class = if target.format == TextureFormat::Rgb9e5Ufloat {
                None
            } else {
                texture_class(target.format)
            };
            let Some(class) = class else {
                let error = format.error(format!("{name} cannot be a colour target"));
                self.report(error.hint("depth and stencil formats go in `(depth-stencil :format …)`"));
                continue;
            };
            if attaches_only_in_tier1(target.format) {
                self.report(format.error(lacks_tier1(target.format, "a target")).hint(PORTABLE));
            }
            if target.blend.is_some() && class != crate::wgsl::Class::Float {
                self.report(
                    at.child("blend").error(format!("{name} holds integers, which cannot be blended")),
                );
            }
            let Some(output) = outputs.iter().find(|output| output.location == location) else {
                if target.write_mask != 0 {
                    let error =
                        at.error(format!("the shader writes nothing at location {location} for this target"));
                    self.report(
                        error.hint(format!("return a `@location({location})` value, or add `:write-mask 0`")),
                    );
                }
                continue;
            };
            let channels = target.format.wgpu().components();
            let problem = if output.class != class {
                format!("{name} holds `{}`, but the shader writes `{}`", scalar(class), scalar(output.class))
            } else if output.components < channels.into() {
                format!("{name} has {channels} channels, but the shader writes {}", output.components)
            } else {
                continue;
            };
            self.report(
                format.error(problem).label(self.document.locate(stage.module, output.span), "the output"),
            );
        }
    }

    fn depth_stencil(&mut self, state: &DepthStencil, topology: Topology, at: Place<'_>) {
        let format = state.format.wgpu();
        let name = shown(state.format);
        if !format.is_depth_stencil_format() {
            let error =
                at.value("format").error(format!("{name} is a colour format, not a depth or stencil one"));
            return self.report(error.hint("the usual choice is `depth24plus`"));
        }
        let faces = [(&state.stencil_front, "stencil-front"), (&state.stencil_back, "stencil-back")];
        let writes = state.depth_write_enabled == Some(true);
        if format.has_depth_aspect() {
            let tests = writes || faces.iter().any(|(face, _)| face.depth_fail_op != StencilOperation::Keep);
            if state.depth_write_enabled.is_none() {
                let error = at.error(format!("{name} has depth, so this needs `:depth-write-enabled`"));
                self.report(
                    error.hint("the usual choice is `:depth-write-enabled true :depth-compare less`"),
                );
            } else if tests && state.depth_compare.is_none() {
                let error = at.error("this needs `:depth-compare`, since depth is written or tested");
                self.report(error.hint("the usual choice is `:depth-compare less`"));
            }
        } else if writes || state.depth_compare.is_some_and(|compare| compare != CompareFunction::Always) {
            let key = if writes { "depth-write-enabled" } else { "depth-compare" };
            let error = at.value(key).error(format!("{name} has no depth to write or compare"));
            self.report(error.hint(format!("remove `:{key}`, or use `depth24plus-stencil8`")));
        }
        for (_, head) in
            faces.iter().filter(|(face, _)| **face != StencilFace::blank() && !format.has_stencil_aspect())
        {
            self.report(
                at.child(head).error(format!("{name} has no stencil")).hint("use `depth24plus-stencil8`"),
            );
        }
        let biases = [
            (state.depth_bias != 0, "depth-bias"),
            (state.depth_bias_slope_scale != 0.0, "depth-bias-slope-scale"),
            (state.depth_bias_clamp != 0.0, "depth-bias-clamp"),
        ];
        let is_triangles = matches!(topology, Topology::TriangleList | Topology::TriangleStrip);
        for (_, key) in biases.iter().filter(|(is_set, _)| *is_set && !is_triangles) {
            let message = format!("`:{key}` is for triangles, and the topology is `{}`", topology.word());
            self.report(
                at.value(key).error(message).hint("offset the position in the vertex shader instead"),
            );
        }
    }

    fn multisample(&mut self, pipeline: &RenderPipeline, at: Place<'_>) {
        let Multisample { count, alpha_to_coverage_enabled, .. } = pipeline.multisample;
        if !matches!(count, 1 | 4) {
            return self
                .report(at.value("count").error(format!("`:count` must be 1 or 4, but it is {count}")));
        }
        let needs = match pipeline.targets().first() {
            _ if !alpha_to_coverage_enabled => return,
            _ if count == 1 => "`:count 4`",
            None => "a `fragment` stage",
            Some(target) if target.format.wgpu().components() < 4 => "a first target with an alpha channel",
            Some(_) => return,
        };
        self.report(Diagnostic::error(
            at.key("alpha-to-coverage-enabled"),
            format!("alpha to coverage needs {needs}"),
        ));
    }
}
