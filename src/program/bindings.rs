//! Layouts and bind groups. Fields mean what WebGPU's members of the same name do.

use super::declare::{choice, form};
use super::schema::Flags;
use super::*;
use crate::limits::{BINDINGS, POOL};

form! {
    GroupLayout {
        name: String = String::new(),
        entries: Vec<LayoutEntry> [child("entry"), count(0, BINDINGS)] = Vec::new(),
    }

    LayoutEntry {
        binding: u32,
        visibility: Flags<ShaderStage>,
        layout: BindingLayout [any_child],
    }

    BufferLayout {
        ty: BufferBindingType [named("type")] = BufferBindingType::Uniform,
    }

    SamplerLayout {
        ty: SamplerBindingType [named("type")] = SamplerBindingType::Filtering,
    }

    TextureLayout {
        sample_type: SampleType = SampleType::Float,
        view_dimension: ViewDimension = ViewDimension::D2,
        multisampled: bool = false,
    }

    StorageTextureLayout {
        format: TextureFormat,
        access: StorageAccess = StorageAccess::WriteOnly,
        view_dimension: ViewDimension = ViewDimension::D2,
    }

    PipelineLayout {
        name: String = String::new(),
        bind_group_layouts: Vec<Id<GroupLayout>> [not_empty],
    }

    Group {
        name: String = String::new(),
        layout: GroupSource,
        /// Which of a pipeline's group layouts to use.
        group: u32 = 0,
        pool: u32 [range(1, POOL)] = 1,
        entries: Vec<Entry> [child("entry"), count(0, BINDINGS)] = Vec::new(),
    }

    Entry {
        binding: u32,
        resource: Resource [one_key],
        ping_pong: Option<u32> = None,
        offset: u32 = 0,
        /// 0 means to the end of the buffer.
        size: u32 = 0,
        /// Whether it binds the previous picture of a texture that has `feedback`, not the current one.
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
    /// pipeline, so a group made for one pipeline gets a twin for each other.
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

    /// The pipeline of each pass and bundle, with the groups that it binds, by slot.
    pub fn bound_groups(&self) -> impl Iterator<Item = (GroupSource, &[Id<Group>])> {
        let render = self.draw_states().map(|state| (GroupSource::Render(state.pipeline), state.groups));
        render.chain(
            self.compute_passes
                .iter()
                .map(|pass| (GroupSource::Compute(pass.pipeline), &pass.bind_groups[..])),
        )
    }

    /// Each bind group with a layout that it must be built on, its own first. Pairs may repeat.
    pub fn group_uses(&self) -> impl Iterator<Item = (Id<Group>, GroupSource)> {
        let twins = self.bound_groups().flat_map(move |(pipeline, groups)| {
            groups.iter().map(move |&group| (group, self[group].layout_under(pipeline)))
        });
        self.groups.entries().map(|(id, group)| (id, group.layout)).chain(twins)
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
