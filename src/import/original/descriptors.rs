//! Reads the binary descriptors, of textures, samplers, views, query sets, bind groups, compute pipelines and bundles.

use std::collections::HashMap;

use super::cursor::Cursor;
use super::payload::text;
use super::refusal::{Result, malformed, unsupported};
use crate::program::schema::{Choice, Flags, Schema, Value};
use crate::program::*;

/// Stands for no texture, or no pipeline layout.
pub const NONE: u32 = 0xFFFF;

/// Each run of formats, by the code of its first.
#[rustfmt::skip]
const FORMATS: &[(u32, &[TextureFormat])] = {
    use TextureFormat::*;
    &[
        (0x00, &[Rgba8Unorm, Rgba8Snorm, Rgba8Uint, Rgba8Sint, Bgra8Unorm, Rgba16Float, Rgba32Float]),
        (0x07, &[Rgba8UnormSrgb, Bgra8UnormSrgb]),
        (0x10, &[Depth24Plus, Depth24PlusStencil8, Depth32Float, Stencil8, Depth16Unorm, Depth32FloatStencil8]),
        (0x20, &[R32Float, Rg32Float, R32Uint, R32Sint, Rg32Uint, Rg32Sint]),
        (0x30, &[R8Unorm, Rg8Unorm, R16Float, Rg16Float, R8Snorm, R8Uint, R8Sint, Rg8Snorm, Rg8Uint, Rg8Sint]),
        (0x40, &[R16Uint, R16Sint, Rg16Uint, Rg16Sint, R16Unorm, R16Snorm, Rg16Unorm, Rg16Snorm]),
        (0x50, &[Rgba16Uint, Rgba16Sint, Rgba16Unorm, Rgba16Snorm]),
        (0x60, &[Rgba32Uint, Rgba32Sint]),
        (0x70, &[Rgb10a2Unorm, Rgb10a2Uint, Rg11b10Ufloat, Rgb9e5Ufloat]),
        (0xFF, &[Canvas]),
    ]
};

fn format(code: u32) -> Result<TextureFormat> {
    let found = FORMATS.iter().find_map(|(first, run)| run.get(code.checked_sub(*first)? as usize));
    found.copied().ok_or_else(|| malformed(format!("it has the unknown texture format {code:#04x}")))
}

/// The member of an enum that the original numbers in the same order as our bytecode does.
pub fn member<T: Choice>(index: u32) -> Result<T> {
    T::all().nth(index as usize).ok_or_else(|| malformed(format!("{index} is no {}", T::CHOICE.name)))
}

/// Usages, whose bits are WebGPU's in both formats. The verifier refuses unknown ones.
pub fn flags<T: Choice>(bits: u32) -> Flags<T> {
    Flags::from_value(Value::U32(bits))
}

/// `index`, if there is such a form so far.
pub fn require(forms: &Forms, kind: Kind, index: u32) -> Result<u32> {
    if index as usize >= forms.count(kind) {
        return Err(malformed(format!("{} {index} is used before it is created", kind.head())));
    }
    Ok(index)
}

/// The id of a form that has been created.
pub fn existing<T: Listed>(forms: &Forms, index: u32) -> Result<Id<T>> {
    Ok(Id::new(require(forms, T::KIND, index)? as usize))
}

/// A pipeline, by its position in the one series that both kinds share.
pub fn pipeline(pipelines: &[GroupSource], index: u32) -> Result<GroupSource> {
    let found = pipelines.get(index as usize).copied();
    found.ok_or_else(|| malformed(format!("pipeline {index} is used before it is created")))
}

/// `values` without the `filler`s at their end, but at least the first `least` of them.
pub fn trimmed(values: &[u32], filler: u32, least: usize) -> Vec<u32> {
    let length = values.iter().rposition(|value| *value != filler).map_or(0, |last| last + 1);
    values[..length.max(least)].to_vec()
}

/// The numbered fields of a texture, a sampler or a view.
struct Fields(HashMap<u32, f64>);

