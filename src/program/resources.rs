//! Buffers, samplers and query sets. Fields mean what WebGPU's members of the same name do.

use super::declare::form;
use super::schema::Flags;
use super::{
    AddressMode, Blob, BufferUsage, CompareFunction, Data, FilterMode, Forms, Id, IndexFormat,
    MipmapFilterMode, QueryType, Size, Texture,
};
use crate::limits::POOL;

form! {
    Buffer {
        name: String = String::new(),
        size: u32 [inferred],
        usage: Flags<BufferUsage> [not_empty],
        data: Option<Id<Data>> = None,
        pool: u32 [range(1, POOL)] = 1,
        index_format: IndexFormat = IndexFormat::Uint16,
        /// A WASM module whose memory holds the contents, from `start`.
        file: Option<Id<Blob>> = None,
        start: u32 [derived] = 0,
        /// Bytes that it has for each pixel of the canvas, beyond `size`. A resize then zeroes it.
        per_pixel: u32 [multiple_of(4)] = 0,
    }

    Sampler {
        name: String = String::new(),
        mag_filter: FilterMode = FilterMode::Nearest,
        min_filter: FilterMode = FilterMode::Nearest,
        mipmap_filter: MipmapFilterMode = MipmapFilterMode::Nearest,
        address_mode_u: AddressMode = AddressMode::ClampToEdge,
        address_mode_v: AddressMode = AddressMode::ClampToEdge,
        address_mode_w: AddressMode = AddressMode::ClampToEdge,
        compare: Option<CompareFunction> = None,
        lod_min_clamp: f32 [at_least(0)] = 0.0,
        lod_max_clamp: f32 [at_least(0)] = 32.0,
        max_anisotropy: u32 [range(1, 16)] = 1,
    }

    QuerySet {
        name: String = String::new(),
        ty: QueryType [named("type")],
        count: u32 [range(1, 4096)],
    }
}

impl Buffer {
    /// Its length in bytes, on a canvas of that size.
    pub fn length(&self, canvas: Size) -> u64 {
        let pixels = u64::from(canvas.width) * u64::from(canvas.height);
        pixels.saturating_mul(self.per_pixel.into()).saturating_add(self.size.into())
    }

    pub fn follows_canvas(&self) -> bool {
        self.per_pixel > 0
    }
}

impl Forms {
    /// Whether a resize changes any buffer or texture.
    pub fn follows_canvas(&self) -> bool {
        self.buffers.iter().any(Buffer::follows_canvas) || self.textures.iter().any(Texture::follows_canvas)
    }
}
