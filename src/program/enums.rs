//! WebGPU's enums, under WebGPU's own names.
//!
//! They are ours rather than wgpu's because their order is the file format. `webgpu/enums.rs` converts them.

use super::declare::choice;
use super::schema::Choice;

choice! {
    #[derive(Copy, Eq)]
    BufferUsage {
        MapRead = "map-read", MapWrite = "map-write", CopySrc = "copy-src", CopyDst = "copy-dst",
        Index = "index", Vertex = "vertex", Uniform = "uniform", Storage = "storage", Indirect = "indirect",
        QueryResolve = "query-resolve",
    }

    #[derive(Copy, Eq)]
    TextureUsage {
        CopySrc = "copy-src", CopyDst = "copy-dst", TextureBinding = "texture-binding",
        StorageBinding = "storage-binding", RenderAttachment = "render-attachment",
    }

    #[derive(Copy, Eq)]
    ShaderStage { Vertex = "vertex", Fragment = "fragment", Compute = "compute", }

    /// `rgb9e5ufloat` cannot be drawn to. The 16-bit `unorm` and `snorm` formats can be loaded and copied, but
    /// not filtered. There are no compressed formats.
    #[derive(Copy, Eq, Hash)]
    TextureFormat {
        /// The canvas's format, which is `bgra8unorm` in every player.
        Canvas = "preferred-canvas-format",
        Rgba8Unorm = "rgba8unorm", Rgba8UnormSrgb = "rgba8unorm-srgb",
        Rgba8Snorm = "rgba8snorm", Rgba8Uint = "rgba8uint", Rgba8Sint = "rgba8sint",
        Bgra8Unorm = "bgra8unorm", Bgra8UnormSrgb = "bgra8unorm-srgb", R8Unorm = "r8unorm",
        R8Snorm = "r8snorm", R8Uint = "r8uint", R8Sint = "r8sint", Rg8Unorm = "rg8unorm",
        Rg8Snorm = "rg8snorm", Rg8Uint = "rg8uint", Rg8Sint = "rg8sint", R16Unorm = "r16unorm",
        R16Snorm = "r16snorm", R16Uint = "r16uint", R16Sint = "r16sint", R16Float = "r16float",
        Rg16Unorm = "rg16unorm", Rg16Snorm = "rg16snorm", Rg16Uint = "rg16uint", Rg16Sint = "rg16sint",
        Rg16Float = "rg16float", Rgba16Unorm = "rgba16unorm", Rgba16Snorm = "rgba16snorm",
        Rgba16Uint = "rgba16uint", Rgba16Sint = "rgba16sint", Rgba16Float = "rgba16float",
        R32Uint = "r32uint", R32Sint = "r32sint", R32Float = "r32float", Rg32Uint = "rg32uint",
        Rg32Sint = "rg32sint", Rg32Float = "rg32float", Rgba32Uint = "rgba32uint", Rgba32Sint = "rgba32sint",
        Rgba32Float = "rgba32float", Rgb9e5Ufloat = "rgb9e5ufloat", Rgb10a2Uint = "rgb10a2uint",
        Rgb10a2Unorm = "rgb10a2unorm", Rg11b10Ufloat = "rg11b10ufloat", Stencil8 = "stencil8",
        Depth16Unorm = "depth16unorm", Depth24Plus = "depth24plus",
        Depth24PlusStencil8 = "depth24plus-stencil8", Depth32Float = "depth32float",
        Depth32FloatStencil8 = "depth32float-stencil8",
    }

    #[derive(Copy, Eq, Hash)]
    VertexFormat {
        Float32 = "float32", Float32x2 = "float32x2", Float32x3 = "float32x3", Float32x4 = "float32x4",
        Uint32 = "uint32", Uint32x2 = "uint32x2", Uint32x3 = "uint32x3", Uint32x4 = "uint32x4",
        Sint32 = "sint32", Sint32x2 = "sint32x2", Sint32x3 = "sint32x3", Sint32x4 = "sint32x4",
        Uint8 = "uint8", Uint8x2 = "uint8x2", Uint8x4 = "uint8x4", Sint8 = "sint8", Sint8x2 = "sint8x2",
        Sint8x4 = "sint8x4", Unorm8 = "unorm8", Unorm8x2 = "unorm8x2", Unorm8x4 = "unorm8x4",
        Snorm8 = "snorm8", Snorm8x2 = "snorm8x2", Snorm8x4 = "snorm8x4", Uint16 = "uint16",
        Uint16x2 = "uint16x2", Uint16x4 = "uint16x4", Sint16 = "sint16", Sint16x2 = "sint16x2",
        Sint16x4 = "sint16x4", Unorm16 = "unorm16", Unorm16x2 = "unorm16x2", Unorm16x4 = "unorm16x4",
        Snorm16 = "snorm16", Snorm16x2 = "snorm16x2", Snorm16x4 = "snorm16x4", Float16 = "float16",
        Float16x2 = "float16x2", Float16x4 = "float16x4", Unorm10_10_10_2 = "unorm10-10-10-2",
        Unorm8x4Bgra = "unorm8x4-bgra",
    }

    #[derive(Copy, Eq, Hash)]
    TextureDimension { D1 = "1d", D2 = "2d", D3 = "3d", }

    #[derive(Copy, Eq, Hash)]
    ViewDimension {
        D1 = "1d", D2 = "2d", D2Array = "2d-array", Cube = "cube", CubeArray = "cube-array", D3 = "3d",
    }

    #[derive(Copy, Eq, Hash)]
    TextureAspect {
        All = "all", StencilOnly = "stencil-only", DepthOnly = "depth-only",
    }

    #[derive(Copy, Eq, Hash)]
    AddressMode {
        ClampToEdge = "clamp-to-edge", Repeat = "repeat", MirrorRepeat = "mirror-repeat",
    }

    #[derive(Copy, Eq, Hash)]
    FilterMode { Nearest = "nearest", Linear = "linear", }

    #[derive(Copy, Eq, Hash)]
    MipmapFilterMode { Nearest = "nearest", Linear = "linear", }

    #[derive(Copy, Eq, Hash)]
    CompareFunction {
        Never = "never", Less = "less", Equal = "equal", LessEqual = "less-equal", Greater = "greater",
        NotEqual = "not-equal", GreaterEqual = "greater-equal", Always = "always",
    }

    #[derive(Copy, Eq, Hash)]
    StencilOperation {
        Keep = "keep", Zero = "zero", Replace = "replace", Invert = "invert",
        IncrementClamp = "increment-clamp", DecrementClamp = "decrement-clamp",
        IncrementWrap = "increment-wrap", DecrementWrap = "decrement-wrap",
    }

    #[derive(Copy, Eq, Hash)]
    BlendFactor {
        Zero = "zero", One = "one", Src = "src", OneMinusSrc = "one-minus-src", SrcAlpha = "src-alpha",
        OneMinusSrcAlpha = "one-minus-src-alpha", Dst = "dst", OneMinusDst = "one-minus-dst",
        DstAlpha = "dst-alpha", OneMinusDstAlpha = "one-minus-dst-alpha",
        SrcAlphaSaturated = "src-alpha-saturated", Constant = "constant",
        OneMinusConstant = "one-minus-constant", Src1 = "src1", OneMinusSrc1 = "one-minus-src1",
        Src1Alpha = "src1-alpha", OneMinusSrc1Alpha = "one-minus-src1-alpha",
    }

    #[derive(Copy, Eq, Hash)]
    BlendOperation {
        Add = "add", Subtract = "subtract", ReverseSubtract = "reverse-subtract", Min = "min", Max = "max",
    }

    #[derive(Copy, Eq, Hash)]
    Topology {
        PointList = "point-list", LineList = "line-list", LineStrip = "line-strip",
        TriangleList = "triangle-list", TriangleStrip = "triangle-strip",
    }

    #[derive(Copy, Eq)]
    CullMode { None = "none", Front = "front", Back = "back", }

    #[derive(Copy, Eq, Hash)]
    FrontFace { Ccw = "ccw", Cw = "cw", }

    #[derive(Copy, Eq, Hash)]
    IndexFormat { Uint16 = "uint16", Uint32 = "uint32", }

    #[derive(Copy, Eq, Hash)]
    StepMode { Vertex = "vertex", Instance = "instance", }

    #[derive(Copy, Eq)]
    LoadOp { Clear = "clear", Load = "load", }

    #[derive(Copy, Eq, Hash)]
    StoreOp { Store = "store", Discard = "discard", }

    #[derive(Copy, Eq, Hash)]
    QueryType { Occlusion = "occlusion", Timestamp = "timestamp", }

    #[derive(Copy, Eq)]
    BufferBindingType { Uniform = "uniform", Storage = "storage", ReadOnlyStorage = "read-only-storage", }

    #[derive(Copy, Eq, Hash)]
    SamplerBindingType {
        Filtering = "filtering", NonFiltering = "non-filtering", Comparison = "comparison",
    }

    #[derive(Copy, Eq)]
    SampleType {
        Float = "float", UnfilterableFloat = "unfilterable-float", Depth = "depth", Sint = "sint",
        Uint = "uint",
    }

    #[derive(Copy, Eq, Hash)]
    StorageAccess {
        WriteOnly = "write-only", ReadOnly = "read-only", ReadWrite = "read-write",
    }

    #[derive(Copy, Eq)]
    AlphaMode { Opaque = "opaque", Premultiplied = "premultiplied", }
}

