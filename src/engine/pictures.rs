//! Input pictures: fills their defaults, and binds a host's textures in their place.

use std::collections::HashMap;

use super::bindings::Bindings;
use super::builder::Builder;
use super::error::{reason, scoped};
use super::frame::Drawing;
use super::mipmaps::Chain;
use super::objects::Objects;
use super::painter::{Painting, Subject};
use super::{CANVAS_FORMAT, Engine, EngineError};
use crate::images::Conversion;
use crate::program::{Forms, Id, Texture, TextureFormat};

/// The state of a program's inputs.
pub struct Pictures {
    /// The inputs whose defaults have yet to be filled. One that the host replaces before the first draw never is.
    unfilled: Vec<Id<Texture>>,
    supplied: HashMap<Id<Texture>, Supply>,
}

/// A texture that the host has given.
struct Supply {
    view: wgpu::TextureView,
    motion: Motion,
    /// Only for an input that has mipmaps.
    copy: Option<Mipmapped>,
}

/// When the contents of a host's texture change.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Motion {
    /// Between any two draws.
    Moving,
    /// Only before the host gives it again.
    Still,
}

/// A copy of a host's texture that has mip levels, and the passes that fill it.
struct Mipmapped {
    view: wgpu::TextureView,
    first_level: Painting,
    other_levels: Chain,
    is_stale: bool,
}

impl Engine {
    /// Has shaders read `picture` in place of the input `name`, until it is replaced again.
    ///
    /// It is the default view of a 2D texture of any size, with `TEXTURE_BINDING` and a filterable float format. Shaders
    /// expect the top row first, straight alpha and sRGB values, so the format should not be an `Srgb` one.
    ///
    /// Nothing is copied, so a draw sees whatever the texture then holds. The exception is an input that has
    /// [mipmaps](crate::pictures::InputPicture::mipmaps): each draw copies the texture to make those. Giving another
    /// texture rebuilds the program's bind groups. On failure the engine stays as it was.
    pub fn set_input(&mut self, name: &str, picture: &wgpu::TextureView) -> Result<(), EngineError> {
        self.supply(self.program.forms().input(Some(name))?, picture, Motion::Moving)
    }

    /// As [`Self::set_input`], for a texture whose contents change only before such a call. Mipmaps are then made once
    /// for each call, rather than for each draw.
    pub fn set_still_input(&mut self, name: &str, picture: &wgpu::TextureView) -> Result<(), EngineError> {
        self.supply(self.program.forms().input(Some(name))?, picture, Motion::Still)
    }

    /// Gives the input `name` its default picture again.
    pub fn reset_input(&mut self, name: &str) -> Result<(), EngineError> {
        let id = self.program.forms().input(Some(name))?;
        self.rebind(id, None)?;
        self.pictures.supplied.remove(&id);
        Ok(())
    }

    /// Gives each input the texture that the host gave to the one of its name in `old`.
    pub(super) fn inherit_inputs(&mut self, old: &Self) -> Result<(), EngineError> {
        for (old_id, supply) in &old.pictures.supplied {
            if let Ok(id) = self.program.forms().input(Some(&old.program.forms()[*old_id].name)) {
                self.supply(id, &supply.view, supply.motion)?;
            }
        }
        Ok(())
    }

