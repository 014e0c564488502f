//! Rewrites a program so that it draws the same picture with more bits.
//!
//! Eight-bit colour becomes `rgba16unorm`, which clamps and blends by the same rules, so no shader needs to change.
//! Half floats, which have 11 significant bits, become whole ones. For unclamped output, the canvases become floats.
//!
//! WebGPU needs a texture to have the format of the pipelines that draw to it, of the textures that it is copied or
//! resolved to, and of the shaders that store into it. So these change together, or not at all. They stay as they are if
//! the program depends on their bytes.
//!
//! A simulation would take another course with less rounding. So its textures are still rounded before it reads them,
//! and those that cannot be keep their formats.

mod links;
mod simulation;
mod state;
mod storage;

use std::collections::HashSet;

use wgpu::{Features, TextureFormatFeatureFlags as Flags};

use self::links::{Links, Place};
use self::simulation::Simulation;
use self::storage::Storage;
use super::CaptureError;
use crate::engine::{EngineError, Gpu, Rounding};
use crate::program::TextureFormat::{self, Rgba16Float, Rgba16Unorm, Rgba32Float};
use crate::program::{BindingLayout, Forms, Id, Program, Texture};
use crate::workers;

/// A program that draws to a canvas of `rgba16unorm` or `rgba32float`.
pub struct Deepened {
    pub program: Program,
    /// Whether the canvas holds linear light. That is so if the program draws only to sRGB textures, and copies one to
    /// the canvas, since no deep format is an sRGB one.
    pub holds_light: bool,
    /// What a message calls each 8-bit texture that is drawn to, and keeps its format.
    pub shallow: Vec<String>,
    pub roundings: Vec<Rounding>,
}

impl Deepened {
    /// `program` as it is.
    pub fn unchanged(program: Program) -> Self {
        Self { program, holds_light: false, shallow: Vec::new(), roundings: Vec::new() }
    }
}

/// Deepens `program` for a `canvas` of that format. If `is_shown`, the engine draws to the canvas too.
pub fn deepen(
    gpu: &Gpu,
    program: &Program,
    canvas: TextureFormat,
    is_shown: bool,
) -> Result<Deepened, CaptureError> {
    if !is_fully_supported(gpu, Rgba16Unorm, Features::TEXTURE_FORMAT_16BIT_NORM) {
        return Err(EngineError::Unsupported("it cannot draw with 16 bits a channel".into()).into());
    }
    let has_floats =
        is_fully_supported(gpu, Rgba32Float, Features::FLOAT32_FILTERABLE | Features::FLOAT32_BLENDABLE);
    let forms = program.forms();
    let storage = workers::deep(|| forms.shaders.map(|shader| Storage::of(&shader.code)));
    let mut links = Links::of(forms, &storage);
    links.plain.extend(is_shown.then_some(Place::Canvas));

    let srgb = links.spread(links.srgb.iter().copied());
    let mut kept = &srgb & &links.spread(links.plain.iter().copied());
    kept.extend(links.spread(links.fixed.iter().copied()));
    if kept.contains(&Place::Canvas) {
        return Err(CaptureError::ShallowCanvas);
    }
    let pictures: HashSet<_> = forms.layers.iter().map(|layer| layer.picture).collect();
    let canvases = links.spread(pictures.iter().copied().map(Place::Texture).chain([Place::Canvas]));
    let state: HashSet<_> = state::textures(forms, &storage).filter(|id| !pictures.contains(id)).collect();
    let simulation = Simulation::new(forms, &storage, &state);
    let carriers = links.spread(state.into_iter().map(Place::Texture));
    let can_round =
        |id| simulation.can_round(id) && !srgb.contains(&Place::Texture(id)) && !pictures.contains(&id);
    let unroundable = forms.textures.ids().filter(|id| !can_round(*id)).map(Place::Texture);
    kept.extend(&links.spread(unroundable.filter(|place| carriers.contains(place))) - &canvases);

    let drawn = &links.spread(links.drawn.iter().copied()) | &canvases;
    let unclamped = match canvas {
        Rgba32Float if has_floats => canvases,
        Rgba32Float => links.spread([Place::Canvas]),
        _ => HashSet::new(),
    };
    let deeper = |place, format| match format {
        _ if kept.contains(&place) || !drawn.contains(&place) => format,
        Rgba16Float if has_floats => Rgba32Float,
        _ if !is_shallow(format) => format,
        _ if unclamped.contains(&place) => Rgba32Float,
        _ => Rgba16Unorm,
    };
    let mut deep = rewrite(forms, &storage, deeper);
    let is_rounded = |id: &Id<Texture>| {
        carriers.contains(&Place::Texture(*id)) && deep[*id].format != forms[*id].format && can_round(*id)
    };
    let rounded: Vec<_> = forms.textures.ids().filter(is_rounded).collect();
    let roundings = rounded.into_iter().filter_map(|id| simulation.add_coarse_copy(&mut deep, id)).collect();
    let shallow = deep
        .textures
        .entries()
        .filter(|(id, it)| is_shallow(it.format) && drawn.contains(&Place::Texture(*id)));
    Ok(Deepened {
        shallow: shallow.map(|(id, _)| forms.describe(id)).collect(),
        roundings,
        holds_light: srgb.contains(&Place::Canvas),
        program: program.with_forms(deep).map_err(EngineError::from)?,
    })
}

