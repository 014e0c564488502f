//! The forms and keys that exist only in documents. The compiler turns them into the program's own.

use crate::limits;
use crate::program::declare::{choice, form};
use crate::program::schema::{Bytes, Schema, Spelling, Type};
use crate::program::{
    AddressMode, Canvas, Data, Element, FilterMode, Id, Kind, Limits, Meta, Setting, TextureFormat, Timeline,
    Workgroups,
};

form! {
    Define {
        name: String,
        value: f64 [spelled(Spelling::Unread)],
    }

    /// Its children are copied once for each value of its index.
    Repeat {
        /// The name of the index. In the children, `$name` is its value, alone or as a part of a name.
        index: String,
        /// How many copies to make.
        count: u32,
        /// The first value of the index.
        from: i32 = 0,
        /// More variables: names, each followed by an expression.
        lets: f64 [named("let"), spelled(Spelling::Unread)] = 0.0,
    }

    Init {
        name: String,
        buffer: String,
        module: String,
        workgroups: Workgroups [spelled(Spelling::Unread)],
    }

    PassGraph {
        include: Vec<String> [spelled(Spelling::Unread)] = Vec::new(),
        passes: Vec<Pass> [child("pass"), not_empty],
    }

    Pass {
        name: String,
        code: Option<String> [spelled(Spelling::Quoted)] = None,
        code_file: Option<String> [spelled(Spelling::Quoted)] = None,
        feedback: bool = false,
        file: Vec<String> [spelled(Spelling::Quoted)] = Vec::new(),
        images: Vec<String> = Vec::new(),
        init: Option<String> [spelled(Spelling::Quoted)] = None,
        include: Vec<String> [spelled(Spelling::Unread)] = Vec::new(),
        format: TextureFormat = TextureFormat::Rgba8Unorm,
        scale: f64 [range(0, 16)] = 1.0,
        size: Option<[u32; 2]> [at_least(1)] = None,
        mipmaps: bool = false,
        cube: bool = false,
        wrap: AddressMode = AddressMode::ClampToEdge,
        filter: FilterMode = FilterMode::Linear,
        workgroups: Workgroups [spelled(Spelling::Unread)] = Workgroups::Canvas,
        once: bool = false,
        repeat: u32 [range(1, limits::REPEATS)] = 1,
        glsl: Option<String> [spelled(Spelling::Quoted)] = None,
        glsl_file: Option<String> [spelled(Spelling::Quoted)] = None,
        channels: Vec<ChannelForm> [child("channel")] = Vec::new(),
    }

    ChannelForm {
        index: u32 [range(0, pngine_glsl::CHANNELS as u32 - 1)],
        from: Option<String> = None,
        file: Option<String> [spelled(Spelling::Quoted)] = None,
        faces: Vec<String> [spelled(Spelling::Quoted)] = Vec::new(),
        volume: Option<String> [spelled(Spelling::Quoted)] = None,
        format: Option<TextureFormat> = None,
        filter: Option<ChannelFilter> = None,
        wrap: Option<ChannelWrap> = None,
        flip: bool = false,
        color_space_conversion: ColorSpaceConversion = ColorSpaceConversion::Default,
    }

    Camera {
        name: String,
        position: [f32; 3] = [0.0, 0.0, 5.0],
        target: [f32; 3] = [0.0; 3],
        fov: f32 = 45.0,
        near: Option<f32> = None,
        far: Option<f32> = None,
        orbit: bool = false,
        spin: f32 = 0.0,
        min_aspect: Option<f32> = None,
    }

    Snippet {
        name: String,
        glsl: Option<String> [spelled(Spelling::Quoted)] = None,
        glsl_file: Option<String> [spelled(Spelling::Quoted)] = None,
        code: Option<String> [spelled(Spelling::Quoted)] = None,
        code_file: Option<String> [spelled(Spelling::Quoted)] = None,
        include: Vec<String> [spelled(Spelling::Unread)] = Vec::new(),
    }

    Audio {
        name: String,
        file: Option<String> [spelled(Spelling::Quoted)] = None,
        code: Option<String> [spelled(Spelling::Quoted)] = None,
        code_file: Option<String> [spelled(Spelling::Quoted)] = None,
        glsl: Option<String> [spelled(Spelling::Quoted)] = None,
        glsl_file: Option<String> [spelled(Spelling::Quoted)] = None,
        include: Vec<String> [spelled(Spelling::Unread)] = Vec::new(),
        duration: f64 = 180.0,
        repeats: bool [named("loop")] = true,
        volume: f64 [range(0, 100)] = 1.0,
        smoothing: f32 [range(0, 1)] = 0.8,
    }

    ShaderExtras {
        file: Option<String> [spelled(Spelling::Quoted)] = None,
        include: Vec<String> [spelled(Spelling::Unread)] = Vec::new(),
    }

    DataExtras {
        float32: Option<Bytes> [spelled(Spelling::Numbers(Element::Float32))] = None,
        uint16: Option<Bytes> [spelled(Spelling::Numbers(Element::Uint16))] = None,
        uint32: Option<Bytes> [spelled(Spelling::Numbers(Element::Uint32))] = None,
        int32: Option<Bytes> [spelled(Spelling::Numbers(Element::Int32))] = None,
        mime: Option<String> [spelled(Spelling::Quoted)] = None,
        color_space_conversion: ColorSpaceConversion = ColorSpaceConversion::Default,
        generator: Option<Generator> [any_child, spelled(Spelling::Lenient)] = None,
    }

    BufferExtras {
        index_of: Option<Id<Data>> = None,
    }

    SamplerExtras {
        address_mode: Option<AddressMode> = None,
    }

    Shape {
        format: Vec<Channel> = Vec::new(),
    }

    MeshFile {
        file: String [spelled(Spelling::Quoted)],
        format: Vec<Channel> = Vec::new(),
        primitive: Option<u32> = None,
        material: Option<u32> = None,
        origin: [f64; 3] = [0.0; 3],
        scale: f64 = 1.0,
        uv_sets: Vec<u32> [range(0, limits::UV_SETS - 1)] = Vec::new(),
    }

    MeshImage {
        file: String [spelled(Spelling::Quoted)],
        image: u32 = 0,
    }

    Sphere {
        format: Vec<Channel> = Vec::new(),
        radius: f32 = 1.0,
        segments: u32 [range(3, 4096)] = 24,
        rings: u32 [range(2, 4096)] = 12,
        faceted: bool = false,
    }

    Torus {
        format: Vec<Channel> = Vec::new(),
        radius: f32 = 1.0,
        thickness: f32 = 0.24,
        radial_subdivisions: u32 [range(3, 4096)] = 24,
        body_subdivisions: u32 [range(3, 4096)] = 12,
        faceted: bool = false,
    }
}

