//! What a program asks of a device: limits and optional features.

use pngine_wgsl::syntax::{ItemKind, Tree};
use wgpu::Features;

use crate::program::{
    BindingLayout, Buffer, FormId, Forms, Limits, Program, QueryType, TextureFormat, TextureUsage, each_limit,
};
use crate::workers;

/// The optional features that a program may use. A player enables those that its adapter has.
pub const FEATURES: Features = Features::TIMESTAMP_QUERY
    .union(Features::PRIMITIVE_INDEX)
    .union(Features::SHADER_F16)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::RG11B10UFLOAT_RENDERABLE)
    .union(Features::CORE_FEATURES_AND_LIMITS)
    .union(Features::DEPTH32FLOAT_STENCIL8)
    .union(Features::DUAL_SOURCE_BLENDING)
    .union(Features::DEPTH_CLIP_CONTROL)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::INDIRECT_FIRST_INSTANCE);

macro_rules! required {
    ($($limit:ident)*) => {
        impl Limits {
            /// The stated limits, or WebGPU's defaults where those are better.
            pub fn required(&self) -> wgpu::Limits {
                let defaults = wgpu::Limits::defaults();
                let mut stated = defaults.clone();
                $(stated.$limit = self.$limit.map_or(defaults.$limit, Into::into);)*
                let mut limits = stated.or_better_values_from(&defaults);
                normalize(&mut limits);
                limits
            }
        }
    };
}

each_limit!(required);

/// Raises each `per_shader_stage` limit, and its vertex and fragment versions, to the highest of the three.
/// WebGPU does the same when it creates a device.
fn normalize(limits: &mut wgpu::Limits) {
    let equalize = |related: [&mut u32; 3]| {
        let most = related.iter().map(|limit| **limit).max().unwrap_or_default();
        related.into_iter().for_each(|limit| *limit = most);
    };
    equalize([
        &mut limits.max_storage_buffers_per_shader_stage,
        &mut limits.max_storage_buffers_in_vertex_stage,
        &mut limits.max_storage_buffers_in_fragment_stage,
    ]);
    equalize([
        &mut limits.max_storage_textures_per_shader_stage,
        &mut limits.max_storage_textures_in_vertex_stage,
        &mut limits.max_storage_textures_in_fragment_stage,
    ]);
    // wgpu's own cap on the sum, which WebGPU lacks.
    limits.max_buffers_and_acceleration_structures_per_shader_stage = limits
        .max_storage_buffers_per_shader_stage
        .saturating_add(limits.max_uniform_buffers_per_shader_stage)
        .saturating_add(limits.max_vertex_buffers);
}

/// WebGPU's name for one of [`FEATURES`].
pub fn feature_name(feature: Features) -> &'static str {
    match feature {
        Features::TEXTURE_FORMAT_16BIT_NORM => "texture-formats-tier1",
        other => other.as_str().unwrap_or("unknown"),
    }
}

/// Whether `code` has an `enable` directive for `extension`.
fn enables(code: &str, extension: &str) -> bool {
    // Few shaders have the word, so this seldom parses.
    code.contains(extension)
        && workers::deep(|| {
            let tree = Tree::parse(code);
            tree.extensions().any(|at| tree.text(at) == extension)
        })
}

/// How many uniform and storage buffers `code` declares. Needs a deep stack.
fn declared_buffers(code: &str) -> usize {
    let tree = Tree::parse(code);
    let spaces = tree.items.iter().filter_map(|item| match &item.kind {
        ItemKind::Declaration(declaration) => tree.name_of(*declaration.template.first()?),
        _ => None,
    });
    spaces.filter(|space| matches!(*space, "uniform" | "storage")).count()
}

impl Program {
    /// The limits that a device needs to run it.
    pub fn required_limits(&self) -> wgpu::Limits {
        self.forms().required_limits()
    }

    /// The optional features that a device needs to run it.
    pub fn required_features(&self) -> wgpu::Features {
        self.forms()
            .optional_features()
            .into_iter()
            .fold(wgpu::Features::empty(), |all, (_, feature)| all | feature)
    }