    fn supply(
        &mut self,
        id: Id<Texture>,
        view: &wgpu::TextureView,
        motion: Motion,
    ) -> Result<(), EngineError> {
        if let Some(known) = self.pictures.supplied.get_mut(&id).filter(|known| known.view == *view) {
            known.motion = motion;
            known.copy.iter_mut().for_each(|copy| copy.is_stale = true);
            return Ok(());
        }
        let form = &self.program.forms()[id];
        let refuse = |problem: &str| {
            EngineError::Request(format!(
                "the input `{}` cannot take this texture: {problem}",
                form.name.escape_debug()
            ))
        };
        check(view.texture(), self.objects.device.features()).map_err(refuse)?;
        let mut copy = None;
        if form.mipmaps {
            let device = self.objects.device.clone();
            // Half floats have 11 significant bits, which is too few for a deep canvas.
            let is_deep = self.canvas_format != CANVAS_FORMAT
                && device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
            let format = if is_deep { TextureFormat::Rgba32Float } else { TextureFormat::Rgba16Float };
            let made = scoped(&device, || Mipmapped::new(&mut self.objects, view, format));
            copy = Some(made.map_err(|error| refuse(&reason(&error)))?);
        }
        self.rebind(id, Some(copy.as_ref().map_or(view, |copy| &copy.view)))?;
        self.pictures.supplied.insert(id, Supply { view: view.clone(), motion, copy });
        Ok(())
    }

    fn rebind(&mut self, id: Id<Texture>, view: Option<&wgpu::TextureView>) -> Result<(), EngineError> {
        let Objects { device, queue, pipelines, resources, bindings, .. } = &mut self.objects;
        let mut replaced = resources.clone();
        replaced.replacements[id] = view.cloned();
        *bindings =
            Bindings::build(Builder { device, queue, forms: self.program.forms() }, pipelines, &replaced)?;
        *resources = replaced;
        Ok(())
    }
}

/// Says what keeps a texture from being an input. wgpu would blame the program's bind group instead.
fn check(texture: &wgpu::Texture, features: wgpu::Features) -> Result<(), &'static str> {
    let filterable = wgpu::TextureSampleType::Float { filterable: true };
    if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
        Err("it lacks the usage `TEXTURE_BINDING`")
    } else if texture.dimension() != wgpu::TextureDimension::D2 || texture.sample_count() > 1 {
        Err("it is not a 2D texture with one sample")
    } else if texture.format().sample_type(None, Some(features)) != Some(filterable) {
        Err("its format is not one of floats that this device can filter")
    } else {
        Ok(())
    }
}

impl Mipmapped {
    fn new(objects: &mut Objects, source: &wgpu::TextureView, format: TextureFormat) -> Self {
        let Objects { device, pipelines, .. } = objects;
        let size = wgpu::Extent3d { depth_or_array_layers: 1, ..source.texture().size() };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("input"),
            size,
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: format.wgpu(),
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        Self {
            view: texture.create_view(&Default::default()),
            first_level: pipelines.painter.painting(device, Subject::Copy, Some(source), &texture),
            other_levels: pipelines.mipmapper.chain(device, format, &texture),
            is_stale: true,
        }
    }
}

impl Pictures {
    pub fn new(forms: &Forms) -> Self {
        Self { unfilled: forms.inputs_to_fill(), supplied: HashMap::new() }
    }

    /// Brings every input up to date, at the start of a draw.
    pub fn prepare(&mut self, drawing: &mut Drawing<'_>) {
        for id in self.unfilled.extract_if(.., |id| !self.supplied.contains_key(id)) {
            fill_default(drawing, id);
        }
        for Supply { motion, copy, .. } in self.supplied.values_mut() {
            if let Some(copy) = copy.as_mut().filter(|copy| copy.is_stale) {
                copy.first_level.encode(drawing.pending.encoder());
                copy.other_levels.encode(drawing.pending.encoder());
                copy.is_stale = *motion == Motion::Moving;
            }
        }
    }
}

fn fill_default(drawing: &mut Drawing<'_>, id: Id<Texture>) {
    let form = &drawing.forms[id];
    let Objects { device, pipelines, resources, .. } = drawing.objects;
    let texture = resources.textures[id].first().texture();
    match form.default_image() {
        Some(image) => {
            let texels = &drawing.host.texels[image][&Conversion::straight(form.format)];
            drawing.write_texels(id, 0, &[], [texture.width(), texture.height(), 1].into(), texels);
        }
        None => {
            let card = pipelines.painter.painting(device, Subject::TestCard, None, texture);
            card.encode(drawing.pending.encoder());
        }
    }
    drawing.generate_mipmaps(id);
}
