//! The variables whose values come from the host, such as `iTime`, and the WGSL that gives each its value.

use std::rc::Rc;

use crate::channel::{CHANNELS, Dimension};
use crate::options::{Entry, Environment, Options};
use crate::types::Type;

const SAMPLE_RATE: &str = "44100.0";

/// How many channels Shadertoy has. It is the length of `iChannelResolution` and `iChannelTime`.
pub const SHADERTOY_CHANNELS: usize = 4;

pub struct Input {
    pub name: &'static str,
    pub ty: &'static str,
    /// The length, if it is an array of `ty`.
    length: Option<usize>,
    value: InputValue,
}

/// How an input gets its WGSL. In that text, `{width}` and the like stand for the fields of the
/// [`Environment`], and `{position}` for `gl_FragCoord`.
enum InputValue {
    Wgsl(&'static str),
    Computed(fn(&Options) -> String),
    /// The width and height of this channel.
    ChannelSize(usize),
    PassIndex,
}

pub const fn pass_index(name: &'static str) -> Input {
    Input { name, ty: "int", length: None, value: InputValue::PassIndex }
}

pub const fn input(name: &'static str, ty: &'static str, wgsl: &'static str) -> Input {
    Input { name, ty, length: None, value: InputValue::Wgsl(wgsl) }
}

pub const fn computed(name: &'static str, ty: &'static str, wgsl: fn(&Options) -> String) -> Input {
    Input { name, ty, length: None, value: InputValue::Computed(wgsl) }
}

const fn channel_size(name: &'static str, channel: usize) -> Input {
    Input { name, ty: "vec2", length: None, value: InputValue::ChannelSize(channel) }
}

/// The language's own inputs, which every dialect has.
static FRAGMENT_INPUTS: [Input; 3] = [
    computed("gl_FragCoord", "vec4", fragment_position),
    input("gl_FrontFacing", "bool", "true"),
    input("gl_PointCoord", "vec2", "vec2f(0.0)"),
];

/// Where a name has several rows, the first applies unless the shader declares it with the type of another.
static IMAGE_INPUTS: [Input; 17 + CHANNELS] = [
    input("iResolution", "vec3", "vec3f({width}, {height}, 1.0)"),
    input("iResolution", "vec2", "vec2f({width}, {height})"),
    input("iTime", "float", "{time}"),
    input("iTimeDelta", "float", "{time_delta}"),
    input("iFrame", "int", "i32({frame})"),
    input("iFrameRate", "float", FRAME_RATE),
    input("iMouse", "vec4", "{mouse}"),
    Input {
        name: "iChannelTime",
        ty: "float",
        length: Some(SHADERTOY_CHANNELS),
        value: InputValue::Computed(channel_times),
    },
    input("u_time", "float", "{time}"),
    input("u_delta", "float", "{time_delta}"),
    input("u_frame", "int", "i32({frame})"),
    input("u_frame", "float", "f32({frame})"),
    input("u_date", "vec4", "{date}"),
    input("u_resolution", "vec2", "vec2f({width}, {height})"),
    input("u_resolution", "vec3", "vec3f({width}, {height}, 1.0)"),
    input("u_mouse", "vec2", "{pointer}"),
    input("u_mouse", "vec4", "{mouse}"),
    channel_size("u_tex0Resolution", 0),
    channel_size("u_tex1Resolution", 1),
    channel_size("u_tex2Resolution", 2),
    channel_size("u_tex3Resolution", 3),
    channel_size("u_tex4Resolution", 4),
    channel_size("u_tex5Resolution", 5),
    channel_size("u_tex6Resolution", 6),
    channel_size("u_tex7Resolution", 7),
    channel_size("u_tex8Resolution", 8),
    channel_size("u_tex9Resolution", 9),
    channel_size("u_tex10Resolution", 10),
    channel_size("u_tex11Resolution", 11),
    channel_size("u_tex12Resolution", 12),
    channel_size("u_tex13Resolution", 13),
    channel_size("u_tex14Resolution", 14),
    channel_size("u_tex15Resolution", 15),
];

static COMMON_INPUTS: [Input; 3] = [
    input("iDate", "vec4", "{date}"),
    input("iSampleRate", "float", SAMPLE_RATE),
    Input {
        name: "iChannelResolution",
        ty: "vec3",
        length: Some(SHADERTOY_CHANNELS),
        value: InputValue::Computed(channel_sizes),
    },
];

static SOUND_INPUTS: [Input; 2] =
    [input("gl_Sample", "int", "i32(glsl_sample)"), input("gl_Time", "float", "glsl_time")];

static CUBEMAP_INPUTS: [Input; 1] = [input("gl_Direction", "vec3", "normalize(glsl_direction)")];

/// The value of any `in` or `varying` of type `vec2`: the position in the image, from 0 to 1.
pub static COORDINATES: Input =
    Input { name: "", ty: "vec2", length: None, value: InputValue::Computed(texture_coordinates) };

/// Rounded, so that 60 frames a second does not come out as 59.999996.
const FRAME_RATE: &str = "round(1024.0 / {time_delta}) / 1024.0";

/// The inputs that a shader of this kind has in every dialect.
pub fn stage_inputs(entry: Entry) -> impl Iterator<Item = &'static Input> {
    let of_stage: [&[Input]; 2] = match entry {
        Entry::Image | Entry::BottomUpImage => [&FRAGMENT_INPUTS, &[]],
        Entry::Cubemap => [&FRAGMENT_INPUTS, &CUBEMAP_INPUTS],
        Entry::Sound => [&SOUND_INPUTS, &[]],
    };
    of_stage.into_iter().flatten()
}

