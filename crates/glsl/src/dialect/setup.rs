//! What a shader's host puts around it: what its samplers read, its further passes and its controls.

use crate::channel::Dimension;
use crate::diagnostic::Span;

/// What a shader needs besides its inputs, if it is to draw what it draws in its own host.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// The samplers that the host binds.
    pub samplers: Vec<Sampler>,
    /// The further passes that run the same text, in the order in which they run. The shown one comes after them.
    pub buffers: Vec<Buffer>,
    /// The uniforms that a person can move.
    pub controls: Vec<Control>,
    /// How many `out`s it draws at once, if that is more than one. The first is shown.
    pub outputs: Option<usize>,
    /// Whether the host keeps the shader's own picture in 32-bit floats, rather than in bytes.
    pub is_float: bool,
}

/// A sampler, and what the host binds to it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampler {
    /// What the shader calls it.
    pub name: String,
    /// What it reads.
    pub feed: Feed,
    /// How it is filtered.
    pub filter: Filter,
    /// What lies past its edges.
    pub wrap: Wrap,
}

impl Sampler {
    /// One that is linear and clamped.
    pub(super) fn new(name: &str, feed: Feed) -> Self {
        Self { name: name.into(), feed, filter: Filter::Linear, wrap: Wrap::Clamp }
    }

    /// One that is linear and repeats.
    pub(super) fn tiled(name: &str, feed: Feed) -> Self {
        Self { wrap: Wrap::Repeat, ..Self::new(name, feed) }
    }
}

/// What a sampler reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Feed {
    /// What the shader drew in the draw before, to its `out` of this number.
    Previous(usize),
    /// The latest picture of the [`Buffer`] with this macro.
    Buffer(String),
    /// A picture that the user supplies.
    Picture,
    /// The terminal that the shader is an effect on.
    Terminal,
    /// An image, a sound or another shader that the text names.
    File {
        /// A path from the shader's folder, or an address on the web. In that of a cube, `{}` stands for the face.
        path: String,
        /// What the shader takes it for.
        dimension: Dimension,
        /// Where the text names it.
        span: Span,
    },
    /// The keys, as Shadertoy's texture has them.
    Keyboard,
    /// A row of 256 texels. Green is 1 for a key that has come up since the draw before.
    ReleasedKeys,
    /// One texel: the mean level of the sound's spectrum, from 0 to 1.
    Loudness,
    /// A row of 1,024 linear magnitudes up to 22,050 Hz. A sine gives twice its amplitude.
    Spectrum,
    /// The same, with nine tenths kept from each sixtieth of a second to the next.
    SmoothedSpectrum,
    /// The sum of the same over all the sixtieths of a second so far, modulo 1,024.
    IntegratedSpectrum,
    /// The host's own chequerboard.
    Checker,
    /// The host's own grey clouds.
    Noise,
    /// One of the host's own photographs of a surface.
    Surface(u8),
}

/// How a sampler is filtered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// It takes the nearest texel.
    Nearest,
    /// It blends texels.
    Linear,
    /// It blends texels and mip levels.
    Mipmap,
}

/// What lies past the edges of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The texel at the edge.
    Clamp,
    /// The texture again.
    Repeat,
    /// Its mirror image.
    Mirror,
}

/// A pass that runs the shader's text with a macro defined, and draws into 32-bit floats.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Buffer {
    /// The name of the macro, such as `BUFFER_0`.
    pub define: String,
    /// Its width and height, if they are fixed.
    pub size: Option<[u32; 2]>,
    /// Its share of the canvas's width and height, if the text states one.
    pub scale: Option<f64>,
}

/// A uniform that a person can move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Control {
    /// The name by which it is set, which is that of its [`Uniform`](crate::host::Uniform).
    pub name: String,
    /// Its starting numbers.
    pub value: Vec<f64>,
    /// The least and the greatest of each number, if the host has a slider for it.
    pub range: Option<[f64; 2]>,
    /// What a slider moves by.
    pub step: Option<f64>,
    /// Whether it is a colour.
    pub is_color: bool,
}
