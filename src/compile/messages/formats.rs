//! Facts about formats, in the terms that messages use.

use crate::program::schema::Choice;
use crate::program::{TextureFormat, VertexFormat};
use crate::webgpu::FEATURES;
use crate::wgsl::Class;

/// The class that a shader reads from or writes to a colour format; `None` for depth and stencil.
pub fn texture_class(format: TextureFormat) -> Option<Class> {
    if !format.wgpu().has_color_aspect() {
        return None;
    }
    match format.wgpu().sample_type(None, None)? {
        wgpu::TextureSampleType::Sint => Some(Class::Sint),
        wgpu::TextureSampleType::Uint => Some(Class::Uint),
        _ => Some(Class::Float),
    }
}

pub fn vertex_class(format: VertexFormat) -> Class {
    match format.word() {
        word if word.starts_with("uint") => Class::Uint,
        word if word.starts_with("sint") => Class::Sint,
        _ => Class::Float,
    }
}

/// WGSL's scalar for a class.
pub fn scalar(class: Class) -> &'static str {
    match class {
        Class::Float => "f32",
        Class::Sint => "i32",
        Class::Uint => "u32",
    }
}

/// A format in backticks. The canvas format is spelled out, since the author may not know what it is.
pub fn shown(format: TextureFormat) -> String {
    match format {
        TextureFormat::Canvas => "`bgra8unorm` (the canvas format)".into(),
        other => format!("`{}`", other.word()),
    }
}

/// Whether only `texture-formats-tier1` would let `format` be an attachment.
pub fn attaches_only_in_tier1(format: TextureFormat) -> bool {
    format.word().ends_with("snorm") || is_16_bit_norm(format)
}

/// Whether only `texture-formats-tier1` would let `format` be a storage texture.
pub fn stores_only_in_tier1(format: TextureFormat) -> bool {
    let word = format.word();
    let is_narrow =
        ["r8", "rg8", "r16", "rg16", "rgb10", "rg11"].iter().any(|prefix| word.starts_with(prefix));
    is_narrow || is_16_bit_norm(format)
}

/// Whether a fragment shader can draw colours in `format`, in every player.
pub fn can_draw_colour(format: TextureFormat) -> bool {
    let is_drawable =
        allows(format, wgpu::TextureUsages::RENDER_ATTACHMENT) && !attaches_only_in_tier1(format);
    is_drawable && format.wgpu().has_color_aspect()
}

/// Whether a shader can write a storage texture of `format`, in every player.
pub fn can_store(format: TextureFormat) -> bool {
    allows(format, wgpu::TextureUsages::STORAGE_BINDING) && !stores_only_in_tier1(format)
}

fn allows(format: TextureFormat, usage: wgpu::TextureUsages) -> bool {
    format.wgpu().guaranteed_format_features(FEATURES).allowed_usages.contains(usage)
}

fn is_16_bit_norm(format: TextureFormat) -> bool {
    format.wgpu().required_features().contains(wgpu::Features::TEXTURE_FORMAT_16BIT_NORM)
}

/// The message for a use of `format` that needs `texture-formats-tier1`.
pub fn lacks_tier1(format: TextureFormat, purpose: &str) -> String {
    format!(
        "{} can be {purpose} only with `texture-formats-tier1`, which the native player lacks",
        shown(format)
    )
}

pub const PORTABLE: &str = "`rgba8unorm`, `rgba16float` and `r32float` work everywhere";
