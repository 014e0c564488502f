//! A material as the imported document draws it: glTF's metallic-roughness model.

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// Linear, with alpha.
    pub color: [f32; 4],
    pub emission: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    /// How strongly its normal map tilts the surface.
    pub bump: f32,
    /// How much its occlusion map counts.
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

/// What a texture is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Color,
    Metal,
    Normal,
    Occlusion,
    Emission,
}

impl Slot {
    pub const ALL: [Self; 5] = [Self::Color, Self::Metal, Self::Normal, Self::Occlusion, Self::Emission];

    /// Whether its texture holds sRGB colours, rather than plain numbers.
    pub fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Emission)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Map {
    pub image: usize,
    pub sampler: Sampler,
    /// Whether it is laid on by the second texture coordinates.
    pub uses_second_uv: bool,
    /// The rows of a matrix that takes (u, v, 1) to the place in the image.
    pub transform: [[f32; 3]; 2],
}

impl Map {
    pub fn new(image: usize) -> Self {
        let sampler = Sampler { wrap: ["repeat"; 2], is_sharp: false };
        Self { image, sampler, uses_second_uv: false, transform: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] }
    }

    /// Whether it is read anywhere but at a vertex's first texture coordinates.
    pub fn is_moved(&self) -> bool {
        self.uses_second_uv || self.transform != Self::new(0).transform
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sampler {
    /// The address modes along u and v.
    pub wrap: [&'static str; 2],
    /// Whether it shows texels as squares from close by.
    pub is_sharp: bool,
}
