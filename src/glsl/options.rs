//! What the caller tells the compiler about a shader and its surroundings.

use std::rc::Rc;

use super::types::Shape;
use crate::diagnostic::{Diagnostic, Span};

/// How many channels a shader has.
pub const CHANNELS: usize = 8;

/// A piece of GLSL. The caller lays the texts of one shader end to end, with a gap after each.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: Rc<str>,
    /// The offset that spans give to its first byte.
    pub start: usize,
}

/// Supplies the files that `#include` names.
pub trait Includes {
    /// The file at `path`, which is written at `at`. One file must always have one [`Text::start`].
    fn include(&mut self, path: &str, at: Span) -> Result<Text, Diagnostic>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub entry: Entry,
    /// `None` for a channel that nothing is bound to.
    pub channels: [Option<Channel>; CHANNELS],
}

/// What the shader makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Entry {
    /// A picture, from `mainImage` or `main`. The WGSL has the fragment entry point `fs`.
    #[default]
    Image,
    /// The same, written with its bottom row first, as OpenGL stores it.
    BottomUpImage,
    /// A face of a cube map, from `mainCubemap`. `fs` takes the direction at location 0.
    Cubemap,
    /// Sound, from `mainSound`. The WGSL has `fn sound(sample: u32, time: f32) -> vec2f`, which any stage
    /// may call, once in an invocation.
    Sound,
}

impl Entry {
    /// The name of the function that Shadertoy calls for it, and how that is declared.
    pub(super) fn main_function(self) -> (&'static str, &'static str) {
        match self {
            Self::Image | Self::BottomUpImage => {
                ("mainImage", "void mainImage(out vec4 fragColor, in vec2 fragCoord)")
            }
            Self::Cubemap => (
                "mainCubemap",
                "void mainCubemap(out vec4 fragColor, in vec2 fragCoord, in vec3 origin, in vec3 direction)",
            ),
            Self::Sound => ("mainSound", "vec2 mainSound(int samp, float time)"),
        }
    }
}

/// The texture behind an `iChannelN`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Channel {
    pub shape: Shape,
    /// Whether reads are turned upside down, as those of a picture whose first row is at the top must be.
    pub is_flipped: bool,
    /// Whether its sampler takes the nearest texel.
    pub is_nearest: bool,
    /// Whether it is sampled at levels other than the first.
    pub has_mipmaps: bool,
    /// Whether it is a sound that plays, so that its `iChannelTime` runs.
    pub is_playing: bool,
}

/// The WGSL name of the buffer that holds a shader's large tables. The caller declares it as an `array<u32>`.
pub const TABLES: &str = "glsl_tables";

/// The WGSL names of the texture and the sampler of a channel, which the caller declares.
pub fn channel_names(index: usize) -> [String; 2] {
    [format!("iChannel{index}"), format!("iChannel{index}_sampler")]
}
