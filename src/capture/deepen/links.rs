//! Finds the places in a program that must have one format, and what the program does with each.

use std::collections::{HashMap, HashSet};

use super::storage::Shaders;
use crate::program::{
    Action, BindingLayout, Bundle, Coding, DrawRun, FormId, Forms, GroupSource, Id, RenderPass,
    RenderPipeline, Resource, Shader, Surface, Texture, TextureFormat,
};

/// Something that has a texture format.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// The program's own canvas.
    Canvas,
    /// A texture with its views. A layer's picture stands for that layer's canvas too.
    Texture(Id<Texture>),
    Target(Id<RenderPipeline>, usize),
    BundleTarget(Id<Bundle>, usize),
    /// The storage textures of that format which a shader declares.
    Shader(Id<Shader>, wgpu::TextureFormat),
    /// The storage textures of that format in all bind group layouts.
    Layouts(wgpu::TextureFormat),
}

#[derive(Default)]
pub struct Links {
    neighbors: HashMap<Place, Vec<Place>>,
    /// Those that get more than 8 bits of colour, from a shader or from an image.
    pub drawn: Vec<Place>,
    /// Those whose format cannot change.
    pub fixed: Vec<Place>,
    /// Those that are drawn to or read through an sRGB format, and those that are through any other.
    pub srgb: Vec<Place>,
    pub plain: Vec<Place>,
}

impl Links {
    pub fn of(forms: &Forms, storage: &Shaders) -> Self {
        let mut links = Self::default();
        forms.render_passes.ids().for_each(|pass| links.add_pass(forms, pass));
        for (id, bundle) in forms.bundles.entries() {
            for slot in 0..bundle.color_formats.len() {
                links.add_draws(Place::BundleTarget(id, slot), slot, bundle.runs());
            }
        }
        for (id, queue) in forms.queues.entries() {
            queue.actions.iter().for_each(|action| links.add_action(forms, id.into(), action));
        }
        links.add_bindings(forms, storage);
        links.plain.extend(forms.layers.iter().map(|layer| Place::Texture(layer.picture)));
        for (id, texture) in forms.textures.entries() {
            let is_deep = texture.default_image().is_some_and(|image| forms[image].coding == Coding::Png16);
            links.drawn.extend(is_deep.then_some(Place::Texture(id)));
        }
        links
    }

    /// `places`, and all that must have the same format as one of them.
    pub fn spread(&self, places: impl IntoIterator<Item = Place>) -> HashSet<Place> {
        let (mut reached, mut pending) = (HashSet::new(), Vec::from_iter(places));
        while let Some(place) = pending.pop() {
            if reached.insert(place) {
                pending.extend(self.neighbors.get(&place).into_iter().flatten());
            }
        }
        reached
    }

    fn join(&mut self, a: Place, b: Place) {
        self.neighbors.entry(a).or_default().push(b);
        self.neighbors.entry(b).or_default().push(a);
    }

    fn add_use(&mut self, place: Place, format: TextureFormat) {
        if format.wgpu().has_srgb_suffix() { &mut self.srgb } else { &mut self.plain }.push(place);
    }

    fn add_draws<'a>(&mut self, place: Place, slot: usize, runs: impl Iterator<Item = DrawRun<'a>>) {
        runs.filter_map(|run| run.state)
            .for_each(|state| self.join(place, Place::Target(state.pipeline, slot)));
    }

    fn add_pass(&mut self, forms: &Forms, id: Id<RenderPass>) {
        let pass = &forms[id];
        for (slot, color) in pass.color_attachments.iter().enumerate() {
            let (place, format) = (place_of(forms, id.into(), color.view), forms.format(color.view));
            self.drawn.push(place);
            self.add_use(place, format);
            self.add_draws(place, slot, pass.runs());
            pass.execute_bundles
                .iter()
                .for_each(|bundle| self.join(place, Place::BundleTarget(*bundle, slot)));
            color
                .resolve_target
                .iter()
                .for_each(|target| self.join(place, place_of(forms, id.into(), *target)));
            // Several attachments of whole floats may pass the device's limit on the bytes of a sample.
            if format == TextureFormat::Rgba16Float && pass.color_attachments.len() > 2 {
                self.fixed.push(place);
            }
        }
    }

    fn add_action(&mut self, forms: &Forms, queue: FormId, action: &Action) {
        let (source, destination) = action.texture_ends();
        match [source, destination].map(|end| Some(place_of(forms, queue, end?.texture))) {
            [Some(source), Some(destination)] => self.join(source, destination),
            // The other end is a buffer.
            ends => self.fixed.extend(ends.into_iter().flatten()),
        }
        match action {
            Action::WriteTexture(write) => self.fixed.push(Place::Texture(write.texture)),
            Action::Upload(upload) => {
                // An upload converts to any format, but writes sRGB values as they are.
                let place = Place::Texture(upload.destination.texture);
                self.plain.push(place);
                self.drawn.extend((forms[upload.source.image].coding == Coding::Png16).then_some(place));
            }
            _ => {}
        }
    }

    fn add_bindings(&mut self, forms: &Forms, storage: &Shaders) {
        for (id, source) in forms.group_uses() {
            for entry in &forms[id].entries {
                let Some(texture) = forms.bound_texture(entry.resource) else { continue };
                let format = match entry.resource {
                    Resource::View(view) => forms.format(Surface::View(view)),
                    _ => forms[texture].format,
                };
                let place = Place::Texture(texture);
                self.add_use(place, format);
                for store in stores(forms, storage, source, [forms[id].group, entry.binding], format.wgpu()) {
                    self.drawn.push(place);
                    self.join(place, store);
                }
            }
        }
        let entries = forms.group_layouts.iter().flat_map(|layout| &layout.entries);
        let laid_out: HashSet<_> = entries.filter_map(|entry| stored_format(&entry.layout)).collect();
        for (id, shader) in storage.entries() {
            for format in shader.formats().map(TextureFormat::wgpu).filter(|format| laid_out.contains(format))
            {
                self.join(Place::Layouts(format), Place::Shader(id, format));
            }
        }
    }
}

/// What `surface` means in the pass or the queue `user`.
fn place_of(forms: &Forms, user: FormId, surface: Surface) -> Place {
    let layer_picture = || forms.layer_of(user).map(|layer| forms[layer].picture);
    forms.texture_of(surface).or_else(layer_picture).map_or(Place::Canvas, Place::Texture)
}

/// The places that declare a storage texture of that format at that group and binding of `source`.
pub fn stores(
    forms: &Forms,
    storage: &Shaders,
    source: GroupSource,
    address: [u32; 2],
    format: wgpu::TextureFormat,
) -> Vec<Place> {
    let shaders = match source {
        GroupSource::Render(id) => {
            let fragment = forms[id].fragment.iter().map(|stage| stage.module);
            fragment.chain([forms[id].vertex.module]).collect()
        }
        GroupSource::Compute(id) => vec![forms[id].compute.module],
        GroupSource::Layout(id) => {
            let entries = forms[id].entries.iter().filter(|entry| entry.binding == address[1]);
            return entries.filter_map(|entry| stored_format(&entry.layout)).map(Place::Layouts).collect();
        }
    };
    let declaring = shaders.into_iter().filter(|id| storage[*id].may_declare(address, format));
    declaring.map(|id| Place::Shader(id, format)).collect()
}

fn stored_format(layout: &BindingLayout) -> Option<wgpu::TextureFormat> {
    if let BindingLayout::StorageTexture(layout) = layout { Some(layout.format.wgpu()) } else { None }
}
