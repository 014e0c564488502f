//! The sizes of canvases and textures.

use std::fmt;
use std::str::FromStr;

/// A width and a height, in physical pixels. Prints and parses as `640x480`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// The default size of a canvas.
    pub const DEFAULT: Self = Self::new(512, 512);

    /// A size of `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }
}

/// The size of a texture, or of a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub width: u32,
    pub height: u32,
    /// The depth of a volume, or the number of layers.
    pub depth: u32,
}

impl Extent {
    /// The number of texels. It saturates, since the numbers are untrusted.
    pub fn texels(self) -> u64 {
        (u64::from(self.width) * u64::from(self.height)).saturating_mul(self.depth.into())
    }

    /// The size of one layer.
    pub fn size(self) -> Size {
        Size::new(self.width, self.height)
    }
}

impl From<[u32; 3]> for Extent {
    fn from([width, height, depth]: [u32; 3]) -> Self {
        Self { width, height, depth }
    }
}

impl From<Extent> for [u32; 3] {
    fn from(extent: Extent) -> Self {
        [extent.width, extent.height, extent.depth]
    }
}

impl From<Size> for Extent {
    fn from(size: Size) -> Self {
        Self { width: size.width, height: size.height, depth: 1 }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| *side > 0);
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self::new(side(width)?, side(height)?)))
            .ok_or("a size is two whole numbers above 0, such as 1280x720")
    }
}