impl IndexFormat {
    /// The bytes in one index.
    pub fn size(self) -> u32 {
        match self {
            Self::Uint16 => 2,
            Self::Uint32 => 4,
        }
    }
}

impl TextureFormat {
    /// The bytes in one texel. Those of a depth format are what a GPU is likely to use.
    pub fn texel_size(self) -> u32 {
        let word = self.word();
        match self {
            Self::Stencil8 => 1,
            Self::Depth16Unorm => 2,
            Self::Depth32FloatStencil8 => 8,
            Self::Canvas
            | Self::Rgb9e5Ufloat
            | Self::Rgb10a2Uint
            | Self::Rgb10a2Unorm
            | Self::Rg11b10Ufloat => 4,
            _ if self.is_depth_or_stencil() => 4,
            // Any other name is a letter for each channel, and then the bits in a channel.
            _ => {
                let channels = word.find(|c: char| c.is_ascii_digit()).unwrap_or(0);
                let bytes = if word.contains("32") {
                    4
                } else if word.contains("16") {
                    2
                } else {
                    1
                };
                channels as u32 * bytes
            }
        }
    }

    pub fn is_depth_or_stencil(self) -> bool {
        self == Self::Stencil8 || self.word().starts_with("depth")
    }

    /// The bytes that one texel of that aspect takes in a buffer.
    pub fn aspect_size(self, aspect: TextureAspect) -> u32 {
        match (self, aspect) {
            (_, TextureAspect::StencilOnly) => 1,
            (Self::Depth32FloatStencil8, _) => 4,
            _ => self.texel_size(),
        }
    }

    /// Whether filtering or blending it needs an optional feature.
    pub fn is_float32(self) -> bool {
        matches!(self, Self::R32Float | Self::Rg32Float | Self::Rgba32Float)
    }
}