/// A cone and a cylinder differ only in how they give their radii.
macro_rules! tube {
    ($name:ident { $($radius:ident = $default:literal),* }) => {
        form! {
            $name {
                format: Vec<Channel> = Vec::new(),
                $($radius: f32 = $default,)*
                height: f32 = 1.0,
                radial_subdivisions: u32 [range(3, 4096)] = 24,
                vertical_subdivisions: u32 [range(1, 4096)] = 1,
                top_cap: bool = true,
                bottom_cap: bool = true,
                faceted: bool = false,
            }
        }
    };
}

tube!(TruncatedCone { bottom_radius = 1.0, top_radius = 0.0 });
tube!(Cylinder { radius = 1.0 });

choice! {
    Generator {
        Cube(Shape) = "cube",
        Plane(Shape) = "plane",
        Sphere(Sphere) = "sphere",
        Torus(Torus) = "torus",
        Cone(TruncatedCone) = "truncated-cone",
        Cylinder(Cylinder) = "cylinder",
        Teapot(Shape) = "teapot",
        Dragon(Shape) = "dragon",
        Mesh(MeshFile) = "mesh",
        MeshImage(MeshImage) = "mesh-image",
    }

    /// Whether an image's samples are converted to sRGB, in the words of the web's `createImageBitmap`.
    #[derive(Copy, Eq)]
    ColorSpaceConversion {
        Default = "default",
        None = "none",
    }

    /// How a `channel` is sampled.
    #[derive(Copy)]
    ChannelFilter {
        Nearest = "nearest",
        Linear = "linear",
        Mipmap = "mipmap",
    }

    /// A sampler's address modes, and Shadertoy's word for the first.
    #[derive(Copy)]
    ChannelWrap {
        ClampToEdge = "clamp-to-edge",
        Repeat = "repeat",
        MirrorRepeat = "mirror-repeat",
        Clamp = "clamp",
    }

    /// One attribute of a generated vertex.
    #[derive(Copy, Eq, Hash)]
    Channel {
        Position3 = "position3",
        Position4 = "position4",
        Normal3 = "normal3",
        Color3 = "color3",
        Color4 = "color4",
        Uv2 = "uv2",
        Tangent4 = "tangent4",
        SecondUv2 = "second-uv2",
    }
}

