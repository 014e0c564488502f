//! Buffers, textures, samplers and query sets, with their contents.

use std::borrow::Cow;

use super::EngineError;
use super::builder::{Builder, Pool};
use super::wasm::Wasm;
use crate::program::*;

pub struct Resources {
    pub buffers: Table<Buffer, Pool<wgpu::Buffer>>,
    pub textures: Textures,
    pub samplers: Table<Sampler, wgpu::Sampler>,
    pub query_sets: Table<QuerySet, wgpu::QuerySet>,
}

/// The default view of each instance; a view leads to its texture.
pub type Textures = Table<Texture, Pool<wgpu::TextureView>>;

impl Resources {
    pub fn build(builder: Builder<'_>, wasm: &mut Wasm, canvas: Size) -> Result<Self, EngineError> {
        let Builder { device, forms, .. } = builder;
        let resources = Self {
            buffers: builder.each(&forms.buffers, |form| Pool::new(form.pool, |_| buffer(device, form)))?,
            textures: builder.each(&forms.textures, |form| texture(builder, form, canvas))?,
            samplers: builder.each(&forms.samplers, |form| sampler(device, form))?,
            query_sets: builder.each(&forms.query_sets, |set| {
                let label = Some(set.name.as_str());
                device.create_query_set(&wgpu::QuerySetDescriptor {
                    label,
                    ty: set.ty.into(),
                    count: set.count,
                })
            })?,
        };
        for (id, pool) in resources.buffers.entries() {
            let filled = builder.one(id, || fill(builder, wasm, &forms[id], pool))?;
            filled.map_err(|problem| builder.refuse(id, problem))?;
        }
        Ok(resources)
    }

    /// The textures for a canvas of another size: new where they follow it, and the same elsewhere.
    pub fn resized(&self, builder: Builder<'_>, canvas: Size) -> Result<Textures, EngineError> {
        let textures = builder.forms.textures.entries().map(|(id, form)| match form.size {
            TextureSize::Canvas => builder.one(id, || texture(builder, form, canvas)),
            _ => Ok(self.textures[id].clone()),
        });
        textures.collect()
    }
}

/// A blob as a buffer takes it: padded with zeros to whole words.
pub fn padded(blob: &Blob) -> Cow<'_, [u8]> {
    let mut bytes = blob.unpacked();
    let length = bytes.len().next_multiple_of(4);
    if length != bytes.len() {
        bytes.to_mut().resize(length, 0);
    }
    bytes
}

fn buffer(device: &wgpu::Device, form: &Buffer) -> wgpu::Buffer {
    // Dropping a buffer makes wgpu scan all that were made through the same handle to the device, which is
    // quadratic: minutes, for a large pool. So each is made through a handle of its own.
    let handle = device.as_core().map(wgpu::Device::from_core);
    handle.as_ref().unwrap_or(device).create_buffer(&wgpu::BufferDescriptor {
        label: Some(&form.name),
        size: form.size.into(),
        usage: wgpu::wgt::BufferUsagesWebGPU::from_bits_truncate(form.usage.bits).into(),
        mapped_at_creation: false,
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
    let descriptor = wgpu::TextureDescriptor {
        label: Some(&form.name),
        size: builder.forms.extent(form, canvas),
        mip_level_count: form.mip_level_count,
        sample_count: form.sample_count,
        dimension: form.dimension.into(),
        format: form.format.into(),
        usage: wgpu::TextureUsages::from_bits_truncate(form.usage.bits),
        view_formats: &form.view_formats.iter().map(|format| format.wgpu()).collect::<Vec<_>>(),
        texture_binding_view_dimension: None,
    };
    Pool::new(form.pool, |_| builder.device.create_texture(&descriptor).create_view(&Default::default()))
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