/// The inputs of Shadertoy and The Book of Shaders.
pub fn standard_inputs(entry: Entry) -> impl Iterator<Item = &'static Input> {
    let of_image: &[Input] = if entry == Entry::Sound { &[] } else { &IMAGE_INPUTS };
    of_image.iter().chain(&COMMON_INPUTS)
}

impl Input {
    pub fn ty(&self) -> Type {
        let ty = Type::named(self.ty).expect("the tables name only built-in types");
        match self.length {
            Some(length) => Type::Array(Rc::new(ty), length),
            None => ty,
        }
    }

    pub fn is_pass_index(&self) -> bool {
        matches!(self.value, InputValue::PassIndex)
    }

    /// Its value, as an expression in the entry point.
    pub fn wgsl(&self, options: &Options, environment: &Environment<'_>) -> String {
        let template = match self.value {
            InputValue::Wgsl(wgsl) => wgsl.into(),
            InputValue::Computed(compute) => compute(options),
            InputValue::PassIndex => options.pass_index.unwrap_or(0).to_string(),
            InputValue::ChannelSize(channel) => size(options, channel).unwrap_or_else(|| "vec2f(0.0)".into()),
        };
        template
            .replace("{position}", &fragment_position(options))
            .replace("{width}", environment.width)
            .replace("{height}", environment.height)
            .replace("{time}", environment.time)
            .replace("{time_delta}", environment.time_delta)
            .replace("{frame}", environment.frame)
            .replace("{mouse}", environment.mouse)
            .replace("{pointer}", environment.pointer)
            .replace("{date}", environment.date)
    }
}

fn fragment_position(options: &Options) -> String {
    let y = if options.entry == Entry::Image { "{height} - glsl_position.y" } else { "glsl_position.y" };
    format!("vec4f(glsl_position.x, {y}, 0.5, 1.0)")
}

fn texture_coordinates(options: &Options) -> String {
    fragment_position(options) + ".xy / vec2f({width}, {height})"
}

/// The width and height of a channel, if something is bound to it.
fn size(options: &Options, channel: usize) -> Option<String> {
    let swizzle = if options.channels[channel]?.dimension == Dimension::D3 { ".xy" } else { "" };
    Some(format!("vec2f({}{swizzle})", options.channel_size(channel)))
}

fn channel_sizes(options: &Options) -> String {
    let of_channel = |channel: usize| {
        let size = options.channel_size(channel);
        match options.channels[channel].map(|bound| bound.dimension) {
            Some(Dimension::D3) => format!("vec3f({size})"),
            Some(_) => format!("vec3f(vec2f({size}), 1.0)"),
            None => "vec3f(0.0)".into(),
        }
    };
    format!("array({})", (0..SHADERTOY_CHANNELS).map(of_channel).collect::<Vec<String>>().join(", "))
}

fn channel_times(options: &Options) -> String {
    let times = options.channels.map(|channel| match channel {
        Some(channel) if channel.is_playing => "{time}",
        _ => "0.0",
    });
    format!("array<f32, {SHADERTOY_CHANNELS}>({})", times[..SHADERTOY_CHANNELS].join(", "))
}
