//! Textures and their views, and how large they are on a given canvas.

use super::declare::{choice, form};
use super::schema::Flags;
use super::{
    Extent, Forms, Id, Image, Size, TextureAspect, TextureDimension, TextureFormat, TextureUsage,
    ViewDimension,
};
use crate::limits::POOL;

form! {
    /// A picture on the GPU, to sample, to draw to or to store into.
    Texture {
        name: String = String::new(),
        /// `[width height layers]`, where the last two default to 1; or the canvas or an image, to have that
        /// size.
        size: TextureSize [at_least(1), count(1, 3)],
        /// The channels of each texel, and how they are stored.
        format: TextureFormat,
        /// All that will be done with it. The GPU refuses any other use.
        usage: Flags<TextureUsage> [not_empty],
        /// How many copies to make, which are used in rotation.
        pool: u32 [range(1, POOL)] = 1,
        /// Samples in each texel: 1, or 4 to smooth the edges of what is drawn into it.
        sample_count: u32 = 1,
        /// How many levels it has, each half the size of the last.
        mip_level_count: u32 [at_least(1)] = 1,
        /// Whether it is a row, a picture or stack of pictures, or a volume.
        dimension: TextureDimension = TextureDimension::D2,
        view_formats: Vec<TextureFormat> [derived] = Vec::new(),
        /// With `:size canvas`, its fraction of the canvas's width and height, rounded up.
        scale: f64 [range(0, 16)] = 1.0,
        /// Gives it every mip level that its size allows.
        mipmaps: bool = false,
        /// Gives it two pictures, the current and the previous, which `swap-texture` exchanges.
        feedback: bool = false,
        /// It holds 32-bit floats and is read through a filtering sampler, which is an optional feature.
        filtered: bool [derived] = false,
        /// It is an `input`: a player fills it, and a host may give another texture to be read in its place.
        input: bool [derived] = false,
        /// What a person reads for an input, if not its name.
        label: Option<String> [derived] = None,
    }

    /// A part of a texture, or the same texels seen another way.
    View {
        name: String = String::new(),
        /// The texture that it shows.
        texture: Id<Texture>,
        /// What a shader sees: six layers may be a `cube`, and one layer a `2d`.
        dimension: Option<ViewDimension> = None,
        /// The format to read the texels in: the texture's own, with or without `-srgb`.
        format: Option<TextureFormat> = None,
        /// Which part of a depth and stencil texture it shows.
        aspect: TextureAspect = TextureAspect::All,
        /// The first mip level that it shows.
        base_mip_level: u32 = 0,
        /// How many levels it shows. By default, all the rest.
        mip_level_count: Option<u32> [at_least(1)] = None,
        /// The first layer that it shows.
        base_array_layer: u32 = 0,
        /// How many layers it shows. By default, all the rest.
        array_layer_count: Option<u32> [at_least(1)] = None,
        /// Those of the texture's usages that it has. By default, all.
        usage: Option<Flags<TextureUsage>> [not_empty] = None,
    }
}

choice! {
    TextureSize {
        Canvas = "canvas",
        Extent(Vec<u32>) = "extent",
        Image(Id<Image>) = "image",
    }

    /// Something that a pass draws to, or that a copy reads or writes.
    #[derive(Copy, Eq, Hash)]
    Surface {
        Canvas = "context-current-texture",
        Texture(Id<Texture>) = "texture",
        View(Id<View>) = "texture-view",
    }
}

/// The first three of `values`, with `filler` for those that are missing.
pub fn triple(values: &[u32], filler: u32) -> [u32; 3] {
    std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(filler))
}

impl Texture {
    pub fn follows_canvas(&self) -> bool {
        self.size == TextureSize::Canvas
    }

    /// Whether a resize replaces it and keeps its texels. WebGPU copies depth and multisampled textures only
    /// whole.
    pub fn survives_resize(&self) -> bool {
        self.follows_canvas() && self.sample_count == 1 && !self.format.is_depth_or_stencil()
    }

    /// Whether it can have more than one mip level.
    pub fn has_levels(&self) -> bool {
        self.mipmaps || self.mip_level_count > 1
    }

