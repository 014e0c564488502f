//! Warnings about a document that is valid, but probably not what its author meant.

use std::collections::{HashMap, HashSet};

use crate::compile::Document;
use crate::compile::expr::Constants;
use crate::compile::log::Log;
use crate::compile::reflect::{Supplied, Used};
use crate::compile::surface::Head;
use crate::compile::top::Top;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::schema::{Schema, Value};
use crate::program::*;
use crate::wgsl;

pub fn lint(document: &Document<'_>, written: &[Top<'_>], constants: &Constants, log: &mut Log) {
    unused(document, written, constants, log);
    blank_frames(document, log);
    portability(document, written, log);
    let supplied = document.all_supplied();
    shared_buffers(document, &supplied, log);
    strides(document, &supplied, log);
}

fn unused(document: &Document<'_>, written: &[Top<'_>], constants: &Constants, log: &mut Log) {
    let forms = &document.forms;
    if forms.frames.is_empty() {
        return;
    }
    let used: HashSet<_> = document.origins.values().flat_map(|origin| &origin.references).collect();
    // Only the form at the top of an unused chain is reported.
    for id in forms.ids().filter(|id| id.kind != Kind::Frame && !used.contains(id)) {
        let is_step = matches!(id.kind, Kind::Queue | Kind::RenderPass | Kind::ComputePass);
        let Some(origin) = document.origins.get(&id).filter(|origin| is_step || !origin.at.is_generated())
        else {
            continue;
        };
        let (name, at) = (forms.describe(id), origin.at.value("name"));
        log.push(match (is_step, origin.at.is_generated()) {
            (true, true) => at
                .warning(format!("init `{}` never runs", forms.name(id)))
                .hint("list it in the frame's `:init`"),
            (true, false) => {
                at.warning(format!("{name} never runs")).hint("list it in the frame's `:perform`")
            }
            (false, _) => at
                .warning(format!("nothing uses {name}"))
                .hint("remove it, or refer to it where it is meant to be used"),
        });
    }
    let idle: HashSet<_> = constants.unused().collect();
    for at in written.iter().filter(|top| top.head == Head::Define).map(|top| top.at.value("name")) {
        if let Some(name) = at.0.symbol().filter(|name| idle.contains(name)) {
            let hint = "a constant does not reach WGSL; for that, declare an `override` and set it with `(constant …)`";
            log.push(at.warning(format!("nothing uses the constant `{name}`")).hint(hint));
        }
    }
}

fn blank_frames(document: &Document<'_>, log: &mut Log) {
    let forms = &document.forms;
    let passes = forms.render_passes.map(|pass| {
        let keeps =
            |color: &ColorAttachment| color.view == Surface::Canvas && color.store_op == StoreOp::Store;
        pass.color_attachments
            .iter()
            .any(|color| keeps(color) || color.resolve_target == Some(Surface::Canvas))
    });
    let queues = forms.queues.map(|queue| {
        queue.actions.iter().any(
            |action| matches!(action, Action::CopyTexture(c) if c.destination.texture == Surface::Canvas),
        )
    });
    let shows = |step| match step {
        Step::Render(pass) => passes[pass],
        Step::Queue(queue) => queues[queue],
        Step::Compute(_) => false,
    };
    let blank = forms.frames.entries().filter(|(_, frame)| !frame.steps().any(shows));
    log.extend(blank.filter_map(|(id, _)| document.at(id)).map(|at| {
        at.warning("this frame never draws to the canvas, so the picture is blank")
            .hint("list a pass with `(color-attachment :view context-current-texture … :store-op store)`")
    }));
}

fn portability(document: &Document<'_>, written: &[Top<'_>], log: &mut Log) {
    const HINT: &str = "the picture will not play for them; do without it to reach everyone";
    let mut reported = wgpu::Features::empty();
    for (form, feature) in document.forms.optional_features() {
        if let Some(at) = document.at(form).filter(|_| !reported.contains(feature)) {
            reported |= feature;
            let message = format!(
                "this needs the optional feature `{}`, which some viewers' GPUs lack",
                feature_name(feature)
            );
            log.push(at.warning(message).hint(HINT));
        }
    }
    let Some(at) = written.iter().find(|top| top.head == Head::Limits).map(|top| top.at) else { return };
    let stated: Vec<_> = document.forms.limits.to_value().into_parts().collect();
    for (index, field) in
        Limits::TYPE.fields().iter().enumerate().filter(|(index, _)| stated[*index] != Value::Absent)
    {
        let alone =
            (0..=index).map(|other| if other == index { stated[index].clone() } else { Value::Absent });
        let key = field.key();
        if Limits::from_value(Value::Form(alone.collect())).required() != Limits::blank().required() {
            let message =
                format!("`:{key}` asks for more than WebGPU guarantees, and some viewers' GPUs will lack it");
            log.push(Diagnostic::warning(at.key(&key), message).hint(HINT));
        }
    }
}

