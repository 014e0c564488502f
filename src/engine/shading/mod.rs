//! Shades a pass that covers its target with one triangle by a compute shader.
//!
//! A data-centre GPU runs fragment shaders on only a few of its cores, and compute shaders on all of them. So the
//! fragment stage is [rewritten](pngine_wgsl::simplify::Compute) to store its colours in a buffer, and a tiny
//! fragment stage then *resolves* them: it draws them with the pass's own attachments and the pipeline's own targets.
//! Formats, blending and write masks therefore work as ever, and no texture needs another usage.

mod pipeline;

pub use self::pipeline::ComputeShader;
use crate::program::{AnyDraw, Draw, Forms, RenderCommand, RenderPass, RenderPipeline, Table, Topology};

/// NVIDIA's id as a PCI vendor.
const NVIDIA: u32 = 0x10de;
/// The words that name NVIDIA's Hopper chips, which run fragment shaders on 4 of their 132 multiprocessors.
const HOPPER: [&str; 5] = ["H100", "H200", "H800", "H20", "GH200"];

/// How an engine runs a pass that covers its target with one triangle. The picture is the same either way, but for
/// rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Shading {
    /// By a compute shader on the data-centre GPUs where that is known to be faster, if the pass has no derivative and
    /// no implicit mip level. Otherwise by its fragment shader.
    #[default]
    Auto,
    /// By its fragment shader, as written.
    Fragment,
    /// By a compute shader, unless the pass cannot be rewritten to draw the same.
    Compute,
}

impl Shading {
    fn uses_compute(self, adapter: &wgpu::AdapterInfo) -> bool {
        match self {
            Self::Auto => is_hopper(adapter.vendor, &adapter.name),
            Self::Fragment => false,
            Self::Compute => true,
        }
    }

    /// Whether a compute shader may use quad operations on a device with those features. It must be asked for: an
    /// H200 has hung on a compute shader that had them, and the cause is not confirmed.
    fn allows_quads(self, features: wgpu::Features) -> bool {
        self == Self::Compute && features.contains(wgpu::Features::SUBGROUP)
    }
}

fn is_hopper(vendor: u32, name: &str) -> bool {
    vendor == NVIDIA && name.split([' ', '-']).any(|word| HOPPER.contains(&word))
}

/// All that decides a pipeline's compute shader, besides the pipeline's own form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    drawn: Triangle,
    allows_quads: bool,
}

/// How every pass that uses a pipeline draws its one triangle.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Triangle {
    first_vertex: u32,
    instance: u32,
    /// How many groups the pass binds.
    groups: u32,
}

/// The pipelines that are to be tried as compute shaders. A pipeline is built only one way, so all
/// that use it must draw the same triangle.
pub fn candidates(
    forms: &Forms,
    shading: Shading,
    device: &wgpu::Device,
) -> Table<RenderPipeline, Option<Candidate>> {
    if !shading.uses_compute(&device.adapter_info()) {
        return forms.render_pipelines.map(|_| None);
    }
    let mut triangles = forms.render_pipelines.map(|_| None);
    let mut is_possible = forms.render_pipelines.map(has_plain_state);
    for pass in forms.render_passes.iter() {
        let triangle = only_triangle(pass);
        for state in pass.runs().filter_map(|run| run.state) {
            let earlier = std::mem::replace(&mut triangles[state.pipeline], triangle);
            is_possible[state.pipeline] &= triangle.is_some() && (earlier.is_none() || earlier == triangle);
        }
    }
    for state in forms.bundles.iter().flat_map(|bundle| bundle.runs()).filter_map(|run| run.state) {
        is_possible[state.pipeline] = false;
    }
    let allows_quads = shading.allows_quads(device.features());
    let candidate = |drawn| Candidate { drawn, allows_quads };
    triangles.entries().map(|(id, triangle)| triangle.filter(|_| is_possible[id]).map(candidate)).collect()
}

/// Whether a pipeline makes triangles from no buffer, with one sample for each pixel and no depth or stencil.
fn has_plain_state(pipeline: &RenderPipeline) -> bool {
    let RenderPipeline { name: _, layout: _, vertex, fragment, primitive, depth_stencil, multisample } =
        pipeline;
    vertex.buffers.is_empty()
        && fragment.is_some()
        && matches!(primitive.topology, Topology::TriangleList | Topology::TriangleStrip)
        && depth_stencil.is_none()
        && (multisample.count, multisample.mask & 1, multisample.alpha_to_coverage_enabled) == (1, 1, false)
}

/// The triangle of a pass that draws only one, with its whole target as the viewport.
fn only_triangle(pass: &RenderPass) -> Option<Triangle> {
    let [RenderCommand::Draw(AnyDraw::Direct(draw))] = &pass.commands[..] else { return None };
    let Draw { vertex_count: 3, instance_count: 1, first_vertex, first_instance } = *draw else {
        return None;
    };
    let is_plain = pass.viewport.is_none()
        && pass.viewport_share.is_none()
        && pass.scissor_rect.is_none()
        && pass.depth_stencil_attachment.is_none()
        && pass.occlusion_query_set.is_none()
        && pass.execute_bundles.is_empty()
        && !pass.color_attachments.is_empty();
    is_plain.then_some(Triangle {
        first_vertex,
        instance: first_instance,
        groups: pass.bind_groups.len() as u32,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_hopper_chips_get_compute_shaders_by_default() {
        for name in ["NVIDIA H100 80GB HBM3", "NVIDIA H200", "NVIDIA GH200 480GB", "GRID H100-80C"] {
            assert!(is_hopper(NVIDIA, name), "{name}");
        }
        for name in ["NVIDIA GeForce RTX 4090", "NVIDIA L40S", "NVIDIA RTX H2000"] {
            assert!(!is_hopper(NVIDIA, name), "{name}");
        }
        assert!(!is_hopper(0x8086, "Other H100"));
    }

    #[test]
    fn quad_operations_are_never_used_by_default() {
        assert!(!Shading::default().allows_quads(wgpu::Features::SUBGROUP));
        assert!(Shading::Compute.allows_quads(wgpu::Features::SUBGROUP));
        assert!(!Shading::Compute.allows_quads(wgpu::Features::empty()));
    }
}
