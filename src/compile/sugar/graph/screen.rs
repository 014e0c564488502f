//! Draws that cover their target with one triangle, and the WGSL that they need.

use super::model::{Picture, Size};
use super::named::Shape;
use crate::compile::messages::formats::texture_class;
use crate::compile::sugar::expansion::Expansion;
use crate::diagnostic::Span;
use crate::program::schema::Choice;
use crate::program::{Surface, TextureFormat};
use crate::sjon::build::{Form, Text, form};
use crate::wgsl::Class;

/// It is spelled as the format's dictionary spells it, so that it packs to a few bytes.
const FLAT_VERTEX: &str = "
@vertex fn vs(@builtin(vertex_index)e:u32)->@builtin(position)vec4f{\
var t=array(vec2f(-1,-1),vec2f(3,-1),vec2f(-1,3));return vec4f(t[e],0,1);}
";

/// The instance is the face. The directions are those by which WebGPU picks a texel of a cube.
const CUBE_VERTEX: &str = "
struct PngineFace { @builtin(position) position: vec4f, @location(0) direction: vec3f }

@vertex fn vs(@builtin(vertex_index) i: u32, @builtin(instance_index) face: u32) -> PngineFace {
  let x = f32(i & 1) * 4 - 1;
  let y = f32(i >> 1) * 4 - 1;
  var directions = array(
    vec3f(1, y, -x), vec3f(-1, y, x), vec3f(x, 1, -y), vec3f(x, -1, y), vec3f(x, y, 1), vec3f(-x, y, -1));
  return PngineFace(vec4f(x, y, 0, 1), directions[face]);
}
";

const STRETCH_VERTEX: &str = "
struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex fn vs(@builtin(vertex_index) i: u32) -> Corner {
  let uv = vec2f(f32(i & 1), f32(i >> 1)) * 2;
  return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}
";

/// The entry point `vs` of a fragment pass.
pub fn vertex_stage(is_cube: bool) -> &'static str {
    if is_cube { CUBE_VERTEX } else { FLAT_VERTEX }
}

/// A shader that shows a picture on the whole canvas. The picture is at binding 0.
pub struct Blit {
    pub code: String,
    /// Whether it needs a sampler at binding 1.
    pub is_filtered: bool,
}

impl Blit {
    pub fn new(picture: Picture, size: Size, is_smooth: bool) -> Self {
        let class = texture_class(picture.format);
        let is_float = class == Some(Class::Float);
        let is_filtered = size != Size::CANVAS && is_smooth && is_float;
        let mut variables =
            format!("@group(0) @binding(0) var screen: {};", Shape { class, ..Shape::FLAT }.wgsl());
        let (input, texel, vertex) = if size == Size::CANVAS {
            ("@builtin(position) at: vec4f", "textureLoad(screen, vec2u(at.xy), 0)", FLAT_VERTEX)
        } else if is_filtered {
            variables += "\n@group(0) @binding(1) var samp: sampler;";
            ("@location(0) uv: vec2f", "textureSample(screen, samp, uv)", STRETCH_VERTEX)
        } else {
            let texel = "textureLoad(screen, vec2u(uv * vec2f(textureDimensions(screen))), 0)";
            ("@location(0) uv: vec2f", texel, STRETCH_VERTEX)
        };
        let colour = if is_float { texel.into() } else { format!("vec4f({texel})") };
        let fragment = format!("@fragment fn fs({input}) -> @location(0) vec4f {{\n  return {colour};\n}}");
        Self { code: format!("\n{variables}\n\n{fragment}\n{vertex}"), is_filtered }
    }
}

const SHOW: &str = "
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

@fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
  let colour = textureSample(picture, samp, uv);
  return vec4f(colour.rgb * colour.a, colour.a);
}
";

/// Makes a step that stretches a texture with straight alpha over the canvas, and returns its name.
pub fn show(texture: &str, origin: Span, out: &mut Expansion) -> String {
    let [step, module, pipe, sampler, group] =
        ["", "_shader", "_pipe", "_samp", "_bg"].map(|it| format!("__show{it}"));
    let entry = |binding: u32| form("entry").key("binding", binding);
    let entries = [entry(0).key("texture", texture), entry(1).key("sampler", &sampler)];
    let draw = Draw { pipeline: &pipe, group: Some(&group), unwritten: Unwritten::None };
    let forms = [
        form("shader-module").key("name", &module).key("code", Text([SHOW, STRETCH_VERTEX].concat())),
        pipeline(&pipe, &module, "fs", TextureFormat::Canvas),
        form("sampler").key("name", &sampler).key("mag-filter", "linear").key("min-filter", "linear"),
        form("bind-group").key("name", &group).key("layout", &pipe).children(entries),
        draw.pass(&step, Surface::Canvas.word(), None),
    ];
    forms.into_iter().for_each(|form| out.add(origin, form));
    step
}

/// A pipeline that runs `vs` and the fragment entry point `entry` of a module.
pub fn pipeline(name: &str, module: &str, entry: &str, format: TextureFormat) -> Form {
    pipeline_to(name, module, entry, target(format, false))
}

/// What a pipeline draws to. If it `premultiplies`, each colour is multiplied by its alpha as it is stored.
pub fn target(format: TextureFormat, premultiplies: bool) -> Form {
    let blend = form("blend").child(form("color").key("src-factor", "src-alpha")).child(form("alpha"));
    form("target").key("format", format.word()).children(premultiplies.then_some(blend))
}

/// As [`pipeline`], for any [`target`].
pub fn pipeline_to(name: &str, module: &str, entry: &str, target: Form) -> Form {
    form("render-pipeline")
        .key("name", name)
        .key("layout", "auto")
        .child(form("vertex").key("module", module).key("entry", "vs"))
        .child(form("fragment").key("module", module).key("entry", entry).child(target))
}

/// A render pass that only fills `view` with zeros.
pub fn clear(name: &str, view: &str) -> Form {
    let attachment =
        form("color-attachment").key("view", view).key("load-op", "clear").key("store-op", "store");
    form("render-pass").key("name", name).child(attachment)
}

/// One draw of such a pipeline.
pub struct Draw<'d> {
    pub pipeline: &'d str,
    pub group: Option<&'d str>,
    pub unwritten: Unwritten,
}

/// What becomes of the pixels that a shader discards.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unwritten {
    /// It discards none, or they are zeros.
    None,
    Black,
    /// They keep what the texture held, as in OpenGL.
    Kept,
}

impl Draw<'_> {
    /// A render pass that covers `view`, which may be a `face` of a cube.
    pub fn pass(&self, name: &str, view: &str, face: Option<u32>) -> Form {
        self.pass_with(name, view, form("draw").key("vertex-count", 3).maybe("first-instance", face))
    }

    /// A render pass that draws a strip of two triangles.
    pub fn strip(&self, name: &str, view: &str) -> Form {
        self.pass_with(name, view, form("draw").key("vertex-count", 4))
    }

    fn pass_with(&self, name: &str, view: &str, draw: Form) -> Form {
        let attachment = form("color-attachment")
            .key("view", view)
            .key("load-op", if self.unwritten == Unwritten::Kept { "load" } else { "clear" })
            .key("store-op", "store")
            .maybe("clear-value", (self.unwritten == Unwritten::Black).then_some([0, 0, 0, 1]));
        form("render-pass")
            .key("name", name)
            .key("pipeline", self.pipeline)
            .key("bind-groups", Vec::from_iter(self.group))
            .child(attachment)
            .child(draw)
    }
}
