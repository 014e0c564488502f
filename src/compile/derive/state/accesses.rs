//! Lists what each pass and queue reads and writes.

use std::collections::HashSet;

use crate::compile::document::Document;
use crate::program::{
    Action, AnyDraw, Bound, Buffer, Bundle, ClearBuffer, ComputeCommand, ComputePass, CopyEnd, FormId, Forms,
    Group, GroupSource, Id, Listed, LoadOp, RenderPass, Resource, Sequence, Size, Source, Surface, Task,
    Texture, TextureAspect, TextureDimension, Upload, View, WriteBuffer, triple,
};

#[derive(Clone, Copy)]
pub enum Access {
    Read(FormId, Levels),
    Write(FormId, WrittenPart),
}

/// A part of a resource. Two parts that differ are taken to overlap without either covering the other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum WrittenPart {
    Whole,
    Bytes(u64, u64),
    /// What a copy replaces. `size` is as on the default canvas, and changes with the canvas only as `bound`
    /// does.
    Copy {
        level: u32,
        origin: [u32; 3],
        size: [u32; 3],
        bound: Option<Id<Texture>>,
        aspect: TextureAspect,
    },
    /// What an upload or a `write-texture` fills.
    Texels {
        level: u32,
        origin: [u32; 3],
        size: [u32; 3],
    },
    /// All of one layer of one mip level.
    Plane {
        level: u32,
        layer: u32,
    },
    /// Every mip level but the first.
    LowerLevels,
    /// Any part, as when a shader stores to it.
    Unknown,
}

/// The mip levels that a read can see, and the layer if it sees only one.
#[derive(Clone, Copy)]
pub struct Levels {
    first: u32,
    last: u32,
    layer: Option<u32>,
}

impl Levels {
    /// Also all of a resource that is no texture.
    pub const ALL: Self = Self { first: 0, last: u32::MAX, layer: None };
    const FIRST: Self = Self { first: 0, last: 0, layer: None };

    fn of(forms: &Forms, view: &View) -> Self {
        let first = view.base_mip_level;
        let last = view.mip_level_count.map_or(u32::MAX, |count| first.saturating_add(count - 1));
        let is_flat = forms[view.texture].dimension == TextureDimension::D2;
        let is_one_layer = is_flat && forms.view_extent(view, Size::DEFAULT).depth == 1;
        Self { first, last, layer: is_one_layer.then_some(view.base_array_layer) }
    }

    /// Whether the read may see anything that is written to `part`.
    pub fn reaches(self, part: WrittenPart) -> bool {
        let has_level = |level| (self.first..=self.last).contains(&level);
        match part {
            WrittenPart::Plane { level, layer } => {
                has_level(level) && self.layer.is_none_or(|own| own == layer)
            }
            WrittenPart::Texels { level, .. } | WrittenPart::Copy { level, .. } => has_level(level),
            WrittenPart::LowerLevels => self.last > 0,
            WrittenPart::Whole | WrittenPart::Bytes(..) | WrittenPart::Unknown => true,
        }
    }
}

impl Access {
    /// The resource and the part that it writes, unless it is a read.
    pub fn written(&self) -> Option<(FormId, WrittenPart)> {
        if let Self::Write(resource, part) = *self { Some((resource, part)) } else { None }
    }

    /// The write that counts a sequence's runs.
    pub fn of_counter(sequence: &Sequence) -> Option<Self> {
        let start = u64::from(sequence.counter_offset);
        Some(Self::Write(sequence.counter?.into(), WrittenPart::Bytes(start, start + 4)))
    }
}

/// What a task reads and writes, in order. The canvas starts each draw afresh, so it is left out.
pub fn accesses(document: &Document<'_>, task: Task) -> Vec<Access> {
    let mut recorder =
        Recorder { document, forms: &document.forms, accesses: Vec::new(), bound: HashSet::new() };
    match task {
        Task::Queue(queue) => document.forms[queue].actions.iter().for_each(|action| recorder.action(action)),
        Task::Compute(pass) => recorder.compute(&document.forms[pass]),
        Task::Render(pass) => recorder.render(&document.forms[pass]),
    }
    recorder.accesses
}