/// Whether the strings under `key` are paths, in whichever form it stands. They may be items of a vector.
pub fn takes_paths(key: &str) -> bool {
    matches!(key, "file" | "code-file" | "glsl-file" | "include" | "faces" | "volume")
}

/// What a top-level form is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Define,
    Canvas,
    Timeline,
    Limits,
    Meta,
    Uniform,
    Repeat,
    Init,
    PassGraph,
    Snippet,
    Camera,
    Audio,
    Listed(Kind),
}

impl Head {
    pub fn all() -> impl Iterator<Item = Self> {
        let listed = Kind::ALL.iter().filter(|kind| **kind != Kind::Blob).copied().map(Self::Listed);
        listed.chain([
            Self::Define,
            Self::Canvas,
            Self::Timeline,
            Self::Limits,
            Self::Meta,
            Self::Uniform,
            Self::Repeat,
            Self::Init,
            Self::PassGraph,
            Self::Snippet,
            Self::Camera,
            Self::Audio,
        ])
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Define => "define",
            Self::Canvas => "canvas",
            Self::Timeline => "timeline",
            Self::Limits => "limits",
            Self::Meta => "meta",
            Self::Uniform => "uniform",
            Self::Repeat => "repeat",
            Self::Init => "init",
            Self::PassGraph => "pass-graph",
            Self::Snippet => "snippet",
            Self::Camera => "camera",
            Self::Audio => "audio",
            Self::Listed(kind) => kind.head(),
        }
    }

    /// The types whose fields are its keys and children.
    pub fn types(self) -> Vec<Type> {
        match self {
            Self::Define => vec![Define::TYPE],
            Self::Canvas => vec![Canvas::TYPE],
            Self::Timeline => vec![Timeline::TYPE],
            Self::Limits => vec![Limits::TYPE],
            Self::Meta => vec![Meta::TYPE],
            Self::Uniform => vec![Setting::TYPE],
            Self::Repeat => vec![Repeat::TYPE],
            Self::Init => vec![Init::TYPE],
            Self::PassGraph => vec![PassGraph::TYPE],
            Self::Snippet => vec![Snippet::TYPE],
            Self::Camera => vec![Camera::TYPE],
            Self::Audio => vec![Audio::TYPE],
            Self::Listed(kind @ Kind::Shader) => vec![kind.ty(), ShaderExtras::TYPE],
            Self::Listed(kind @ Kind::Data) => vec![kind.ty(), DataExtras::TYPE],
            Self::Listed(kind @ Kind::Buffer) => vec![kind.ty(), BufferExtras::TYPE],
            Self::Listed(kind @ Kind::Sampler) => vec![kind.ty(), SamplerExtras::TYPE],
            Self::Listed(kind) => vec![kind.ty()],
        }
    }
}

/// A form of the language, wherever it may stand.
pub struct Production {
    pub head: &'static str,
    /// The head of the form that takes it as a child.
    pub parent: Option<&'static str>,
    pub types: Vec<Type>,
}

/// Every form of the language, parents before their children.
pub fn grammar() -> Vec<Production> {
    let mut all: Vec<_> =
        Head::all().map(|head| Production { head: head.word(), parent: None, types: head.types() }).collect();
    let mut next = 0;
    while let Some(parent) = all.get(next) {
        let children = parent.types.iter().flat_map(|ty| ty.fields()).flat_map(|field| field.children());
        let children: Vec<_> = children
            .map(|(head, ty)| Production { head, parent: Some(parent.head), types: vec![ty] })
            .collect();
        all.extend(children);
        next += 1;
    }
    all
}
