//! A material as the imported document draws it: glTF's metallic-roughness model, with a few additions.

use crate::mesh::gltf::Mapping;

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// Linear, with alpha.
    pub color: [f32; 4],
    pub emission: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    /// The colour of its reflections, if it uses the specular-glossiness model.
    pub specular: Option<[f32; 3]>,
    /// The height of white in its height map, as a fraction of the map's width.
    pub relief: f32,
    /// The channel of its opacity map that is read.
    pub opacity_channel: Channel,
    /// How strongly its normal map tilts the surface.
    pub bump: f32,
    /// The strength of its occlusion map.
    pub occlusion: f32,
    pub alpha: Alpha,
    pub is_double_sided: bool,
    pub is_unlit: bool,
    /// Its texture for each [`Slot`].
    pub maps: [Option<Map>; Slot::ALL.len()],
}

impl Default for Material {
    /// Matt and light grey. glTF's own default is a rough metal, which shows a bare model badly.
    fn default() -> Self {
        Self {
            name: String::new(),
            color: [0.6, 0.6, 0.6, 1.0],
            emission: [0.0; 3],
            metallic: 0.0,
            roughness: 0.5,
            specular: None,
            relief: 0.0,
            opacity_channel: Channel::Green,
            bump: 1.0,
            occlusion: 1.0,
            alpha: Alpha::Opaque,
            is_double_sided: false,
            is_unlit: false,
            maps: Default::default(),
        }
    }
}

impl Material {
    pub fn map(&self, slot: Slot) -> Option<&Map> {
        self.maps[slot as usize].as_ref()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Nothing is drawn where alpha is below this.
    Mask(f32),
    Blend,
}

/// A channel of a texture, by its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Green = 1,
    Alpha = 3,
}

/// What a texture is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Color,
    Metal,
    Normal,
    Occlusion,
    Emission,
    /// The colour of reflections, with glossiness in alpha.
    Specular,
    Height,
    Opacity,
}

impl Slot {
    pub const ALL: [Self; 8] = [
        Self::Color,
        Self::Metal,
        Self::Normal,
        Self::Occlusion,
        Self::Emission,
        Self::Specular,
        Self::Height,
        Self::Opacity,
    ];

    /// Whether its texture holds sRGB colours, rather than plain numbers.
    pub fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Emission | Self::Specular)
    }

    /// What the document calls its textures, before their images' numbers.
    pub fn texture_prefix(self) -> &'static str {
        if self.is_color() { "colors" } else { "values" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map {
    pub image: usize,
    pub sampler: Sampler,
    pub mapping: Mapping,
}

impl Map {
    pub fn new(image: usize) -> Self {
        Self { image, sampler: Sampler::SMOOTH, mapping: Mapping::PLAIN }
    }
}

/// The values of a `sampler`'s keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sampler {
    /// The address modes along u and v.
    pub wrap: [&'static str; 2],
    pub mag_filter: &'static str,
    pub min_filter: &'static str,
    /// `None` if it reads only the first mip level.
    pub mipmap_filter: Option<&'static str>,
}

impl Sampler {
    pub const SMOOTH: Self = Self {
        wrap: ["repeat"; 2],
        mag_filter: "linear",
        min_filter: "linear",
        mipmap_filter: Some("linear"),
    };
}
