//! Builds the shader module of a model's document, and a pipeline for each way in which its materials are drawn.

use std::collections::BTreeSet;

use super::material::{Alpha, Material};
use super::needs::Needs;
use super::scene::Scene;
use crate::sjon::Document;
use crate::sjon::build::{Form, Text, form};

/// How many samples each pixel has.
pub const SAMPLES: u32 = 4;

/// What a pipeline does with a material's triangles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    Opaque,
    Masked,
    /// Finds the depth of the next layer of blended surfaces.
    Peeled,
    /// Adds that layer's colour behind those of the layers before it.
    Blended,
}

/// All that differs between the pipelines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variant {
    pub job: Job,
    is_unlit: bool,
    is_double_sided: bool,
}

impl Variant {
    /// One for each time that `material` is drawn.
    pub fn of(material: &Material) -> impl Iterator<Item = Self> {
        let jobs: &[_] = match material.alpha {
            Alpha::Opaque => &[Job::Opaque],
            Alpha::Mask(_) => &[Job::Masked],
            Alpha::Blend => &[Job::Peeled, Job::Blended],
        };
        let &Material { is_unlit, is_double_sided, .. } = material;
        jobs.iter().map(move |&job| Self { job, is_unlit, is_double_sided })
    }

    pub fn all(scene: &Scene<'_>) -> BTreeSet<Self> {
        scene.materials.values().flat_map(Self::of).collect()
    }

    pub fn is_solid(self) -> bool {
        matches!(self.job, Job::Opaque | Job::Masked)
    }

    /// The name of its pipeline.
    pub fn name(self) -> String {
        let job = match self.job {
            Job::Opaque => "opaque",
            Job::Masked => "masked",
            Job::Peeled => "peeled",
            Job::Blended => "blended",
        };
        let light = if self.is_unlit { "-unlit" } else { "" };
        let sides = if self.is_double_sided { "-both-sides" } else { "" };
        format!("{job}{light}{sides}")
    }
}

pub fn build(scene: &Scene<'_>, document: &mut Document) {
    let module = form("shader-module").key("name", "shader").key("include", [Text(scene.lighting)]);
    document.paragraph();
    document.add(module.key("code", Text(format!("\n{}", scene.needs.shader()))));
    for variant in Variant::all(scene) {
        document.paragraph();
        document.add(pipeline(variant, &scene.needs));
    }
}

fn pipeline(variant: Variant, needs: &Needs) -> Form {
    let depth_stencil = form("depth-stencil")
        .key("format", "depth32float")
        .key("depth-compare", "less-equal")
        .key("depth-write-enabled", variant.job != Job::Blended);
    form("render-pipeline")
        .key("name", variant.name())
        .key("layout", "auto")
        .child(form("vertex").key("module", "shader").child(vertex_buffer(needs)))
        .child(fragment(variant, needs))
        .child(form("primitive").key("cull-mode", if variant.is_double_sided { "none" } else { "back" }))
        .beside(form("multisample").key("count", SAMPLES))
        .child(depth_stencil)
}

fn vertex_buffer(needs: &Needs) -> Form {
    let mut attributes = Vec::new();
    let mut stride = 0;
    for attribute in needs.attributes() {
        attributes.push(
            form("attribute")
                .key("shader-location", attribute.location)
                .key("offset", stride)
                .key("format", format!("float32x{}", attribute.floats)),
        );
        stride += 4 * attribute.floats;
    }
    form("vertex-buffer").key("array-stride", stride).children(attributes)
}

fn fragment(variant: Variant, needs: &Needs) -> Form {
    let entry = if variant.is_solid() { "fs" } else { "fs_layer" };
    let mut fragment = form("fragment").key("module", "shader").key("entry", entry);
    // Each pipeline states every override that its entry point reads, even where that is the default.
    for (name, is_read, value) in [
        ("MASKED", needs.has_masks && variant.is_solid(), variant.job == Job::Masked),
        ("UNLIT", needs.has_unlit, variant.is_unlit),
        ("DEPTH_ONLY", !variant.is_solid(), variant.job == Job::Peeled),
    ] {
        if is_read {
            fragment = fragment.child(form("constant").key("name", name).key("value", u32::from(value)));
        }
    }
    let target = |format: &str| form("target").key("format", format);
    let behind = |head| form(head).key("src-factor", "one-minus-dst-alpha").key("dst-factor", "one");
    fragment.child(match variant.job {
        Job::Opaque | Job::Masked => target("preferred-canvas-format"),
        Job::Peeled => target("rgba8unorm").key("write-mask", 0),
        Job::Blended => target("rgba8unorm").child(form("blend").children(["color", "alpha"].map(behind))),
    })
}