struct Recorder<'r> {
    document: &'r Document<'r>,
    forms: &'r Forms,
    accesses: Vec<Access>,
    bound: HashSet<(GroupSource, Vec<Id<Group>>)>,
}

impl Recorder<'_> {
    fn read<T: Listed>(&mut self, resources: impl IntoIterator<Item = Id<T>>) {
        self.accesses.extend(resources.into_iter().map(|id| Access::Read(id.into(), Levels::ALL)));
    }

    fn write<T: Listed>(&mut self, resources: impl IntoIterator<Item = Id<T>>, part: WrittenPart) {
        self.accesses.extend(resources.into_iter().map(|id| Access::Write(id.into(), part)));
    }

    fn action(&mut self, action: &Action) {
        match action {
            // A module's memory lasts from call to call: it is read, then changed in some way.
            Action::Write(WriteBuffer { data: Source::Call(call), .. }) => {
                self.read([*call]);
                self.write([*call], WrittenPart::Unknown);
            }
            Action::Write(_) => {}
            Action::CopyBuffer(copy) => self.read([copy.source]),
            Action::Resolve(queries) => self.read([queries.query_set]),
            Action::CopyTexture(copy) => {
                self.read_end(&copy.source);
                let from = self.forms.texture_of(copy.source.texture);
                let size = self.forms.copied(copy, Size::DEFAULT);
                let bound = if copy.size.is_empty() { from } else { None };
                self.write_end(&copy.destination, size.into(), bound);
            }
            Action::CopyBufferToTexture(copy) => {
                self.read([copy.source.buffer]);
                self.write_end(&copy.destination, triple(&copy.size, 1), None);
            }
            Action::CopyTextureToBuffer(copy) => self.read_end(&copy.source),
            Action::ClearBuffer(_) | Action::CopySamples(_) => {}
            Action::Upload(upload @ Upload { destination: to, .. }) => {
                let size = self.forms.uploaded(upload).map_or([0; 3], |size| [size.width, size.height, 1]);
                self.write(
                    [to.texture],
                    WrittenPart::Texels { level: to.mip_level, origin: triple(&to.origin, 0), size },
                );
            }
            Action::WriteTexture(to) => {
                let origin = triple(&to.origin, 0);
                let size = to.extent().into();
                self.write([to.texture], WrittenPart::Texels { level: to.mip_level, origin, size });
            }
            Action::SwapTexture(swap) => self.write([swap.texture], WrittenPart::Unknown),
            Action::GenerateMipmaps(generate) => {
                self.accesses.push(Access::Read(generate.texture.into(), Levels::FIRST));
                self.write([generate.texture], WrittenPart::LowerLevels);
            }
        }
        if let Some((buffer, range)) = self.forms.buffer_written(action) {
            let Buffer { size, pool, per_pixel, .. } = self.forms[buffer];
            let is_whole = pool == 1
                && match action {
                    Action::ClearBuffer(ClearBuffer { offset: 0, size: None, .. }) => true,
                    // It may leave gaps between rows.
                    Action::CopyTextureToBuffer(_) => false,
                    _ => range == (0..size.into()) && per_pixel == 0,
                };
            self.write(
                [buffer],
                if is_whole { WrittenPart::Whole } else { WrittenPart::Bytes(range.start, range.end) },
            );
        }
    }

    fn read_end(&mut self, end: &CopyEnd) {
        let levels = Levels { first: end.mip_level, last: end.mip_level, layer: None };
        self.accesses.extend(self.forms.texture_of(end.texture).map(|id| Access::Read(id.into(), levels)));
    }

    fn write_end(&mut self, end: &CopyEnd, size: [u32; 3], bound: Option<Id<Texture>>) {
        let level = end.mip_level;
        let origin = triple(&end.origin, 0);
        let aspect = end.aspect;
        self.write(
            self.forms.texture_of(end.texture),
            WrittenPart::Copy { level, origin, size, bound, aspect },
        );
    }

    fn compute(&mut self, pass: &ComputePass) {
        self.read(pass.commands.iter().filter_map(|command| match command {
            ComputeCommand::Indirect(arguments) => Some(arguments.buffer),
            ComputeCommand::Dispatch(_) | ComputeCommand::Set(_) => None,
        }));
        pass.runs().for_each(|run| self.groups(run.bound));
        self.write(pass.timestamp_writes.as_ref().map(|writes| writes.query_set), WrittenPart::Unknown);
    }

    fn render(&mut self, pass: &RenderPass) {
        let mut seen = HashSet::new();
        let bundles = pass
            .execute_bundles
            .iter()
            .filter(|bundle| seen.insert(**bundle))
            .map(|bundle| &self.forms[*bundle]);
        for run in pass.runs().chain(bundles.flat_map(Bundle::runs)) {
            self.read(run.draws().filter_map(AnyDraw::indirect).map(|arguments| arguments.buffer));
            if let Some(state) = run.state {
                self.read(state.vertex_buffers.iter().copied().chain(state.index_buffer));
                self.groups(state.bound);
            }
        }
        for color in &pass.color_attachments {
            self.attachment(color.view, color.depth_slice, color.load_op == LoadOp::Load);
            color.resolve_target.into_iter().for_each(|target| self.attachment(target, None, false));
        }
        if let Some(depth) = &pass.depth_stencil_attachment {
            if depth.depth_load_op.or(depth.stencil_load_op).is_some() {
                self.attachment(depth.surface(), None, depth.keeps_any());
            } else {
                self.read([depth.texture]);
            }
        }
        let sets =
            pass.timestamp_writes.iter().map(|writes| writes.query_set).chain(pass.occlusion_query_set);
        self.write(sets, WrittenPart::Unknown);
    }

    fn attachment(&mut self, surface: Surface, slice: Option<u32>, loads: bool) {
        let (id, level, layer) = match surface {
            Surface::Canvas => return,
            Surface::Texture(texture) => (texture, 0, 0),
            Surface::View(view) => {
                let View { texture, base_mip_level, base_array_layer, .. } = self.forms[view];
                (texture, base_mip_level, base_array_layer)
            }
        };
        let layer = slice.unwrap_or(layer);
        if loads {
            self.accesses
                .push(Access::Read(id.into(), Levels { first: level, last: level, layer: Some(layer) }));
        }
        let texture = &self.forms[id];
        let is_whole = !texture.has_levels() && self.forms.extent(texture, Size::DEFAULT).depth == 1;
        self.write([id], if is_whole { WrittenPart::Whole } else { WrittenPart::Plane { level, layer } });
    }

    fn groups(&mut self, Bound { pipeline, groups, .. }: Bound<'_>) {
        // Binding the same groups again reads and writes nothing new.
        if !self.bound.insert((pipeline, groups.to_vec())) {
            return;
        }
        for supplied in
            (0..).zip(groups).flat_map(|(slot, group)| self.document.supplied(pipeline, slot, *group))
        {
            let (resource, levels) = match supplied.entry.resource {
                Resource::Buffer(buffer) => (buffer.into(), Levels::ALL),
                Resource::Texture(texture) => (texture.into(), Levels::ALL),
                Resource::View(view) => {
                    (self.forms[view].texture.into(), Levels::of(self.forms, &self.forms[view]))
                }
                Resource::Sampler(_) => continue,
            };
            self.accesses.push(Access::Read(resource, levels));
            if supplied.used.variable.resource.is_writable() {
                self.accesses.push(Access::Write(resource, WrittenPart::Unknown));
            }
        }
    }
}