    /// How many textures a player makes for it.
    pub fn instances(&self) -> u32 {
        if self.feedback { 2 } else { self.pool }
    }

    /// Its width and height, if it follows a canvas of that size.
    fn scaled_size(&self, canvas: Size) -> [u32; 2] {
        // The epsilon absorbs rounding error: without it, 0.07 of 100 pixels would be rounded up to 8.
        let scaled = |side: u32| ((f64::from(side) * self.scale - 1e-6).ceil() as u32).max(1);
        let [width, height] = [canvas.width, canvas.height].map(scaled);
        // However small the canvas becomes, the levels that the texture states must exist.
        let least = 2_u32.saturating_pow(self.mip_level_count.saturating_sub(1));
        if width >= height { [width.max(least), height] } else { [width, height.max(least)] }
    }
}

impl Forms {
    /// The size of a texture's first mip level, on a canvas of that size.
    pub fn extent(&self, texture: &Texture, canvas: Size) -> Extent {
        match &texture.size {
            TextureSize::Canvas => triple(&texture.scaled_size(canvas), 1).into(),
            TextureSize::Extent(extent) => triple(extent, 1).into(),
            TextureSize::Image(image) => [self[*image].width, self[*image].height, 1].into(),
        }
    }

    /// The size of one of a texture's mip levels. Layers are not halved, but the depth of a volume is.
    pub fn level_extent(&self, texture: &Texture, level: u32, canvas: Size) -> Extent {
        let Extent { width, height, depth } = self.extent(texture, canvas);
        let halved = |side: u32| side.unbounded_shr(level).max(1);
        let depth = if texture.dimension == TextureDimension::D3 { halved(depth) } else { depth };
        Extent { width: halved(width), height: halved(height), depth }
    }

    /// How many mip levels a texture has, on a canvas of that size.
    pub fn level_count(&self, texture: &Texture, canvas: Size) -> u32 {
        let Extent { width, height, depth } = self.extent(texture, canvas);
        let longest = match texture.dimension {
            _ if !texture.mipmaps => 1,
            TextureDimension::D1 => 1,
            TextureDimension::D2 => width.max(height),
            TextureDimension::D3 => width.max(height).max(depth),
        };
        (u32::BITS - longest.leading_zeros()).max(texture.mip_level_count)
    }

    /// The size of the first mip level that a view shows, with as many layers as it shows.
    pub fn view_extent(&self, view: &View, canvas: Size) -> Extent {
        let texture = &self[view.texture];
        let level = self.level_extent(texture, view.base_mip_level, canvas);
        let depth = match (view.array_layer_count, view.dimension) {
            _ if texture.dimension == TextureDimension::D3 => level.depth,
            (Some(count), _) => count,
            (None, Some(ViewDimension::D1 | ViewDimension::D2)) => 1,
            (None, Some(ViewDimension::Cube)) => 6,
            (None, _) => level.depth.saturating_sub(view.base_array_layer),
        };
        Extent { depth, ..level }
    }

    /// The size of the part of a surface that a pass draws to.
    pub fn surface_extent(&self, surface: Surface, canvas: Size) -> Extent {
        match surface {
            Surface::Canvas => canvas.into(),
            Surface::Texture(texture) => self.extent(&self[texture], canvas),
            Surface::View(view) => self.view_extent(&self[view], canvas),
        }
    }

    /// The texture behind a surface; `None` for the canvas.
    pub fn texture_of(&self, surface: Surface) -> Option<Id<Texture>> {
        match surface {
            Surface::Canvas => None,
            Surface::Texture(texture) => Some(texture),
            Surface::View(view) => Some(self[view].texture),
        }
    }

    pub fn format(&self, surface: Surface) -> TextureFormat {
        match surface {
            Surface::Canvas => TextureFormat::Canvas,
            Surface::Texture(texture) => self[texture].format,
            Surface::View(view) => self[view].format.unwrap_or(self[self[view].texture].format),
        }
    }

    #[cfg(feature = "compiler")]
    pub fn sample_count(&self, surface: Surface) -> u32 {
        self.texture_of(surface).map_or(1, |texture| self[texture].sample_count)
    }
}
