//! Buffers, textures, samplers and query sets, with their contents.

use std::borrow::Cow;

use super::EngineError;
use super::builder::{Builder, Pool};
use super::present::create_canvas;
use super::wasm::Wasm;
use crate::program::{Blob, Buffer, Extent, Id, Layer, QuerySet, Sampler, Size, Table, Texture};

#[derive(Clone)]
pub struct Resources {
    pub buffers: Table<Buffer, Pool<wgpu::Buffer>>,
    pub textures: Textures,
    /// What shaders read in place of each input that the host has replaced.
    pub replacements: Table<Texture, Option<wgpu::TextureView>>,
    pub layer_canvases: Table<Layer, wgpu::TextureView>,
    pub samplers: Table<Sampler, wgpu::Sampler>,
    pub query_sets: Table<QuerySet, wgpu::QuerySet>,
    /// The `u32`s from 0 up, which sequences copy to their counters. `None` if no sequence has one.
    pub run_numbers: Option<wgpu::Buffer>,
}

/// The default view of each instance; a view leads to its texture.
pub type Textures = Table<Texture, Pool<wgpu::TextureView>>;

impl Resources {
    pub fn build(builder: Builder<'_>, wasm: &mut Wasm, canvas: Size) -> Result<Self, EngineError> {
        let Builder { device, forms, .. } = builder;
        let resources = Self {
            buffers: forms.buffers.ids().map(|id| buffers(builder, id, canvas)).collect::<Result<_, _>>()?,
            textures: forms
                .textures
                .ids()
                .map(|id| textures(builder, id, canvas))
                .collect::<Result<_, _>>()?,
            replacements: forms.textures.map(|_| None),
            layer_canvases: layer_canvases(builder, canvas)?,
            samplers: builder.each(&forms.samplers, |form| sampler(device, form))?,
            query_sets: builder.each(&forms.query_sets, |set| {
                let label = Some(set.name.as_str());
                device.create_query_set(&wgpu::QuerySetDescriptor {
                    label,
                    ty: set.ty.into(),
                    count: set.count,
                })
            })?,
            run_numbers: run_numbers(builder)?,
        };
        for (id, pool) in resources.buffers.entries() {
            let filled = builder.one(id, || fill(builder, wasm, &forms[id], pool))?;
            filled.map_err(|problem| builder.refuse(id, problem))?;
        }
        Ok(resources)
    }

    /// The resources for a canvas of another size: new and blank where they follow it, and the same elsewhere.
    pub fn resized(&self, builder: Builder<'_>, canvas: Size) -> Result<Self, EngineError> {
        let mut resized = self.clone();
        for (id, _) in builder.forms.buffers.entries().filter(|(_, form)| form.follows_canvas()) {
            resized.buffers[id] = buffers(builder, id, canvas)?;
        }
        for (id, _) in builder.forms.textures.entries().filter(|(_, form)| form.follows_canvas()) {
            resized.textures[id] = textures(builder, id, canvas)?;
        }
        resized.layer_canvases = layer_canvases(builder, canvas)?;
        Ok(resized)
    }

    /// What a shader sees where instance `turn` of a texture is bound.
    pub fn view_to_read(&self, texture: Id<Texture>, turn: u64) -> &wgpu::TextureView {
        self.replacements[texture].as_ref().unwrap_or_else(|| self.textures[texture].at(turn))
    }

    /// The size of a texture, as a shader sees it.
    pub fn extent(&self, texture: Id<Texture>) -> Extent {
        let size = self.view_to_read(texture, 0).texture().size();
        [size.width, size.height, size.depth_or_array_layers].into()
    }

    /// Copies the texels that still fit from the textures that these have replaced.
    pub fn keep_texels(&self, builder: Builder<'_>, old: &Self) {
        let mut encoder = builder.device.create_command_encoder(&Default::default());
        for (id, _) in builder.forms.textures.entries().filter(|(_, form)| form.survives_resize()) {
            for (from, to) in old.textures[id].instances().iter().zip(self.textures[id].instances()) {
                copy_common_texels(&mut encoder, from.texture(), to.texture());
            }
        }
        builder.queue.submit([encoder.finish()]);
    }
}

/// Copies the top left part that both textures have, in each mip level that both have.
pub fn copy_common_texels(encoder: &mut wgpu::CommandEncoder, from: &wgpu::Texture, to: &wgpu::Texture) {
    let common = Size::new(from.width().min(to.width()), from.height().min(to.height()));
    for mip_level in 0..from.mip_level_count().min(to.mip_level_count()) {
        let [from, to] =
            [from, to].map(|end| wgpu::TexelCopyTextureInfo { mip_level, ..end.as_image_copy() });
        let side = |side: u32| (side >> mip_level).max(1);
        encoder.copy_texture_to_texture(from, to, Size::new(side(common.width), side(common.height)).into());
    }
}