    /// The limits to open a device with, given those that its adapter offers. A buffer with an element for each pixel
    /// outgrows WebGPU's defaults on a large canvas, so such a program asks for the largest buffers on offer.
    pub(crate) fn best_limits(&self, offered: &wgpu::Limits) -> wgpu::Limits {
        let mut limits = self.required_limits();
        if self.forms().buffers.iter().any(Buffer::follows_canvas) {
            limits.max_buffer_size = limits.max_buffer_size.max(offered.max_buffer_size);
            limits.max_storage_buffer_binding_size =
                limits.max_storage_buffer_binding_size.max(offered.max_storage_buffer_binding_size);
        }
        limits
    }
}

impl Forms {
    /// The limits that a device needs.
    pub fn required_limits(&self) -> wgpu::Limits {
        let mut limits = self.limits.required();
        // Metal has only 29 slots for all of a stage's buffers, so it would refuse the plain sum of raised limits.
        // The sum is therefore raised above its default only as far as the program may need.
        let sum = &mut limits.max_buffers_and_acceleration_structures_per_shader_stage;
        let default = wgpu::Limits::defaults().max_buffers_and_acceleration_structures_per_shader_stage;
        if *sum > default {
            let most = workers::deep(|| self.most_stage_buffers());
            *sum = u32::try_from(most).unwrap_or(u32::MAX).clamp(default, *sum);
        }
        limits
    }

    /// An upper bound on the uniform, storage and vertex buffers that any one shader stage uses.
    fn most_stage_buffers(&self) -> usize {
        let declared = self.shaders.iter().map(|shader| declared_buffers(&shader.code));
        let groups = self.group_layouts.map(|layout| {
            layout.entries.iter().filter(|entry| matches!(entry.layout, BindingLayout::Buffer(_))).count()
        });
        let layouts = self.pipeline_layouts.iter();
        let laid_out = layouts.map(|layout| layout.bind_group_layouts.iter().map(|id| groups[*id]).sum());
        let bound = declared.chain(groups.iter().copied()).chain(laid_out).max();
        let vertex = self.render_pipelines.iter().map(|pipeline| pipeline.vertex.buffers.len()).max();
        bound.unwrap_or(0) + vertex.unwrap_or(0)
    }

    /// Each use of an optional feature.
    pub fn optional_features(&self) -> Vec<(FormId, Features)> {
        let mut uses = Vec::new();
        let mut record = |form: FormId, feature: Features, used: bool| {
            if used && !feature.is_empty() {
                uses.push((form, feature));
            }
        };
        for (id, shader) in self.shaders.entries() {
            for (extension, feature) in [
                ("f16", Features::SHADER_F16),
                ("primitive_index", Features::PRIMITIVE_INDEX),
                ("dual_source_blending", Features::DUAL_SOURCE_BLENDING),
            ] {
                record(id.into(), feature, enables(&shader.code, extension));
            }
        }
        for (id, texture) in self.textures.entries() {
            record(id.into(), texture.format.wgpu().required_features(), true);
            record(id.into(), Features::FLOAT32_FILTERABLE, texture.filtered);
            let is_stored = texture.usage.has(TextureUsage::StorageBinding);
            let is_bgra = matches!(texture.format, TextureFormat::Canvas | TextureFormat::Bgra8Unorm);
            record(id.into(), Features::BGRA8UNORM_STORAGE, is_stored && is_bgra);
            let attached = texture.usage.has(TextureUsage::RenderAttachment);
            let packed = texture.format == TextureFormat::Rg11b10Ufloat;
            record(id.into(), Features::RG11B10UFLOAT_RENDERABLE, attached && packed);
        }
        for (id, set) in self.query_sets.entries() {
            record(id.into(), Features::TIMESTAMP_QUERY, set.ty == QueryType::Timestamp);
        }
        for (id, pipeline) in self.render_pipelines.entries() {
            record(id.into(), Features::DEPTH_CLIP_CONTROL, pipeline.primitive.unclipped_depth);
            let blends_floats =
                pipeline.targets().iter().any(|it| it.blend.is_some() && it.format.is_float32());
            record(id.into(), Features::FLOAT32_BLENDABLE, blends_floats);
            let dual = |factor| wgpu::BlendFactor::from(factor).uses_second_blend_source();
            record(id.into(), Features::DUAL_SOURCE_BLENDING, pipeline.blend_factors().any(dual));
        }
        uses
    }
}