fn declared(document: &Document<'_>, used: Used<'_>) -> Span {
    document.locate(used.shader, used.variable.span)
}

/// The layout of the struct that a variable is, or is an array of, without its names.
fn layout(variable: &wgsl::Variable) -> Option<impl Clone + PartialEq + use<>> {
    let wgsl::Resource::Buffer { leaves, element_stride, .. } = &variable.resource else { return None };
    let is_struct =
        !variable.type_name.starts_with("array<") && leaves.iter().all(|leaf| leaf.name != variable.name);
    is_struct
        .then(|| (leaves.iter().map(|leaf| (leaf.offset, leaf.element)).collect::<Vec<_>>(), *element_stride))
}

/// Warns where variables and buffers do not pair off one to one.
fn shared_buffers(document: &Document<'_>, supplied: &[Supplied<'_>], log: &mut Log) {
    let (mut buffers, mut structs) = (HashMap::new(), HashMap::new());
    let settable: HashSet<_> = document.forms.uniforms.iter().map(|uniform| uniform.buffer).collect();
    for &Supplied { used, group, position, entry } in supplied {
        let (Resource::Buffer(buffer), Some(at)) = (entry.resource, document.at(group)) else { continue };
        let (name, at) = (&used.variable.name, at.nth("entry", position));
        let &mut (first, first_at) = buffers.entry((used.shader, name)).or_insert((buffer, at));

        if first != buffer && (settable.contains(&first) || settable.contains(&buffer)) {
            let warning = at.warning(format!("`{name}` gets different buffers from different bind groups"));
            let hint = "the passes draw as written, but setting a uniform by name reaches only the last of the buffers";
            log.push(warning.label(first_at.span(), "another is bound here").hint(hint));
        }
        let Some(ours) = layout(used.variable) else { continue };
        let (other, theirs) = structs.entry((buffer, entry.offset)).or_insert((used, ours.clone()));
        if other.shader != used.shader && *theirs != ours {
            let message = format!("two modules see {} as different structs", document.forms.describe(buffer));
            log.push(
                Diagnostic::warning(declared(document, used), message)
                    .label(declared(document, *other), format!("here it is a `{}`", other.variable.type_name))
                    .hint("give both structs the same members, in the same order"),
            );
        }
    }
}

/// Warns where a compute shader writes elements of one size, and a draw reads them at another.
fn strides(document: &Document<'_>, supplied: &[Supplied<'_>], log: &mut Log) {
    let forms = &document.forms;
    let mut writers = HashMap::new();
    for &Supplied { used, entry, .. } in
        supplied.iter().filter(|supplied| supplied.used.stage == ShaderStage::Compute)
    {
        if let (
            Resource::Buffer(buffer),
            &wgsl::Resource::Buffer { writable: true, element_stride: Some(stride), .. },
        ) = (entry.resource, &used.variable.resource)
        {
            writers.insert(buffer, (used, stride));
        }
    }
    for state in forms.draw_states() {
        for (slot, (layout, buffer)) in
            forms[state.pipeline].vertex.buffers.iter().zip(state.vertex_buffers).enumerate()
        {
            let Some((&(used, written), at)) = writers.get(buffer).zip(document.at(state.pipeline)) else {
                continue;
            };
            let read = layout.array_stride;
            // Several plain vectors may well make up one vertex.
            let is_grouped = used.variable.type_name.starts_with("array<vec") && read.is_multiple_of(written);
            if read != written && !is_grouped {
                let at = at.child("vertex").nth("vertex-buffer", slot).value("array-stride");
                log.push(
                    at.warning(format!("{} is read {read} bytes at a time, but a compute shader writes it {written} at a time", forms.describe(*buffer)))
                        .label(declared(document, used), format!("each element takes {written} bytes"))
                        .hint(format!("WGSL aligns each `vec3` to 16 bytes and pads the struct to match: write `:array-stride {written}`, and check each `:offset`")),
                );
            }
        }
    }
}
