//! What a program asks of a device: limits and optional features.

use wgpu::Features;

use super::declare::form;
use super::{BindingLayout, FormId, Forms, QueryType, TextureFormat, TextureUsage};
use crate::scan::tokens::tokenize;

/// The optional features that a program may use. A player enables those that its adapter has.
pub const FEATURES: Features = Features::TIMESTAMP_QUERY
    .union(Features::PRIMITIVE_INDEX)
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

macro_rules! limits {
    ($($limit:ident)*) => {
        form! {
            /// WebGPU's `requiredLimits`.
            Limits { $($limit: Option<u32> = None,)* }
        }

        impl Limits {
            /// WebGPU's defaults, bettered by the stated values.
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

limits! {
    max_texture_dimension_1d
    max_texture_dimension_2d
    max_texture_dimension_3d
    max_texture_array_layers
    max_bind_groups
    max_bind_groups_plus_vertex_buffers
    max_bindings_per_bind_group
    max_dynamic_uniform_buffers_per_pipeline_layout
    max_dynamic_storage_buffers_per_pipeline_layout
    max_sampled_textures_per_shader_stage
    max_samplers_per_shader_stage
    max_storage_buffers_per_shader_stage
    max_storage_buffers_in_vertex_stage
    max_storage_buffers_in_fragment_stage
    max_storage_textures_per_shader_stage
    max_storage_textures_in_vertex_stage
    max_storage_textures_in_fragment_stage
    max_immediate_size
    max_uniform_buffers_per_shader_stage
    max_uniform_buffer_binding_size
    max_storage_buffer_binding_size
    min_uniform_buffer_offset_alignment
    min_storage_buffer_offset_alignment
    max_vertex_buffers
    max_buffer_size
    max_vertex_attributes
    max_vertex_buffer_array_stride
    max_inter_stage_shader_variables
    max_color_attachments
    max_color_attachment_bytes_per_sample
    max_compute_workgroup_storage_size
    max_compute_invocations_per_workgroup
    max_compute_workgroup_size_x
    max_compute_workgroup_size_y
    max_compute_workgroup_size_z
    max_compute_workgroups_per_dimension
}

impl Limits {
    /// The key of a value that no device could be opened with, and what it must be instead.
    pub fn impossible(&self) -> Option<(&'static str, &'static str)> {
        let is_aligned =
            |value: Option<u32>| value.is_none_or(|value| value.is_power_of_two() && value >= 32);
        let at_most = |value: Option<u32>, most| value.is_none_or(|value| value <= most);
        // The last three are the sizes of wgpu's own arrays.
        let rules = [
            (
                is_aligned(self.min_uniform_buffer_offset_alignment),
                "min-uniform-buffer-offset-alignment",
                "a power of 2, from 32",
            ),
            (
                is_aligned(self.min_storage_buffer_offset_alignment),
                "min-storage-buffer-offset-alignment",
                "a power of 2, from 32",
            ),
            (at_most(self.max_bind_groups, 8), "max-bind-groups", "at most 8"),
            (at_most(self.max_vertex_buffers, 16), "max-vertex-buffers", "at most 16"),
            (at_most(self.max_color_attachments, 8), "max-color-attachments", "at most 8"),
        ];
        rules.into_iter().find(|(holds, ..)| !holds).map(|(_, key, rule)| (key, rule))
    }
}

/// As WebGPU does when it makes a device, raises each per-stage limit and its one-stage twins together.
fn normalize(limits: &mut wgpu::Limits) {
    let level = |family: [&mut u32; 3]| {
        let most = family.iter().map(|limit| **limit).max().unwrap_or_default();
        family.into_iter().for_each(|limit| *limit = most);
    };
    level([
        &mut limits.max_storage_buffers_per_shader_stage,
        &mut limits.max_storage_buffers_in_vertex_stage,
        &mut limits.max_storage_buffers_in_fragment_stage,
    ]);
    level([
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
    code.contains(extension)
        && tokenize(code).split(|token| token.text == ";").any(|statement| {
            matches!(statement, [first, rest @ ..] if first.text == "enable" && rest.iter().any(|t| t.text == extension))
        })
}

impl Forms {
    /// The limits that a device needs.
    pub fn required_limits(&self) -> wgpu::Limits {
        let mut limits = self.limits.required();
        // Metal has 29 slots for all of a stage's buffers. Raising one kind's limit must not shut it out, so
        // more than the default is asked for only if the program may use more.
        let sum = &mut limits.max_buffers_and_acceleration_structures_per_shader_stage;
        let default = wgpu::Limits::defaults().max_buffers_and_acceleration_structures_per_shader_stage;
        if *sum > default {
            *sum = u32::try_from(self.most_stage_buffers()).unwrap_or(u32::MAX).clamp(default, *sum);
        }
        limits
    }

    /// No shader stage has more uniform, storage and vertex buffers together than this.
    fn most_stage_buffers(&self) -> usize {
        let declared = self.shaders.iter().map(|shader| {
            let tokens = tokenize(&shader.code);
            let declares = |var: &str, space: &str| var == "var" && matches!(space, "uniform" | "storage");
            tokens.windows(3).filter(|words| declares(words[0].text, words[2].text)).count()
        });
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
        let mut note = |form: FormId, feature: Features, used: bool| {
            if used && !feature.is_empty() {
                uses.push((form, feature));
            }
        };
        for (id, shader) in self.shaders.entries() {
            for (extension, feature) in [
                ("primitive_index", Features::PRIMITIVE_INDEX),
                ("dual_source_blending", Features::DUAL_SOURCE_BLENDING),
            ] {
                note(id.into(), feature, enables(&shader.code, extension));
            }
        }
        for (id, texture) in self.textures.entries() {
            note(id.into(), texture.format.wgpu().required_features(), true);
            note(id.into(), Features::FLOAT32_FILTERABLE, texture.filtered);
            let is_stored = texture.usage.has(TextureUsage::StorageBinding);
            let is_bgra = matches!(texture.format, TextureFormat::Canvas | TextureFormat::Bgra8Unorm);
            note(id.into(), Features::BGRA8UNORM_STORAGE, is_stored && is_bgra);
            let attached = texture.usage.has(TextureUsage::RenderAttachment);
            let packed = texture.format == TextureFormat::Rg11b10Ufloat;
            note(id.into(), Features::RG11B10UFLOAT_RENDERABLE, attached && packed);
        }
        for (id, set) in self.query_sets.entries() {
            note(id.into(), Features::TIMESTAMP_QUERY, set.ty == QueryType::Timestamp);
        }
        for (id, pipeline) in self.render_pipelines.entries() {
            note(id.into(), Features::DEPTH_CLIP_CONTROL, pipeline.primitive.unclipped_depth);
            let blends_floats =
                pipeline.targets().iter().any(|it| it.blend.is_some() && it.format.is_float32());
            note(id.into(), Features::FLOAT32_BLENDABLE, blends_floats);
            let dual = |factor| wgpu::BlendFactor::from(factor).uses_second_blend_source();
            note(id.into(), Features::DUAL_SOURCE_BLENDING, pipeline.blend_factors().any(dual));
        }
        uses
    }
}
