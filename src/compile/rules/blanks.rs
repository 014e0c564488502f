//! Warnings about steps that WebGPU accepts in silence, and that leave the picture blank.

use std::collections::HashMap;

use super::counts::draw_places;
use crate::compile::document::Document;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::diagnostic::Diagnostic;
use crate::program::schema::Choice;
use crate::program::{
    AnyDraw, ColorAttachment, CompareFunction, DepthAttachment, Id, LoadOp, RenderPipeline, StoreOp, Surface,
    Task, TextureUsage, Topology,
};

pub fn lint(document: &Document<'_>, log: &mut Log) {
    let forms = &document.forms;
    blank_frames(document, log);
    let mut attached = HashMap::<_, usize>::new();
    for depth in forms.render_passes.iter().filter_map(|pass| pass.depth_stencil_attachment.as_ref()) {
        *attached.entry(depth.texture).or_default() += 1;
    }
    for (id, pass) in forms.render_passes.entries() {
        let Some(at) = document.at(id) else { continue };
        let mut places = draw_places(at);
        for (run, state) in pass.runs().filter_map(|run| Some((run, run.state?))) {
            let topology = forms[state.pipeline].primitive.topology;
            log.extend(run.draws().zip(&mut places).filter_map(|(draw, at)| too_few(draw, topology, at)));
        }
        // With a `set`, the pass's own pipeline may not be the one that matters.
        if pass.runs().count() != 1 {
            continue;
        }
        let Some(pipeline) = pass.pipeline else { continue };
        if pass.commands.is_empty() && pass.execute_bundles.is_empty() {
            let warning = at.warning("this pass has a `:pipeline`, but draws nothing with it");
            log.push(warning.hint("add `(draw …)` or `(draw-indexed …)`; to only clear, remove `:pipeline`"));
            continue;
        }
        if let Some(depth) = &pass.depth_stencil_attachment {
            let at = at.child("depth-stencil-attachment");
            log.extend(failing_depth_test(document, pipeline, depth, attached[&depth.texture] == 1, at));
        }
    }
    let empty = forms.queues.entries().filter(|(_, queue)| queue.actions.is_empty());
    log.extend(empty.filter_map(|(id, _)| document.at(id)).map(|at| {
        at.warning("this queue does nothing").hint("put its actions, such as `(write-buffer …)`, inside it")
    }));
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
        let mut destinations = queue.actions.iter().filter_map(|action| action.texture_ends().1);
        destinations.any(|end| end.texture == Surface::Canvas)
    });
    let showings = forms.step_costs(|task| match task {
        Task::Render(pass) => passes[pass].into(),
        Task::Queue(queue) => queues[queue].into(),
        Task::Compute(_) => 0,
    });
    let shows = |step| showings(step) > 0;
    let blank = forms.frames.entries().filter(|(_, frame)| !frame.steps().any(shows));
    // A pass graph has its own warning for this.
    log.extend(blank.filter_map(|(id, _)| document.at(id)).filter(|at| !at.is_generated()).map(|at| {
        at.warning("this frame never draws to the canvas, so the picture is blank")
            .hint("list a pass with `(color-attachment :view context-current-texture … :store-op store)`")
    }));
}

/// A draw that ends before its first primitive does. A count of 0 is assumed to be deliberate.
fn too_few(draw: &AnyDraw, topology: Topology, at: Place<'_>) -> Option<Diagnostic> {
    let (count, key) = match draw {
        AnyDraw::Direct(draw) => (draw.vertex_count, "vertex-count"),
        AnyDraw::Indexed(draw) => (draw.index_count, "index-count"),
        AnyDraw::Indirect(_) | AnyDraw::IndexedIndirect(_) => return None,
    };
    let (least, shape) = match topology {
        Topology::PointList => return None,
        Topology::LineList | Topology::LineStrip => (2, "line"),
        Topology::TriangleList | Topology::TriangleStrip => (3, "triangle"),
    };
    (1..least).contains(&count).then(|| {
        at.value(key)
            .warning(format!("a {shape} takes {least} vertices, and this draws {count}, so nothing appears"))
            .hint(format!("count vertices, not {shape}s; for dots, use `(primitive :topology point-list)`"))
    })
}

/// A depth test that no fragment can pass. `is_alone` says that no other pass attaches the texture.
fn failing_depth_test(
    document: &Document<'_>,
    pipeline: Id<RenderPipeline>,
    depth: &DepthAttachment,
    is_alone: bool,
    at: Place<'_>,
) -> Option<Diagnostic> {
    let forms = &document.forms;
    // With a stencil, failing may be the purpose.
    let state = forms[pipeline].depth_stencil.as_ref().filter(|it| !it.format.wgpu().has_stencil_aspect())?;
    let compare = state.depth_compare?;
    let stays_zero = is_alone && !forms[depth.texture].usage.has(TextureUsage::CopyDst);
    let (key, start, hint) = match (depth.depth_load_op?, depth.depth_clear_value, compare) {
        (LoadOp::Clear, Some(0.0), CompareFunction::Less) => {
            ("depth-clear-value", "is cleared to 0", "0 is nearest and 1 farthest: clear to 1")
        }
        (LoadOp::Clear, Some(1.0), CompareFunction::Greater) => {
            ("depth-clear-value", "is cleared to 1", "compare with `less`, or for reversed depth clear to 0")
        }
        (LoadOp::Load, _, CompareFunction::Less) if stays_zero => (
            "depth-load-op",
            "is never cleared and stays 0",
            "write `:depth-load-op clear :depth-clear-value 1`",
        ),
        _ => return None,
    };
    let message =
        format!("depth {start}, so nothing passes the test `{}` and nothing appears", compare.word());
    let test = document.at(pipeline)?.child("depth-stencil").value("depth-compare");
    Some(at.value(key).warning(message).label(test.span(), "the test").hint(hint))
}
