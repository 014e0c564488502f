//! Buffers, samplers and query sets. Fields mean what WebGPU's members of the same name do.

use super::declare::form;
use super::schema::Flags;
use super::{
    AddressMode, Blob, BufferUsage, CompareFunction, Data, FilterMode, Forms, Id, IndexFormat,
    MipmapFilterMode, QueryType, Size, Texture,
};
use crate::limits::POOL;

form! {
    /// Memory on the GPU, for vertices, indices, uniforms or storage. It needs one of `:size`, `:data`,
    /// `:index-of`, `:file` and `:per-pixel`. Bytes with no contents start at zero.
    Buffer {
        name: String = String::new(),
        /// Its length in bytes; by default, that of its contents. A uniform buffer needs at least 16.
        size: u32 [inferred],
        /// All that will be done with it. A buffer with contents also gets `copy-dst`.
        usage: Flags<BufferUsage> [not_empty],
        /// The contents that it starts with.
        data: Option<Id<Data>> = None,
        /// How many copies to make, which are used in rotation.
        pool: u32 [range(1, POOL)] = 1,
        /// How indices are read. Integer data and `:index-of` settle it themselves.
        index_format: IndexFormat = IndexFormat::Uint16,
        /// A WebAssembly module that supplies its size and contents.
        ///
        /// They are in the module's memory, from `start`.
        file: Option<Id<Blob>> = None,
        start: u32 [derived] = 0,
        /// Bytes for each pixel of the canvas, after the first `:size`. A resize zeroes the whole buffer, so
        /// it cannot have contents.
        per_pixel: u32 [multiple_of(4)] = 0,
    }

    /// How a shader filters a texture, and what it finds past the edges.
    Sampler {
        name: String = String::new(),
        /// How texels are blended when each covers more than a pixel.
        mag_filter: FilterMode = FilterMode::Nearest,
        /// How texels are blended when several fall in one pixel.
        min_filter: FilterMode = FilterMode::Nearest,
        /// Whether the nearest mip level is read, or two are blended.
        mipmap_filter: MipmapFilterMode = MipmapFilterMode::Nearest,
        /// What lies outside 0 to 1, along that axis.
        address_mode_u: AddressMode = AddressMode::ClampToEdge,
        /// What lies outside 0 to 1, along that axis.
        address_mode_v: AddressMode = AddressMode::ClampToEdge,
        /// What lies outside 0 to 1, along that axis.
        address_mode_w: AddressMode = AddressMode::ClampToEdge,
        /// Makes it compare a depth with the texture's, as shadow maps need.
        compare: Option<CompareFunction> = None,
        /// The lowest mip level that is read.
        lod_min_clamp: f32 [at_least(0)] = 0.0,
        /// The highest mip level that is read.
        lod_max_clamp: f32 [at_least(0)] = 32.0,
        /// The most samples taken to keep a slanted surface sharp. Above 1, every filter must be `linear`.
        max_anisotropy: u32 [range(1, 16)] = 1,
    }

    /// Slots for timestamps, or for counts of visible samples.
    QuerySet {
        name: String = String::new(),
        /// What its queries measure.
        ty: QueryType [named("type")],
        /// How many queries it holds.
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
