//! Where a material reads one of its textures.

use gltf::json::Value;

use super::tree::numbers;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mapping {
    /// The number of the set of texture coordinates, as in `TEXCOORD_0`.
    pub uv_set: u32,
    /// The rows of a matrix that takes (u, v, 1) to the place in the image.
    pub transform: [[f32; 3]; 2],
}

impl Mapping {
    /// At a vertex's first texture coordinates.
    pub const PLAIN: Self = Self { uv_set: 0, transform: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] };

    /// `info` is a material's reference to a texture, which may have a `KHR_texture_transform`.
    pub fn of(info: &Value) -> Self {
        let extension = &info["extensions"]["KHR_texture_transform"];
        let [x, y] = numbers(&extension["offset"], [0.0; 2]);
        let [wide, high] = numbers(&extension["scale"], [1.0; 2]);
        let (sin, cos) = libm::sincos(extension["rotation"].as_f64().unwrap_or(0.0));
        let uv_set = extension["texCoord"].as_u64().or(info["texCoord"].as_u64());
        Self {
            uv_set: uv_set.and_then(|set| set.try_into().ok()).unwrap_or(0),
            transform: [[cos * wide, sin * high, x], [-sin * wide, cos * high, y]]
                .map(|row| row.map(|it| it as f32)),
        }
    }

    pub fn apply(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        self.transform.map(|[by_u, by_v, offset]| by_u * u + by_v * v + offset)
    }
}
