//! Works out once how each render pass will be encoded, so that a draw has nothing to decide.

use super::builder::Pool;
use super::draws::{Recorder, Run, Target};
use super::groups::{Slots, Variants};
use super::pipelines::depth_stencil;
use crate::program::*;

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
    /// Command by command, and then the author's bundles.
    Encoded { groups: Slots, bundles: Vec<wgpu::RenderBundle> },
    /// All of that as one bundle for each turn of the pools, which wgpu validates only once.
    Replayed(Pool<wgpu::RenderBundle>),
}

/// An author's bundle, and the groups that it binds.
pub type Bundles = Table<Bundle, (wgpu::RenderBundle, Slots)>;

impl Plan {
    /// `groups` are those that the pass itself binds.
    pub fn new(
        recorder: Recorder<'_>,
        pass: &RenderPass,
        attachments: Vec<Option<Pool<wgpu::TextureView>>>,
        groups: Slots,
        bundles: &Bundles,
    ) -> Self {
        let forms = recorder.forms;
        let executed = || pass.execute_bundles.iter().map(|id| (&forms[*id], &bundles[*id]));
        let pipelines = || pass.pipeline.into_iter().chain(executed().map(|(form, _)| form.pipeline));
        let is_plain =
            |command: &_| matches!(command, RenderCommand::Draw(draw) if draw.indirect().is_none());
        let is_worth_it = pass.commands.len() + pass.execute_bundles.len() > 1
            && pass.commands.iter().all(is_plain)
            && !groups.iter().any(Variants::swaps);

        let draws = match (forms.period(pass).filter(|_| is_worth_it), pipelines().next()) {
            (Some(turns), Some(pipeline)) => {
                let target = Target::of_pipeline(&pass.name, &forms[pipeline]);
                Draws::Replayed(Pool::new(turns, |n| {
                    let own = pass.state().map(|state| Run {
                        state,
                        groups: &groups,
                        n,
                        draws: pass.draws().collect(),
                    });
                    let rest = executed().map(|(form, (_, groups))| Run::of_bundle(form, groups));
                    recorder.bundle(&target, own.into_iter().chain(rest))
                }))
            }
            _ => Draws::Encoded {
                groups,
                bundles: executed().map(|(_, (bundle, _))| bundle.clone()).collect(),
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

fn reads_stencil_reference(pipeline: &RenderPipeline) -> bool {
    let stencil = pipeline.depth_stencil.as_ref().map(|state| depth_stencil(state).stencil);
    stencil.is_some_and(|stencil| stencil.is_enabled() && stencil.needs_ref_value())
}

fn reads_blend_constant(pipeline: &RenderPipeline) -> bool {
    pipeline
        .blend_factors()
        .any(|factor| matches!(factor, BlendFactor::Constant | BlendFactor::OneMinusConstant))
}
