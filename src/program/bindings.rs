//! Layouts and bind groups. Fields mean what WebGPU's members of the same name do.

#[cfg(feature = "compiler")]
use super::Layout;
use super::declare::{choice, form};
use super::schema::Flags;
use super::{
    Bound, Buffer, BufferBindingType, ComputePipeline, FormId, Forms, Id, RenderPipeline, SampleType,
    Sampler, SamplerBindingType, ShaderStage, StorageAccess, Texture, TextureFormat, View, ViewDimension,
};
use crate::limits::{BINDINGS, POOL};

form! {
    /// The kinds of resource that a bind group holds, so that several pipelines can share it.
    GroupLayout {
        name: String = String::new(),
        entries: Vec<LayoutEntry> [child("entry"), count(0, BINDINGS)] = Vec::new(),
    }

    /// The kind of resource at one binding, which its one child gives.
    LayoutEntry {
        /// The `@binding` of the shader's variable.
        binding: u32,
        /// The stages that may use it.
        visibility: Flags<ShaderStage>,
        layout: BindingLayout [any_child],
    }

    /// Says that the binding holds a buffer.
    BufferLayout {
        /// Whether it is a `var<uniform>`, or a `var<storage>` that is written or only read.
        ty: BufferBindingType [named("type")] = BufferBindingType::Uniform,
        /// A pass adds one of its `:dynamic-offsets` to the entry's offset.
        has_dynamic_offset: bool = false,
        /// The fewest bytes that an entry may bind.
        min_binding_size: u32 = 0,
    }

    /// Says that the binding holds a sampler.
    SamplerLayout {
        /// Whether it may blend texels, or compares depths.
        ty: SamplerBindingType [named("type")] = SamplerBindingType::Filtering,
    }

    /// Says that the binding holds a sampled texture.
    TextureLayout {
        /// The type of the values that a shader reads from it.
        sample_type: SampleType = SampleType::Float,
        /// The dimension that the shader declares.
        view_dimension: ViewDimension = ViewDimension::D2,
        /// It has several samples in each texel.
        multisampled: bool = false,
    }

    /// Says that the binding holds a storage texture.
    StorageTextureLayout {
        /// The format that the shader declares.
        format: TextureFormat,
        /// Whether the shader writes it, reads it or both.
        access: StorageAccess = StorageAccess::WriteOnly,
        /// The dimension that the shader declares.
        view_dimension: ViewDimension = ViewDimension::D2,
    }

    /// The layouts of a pipeline's bind groups.
    PipelineLayout {
        name: String = String::new(),
        /// The layout of each `@group`, in order.
        bind_group_layouts: Vec<Id<GroupLayout>> [not_empty],
    }

    /// The resources for one `@group` of a shader, with an `entry` for each binding.
    Group {
        name: String = String::new(),
        /// The pipeline or layout that it is made for.
        layout: GroupSource,
        /// Which `@group` of that pipeline it supplies.
        group: u32 = 0,
        /// How many copies to make, which are used in rotation.
        pool: u32 [range(1, POOL)] = 1,
        entries: Vec<Entry> [child("entry"), count(0, BINDINGS)] = Vec::new(),
    }

    /// The resource for one binding.
    Entry {
        /// The `@binding` of the shader's variable.
        binding: u32,
        /// The resource that the variable stands for.
        resource: Resource [one_key],
        /// Which copy of a pooled resource is bound, counted from the group's own copy. Without it, copy 0.
        ping_pong: Option<u32> = None,
        /// The first byte of the buffer that is bound.
        offset: u32 = 0,
        /// How many bytes are bound. 0 means all the rest.
        size: u32 = 0,
        /// Binds the previous picture of a texture that has `:feedback`, not the current one.
        previous: bool = false,
    }
}

