//! Channels: the numbered texture inputs that a shader reads as `iChannel0`, `iChannel1` and so on.

/// How many channels a shader has. It is WebGPU's default limit on the textures, and on the samplers, of one stage.
pub const CHANNELS: usize = 16;

/// The dimension of a texture view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// A `sampler2D`.
    #[default]
    D2,
    /// A `samplerCube`.
    Cube,
    /// A `sampler3D`.
    D3,
}

/// Describes the texture and the sampler that are bound to a channel. The WGSL that reads them depends on
/// this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel {
    /// The dimension of the texture's view.
    pub dimension: Dimension,
    /// Whether reads flip the y axis. GLSL's origin is at the bottom left, so an image that is stored top row
    /// first needs this.
    pub is_flipped: bool,
    /// Whether the sampler's filter is `nearest`. A flipped read then picks the same texel as OpenGL on the
    /// edge between two rows.
    pub is_nearest: bool,
    /// Whether reads may use mip levels other than the first.
    pub has_mipmaps: bool,
    /// Whether it is a sound or a video. Its `iChannelTime` is then `iTime`, and otherwise 0.
    pub is_playing: bool,
}

impl Channel {
    /// A still, filtered texture that may have mip levels. A 2D one is stored top row first, as image files
    /// and WebGPU's render targets are.
    pub fn new(dimension: Dimension) -> Self {
        Self {
            dimension,
            is_flipped: dimension == Dimension::D2,
            is_nearest: false,
            has_mipmaps: true,
            is_playing: false,
        }
    }
}

/// The number in a sampler's name, such as `iChannel2` or `u_tex2`.
pub fn channel_number(name: &str) -> Option<usize> {
    ["iChannel", "u_tex"].into_iter().find_map(|start| name.strip_prefix(start)?.parse().ok())
}

/// The WGSL names of the texture and the sampler of a channel.
pub fn channel_names(index: usize) -> [String; 2] {
    [format!("iChannel{index}"), format!("iChannel{index}_sampler")]
}
