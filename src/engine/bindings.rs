//! Views, bind groups and bundles: the objects that a resize rebuilds, as they may refer to a texture.

use std::collections::HashMap;
use std::collections::hash_map::Entry::Vacant;

use super::EngineError;
use super::builder::{Builder, Pool};
use super::draws::{Recorder, Run, Slots, Target};
use super::pipelines::Pipelines;
use super::plan::Plan;
use super::resources::{Resources, Textures};
use crate::program::*;

pub struct Bindings {
    pub compute: Table<ComputePass, Slots>,
    pub render: Table<RenderPass, Plan>,
}

impl Bindings {
    pub fn build(
        builder: Builder<'_>,
        pipelines: &Pipelines,
        resources: &Resources,
        textures: &Textures,
    ) -> Result<Self, EngineError> {
        let Builder { device, forms, .. } = builder;
        let views = builder.each(&forms.views, |form| view(textures, form))?;
        let mut groups = HashMap::new();
        for (id, source) in forms.group_uses() {
            if let Vacant(slot) = groups.entry((id, source)) {
                let form = &forms[id];
                slot.insert(builder.one(id, || {
                    let layout = pipelines.group_layout(source, form.group);
                    let bound = Bound { resources, textures, views: &views };
                    Pool::new(form.pool, |instance| bound.group(device, form, &layout, instance))
                })?);
            }
        }
        let slots = |pipeline, ids: &[Id<Group>]| -> Slots {
            ids.iter().map(|&id| groups[&(id, forms[id].layout_under(pipeline))].clone()).collect()
        };
        let state_slots = |state: DrawState<'_>| slots(GroupSource::Render(state.pipeline), state.groups);
        let recorder = Recorder { device, forms, pipelines, resources };
        let bundles = builder.each(&forms.bundles, |form| {
            let groups = state_slots(form.state());
            (recorder.bundle(&Target::of_bundle(form), [Run::of_bundle(form, &groups)]), groups)
        })?;
        Ok(Self {
            compute: forms
                .compute_passes
                .map(|pass| slots(GroupSource::Compute(pass.pipeline), &pass.bind_groups)),
            render: builder.each(&forms.render_passes, |pass| {
                Plan::new(recorder, pass, pass.state().map(state_slots).unwrap_or_default(), &bundles)
            })?,
        })
    }
}

fn view(textures: &Textures, form: &View) -> wgpu::TextureView {
    textures[form.texture].first().texture().create_view(&wgpu::TextureViewDescriptor {
        label: Some(&form.name),
        format: form.format.map(Into::into),
        dimension: form.dimension.map(Into::into),
        aspect: form.aspect.into(),
        base_mip_level: form.base_mip_level,
        mip_level_count: form.mip_level_count,
        base_array_layer: form.base_array_layer,
        array_layer_count: form.array_layer_count,
        ..Default::default()
    })
}

/// Everything that an entry can bind.
struct Bound<'a> {
    resources: &'a Resources,
    textures: &'a Textures,
    views: &'a Table<View, wgpu::TextureView>,
}

impl Bound<'_> {
    fn group(
        &self,
        device: &wgpu::Device,
        form: &Group,
        layout: &wgpu::BindGroupLayout,
        instance: u64,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = form.entries.iter().map(|entry| self.entry(entry, instance)).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&form.name),
            layout,
            entries: &entries,
        })
    }

    fn entry(&self, entry: &Entry, instance: u64) -> wgpu::BindGroupEntry<'_> {
        let turn = entry.ping_pong.map_or(0, |offset| instance + u64::from(offset));
        let resource = match entry.resource {
            Resource::Buffer(buffer) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: self.resources.buffers[buffer].at(turn),
                offset: entry.offset.into(),
                size: wgpu::BufferSize::new(entry.size.into()),
            }),
            Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(&self.resources.samplers[sampler]),
            Resource::Texture(texture) => wgpu::BindingResource::TextureView(self.textures[texture].at(turn)),
            Resource::View(view) => wgpu::BindingResource::TextureView(&self.views[view]),
        };
        wgpu::BindGroupEntry { binding: entry.binding, resource }
    }
}
