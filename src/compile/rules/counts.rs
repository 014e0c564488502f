//! Fills in the counts that a draw or a dispatch leaves to the compiler.

use std::collections::HashMap;

use crate::compile::document::Document;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::diagnostic::Diagnostic;
use crate::program::{
    AnyDraw, Buffer, ComputeCommand, ComputePass, Dispatch, DrawRun, DrawState, FormId, Forms, Id, Kind,
    RenderCommand, StepMode, Workgroups, offset_at,
};

/// The places of the draws in a pass or bundle, in order.
pub fn draw_places(at: Place<'_>) -> impl Iterator<Item = Place<'_>> {
    let nested = at.all_children().flat_map(|child| [child].into_iter().chain(child.all_children()));
    nested.filter(|child| child.head().starts_with("draw"))
}

/// The place that gives the state of each run: the pass or bundle itself, and then each `set`.
pub fn run_places(at: Place<'_>) -> impl Iterator<Item = Place<'_>> {
    std::iter::once(at).chain(at.children("set"))
}

/// How many vertices and indices the buffers of a run hold.
#[derive(Clone, Copy)]
struct Available {
    vertices: Option<u32>,
    indices: Option<u32>,
}

impl Available {
    fn of(forms: &Forms, state: DrawState<'_>) -> Self {
        let mut slots = forms[state.pipeline].vertex.buffers.iter().zip(state.vertex_buffers).enumerate();
        let stepping = slots.find(|(_, (layout, _))| layout.step_mode == StepMode::Vertex);
        let stepping = stepping.filter(|(_, (_, buffer))| !forms[**buffer].follows_canvas());
        let vertices = stepping.and_then(|(slot, (layout, buffer))| {
            forms[*buffer]
                .size
                .saturating_sub(offset_at(state.vertex_offsets, slot))
                .checked_div(layout.array_stride)
        });
        let indices = state.index_buffer.map(|buffer| {
            let Buffer { data, size, index_format, .. } = forms[buffer];
            let bytes = data.map_or(size, |data| forms.data_size(data) as u32);
            bytes.saturating_sub(state.index_offset) / index_format.size()
        });
        Self { vertices, indices }
    }
}

/// `id` is a render pass or a bundle.
pub fn infer_counts(document: &mut Document<'_>, id: FormId, at: Place<'_>, log: &mut Log) {
    let forms = &mut document.forms;
    let available = |run: DrawRun<'_>| run.state.map(|state| Available::of(forms, state));
    let by_run: Vec<_> = match id.kind {
        Kind::Bundle => forms.bundles[id.typed()].runs().map(available).collect(),
        _ => forms.render_passes[id.typed()].runs().map(available).collect(),
    };
    let commands = match id.kind {
        Kind::Bundle => &mut forms.bundles[id.typed()].commands,
        _ => &mut forms.render_passes[id.typed()].commands,
    };
    let mut places = draw_places(at);
    for (run, available) in commands.split_mut(|command| command.set().is_some()).zip(by_run) {
        for (draw, at) in run.iter_mut().flat_map(RenderCommand::draws_mut).zip(&mut places) {
            // A draw with no pipeline is reported later.
            log.extend(available.and_then(|available| infer(draw, at, available).err()));
        }
    }
}

fn infer(
    draw: &mut AnyDraw,
    at: Place<'_>,
    Available { vertices, indices }: Available,
) -> Result<(), Diagnostic> {
    let (count, first, held, noun, source) = match draw {
        AnyDraw::Direct(d) => (&mut d.vertex_count, d.first_vertex, vertices, "vertex", "vertex buffer"),
        AnyDraw::Indexed(d) if indices.is_some() => {
            (&mut d.index_count, d.first_index, indices, "index", "`:index-buffer`")
        }
        // With no index buffer, a count would not help, and a later rule reports that.
        _ => return Ok(()),
    };
    if !at.has(if noun == "vertex" { "vertex-count" } else { "index-count" }) {
        let held = held.ok_or_else(|| {
            at.error(format!("this `{}` needs `:{noun}-count`", at.head()))
                .hint(format!("there is no {source} to take the count from"))
        })?;
        let past_end =
            || at.value(&format!("first-{noun}")).error(format!("the {source} ends before {noun} {first}"));
        *count = held.checked_sub(first).ok_or_else(past_end)?;
    }
    Ok(())
}

pub fn infer_tiles(document: &mut Document<'_>, id: Id<ComputePass>) {
    let mut pipeline = document.forms[id].pipeline;
    let mut commands = std::mem::take(&mut document.forms[id].commands);
    // Working a size out may mean compiling the shader again, so it is done once for each pipeline.
    let mut sizes = HashMap::new();
    for command in &mut commands {
        match command {
            ComputeCommand::Set(set) => pipeline = set.pipeline,
            ComputeCommand::Indirect(_)
            | ComputeCommand::Dispatch(Dispatch { workgroups: Workgroups::Count(_), .. }) => {}
            ComputeCommand::Dispatch(dispatch) => {
                // The pipeline is valid, so its size is known.
                let size = || document.workgroup_size(&document.forms[pipeline]).unwrap_or([1; 3]);
                let [x, y, z] = *sizes.entry(pipeline).or_insert_with(size);
                dispatch.tile = [x, y];
                dispatch.tile_depth = if dispatch.workgroups == Workgroups::Canvas { 1 } else { z };
            }
        }
    }
    document.forms[id].commands = commands;
}
