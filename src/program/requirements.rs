//! The limits that a program asks of a device.

use super::declare::form;

/// Calls the macro `$apply` with the name of every limit, which is also wgpu's. Their order is the file format.
macro_rules! each_limit {
    ($apply:ident) => {
        $apply! {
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
    };
}

pub(crate) use each_limit;

macro_rules! declare {
    ($($limit:ident)*) => {
        form! {
            /// Asks for more than WebGPU's default limits. The program then refuses to load on an adapter that
            /// falls short. A document has at most one.
            Limits {$(
                /// WebGPU's limit of that name.
                $limit: Option<u32> = None,
            )*}
        }
    };
}

each_limit!(declare);

impl Limits {
    /// The first limit whose value no device could be opened with: its key, and what it must be instead.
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
