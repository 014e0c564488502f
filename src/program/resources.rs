//! Buffers, textures, samplers and query sets. Fields mean what WebGPU's members of the same name do.

use super::declare::{choice, form};
use super::schema::Flags;
use super::*;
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
    }

    Texture {
        name: String = String::new(),
        size: TextureSize [at_least(1), count(1, 3)],
        format: TextureFormat,
        usage: Flags<TextureUsage> [not_empty],
        pool: u32 [range(1, POOL)] = 1,
        sample_count: u32 = 1,
        mip_level_count: u32 [at_least(1)] = 1,
        dimension: TextureDimension = TextureDimension::D2,
        view_formats: Vec<TextureFormat> [derived] = Vec::new(),
    }

    View {
        name: String = String::new(),
        texture: Id<Texture>,
        dimension: Option<ViewDimension> = None,
        format: Option<TextureFormat> = None,
        aspect: TextureAspect = TextureAspect::All,
        base_mip_level: u32 = 0,
        mip_level_count: Option<u32> [at_least(1)] = None,
        base_array_layer: u32 = 0,
        array_layer_count: Option<u32> [at_least(1)] = None,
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

choice! {
    TextureSize {
        Canvas = "canvas",
        Extent(Vec<u32>) = "extent",
        Image(Id<Image>) = "image",
    }

    /// Something that a pass draws to, or that a copy reads or writes.
    #[derive(Copy)]
    Surface {
        Canvas = "context-current-texture",
        Texture(Id<Texture>) = "texture",
    }
}

/// The first three of `values`, with `filler` for those that are missing.
pub fn triple(values: &[u32], filler: u32) -> [u32; 3] {
    std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(filler))
}

impl Forms {
    /// A texture's width, height and depth or layers, on a canvas of that size.
    pub fn extent(&self, texture: &Texture, canvas: Size) -> wgpu::Extent3d {
        let [width, height, depth_or_array_layers] = match &texture.size {
            TextureSize::Canvas => [canvas.width, canvas.height, 1],
            TextureSize::Extent(extent) => triple(extent, 1),
            TextureSize::Image(image) => [self[*image].width, self[*image].height, 1],
        };
        wgpu::Extent3d { width, height, depth_or_array_layers }
    }

    pub fn format(&self, surface: Surface) -> TextureFormat {
        match surface {
            Surface::Canvas => TextureFormat::Canvas,
            Surface::Texture(texture) => self[texture].format,
        }
    }

    pub fn sample_count(&self, surface: Surface) -> u32 {
        match surface {
            Surface::Canvas => 1,
            Surface::Texture(texture) => self[texture].sample_count,
        }
    }
}
