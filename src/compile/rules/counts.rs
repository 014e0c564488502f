//! Fills in the counts that a draw or a dispatch leaves to the compiler.

use crate::compile::Document;
use crate::compile::log::Log;
use crate::compile::place::Place;
use crate::diagnostic::Diagnostic;
use crate::program::*;

/// The places of the draws in a pass or bundle, in the order of [`RenderPass::draws`].
pub fn draw_places(at: Place<'_>) -> impl Iterator<Item = Place<'_>> {
    let nested = at.all_children().flat_map(|child| [child].into_iter().chain(child.all_children()));
    nested.filter(|child| child.head().starts_with("draw"))
}

/// How many vertices and indices the buffers of `state` hold.
pub fn available(forms: &Forms, state: DrawState<'_>) -> (Option<u32>, Option<u32>) {
    let mut slots = forms[state.pipeline].vertex.buffers.iter().zip(state.vertex_buffers);
    let stepping = slots.find(|(layout, _)| layout.step_mode == StepMode::Vertex);
    let stepping = stepping.filter(|(_, buffer)| !forms[**buffer].follows_canvas());
    let vertices = stepping.and_then(|(layout, buffer)| forms[*buffer].size.checked_div(layout.array_stride));
    let indices = state.index_buffer.map(|buffer| {
        let Buffer { data, size, index_format, .. } = forms[buffer];
        data.map_or(size, |data| forms.data_size(data) as u32)
            / wgpu::IndexFormat::from(index_format).byte_size()
    });
    (vertices, indices)
}

pub fn infer_counts(document: &mut Document<'_>, id: FormId, at: Place<'_>, log: &mut Log) {
    let forms = &mut document.forms;
    let state = if id.kind == Kind::Bundle {
        Some(forms.bundles[id.typed()].state())
    } else {
        forms.render_passes[id.typed()].state()
    };
    // A pass with no pipeline has a worse error coming.
    let Some((vertices, indices)) = state.map(|state| available(forms, state)) else { return };
    let draws: Vec<&mut AnyDraw> = match id.kind {
        Kind::Bundle => vec![&mut forms.bundles[id.typed()].draw],
        _ => {
            let commands = forms.render_passes[id.typed()].commands.iter_mut();
            commands
                .flat_map(|command| match command {
                    RenderCommand::Draw(draw) => std::slice::from_mut(draw),
                    RenderCommand::Occlusion(query) => &mut query.draws,
                })
                .collect()
        }
    };
    for (draw, at) in draws.into_iter().zip(draw_places(at)) {
        log.extend(infer(draw, at, vertices, indices).err());
    }
}

fn infer(
    draw: &mut AnyDraw,
    at: Place<'_>,
    vertices: Option<u32>,
    indices: Option<u32>,
) -> Result<(), Diagnostic> {
    let (count, first, held, noun, source) = match draw {
        AnyDraw::Direct(d) => (&mut d.vertex_count, d.first_vertex, vertices, "vertex", "vertex buffer"),
        AnyDraw::Indexed(d) if indices.is_some() => {
            (&mut d.index_count, d.first_index, indices, "index", "`:index-buffer`")
        }
        // With no index buffer, a count would not help, and a better error is coming.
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
    let covers = |dispatch: &Dispatch| !matches!(dispatch.workgroups, Workgroups::Count(_));
    let pass = &document.forms[id];
    if !pass.commands.iter().any(|command| matches!(command, ComputeCommand::Dispatch(it) if covers(it))) {
        return;
    }
    // The pipeline is sound, so its size is known.
    let [x, y, z] = document.workgroup_size(&document.forms[pass.pipeline]).unwrap_or([1; 3]);
    for command in &mut document.forms[id].commands {
        if let ComputeCommand::Dispatch(dispatch) = command
            && covers(dispatch)
        {
            dispatch.tile = [x, y];
            dispatch.tile_depth = if dispatch.workgroups == Workgroups::Canvas { 1 } else { z };
        }
    }
}