/// A blob's bytes, padded with zeros to a multiple of 4, as a buffer needs.
pub fn padded(blob: &Blob) -> Cow<'_, [u8]> {
    let mut bytes = blob.unpacked();
    let length = bytes.len().next_multiple_of(4);
    if length != bytes.len() {
        bytes.to_mut().resize(length, 0);
    }
    bytes
}

fn buffers(builder: Builder<'_>, id: Id<Buffer>, canvas: Size) -> Result<Pool<wgpu::Buffer>, EngineError> {
    let form = &builder.forms[id];
    let canvas = builder.forms.canvas_of(id, canvas);
    builder.one(id, || Pool::new(form.pool, |_| buffer(builder.device, form, canvas)))
}

fn textures(
    builder: Builder<'_>,
    id: Id<Texture>,
    canvas: Size,
) -> Result<Pool<wgpu::TextureView>, EngineError> {
    builder.one(id, || texture(builder, &builder.forms[id], builder.forms.canvas_of(id, canvas)))
}

fn layer_canvases(
    builder: Builder<'_>,
    canvas: Size,
) -> Result<Table<Layer, wgpu::TextureView>, EngineError> {
    let Builder { device, forms, .. } = builder;
    let create =
        |id| create_canvas(device, forms.layer_size(id, canvas), forms[forms[id].picture].format.wgpu());
    forms.layers.ids().map(|id| builder.one(id, || create(id))).collect()
}

fn buffer(device: &wgpu::Device, form: &Buffer, canvas: Size) -> wgpu::Buffer {
    // Dropping a buffer makes wgpu scan all that were made through the same handle to the device, which is
    // quadratic: minutes, for a large pool. So each is made through a handle of its own.
    let handle = device.as_core().map(wgpu::Device::from_core);
    handle.as_ref().unwrap_or(device).create_buffer(&wgpu::BufferDescriptor {
        label: Some(&form.name),
        size: form.length(canvas),
        usage: wgpu::wgt::BufferUsagesWebGPU::from_bits_truncate(form.usage.bits).into(),
        mapped_at_creation: false,
    })
}

fn run_numbers(builder: Builder<'_>) -> Result<Option<wgpu::Buffer>, EngineError> {
    let counted = builder.forms.sequences.entries().filter(|(_, sequence)| sequence.counter.is_some());
    let Some((id, longest)) = counted.max_by_key(|(_, sequence)| sequence.repeat) else { return Ok(None) };
    let numbers: Vec<u8> = (0..longest.repeat).flat_map(u32::to_le_bytes).collect();
    builder.one(id, || {
        let usage = wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        let size = numbers.len() as u64;
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer = builder.device.create_buffer(&descriptor);
        builder.queue.write_buffer(&buffer, 0, &numbers);
        Some(buffer)
    })
}

fn fill(
    builder: Builder<'_>,
    wasm: &mut Wasm,
    form: &Buffer,
    pool: &Pool<wgpu::Buffer>,
) -> Result<(), String> {
    let Builder { queue, forms, .. } = builder;
    let contents = match (form.file, form.data.map(|data| (data, forms[data].file))) {
        (Some(module), _) => Cow::Borrowed(wasm.generate(&forms[module], form.start, form.size)?),
        (None, Some((_, Some(blob)))) => padded(&forms[blob]),
        (None, Some((data, None))) => {
            return pool.instances().iter().try_for_each(|buffer| {
                queue.write_buffer(buffer, 0, wasm.data(data)?);
                Ok(())
            });
        }
        (None, None) => return Ok(()),
    };
    pool.instances().iter().for_each(|buffer| queue.write_buffer(buffer, 0, &contents));
    Ok(())
}

fn texture(builder: Builder<'_>, form: &Texture, canvas: Size) -> Pool<wgpu::TextureView> {
    let mut usage = wgpu::TextureUsages::from_bits_truncate(form.usage.bits);
    if form.survives_resize() {
        usage |= wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
    }
    let descriptor = wgpu::TextureDescriptor {
        label: Some(&form.name),
        size: builder.forms.extent(form, canvas).into(),
        mip_level_count: builder.forms.level_count(form, canvas),
        sample_count: form.sample_count,
        dimension: form.dimension.into(),
        format: form.format.into(),
        usage,
        view_formats: &form.view_formats.iter().map(|format| format.wgpu()).collect::<Vec<_>>(),
        texture_binding_view_dimension: None,
    };
    Pool::new(form.instances(), |_| {
        builder.device.create_texture(&descriptor).create_view(&Default::default())
    })
}

fn sampler(device: &wgpu::Device, form: &Sampler) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some(&form.name),
        address_mode_u: form.address_mode_u.into(),
        address_mode_v: form.address_mode_v.into(),
        address_mode_w: form.address_mode_w.into(),
        mag_filter: form.mag_filter.into(),
        min_filter: form.min_filter.into(),
        mipmap_filter: form.mipmap_filter.into(),
        lod_min_clamp: form.lod_min_clamp,
        lod_max_clamp: form.lod_max_clamp,
        compare: form.compare.map(Into::into),
        anisotropy_clamp: form.max_anisotropy as u16,
        border_color: None,
    })
}
