//! Converts the program's enums and sizes to wgpu's.

use crate::program::declare::first;
use crate::program::{self, Extent, Size, TextureFormat};

/// Converts each of our enums to the one of wgpu's that follows `as`. A member becomes the one of the same
/// name, or the one that follows its own `as`. A member that is left out does not compile.
macro_rules! conversions {
    ($($ours:ident as $theirs:ident { $($member:ident $(as $other:ident)?),* })*) => {$(
        impl From<program::$ours> for wgpu::$theirs {
            fn from(ours: program::$ours) -> Self {
                match ours { $(program::$ours::$member => first!($(Self::$other,)? Self::$member),)* }
            }
        }
    )*};
}

conversions! {
    TextureFormat as TextureFormat {
        Canvas as Bgra8Unorm, Rgba8Unorm, Rgba8UnormSrgb, Rgba8Snorm, Rgba8Uint, Rgba8Sint, Bgra8Unorm,
        Bgra8UnormSrgb, R8Unorm, R8Snorm, R8Uint, R8Sint, Rg8Unorm, Rg8Snorm, Rg8Uint, Rg8Sint, R16Unorm,
        R16Snorm, R16Uint, R16Sint, R16Float, Rg16Unorm, Rg16Snorm, Rg16Uint, Rg16Sint, Rg16Float,
        Rgba16Unorm, Rgba16Snorm, Rgba16Uint, Rgba16Sint, Rgba16Float, R32Uint, R32Sint, R32Float, Rg32Uint,
        Rg32Sint, Rg32Float, Rgba32Uint, Rgba32Sint, Rgba32Float, Rgb9e5Ufloat, Rgb10a2Uint, Rgb10a2Unorm,
        Rg11b10Ufloat, Stencil8, Depth16Unorm, Depth24Plus, Depth24PlusStencil8, Depth32Float,
        Depth32FloatStencil8
    }
    VertexFormat as VertexFormat {
        Float32, Float32x2, Float32x3, Float32x4, Uint32, Uint32x2, Uint32x3, Uint32x4, Sint32, Sint32x2,
        Sint32x3, Sint32x4, Uint8, Uint8x2, Uint8x4, Sint8, Sint8x2, Sint8x4, Unorm8, Unorm8x2, Unorm8x4,
        Snorm8, Snorm8x2, Snorm8x4, Uint16, Uint16x2, Uint16x4, Sint16, Sint16x2, Sint16x4, Unorm16,
        Unorm16x2, Unorm16x4, Snorm16, Snorm16x2, Snorm16x4, Float16, Float16x2, Float16x4, Unorm10_10_10_2,
        Unorm8x4Bgra
    }
    TextureDimension as TextureDimension { D1, D2, D3 }
    ViewDimension as TextureViewDimension { D1, D2, D2Array, Cube, CubeArray, D3 }
    TextureAspect as TextureAspect { All, StencilOnly, DepthOnly }
    AddressMode as AddressMode { ClampToEdge, Repeat, MirrorRepeat }
    FilterMode as FilterMode { Nearest, Linear }
    MipmapFilterMode as MipmapFilterMode { Nearest, Linear }
    CompareFunction as CompareFunction {
        Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always
    }
    StencilOperation as StencilOperation {
        Keep, Zero, Replace, Invert, IncrementClamp, DecrementClamp, IncrementWrap, DecrementWrap
    }
    BlendFactor as BlendFactor {
        Zero, One, Src, OneMinusSrc, SrcAlpha, OneMinusSrcAlpha, Dst, OneMinusDst, DstAlpha, OneMinusDstAlpha,
        SrcAlphaSaturated, Constant, OneMinusConstant, Src1, OneMinusSrc1, Src1Alpha, OneMinusSrc1Alpha
    }
    BlendOperation as BlendOperation { Add, Subtract, ReverseSubtract, Min, Max }
    Topology as PrimitiveTopology { PointList, LineList, LineStrip, TriangleList, TriangleStrip }
    FrontFace as FrontFace { Ccw, Cw }
    IndexFormat as IndexFormat { Uint16, Uint32 }
    StepMode as VertexStepMode { Vertex, Instance }
    StoreOp as StoreOp { Store, Discard }
    QueryType as QueryType { Occlusion, Timestamp }
    SamplerBindingType as SamplerBindingType { Filtering, NonFiltering, Comparison }
    StorageAccess as StorageTextureAccess { WriteOnly, ReadOnly, ReadWrite }
}

impl TextureFormat {
    /// wgpu's format, which knows its aspects and its uses. Compare formats through this, since the canvas's
    /// format has two names in a program.
    pub fn wgpu(self) -> wgpu::TextureFormat {
        self.into()
    }
}

impl From<Extent> for wgpu::Extent3d {
    fn from(extent: Extent) -> Self {
        Self { width: extent.width, height: extent.height, depth_or_array_layers: extent.depth }
    }
}

impl From<Size> for wgpu::Extent3d {
    fn from(size: Size) -> Self {
        Extent::from(size).into()
    }
}

#[cfg(test)]
mod tests {
    use crate::program::TextureFormat;
    use crate::program::schema::Choice;

    #[test]
    fn the_program_knows_each_format_as_wgpu_does() {
        for format in TextureFormat::all() {
            let size = format.wgpu().theoretical_memory_footprint(wgpu::Extent3d::default());
            assert_eq!(u64::from(format.texel_size()), size, "{format:?}");
            assert_eq!(format.is_depth_or_stencil(), format.wgpu().is_depth_stencil_format(), "{format:?}");
        }
    }
}