impl Fields {
    /// The fields are numbered from 1 to `last`.
    fn read(bytes: &[u8], what: &'static str, tag: u8, last: u32) -> Result<Self> {
        let mut cursor = Cursor::new(bytes, what);
        cursor.expect(&[tag])?;
        let fields = cursor.list(|cursor| {
            let [field, ty] = cursor.several(Cursor::u8)?;
            let value = match ty {
                _ if !(1..=last).contains(&field) => {
                    return Err(malformed(format!("{what} has the unknown field {field}")));
                }
                0 => cursor.u32()?.into(),
                1 => cursor.f32()?.into(),
                2 | 6 => cursor.u16()?.into(),
                5 | 7 => cursor.u8()?.into(),
                _ => return Err(malformed(format!("{what} has a field of the unknown type {ty}"))),
            };
            Ok((field, value))
        })?;
        Ok(Self(fields.into_iter().collect()))
    }

    fn integer(&self, field: u32) -> Option<u32> {
        self.0.get(&field).map(|value| *value as u32)
    }

    fn float(&self, field: u32) -> Option<f32> {
        self.0.get(&field).map(|value| *value as f32)
    }

    fn member<T: Choice>(&self, field: u32) -> Result<Option<T>> {
        self.integer(field).map(member).transpose()
    }
}

pub fn texture(bytes: &[u8], forms: &Forms) -> Result<Texture> {
    let fields = Fields::read(bytes, "a texture's descriptor", 1, 10)?;
    let extent = [1, 2, 3].map(|field| fields.integer(field));
    let size = match (extent, fields.integer(10)) {
        ([_, _, None | Some(1)], Some(image)) => TextureSize::Image(existing(forms, image)?),
        ([None, None, None | Some(1)], None) => TextureSize::Canvas,
        ([None, None, _], _) | (_, Some(_)) => {
            return Err(unsupported(
                "a texture with several layers takes its size from the canvas or an image",
            ));
        }
        _ => TextureSize::Extent(trimmed(&extent.map(|side| side.unwrap_or(1)), 1, 2)),
    };
    let (Some(code), Some(usage)) = (fields.integer(7), fields.integer(8)) else {
        return Err(malformed("a texture lacks its format or its usage"));
    };
    Ok(Texture {
        size,
        mip_level_count: fields.integer(4).unwrap_or(1),
        sample_count: fields.integer(5).unwrap_or(1),
        dimension: fields.member(6)?.unwrap_or(TextureDimension::D2),
        format: format(code)?,
        usage: flags(usage),
        ..Texture::blank()
    })
}

pub fn sampler(bytes: &[u8]) -> Result<Sampler> {
    let fields = Fields::read(bytes, "a sampler's descriptor", 2, 10)?;
    let default = Sampler::blank();
    Ok(Sampler {
        address_mode_u: fields.member(1)?.unwrap_or(default.address_mode_u),
        address_mode_v: fields.member(2)?.unwrap_or(default.address_mode_v),
        address_mode_w: fields.member(3)?.unwrap_or(default.address_mode_w),
        mag_filter: fields.member(4)?.unwrap_or(default.mag_filter),
        min_filter: fields.member(5)?.unwrap_or(default.min_filter),
        mipmap_filter: fields.member(6)?.unwrap_or(default.mipmap_filter),
        lod_min_clamp: fields.float(7).unwrap_or(default.lod_min_clamp),
        lod_max_clamp: fields.float(8).unwrap_or(default.lod_max_clamp),
        compare: fields.member(9)?,
        max_anisotropy: fields.integer(10).unwrap_or(default.max_anisotropy),
        ..default
    })
}

pub fn view(bytes: &[u8], texture: Id<Texture>) -> Result<View> {
    let fields = Fields::read(bytes, "a view's descriptor", 9, 7)?;
    Ok(View {
        texture,
        format: fields.integer(1).map(format).transpose()?,
        dimension: fields.member(2)?,
        aspect: fields.member(3)?.unwrap_or(TextureAspect::All),
        base_mip_level: fields.integer(4).unwrap_or(0),
        mip_level_count: fields.integer(5),
        base_array_layer: fields.integer(6).unwrap_or(0),
        array_layer_count: fields.integer(7),
        ..View::blank()
    })
}

