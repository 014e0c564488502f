//! What a host tells the compiler about a shader and its surroundings.

use std::rc::Rc;

use crate::channel::{CHANNELS, Channel, channel_names};
use crate::diagnostic::Span;
use crate::formula::Formula;

/// One file of GLSL. The host lays the texts of a shader end to end, with a gap of a byte or more after each.
#[derive(Clone, Debug)]
pub struct Text {
    /// The source code.
    pub text: Rc<str>,
    /// The offset of its first byte in spans. It also identifies the file, for `#pragma once`.
    pub start: usize,
}

/// Supplies the files that `#include` names.
pub trait Includes {
    /// The file at `path`, or the message of an error that ends the compilation. `at` is the span of the path
    /// in the directive. One file must always have the same [`Text::start`].
    fn include(&mut self, path: &str, at: Span) -> Result<Text, String>;
}

/// The path of the file that `#include "path"` names in the file `includer`.
///
/// `.` and `..` are resolved, so that each file has only one path.
pub fn resolve_path(includer: &str, path: &str) -> String {
    let joined = match includer.rsplit_once('/') {
        Some((folder, _)) if !path.starts_with('/') => format!("{folder}/{path}"),
        _ => path.into(),
    };
    let mut components: Vec<&str> = Vec::new();
    for component in joined.split(['/', '\\']) {
        match (component, components.last()) {
            (".", _) | ("", Some(_)) => {}
            ("..", Some(&last)) if last != ".." && !last.is_empty() => drop(components.pop()),
            _ => components.push(component),
        }
    }
    components.join("/")
}

/// How the generated WGSL reaches the host's inputs. It is usually the same for all of a host's shaders.
///
/// The first eight fields are WGSL expressions, each a name, a member or a call. One appears in the output
/// only if the shader reads an input that needs it.
#[derive(Clone, Copy, Debug)]
pub struct Environment<'a> {
    /// The width of the render target in pixels, as an `f32`.
    pub width: &'a str,
    /// The height of the render target in pixels, as an `f32`.
    pub height: &'a str,
    /// `iTime`, as an `f32`.
    pub time: &'a str,
    /// `iTimeDelta`, as an `f32`.
    pub time_delta: &'a str,
    /// `iFrame`, as a `u32`.
    pub frame: &'a str,
    /// `iMouse`, as a `vec4f`.
    pub mouse: &'a str,
    /// `u_mouse`, as a `vec2f`.
    pub pointer: &'a str,
    /// `iDate`, as a `vec4f`.
    pub date: &'a str,
    /// The text to put before the `var<uniform>` that holds the shader's own uniforms, such as its
    /// `@binding`.
    pub uniform_attributes: &'a str,
    /// The name of a function of the host's, with no parameters, for the entry point to call first.
    pub prologue: Option<&'a str>,
    /// The names that the host declares at module scope, which the output will avoid. Those that start with
    /// `glsl_` and do not end in `_` and a number are always avoided.
    pub reserved_names: &'a [&'a str],
}

/// The settings of one shader.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The kind of shader.
    pub entry: Entry,
    /// What is bound to each channel. One that is `None` reads as opaque black, and needs no declarations.
    pub channels: [Option<Channel>; CHANNELS],
    /// The name of the sampler that reads each channel, for those that are bound by name. The shader need not declare
    /// such a sampler.
    pub sampler_names: [Option<String>; CHANNELS],
    /// The [name](crate::Dialect::name) of the shader's dialect. With none, that of an image is told from its text.
    pub dialect: Option<&'static str>,
    /// Which of the shader's `out`s is drawn, counted from 0 in the order of their declarations. With none, it may have
    /// only one.
    pub output: Option<usize>,
    /// Uniforms that the host sets. They stay the shader's own, even if a dialect has inputs with those names.
    pub set_uniforms: Vec<String>,
    /// The texts of an image's vertex shader, if it has one. The WGSL then has the entry point `vs`, which is to be run on
    /// a triangle strip of four vertices.
    pub vertex: Vec<Text>,
    /// Which of the shader's passes this is, for a dialect that has them.
    pub pass_index: Option<u32>,
    /// The width and the height of a bottom-up image that uses only the first rows and columns of its render target.
    pub region: Option<[Formula; 2]>,
    /// The same, for the picture on each channel. It is read with its edges clamped, and with no mip levels.
    pub channel_regions: [Option<[Formula; 2]>; CHANNELS],
    /// WGSL for the `$WIDTH` and `$HEIGHT` of those formulas, as a `vec2f`.
    pub canvas_size: &'static str,
}

impl Options {
    /// WGSL for the size of the picture on a channel, as a vector of `u32`.
    pub(crate) fn channel_size(&self, index: usize) -> String {
        let [texture, _] = channel_names(index);
        match self.channel_regions[index] {
            Some(_) => format!("vec2u(glsl_region{index}())"),
            None => format!("textureDimensions({texture})"),
        }
    }

    /// The channel that is bound to the sampler called `name`.
    pub(crate) fn channel_named(&self, name: &str) -> Option<usize> {
        self.sampler_names.iter().position(|bound| bound.as_deref() == Some(name))
    }
}

/// The kind of a shader, which decides its main function and the WGSL entry point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Entry {
    /// An image, from `mainImage` or `main`, written top row first. The WGSL has the fragment entry point
    /// `fs`.
    #[default]
    Image,
    /// The same, written bottom row first, as OpenGL stores it.
    BottomUpImage,
    /// A face of a cube map, from `mainCubemap`. `fs` takes the direction at location 0.
    Cubemap,
    /// Sound, from `mainSound`. The WGSL has `fn sound(sample: u32, time: f32) -> vec2f`, which any stage
    /// may call, but only once in an invocation.
    Sound,
}

impl Entry {
    /// The name and the prototype of the function that Shadertoy calls.
    pub(crate) fn main_function(self) -> (&'static str, &'static str) {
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
