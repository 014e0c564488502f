//! Warnings about vertices and indices that are read with a different layout from the one that they have.

use std::collections::HashMap;

use crate::compile::assets::geometry::VertexShape;
use crate::compile::document::Document;
use crate::compile::document::reflect::Supplied;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::diagnostic::Diagnostic;
use crate::program::schema::Choice;
use crate::program::{
    AnyDraw, Buffer, Element, Id, RenderPass, Resource, ShaderStage, StepMode, Topology, VertexBuffer,
};
use crate::wgsl;

pub fn lint(document: &Document<'_>, supplied: &[Supplied<'_>], log: &mut Log) {
    let forms = &document.forms;
    strides(document, supplied, log);
    for state in forms.draw_states() {
        let Some(at) = document.at(state.pipeline) else { continue };
        let layouts =
            forms[state.pipeline].vertex.buffers.iter().zip(at.child("vertex").children("vertex-buffer"));
        for ((layout, at), &buffer) in layouts.zip(state.vertex_buffers) {
            log.extend(misread(document, buffer, layout, at));
        }
        log.extend(state.index_buffer.and_then(|buffer| float_indices(document, buffer)));
    }
    for (id, pass) in forms.render_passes.entries() {
        log.extend(document.at(id).and_then(|at| unindexed(document, pass, at)));
    }
}

/// The shape that a buffer starts with, and where that is written.
fn shape<'d>(document: &'d Document<'_>, buffer: Id<Buffer>) -> Option<(&'d VertexShape, Place<'d>)> {
    let data = document.forms[buffer].data?;
    Some((document.shapes.get(&data)?, document.at(data)?.all_children().next()?))
}

/// A stride that is not a shape's, or an attribute that starts in one of its channels and ends in the next.
fn misread(
    document: &Document<'_>,
    buffer: Id<Buffer>,
    layout: &VertexBuffer,
    at: Place<'_>,
) -> Option<Diagnostic> {
    let (shape, source) = shape(document, buffer)?;
    let stride = layout.array_stride;
    let size = shape.channels.last()?.1.end;
    let warning = if stride != size && stride != 0 {
        let name = document.forms.describe(buffer);
        at.value("array-stride")
            .warning(format!("{name} is read {stride} bytes at a time, but each of its vertices has {size}"))
            .hint(format!(
                "write `:array-stride {size}`, or list what the shader needs in the shape's `:format`"
            ))
    } else {
        layout.attributes.iter().zip(at.children("attribute")).find_map(|(attribute, at)| {
            let (channel, bytes) =
                shape.channels.iter().find(|(_, bytes)| bytes.contains(&attribute.offset))?;
            let end = u64::from(attribute.offset) + wgpu::VertexFormat::from(attribute.format).size();
            (attribute.offset > bytes.start && end > bytes.end.into()).then(|| {
                at.value("offset")
                    .warning(format!("this attribute starts in the middle of `{}`", channel.word()))
                    .hint("an `:offset` is the sum of the bytes before it, and a 32-bit number takes 4")
            })
        })?
    };
    let channels: Vec<_> = shape
        .channels
        .iter()
        .map(|(channel, bytes)| format!("`{}` at {}", channel.word(), bytes.start))
        .collect();
    Some(warning.label(source.value("format").span(), format!("a vertex holds {}", channels.join(", "))))
}

fn float_indices(document: &Document<'_>, buffer: Id<Buffer>) -> Option<Diagnostic> {
    let data = &document.forms[document.forms[buffer].data?];
    if data.element != Element::Float32 {
        return None;
    }
    let at = document.at(buffer)?;
    let hint = match shape(document, buffer) {
        Some((shape, _)) if shape.is_indexed => format!("for its indices, write `:index-of {}`", data.name),
        Some(_) => "this shape has no indices: use `draw`, with no `:index-buffer`".into(),
        None => "write the indices as `:uint16` or `:uint32`".into(),
    };
    Some(at.value("data").warning(format!("`{}` holds floats, but is read as indices", data.name)).hint(hint))
}

/// A pass that has indices, or triangles that need them, and uses none.
fn unindexed(document: &Document<'_>, pass: &RenderPass, at: Place<'_>) -> Option<Diagnostic> {
    if pass.runs().count() != 1 {
        return None;
    }
    let pipeline = &document.forms[pass.pipeline?];
    let at = super::counts::draw_places(at).next()?;
    if pass.draws().any(AnyDraw::is_indexed) {
        return None;
    } else if pass.index_buffer.is_some() {
        let warning = at.warning(format!("`{}` ignores the pass's `:index-buffer`", at.head()));
        return Some(warning.hint(format!("write `{}`", at.head().replace("draw", "draw-indexed"))));
    }
    let slots = pipeline.vertex.buffers.iter().zip(&pass.vertex_buffers);
    let stepping = slots.filter(|(layout, _)| layout.step_mode == StepMode::Vertex);
    let (_, source) =
        stepping.filter_map(|(_, buffer)| shape(document, *buffer)).find(|(shape, _)| shape.is_indexed)?;
    (pipeline.primitive.topology == Topology::TriangleList).then(|| {
        at.warning("this draws an indexed shape without its indices, so its triangles are jumbled")
            .label(source.span(), "the shape")
            .hint(
                "give the pass an `:index-buffer`, \
                 made with `(buffer … :usage [index] :index-of …)`, and use `draw-indexed`",
            )
    })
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
                let message = format!(
                    "{} is read {read} bytes at a time, but a compute shader writes it {written} at a time",
                    forms.describe(*buffer)
                );
                let hint = format!(
                    "WGSL aligns each `vec3` to 16 bytes and pads the struct to match: \
                     write `:array-stride {written}`, and check each `:offset`"
                );
                let declared = document.locate(used.shader, used.variable.span);
                log.push(
                    at.warning(message)
                        .label(declared, format!("each element takes {written} bytes"))
                        .hint(hint),
                );
            }
        }
    }
}
