//! The forms that exist only in documents. The compiler expands them into core forms.

use pngine_glsl::CHANNELS;

use super::{CameraKey, ColorSpaceConversion};
use crate::limits;
use crate::program::declare::{choice, form};
use crate::program::schema::{Role, Spelling};
use crate::program::{AddressMode, Feed, FilterMode, TextureFormat, Workgroups};

/// The heads of the forms that a `channel` can read.
const CHANNEL_SOURCES: &[&str] =
    &["pass", "image-bitmap", "texture", "texture-view", "audio", "input", "piece"];

form! {
    /// A named number, for use wherever a number goes.
    Define {
        name: String,
        /// A number, or an expression that gives one.
        value: f64 [spelled(Spelling::Unread)],
    }

    /// Copies its children once for each value of an index. It may stand at top level, among the children of
    /// any form, or in a vector.
    Repeat {
        /// A name of letters, digits and `_`. In the children, `$name` is the index, alone or as a part of a
        /// name or path.
        index: String,
        /// How many copies to make.
        count: u32,
        /// The index of the first copy.
        from: i32 = 0,
        /// More variables: names, each followed by an expression.
        lets: Vec<String> [named("let"), spelled(Spelling::Unread)] = Vec::new(),
    }

    /// A compute pass that fills one buffer, with its own pipeline and bind group. Like any pass, it runs
    /// only if a frame lists it.
    Init {
        name: String,
        /// The buffer to fill, which the shader finds at `@group(0) @binding(0)`.
        buffer: String [holds(Role::Names(&["buffer"]))],
        /// A module with one compute entry point, and no other binding.
        module: String [holds(Role::Names(&["shader-module"]))],
        workgroups: Workgroups [spelled(Spelling::Unread), like("dispatch")],
    }

    /// A chain of shaders, for which the compiler writes the textures, pipelines, bindings and frame. A
    /// document has at most one.
    PassGraph {
        /// Snippets and files whose text goes before the code of every pass.
        include: Vec<String> [holds(Role::Includes)] = Vec::new(),
        passes: Vec<Pass> [child("pass"), not_empty],
        /// Channels that every GLSL pass has, unless it has its own with that name or index.
        channels: Vec<ChannelForm> [child("channel")] = Vec::new(),
    }

    /// One shader of the graph, and the picture that it makes. It needs one of `:code`, `:code-file`, `:glsl`
    /// and `:glsl-file`.
    Pass {
        /// Also its name in WGSL, with `_` for each `-`.
        name: String,
        /// Its WGSL.
        code: Option<String> [holds(Role::Wgsl)] = None,
        /// The file that holds its WGSL.
        code_file: Option<String> [holds(Role::WgslPath)] = None,
        /// Any pass may read its last picture, as `prev_NAME`.
        feedback: bool = false,
        /// WebAssembly modules that supply data, as `D0`, `D1` and so on.
        file: Vec<String> [holds(Role::Path)] = Vec::new(),
        /// Images that it reads. A pass can read them without this key.
        images: Vec<String> [holds(Role::Names(&["image-bitmap"]))] = Vec::new(),
        /// A compute shader that runs once, before the first draw, to fill storage or to paint the first
        /// picture into `screen`.
        init: Option<String> [holds(Role::Wgsl)] = None,
        /// Snippets and files whose text goes before its code.
        include: Vec<String> [holds(Role::Includes)] = Vec::new(),
        /// The format of its picture: any colour format that it can write. The canvas still gets 8 bits.
        format: TextureFormat = TextureFormat::Rgba8Unorm,
        /// Its size, as a fraction of the canvas's width and height, rounded up.
        scale: f64 [range(0, 16)] = 1.0,
        /// A fixed size instead, `[width height]`.
        size: Option<[u32; 2]> [at_least(1)] = None,
        /// Its picture has every mip level, made anew after each run.
        mipmaps: bool = false,
        /// Its picture is the six faces of a cube.
        cube: bool = false,
        /// What `samp` finds past the edges, in this pass.
        wrap: AddressMode = AddressMode::ClampToEdge,
        /// The filter of `samp` in this pass, and of its picture when that is stretched to the canvas.
        filter: FilterMode = FilterMode::Linear,
        /// For a compute pass, `[x y z]`. By default there is an invocation for each pixel of its size.
        workgroups: Workgroups [spelled(Spelling::Unread)] = Workgroups::Canvas,
        /// It runs in the first draw only. It runs again after a resize if its picture follows the canvas, or
        /// if it has none and writes storage that does.
        once: bool = false,
        /// How many times it runs in each draw.
        repeat: u32 [range(1, limits::REPEATS)] = 1,
        /// Its GLSL, in place of WGSL.
        glsl: Option<String> [holds(Role::Glsl)] = None,
        /// The file that holds its GLSL.
        glsl_file: Option<String> [holds(Role::GlslPath)] = None,
        /// `[start end]`, in seconds. It runs only from the start up to the end. At other times it costs nothing, and
        /// its picture is all zeros.
        during: Option<[f64; 2]> [at_least(0)] = None,
        /// The host that its GLSL was written for. Without it, no uniform that the GLSL declares is fed as in another host.
        dialect: Option<GlslDialect> = None,
        /// Which of the `out`s of its GLSL it draws, from 0. Without this key the shader may have only one.
        output: Option<u32> = None,
        /// A GLSL vertex shader for its GLSL, which places the four corners of its picture.
        vertex_file: Option<String> [holds(Role::GlslPath)] = None,
        /// The `PASSINDEX` of an ISF shader. By default, 0.
        pass_index: Option<u32> [range(0, 65_535)] = None,
        /// For GLSL, a formula for how much of its texture's width it uses in each draw, such as
        /// `"floor($WIDTH * $quality)"`. `$WIDTH` and `$HEIGHT` are the canvas's, and other names are uniforms.
        width: Option<String> [spelled(Spelling::Quoted)] = None,
        /// The same for its height. A pass has both formulas or neither.
        height: Option<String> [spelled(Spelling::Quoted)] = None,
        /// Its colour is multiplied by its alpha on the way to the canvas, as `:alpha-mode premultiplied` needs. Passes
        /// read it unchanged.
        premultiply: bool = false,
        channels: Vec<ChannelForm> [child("channel")] = Vec::new(),
    }

    /// One input of a GLSL pass. It needs `:index` or `:name`, and exactly one of `:from`, `:file`, `:faces` and
    /// `:volume`.
    ChannelForm {
        /// The shader reads it as `iChannel0` to `iChannel15`.
        index: Option<u32> [range(0, CHANNELS as u32 - 1)] = None,
        /// The name of the sampler that reads it, in place of `:index`. The shader need not declare that sampler.
        name: Option<String> [spelled(Spelling::Foreign)] = None,
        /// What it reads. Also `prev_` and a pass, for the last draw's picture; or `keyboard`, `black`,
        /// `silence` or `none`.
        from: Option<String> [holds(Role::Names(CHANNEL_SOURCES))] = None,
        /// An image: a `sampler2D`.
        file: Option<String> [holds(Role::Path)] = None,
        /// Six square images, for +x, −x, +y, −y, +z and −z: a `samplerCube`.
        faces: Vec<String> [holds(Role::Path)] = Vec::new(),
        /// A `.bin` file in Shadertoy's format, with 1, 2 or 4 channels of bytes or floats: a `sampler3D`.
        volume: Option<String> [holds(Role::Path)] = None,
        /// The format of the texture that images are loaded into; by default, `rgba8unorm`. `r8unorm` keeps
        /// only red.
        format: Option<TextureFormat> = None,
        /// How it is sampled; by default, as the pass is. `mipmap` also gives a pass or an image its mip
        /// levels.
        filter: Option<ChannelFilter> = None,
        /// What lies past its edges; by default, the pass's `:wrap`. `clamp` means `clamp-to-edge`.
        wrap: Option<ChannelWrap> = None,
        /// It is read upside down.
        flip: bool = false,
        color_space_conversion: ColorSpaceConversion [like("data")] = ColorSpaceConversion::Default,
    }

    /// A uniform buffer with the matrices of a perspective camera, filled at the start of every draw.
    Camera {
        /// Its name in a pass, and its name as a buffer.
        name: String,
        /// Where it starts.
        position: [f32; 3] = [0.0, 0.0, 5.0],
        /// What it looks at, and turns about.
        target: [f32; 3] = [0.0; 3],
        /// The angle that it sees from top to bottom, in degrees.
        fov: f32 = 45.0,
        /// The nearest that it sees. By default, a hundredth of its distance from the target.
        near: Option<f32> = None,
        /// The furthest that it sees. By default, a thousand times its distance from the target.
        far: Option<f32> = None,
        /// A drag turns it about the target, and the wheel moves it in and out, up to 32 times either way. A
        /// page also has pinches and keys.
        orbit: bool = false,
        /// Degrees a second that it turns by itself, anticlockwise from above.
        spin: f32 = 0.0,
        /// On a canvas whose width over its height is less than this, it sees more above and below rather
        /// than less at the sides. The default is 1 with `:orbit`, so that a model is whole on a portrait
        /// screen, and otherwise 0.
        min_aspect: Option<f32> = None,
        keys: Vec<CameraKey> [child("key")] = Vec::new(),
    }

    /// A picture that whoever plays the piece may replace: with a photo, a video, a camera or another piece. In a
    /// shader, its name is a `texture_2d<f32>` of that picture's own size.
    InputForm {
        name: String,
        /// The picture that it has until it is replaced, which travels in the PNG: an image, a packed PNG or a
        /// document. By default, a test card.
        file: Option<String> [holds(Role::Path)] = None,
        label: Option<String> [spelled(Spelling::Quoted), like("uniform")] = None,
        /// It has every mip level, whatever picture it is given.
        mipmaps: bool = false,
    }

    /// Another piece, which plays as a layer. In a shader, its name is a `texture_2d<f32>` of what it draws.
    PieceForm {
        /// Also what the names of its uniforms start with, as in `NAME.speed`.
        name: String,
        /// A packed PNG, a document or a bare shader.
        file: String [holds(Role::Path)],
        scale: f64 [range(0, 16), like("pass")] = 1.0,
        /// `[start end]`, in seconds. It runs only from the start, where its own clock is at 0, up to the end. At
        /// other times it costs nothing, and its picture is all zeros.
        during: Option<[f64; 2]> [at_least(0)] = None,
        mipmaps: bool [like("pass")] = false,
        feeds: Vec<Feed> [child("feed"), count(0, limits::BINDINGS)] = Vec::new(),
    }

    /// Shader source that others share through `:include`.
    Snippet {
        name: String,
        glsl: Option<String> [holds(Role::Glsl), like("pass")] = None,
        glsl_file: Option<String> [holds(Role::GlslPath), like("pass")] = None,
        code: Option<String> [holds(Role::Wgsl), like("pass")] = None,
        code_file: Option<String> [holds(Role::WgslPath), like("pass")] = None,
        /// What it needs in turn, up to 64 deep. It may not lead back to this snippet.
        include: Vec<String> [holds(Role::Includes)] = Vec::new(),
    }

    /// A sound that plays from time 0. In a shader, its name is a texture of its spectrum and its wave. It
    /// needs a file or code.
    Audio {
        name: String,
        /// A sound file.
        file: Option<String> [holds(Role::Path)] = None,
        /// WGSL with `fn sound(sample: u32, time: f32) -> vec2f`: left and right, from −1 to 1, 44,100 times
        /// a second.
        code: Option<String> [holds(Role::Wgsl)] = None,
        code_file: Option<String> [holds(Role::WgslPath), like("pass")] = None,
        /// GLSL with Shadertoy's `vec2 mainSound(int sample, float time)`.
        glsl: Option<String> [holds(Role::Glsl)] = None,
        glsl_file: Option<String> [holds(Role::GlslPath), like("pass")] = None,
        include: Vec<String> [holds(Role::Includes), like("pass")] = Vec::new(),
        /// Its length in seconds, if it is made by code.
        duration: f64 = 180.0,
        /// It starts again when it ends.
        repeats: bool [named("loop")] = true,
        /// What its samples are multiplied by as they are played. Shaders see them unchanged.
        volume: f64 [range(0, 100)] = 1.0,
        /// How much of the last draw's spectrum stays in this one's.
        smoothing: f32 [range(0, 1)] = 0.8,
    }
}

choice! {
    /// How a `channel` is sampled.
    #[derive(Copy)]
    ChannelFilter {
        Nearest = "nearest",
        Linear = "linear",
        Mipmap = "mipmap",
    }

    /// The hosts of GLSL, each with its own inputs.
    #[derive(Copy)]
    GlslDialect {
        Standard = "standard",
        Sandbox = "sandbox",
        Twigl = "twigl",
        TwiglGeek = "twigl-geek",
        GlslViewer = "glslviewer",
        Ghostty = "ghostty",
        VsCode = "vscode",
        Bonzomatic = "bonzomatic",
        Isf = "isf",
        Transition = "transition",
    }

    /// A sampler's address modes, and Shadertoy's word for the first.
    #[derive(Copy)]
    ChannelWrap {
        ClampToEdge = "clamp-to-edge",
        Repeat = "repeat",
        MirrorRepeat = "mirror-repeat",
        Clamp = "clamp",
    }
}
