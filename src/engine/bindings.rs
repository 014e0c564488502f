//! Views, bind groups and bundles: the objects that a resize rebuilds, as they may refer to what it replaces.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;

use super::EngineError;
use super::builder::{Builder, Pool};
use super::draws::{BundleTarget, Recorder, Recording};
use super::groups::{Slots, Variants};
use super::mipmaps::Chains;
use super::painter::{Painting, Subject};
use super::pipelines::Pipelines;
use super::plan::Plan;
use super::resources::Resources;
use crate::program::schema::Schema;
use crate::program::{
    AlphaMode, Bound, ComputePass, DrawRun, Forms, Id, Layer, RenderPass, Surface, Table, TextureDimension,
    View, ViewDimension,
};

pub struct Bindings {
    /// The groups of each run.
    pub compute: Table<ComputePass, Vec<Slots>>,
    pub render: Table<RenderPass, Plan>,
    pub chains: Chains,
    /// The pass that makes each layer's picture from its canvas.
    pub layers: Table<Layer, Painting>,
}

impl Bindings {
    pub fn build(
        builder: Builder<'_>,
        pipelines: &Pipelines,
        resources: &Resources,
    ) -> Result<Self, EngineError> {
        let Builder { device, forms, .. } = builder;
        let views = builder.each(&forms.views, |form| view(forms, resources, form))?;
        let mut groups = HashMap::new();
        for (id, source) in forms.group_uses().filter(|(_, source)| !pipelines.is_replaced(*source)) {
            if let Vacant(slot) = groups.entry((id, source)) {
                let form = &forms[id];
                slot.insert(builder.one(id, || {
                    Variants::new(
                        builder,
                        resources,
                        &views,
                        form,
                        &pipelines.group_layout(source, form.group),
                    )
                })?);
            }
        }
        let slots = |Bound { pipeline, groups: ids, .. }: Bound<'_>| -> Slots {
            ids.iter().map(|&id| groups[&(id, forms[id].layout_under(pipeline))].clone()).collect()
        };
        let run_slots = |run: DrawRun<'_>| run.state.map(|state| slots(state.bound)).unwrap_or_default();
        // Nothing that is recorded here binds a texture that swaps.
        let swaps = &Table::default();
        let recorder = Recorder { device, forms, pipelines, resources, swaps };
        let bundles = builder.each(&forms.bundles, |form| {
            let groups: Vec<_> = form.runs().map(run_slots).collect();
            (recorder.bundle(&BundleTarget::of_bundle(form), Recording::of_bundle(form, &groups), 0), groups)
        })?;
        let mut attachments = HashMap::new();
        let mut compute_groups = HashMap::new();
        let render = builder.each(&forms.render_passes, |pass| {
            let attached = |surface| {
                attachments.entry(surface).or_insert_with(|| attachment(forms, resources, surface)).clone()
            };
            let groups = match pipelines.compute_shader(pass) {
                Some(shader) => {
                    let group = |(&id, slot)| {
                        let layout = shader.pipeline.get_bind_group_layout(slot);
                        let make = || Variants::new(builder, resources, &views, &forms[id], &layout);
                        compute_groups.entry((id, pass.pipeline, slot)).or_insert_with(make).clone()
                    };
                    vec![pass.bind_groups.iter().zip(0..).map(group).collect()]
                }
                None => pass.runs().map(run_slots).collect(),
            };
            Plan::new(recorder, pass, pass.surfaces().map(attached).collect(), groups, &bundles)
        })?;
        let painting = |(id, layer): (Id<Layer>, &Layer)| {
            let subject = match layer.canvas.alpha_mode {
                AlphaMode::Opaque => Subject::Opaque,
                AlphaMode::Premultiplied => Subject::Straightened,
            };
            let picture = resources.textures[layer.picture].first().texture();
            builder.one(id, || {
                pipelines.painter.painting(device, subject, Some(&resources.layer_canvases[id]), picture)
            })
        };
        Ok(Self {
            layers: forms.layers.entries().map(painting).collect::<Result<_, _>>()?,
            compute: forms.compute_passes.map(|pass| pass.runs().map(|run| slots(run.bound)).collect()),
            render,
            chains: pipelines.mipmapper.chains(builder, resources)?,
        })
    }
}

/// A view is of instance 0 of a pool, or of both pictures of a texture with feedback.
fn view(forms: &Forms, resources: &Resources, form: &View) -> Pool<wgpu::TextureView> {
    let instances = if forms[form.texture].feedback { 2 } else { 1 };
    Pool::new(instances, |instance| {
        create_view(resources.textures[form.texture].at(instance).texture(), form)
    })
}

/// What a pass draws to for each instance of a surface: one level of one layer. `None` for the canvas.
fn attachment(forms: &Forms, resources: &Resources, surface: Surface) -> Option<Pool<wgpu::TextureView>> {
    match surface {
        Surface::Canvas => None,
        Surface::Texture(id) if !forms[id].has_levels() => Some(resources.textures[id].clone()),
        Surface::Texture(id) => {
            let first_level = View { mip_level_count: Some(1), ..View::blank() };
            let instances = &resources.textures[id];
            Some(Pool::new(forms[id].instances(), |turn| {
                create_view(instances.at(turn).texture(), &first_level)
            }))
        }
        Surface::View(id) => {
            let is_flat = forms[forms[id].texture].dimension == TextureDimension::D2;
            let plane = View {
                dimension: is_flat.then_some(ViewDimension::D2),
                mip_level_count: Some(1),
                ..forms[id].clone()
            };
            Some(view(forms, resources, &plane))
        }
    }
}

fn create_view(texture: &wgpu::Texture, form: &View) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some(&form.name),
        format: form.format.map(Into::into),
        dimension: form.dimension.map(Into::into),
        usage: form.usage.map(|usage| wgpu::TextureUsages::from_bits_truncate(usage.bits)),
        aspect: form.aspect.into(),
        base_mip_level: form.base_mip_level,
        mip_level_count: form.mip_level_count,
        base_array_layer: form.base_array_layer,
        array_layer_count: form.array_layer_count,
        ..Default::default()
    })
}
