//! Works out once how each render pass will be encoded, so that a draw has nothing to decide.

use super::builder::Pool;
use super::draws::{BundleTarget, Recorder, Recording};
use super::groups::{Slots, Variants};
use super::pipelines::depth_stencil;
use crate::program::{BlendFactor, Bundle, Id, RenderCommand, RenderPass, RenderPipeline, SetRender, Table};

/// A pass is recorded as bundles only if each extra bundle holds this many draws, on average. A bundle for each
/// draw would save nothing.
const DRAWS_PER_SEGMENT: usize = 8;

pub struct Plan {
    /// The views for each of [`RenderPass::surfaces`]; `None` for the canvas.
    pub attachments: Vec<Option<Pool<wgpu::TextureView>>>,
    pub draws: Draws,
    /// A pipeline that reads the stencil reference. wgpu hands the reference to the driver only when the
    /// pass itself sets such a pipeline, so bundles would never see it.
    pub stencil_reader: Option<Id<RenderPipeline>>,
    /// wgpu, unlike WebGPU, refuses to draw with a constant factor until it is set, even to its default.
    pub reads_blend_constant: bool,
}

pub enum Draws {
    /// Command by command, with the groups of each run, and then the author's bundles.
    Encoded { groups: Vec<Slots>, bundles: Vec<wgpu::RenderBundle> },
    /// All of that as bundles, which wgpu validates only once.
    Replayed(Vec<Segment>),
}

/// The draws up to the next change of viewport, scissor, stencil reference or blend constant, since a bundle cannot
/// hold such a change.
pub struct Segment {
    /// The change that starts it.
    pub set: Option<SetRender>,
    /// One for each turn of the pools.
    pub bundles: Pool<wgpu::RenderBundle>,
}

/// An author's bundle, and the groups of each of its runs.
pub type Bundles = Table<Bundle, (wgpu::RenderBundle, Vec<Slots>)>;

impl Plan {
    /// `groups` are those of each of the pass's own runs.
    pub fn new(
        recorder: Recorder<'_>,
        pass: &RenderPass,
        attachments: Vec<Option<Pool<wgpu::TextureView>>>,
        groups: Vec<Slots>,
        bundles: &Bundles,
    ) -> Self {
        let forms = recorder.forms;
        let runs = pass.runs().chain(pass.execute_bundles.iter().flat_map(|id| forms[*id].runs()));
        let pipelines = || runs.clone().filter_map(|run| Some(run.state?.pipeline));
        let changes =
            pass.commands.iter().filter_map(RenderCommand::set).filter(|set| set.changes_the_pass());
        let is_worth_it = pass.draws().count() + pass.execute_bundles.len()
            > 1 + DRAWS_PER_SEGMENT * changes.count()
            && !pass.commands.iter().any(|command| matches!(command, RenderCommand::Occlusion(_)))
            && pass.draws().all(|draw| draw.indirect().is_none())
            && !groups.iter().flatten().any(Variants::swaps);
        let draws = match forms.period(pass).zip(pipelines().last()) {
            Some((turns, pipeline)) if is_worth_it => {
                let target = BundleTarget::of_pass(pass, &forms[pipeline]);
                Draws::Replayed(segments(recorder, pass, &groups, bundles, &target, turns))
            }
            _ => Draws::Encoded {
                groups,
                bundles: pass.execute_bundles.iter().map(|id| bundles[*id].0.clone()).collect(),
            },
        };
        Self {
            attachments,
            draws,
            stencil_reader: pipelines().find(|id| reads_stencil_reference(&forms[*id])),
            reads_blend_constant: pipelines().any(|id| reads_blend_constant(&forms[id])),
        }
    }
}

fn segments(
    recorder: Recorder<'_>,
    pass: &RenderPass,
    groups: &[Slots],
    bundles: &Bundles,
    target: &BundleTarget<'_>,
    turns: u32,
) -> Vec<Segment> {
    let own = pass.runs().zip(groups).map(|(run, groups)| Recording { run, groups, has_turns: true });
    let executed = pass
        .execute_bundles
        .iter()
        .flat_map(|id| Recording::of_bundle(&recorder.forms[*id], &bundles[*id].1));
    let all: Vec<_> = own.chain(executed).collect();
    let change = |recording: &Recording<'_>| recording.run.set.filter(|set| set.changes_the_pass()).cloned();
    let segment = |runs: &[Recording<'_>]| Segment {
        set: change(&runs[0]),
        bundles: Pool::new(turns, |n| recorder.bundle(target, runs.iter().copied(), n)),
    };
    all.chunk_by(|_, next| change(next).is_none()).map(segment).collect()
}

fn reads_stencil_reference(pipeline: &RenderPipeline) -> bool {
    let stencil = pipeline.depth_stencil.as_ref().map(|state| depth_stencil(state).stencil);
    stencil.is_some_and(|stencil| stencil.is_enabled() && stencil.needs_ref_value())
}

fn reads_blend_constant(pipeline: &RenderPipeline) -> bool {
    pipeline
        .blend_factors()
        .any(|factor| matches!(factor, BlendFactor::Constant | BlendFactor::OneMinusConstant))
}