choice! {
    BindingLayout {
        Buffer(BufferLayout) = "buffer",
        Sampler(SamplerLayout) = "sampler",
        Texture(TextureLayout) = "texture",
        StorageTexture(StorageTextureLayout) = "storage-texture",
    }

    /// Where a bind group gets its layout.
    #[derive(Copy, Eq, Hash)]
    GroupSource {
        Render(Id<RenderPipeline>) = "render-pipeline",
        Compute(Id<ComputePipeline>) = "compute-pipeline",
        Layout(Id<GroupLayout>) = "bind-group-layout",
    }

    #[derive(Copy)]
    Resource {
        Buffer(Id<Buffer>) = "buffer",
        Sampler(Id<Sampler>) = "sampler",
        Texture(Id<Texture>) = "texture",
        View(Id<View>) = "texture-view",
    }
}

impl Group {
    /// The layout that it is built on when `pipeline` uses it. An `auto` layout fits only its own
    /// pipeline, so a group is built again for each other pipeline that uses it.
    pub fn layout_under(&self, pipeline: GroupSource) -> GroupSource {
        if matches!(self.layout, GroupSource::Layout(_)) { self.layout } else { pipeline }
    }
}

impl Forms {
    /// The texture behind a resource, if it is a texture or a view.
    pub fn bound_texture(&self, resource: Resource) -> Option<Id<Texture>> {
        match resource {
            Resource::Texture(texture) => Some(texture),
            Resource::View(view) => Some(self[view].texture),
            Resource::Buffer(_) | Resource::Sampler(_) => None,
        }
    }

    /// The textures with `feedback` that a group binds, each once.
    pub fn feedback_textures(&self, group: &Group) -> Vec<Id<Texture>> {
        let bound = group.entries.iter().filter_map(|entry| self.bound_texture(entry.resource));
        let mut textures: Vec<_> = bound.filter(|texture| self[*texture].feedback).collect();
        textures.sort_unstable_by_key(|texture| texture.index());
        textures.dedup();
        textures
    }

    /// The layouts of a pipeline, unless they are `auto`.
    #[cfg(feature = "compiler")]
    pub fn explicit_layouts(&self, source: GroupSource) -> Option<&[Id<GroupLayout>]> {
        let layout = match source {
            GroupSource::Render(pipeline) => self[pipeline].layout,
            GroupSource::Compute(pipeline) => self[pipeline].layout,
            GroupSource::Layout(_) => Layout::Auto,
        };
        if let Layout::Explicit(layout) = layout { Some(&self[layout].bind_group_layouts) } else { None }
    }

    /// The layout that a group is built on under `pipeline`, unless that is an `auto` one.
    #[cfg(feature = "compiler")]
    pub fn explicit_layout(&self, group: &Group, pipeline: GroupSource) -> Option<Id<GroupLayout>> {
        match group.layout_under(pipeline) {
            GroupSource::Layout(layout) => Some(layout),
            source => self.explicit_layouts(source)?.get(group.group as usize).copied(),
        }
    }

    /// The bindings of a group that take a dynamic offset under `pipeline`, in the order of those offsets.
    #[cfg(feature = "compiler")]
    pub fn dynamic_bindings(&self, group: &Group, pipeline: GroupSource) -> Vec<u32> {
        let entries = self.explicit_layout(group, pipeline).map_or(&[][..], |layout| &self[layout].entries);
        let is_dynamic = |entry: &&LayoutEntry| matches!(&entry.layout, BindingLayout::Buffer(it) if it.has_dynamic_offset);
        let mut bindings: Vec<_> = entries.iter().filter(is_dynamic).map(|entry| entry.binding).collect();
        bindings.sort_unstable();
        bindings
    }

    /// Each bind group with a layout that it must be built on, its own first. Pairs may repeat.
    pub fn group_uses(&self) -> impl Iterator<Item = (Id<Group>, GroupSource)> {
        let bound = self.bound_groups().flat_map(move |Bound { pipeline, groups, .. }| {
            groups.iter().map(move |&group| (group, self[group].layout_under(pipeline)))
        });
        self.groups.entries().map(|(id, group)| (id, group.layout)).chain(bound)
    }
}

impl From<GroupSource> for FormId {
    fn from(source: GroupSource) -> Self {
        match source {
            GroupSource::Render(pipeline) => pipeline.into(),
            GroupSource::Compute(pipeline) => pipeline.into(),
            GroupSource::Layout(layout) => layout.into(),
        }
    }
}