/// Whether `format` has four channels of 8-bit fractions.
fn is_shallow(format: TextureFormat) -> bool {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
    matches!(format.wgpu().remove_srgb_suffix(), Rgba8Unorm | Bgra8Unorm)
}

/// Whether the device can do with `format` all that WebGPU allows with `rgba8unorm`.
fn is_fully_supported(gpu: &Gpu, format: TextureFormat, features: Features) -> bool {
    let offered = gpu.adapter.get_texture_format_features(format.wgpu());
    let usages = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::STORAGE_BINDING;
    let flags = Flags::FILTERABLE | Flags::BLENDABLE | Flags::MULTISAMPLE_X4 | Flags::MULTISAMPLE_RESOLVE;
    gpu.device.features().contains(features | Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
        && offered.allowed_usages.contains(usages)
        && offered.flags.contains(flags)
}

/// `forms`, with the format that `deeper` gives for each place.
fn rewrite(
    forms: &Forms,
    storage: &storage::Shaders,
    deeper: impl Fn(Place, TextureFormat) -> TextureFormat,
) -> Forms {
    let mut deep = forms.clone();
    for (id, texture) in forms.textures.entries() {
        deep[id].format = deeper(Place::Texture(id), texture.format);
        if deep[id].format != texture.format {
            deep[id].view_formats.clear();
        }
    }
    for (id, view) in forms.views.entries() {
        if deep[view.texture].format != forms[view.texture].format {
            deep[id].format = None;
        }
    }
    for id in forms.render_pipelines.ids() {
        let targets = deep[id].fragment.iter_mut().flat_map(|fragment| &mut fragment.targets);
        for (slot, target) in targets.enumerate() {
            target.format = deeper(Place::Target(id, slot), target.format);
        }
    }
    for id in forms.bundles.ids() {
        for (slot, format) in deep[id].color_formats.iter_mut().enumerate() {
            *format = deeper(Place::BundleTarget(id, slot), *format);
        }
    }
    for entry in deep.group_layouts.iter_mut().flat_map(|layout| &mut layout.entries) {
        if let BindingLayout::StorageTexture(layout) = &mut entry.layout {
            layout.format = deeper(Place::Layouts(layout.format.wgpu()), layout.format);
        }
    }
    for (id, shader) in forms.shaders.entries() {
        deep[id].code =
            storage[id].respell(&shader.code, |format| deeper(Place::Shader(id, format.wgpu()), format));
        // Only a browser reads these, and they give places in the old text.
        deep[id].clamps.clear();
    }
    deep
}