pub fn query_set(bytes: &[u8]) -> Result<QuerySet> {
    let mut cursor = Cursor::new(bytes, "a query set's descriptor");
    Ok(QuerySet { ty: member(cursor.u8()?)?, count: cursor.u16()?, ..QuerySet::blank() })
}

pub fn group(bytes: &[u8], layout: GroupSource, forms: &Forms) -> Result<Group> {
    let mut cursor = Cursor::new(bytes, "a bind group's descriptor");
    cursor.expect(&[3, 2, 1, 7])?;
    let index = cursor.u8()?;
    cursor.expect(&[2, 3])?;
    let entries = cursor.list(|cursor| {
        let [binding, kind] = cursor.several(Cursor::u8)?;
        let id = cursor.u16()?;
        let resource = match kind {
            0 => Resource::Buffer(existing(forms, id)?),
            1 => Resource::Texture(existing(forms, id)?),
            2 => Resource::Sampler(existing(forms, id)?),
            4 => Resource::View(existing(forms, id)?),
            _ => return Err(malformed(format!("a bind group has an entry of the unknown kind {kind}"))),
        };
        let [offset, size] = if kind == 0 { cursor.several(Cursor::u32)? } else { [0; 2] };
        Ok(Entry { binding, resource, offset, size, ..Entry::blank() })
    })?;
    // Only a pipeline has several layouts to choose from.
    let group = if matches!(layout, GroupSource::Layout(_)) { 0 } else { index };
    Ok(Group { layout, group, entries, ..Group::blank() })
}

pub fn compute_pipeline(bytes: &[u8], forms: &Forms) -> Result<ComputePipeline> {
    let mut cursor = Cursor::new(bytes, "a compute pipeline's descriptor");
    cursor.expect(&[6])?;
    let module = existing(forms, cursor.u16()?)?;
    let entry = text(cursor.counted_bytes()?)?;
    let layout = if cursor.rest().is_empty() { NONE } else { cursor.u16()? };
    Ok(ComputePipeline {
        layout: if layout == NONE { Layout::Auto } else { Layout::Explicit(existing(forms, layout)?) },
        compute: ComputeStage { module, entry: (!entry.is_empty()).then(|| entry.into()), ..Schema::blank() },
        ..ComputePipeline::blank()
    })
}

pub fn bundle(bytes: &[u8], forms: &Forms, pipelines: &[GroupSource]) -> Result<Bundle> {
    let mut cursor = Cursor::new(bytes, "a bundle's descriptor");
    let color_formats = cursor.list(|cursor| format(cursor.u8()?))?;
    let [depth, sample_count] = cursor.several(Cursor::u8)?;
    let GroupSource::Render(pipeline) = pipeline(pipelines, cursor.u16()?)? else {
        return Err(malformed("a bundle has a compute pipeline"));
    };
    let bind_groups = cursor.list(|cursor| existing(forms, cursor.u16()?))?;
    let vertex_buffers = cursor.list(|cursor| existing(forms, cursor.u16()?))?;
    let index_buffer = if cursor.u8()? == 0 { None } else { Some(existing(forms, cursor.u16()?)?) };
    let only_draw = match cursor.u8()? {
        0 => draw(cursor.several(Cursor::u32)?),
        _ => indexed_draw(cursor.several(Cursor::u32)?),
    };
    Ok(Bundle {
        pipeline,
        color_formats,
        depth_stencil_format: if depth == 0xFF { None } else { Some(format(depth)?) },
        sample_count,
        bind_groups,
        vertex_buffers,
        index_buffer,
        commands: vec![RenderCommand::Draw(only_draw)],
        ..Bundle::blank()
    })
}

pub fn draw([vertex_count, instance_count, first_vertex, first_instance]: [u32; 4]) -> AnyDraw {
    AnyDraw::Direct(Draw { vertex_count, instance_count, first_vertex, first_instance })
}

pub fn indexed_draw([index_count, instance_count, first_index, base, first_instance]: [u32; 5]) -> AnyDraw {
    let base_vertex = base.cast_signed();
    AnyDraw::Indexed(DrawIndexed { index_count, instance_count, first_index, base_vertex, first_instance })
}
