//! Fills a texture's mip levels, each from the one above it, with the shader that the format specifies.

use std::collections::HashMap;

use super::EngineError;
use super::builder::{Builder, Pool};
use super::resources::Resources;
use crate::program::{Id, Table, Texture, TextureDimension, TextureFormat};

const SHADER: &str = include_str!("../../format-spec/mipmaps.wgsl");

/// A pipeline for each format and dimension of texture that the program generates mipmaps for.
#[derive(Clone)]
pub struct Mipmapper(HashMap<(TextureFormat, TextureDimension), wgpu::RenderPipeline>);

/// The passes that fill all the levels of one instance of a texture, in order.
pub struct Chain {
    pipeline: wgpu::RenderPipeline,
    links: Vec<Link>,
}

/// Draws one layer of one level, or one whole level of a volume.
struct Link {
    source: wgpu::BindGroup,
    target: wgpu::TextureView,
    /// How many slices the target has, if it is a volume.
    slices: Option<u32>,
}

/// For each texture that has mipmaps generated, the chain of each instance that can be the current one.
pub type Chains = Table<Texture, Option<Pool<Chain>>>;

impl Mipmapper {
    pub fn build(builder: Builder<'_>, earlier: Option<&Self>) -> Result<Self, EngineError> {
        let Builder { device, forms, .. } = builder;
        let mut pipelines = earlier.map(|earlier| earlier.0.clone()).unwrap_or_default();
        let mut module = None;
        for id in forms.mipmapped_textures() {
            let Texture { format, dimension, .. } = forms[id];
            if pipelines.contains_key(&(format, dimension)) {
                continue;
            }
            builder.one(id, || {
                let module = module.get_or_insert_with(|| create_module(device));
                pipelines.insert((format, dimension), pipeline(device, module, format, dimension));
            })?;
        }
        Ok(Self(pipelines))
    }

    pub fn chains(&self, builder: Builder<'_>, resources: &Resources) -> Result<Chains, EngineError> {
        let mut chains = builder.forms.textures.map(|_| None);
        for id in builder.forms.mipmapped_textures() {
            chains[id] = Some(builder.one(id, || self.chains_of(builder, resources, id))?);
        }
        Ok(chains)
    }

    /// The chain of a 2D texture that is not one of the program's.
    pub fn chain(&mut self, device: &wgpu::Device, format: TextureFormat, texture: &wgpu::Texture) -> Chain {
        let known = self.0.entry((format, TextureDimension::D2));
        let pipeline =
            known.or_insert_with(|| pipeline(device, &create_module(device), format, TextureDimension::D2));
        Chain::new(device, pipeline, texture)
    }

    fn chains_of(&self, builder: Builder<'_>, resources: &Resources, id: Id<Texture>) -> Pool<Chain> {
        let form = &builder.forms[id];
        let pipeline = &self.0[&(form.format, form.dimension)];
        Pool::new(if form.feedback { 2 } else { 1 }, |instance| {
            Chain::new(builder.device, pipeline, resources.textures[id].at(instance).texture())
        })
    }
}

impl Chain {
    fn new(device: &wgpu::Device, pipeline: &wgpu::RenderPipeline, texture: &wgpu::Texture) -> Self {
        let is_volume = texture.dimension() == wgpu::TextureDimension::D3;
        let layout = pipeline.get_bind_group_layout(0);
        let view = |level, layer| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: (!is_volume).then_some(wgpu::TextureViewDimension::D2),
                base_mip_level: level,
                mip_level_count: Some(1),
                base_array_layer: layer,
                ..Default::default()
            })
        };
        let link = |level: u32, layer| {
            let resource = wgpu::BindingResource::TextureView(&view(level - 1, layer));
            let entries = &[wgpu::BindGroupEntry { binding: is_volume.into(), resource }];
            Link {
                source: device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &layout,
                    entries,
                }),
                target: view(level, layer),
                slices: is_volume.then(|| (texture.depth_or_array_layers() >> level).max(1)),
            }
        };
        let layers = if is_volume { 1 } else { texture.depth_or_array_layers() };
        let places =
            (1..texture.mip_level_count()).flat_map(|level| (0..layers).map(move |layer| (level, layer)));
        Self { pipeline: pipeline.clone(), links: places.map(|(level, layer)| link(level, layer)).collect() }
    }

    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        for Link { source, target, slices } in &self.links {
            for slice in 0..slices.unwrap_or(1) {
                let attachment = wgpu::RenderPassColorAttachment {
                    view: target,
                    depth_slice: slices.and(Some(slice)),
                    resolve_target: None,
                    ops: wgpu::Operations::default(),
                };
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(attachment)],
                    ..Default::default()
                });
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, source, &[]);
                pass.draw(0..3, slice..slice + 1);
            }
        }
    }
}

fn create_module(device: &wgpu::Device) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("mipmaps"), source })
}

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    format: TextureFormat,
    dimension: TextureDimension,
) -> wgpu::RenderPipeline {
    let entry = if dimension == TextureDimension::D3 { "halve_volume" } else { "halve_plane" };
    super::cover::pipeline(device, module, entry, &[], format.wgpu())
}
