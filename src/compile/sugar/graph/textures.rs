//! Makes the textures that only channels read: those from files, the keyboard, and stand-ins.

use super::named::{Named, Resource, Shape};
use super::screen::{self, Draw, Unwritten};
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::sugar::expansion::Expansion;
use crate::compile::surface::ColorSpaceConversion;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::images::{Volume, image_size};
use crate::program::schema::Choice;
use crate::program::{Source, TextureFormat, ViewDimension};
use crate::sjon::Node;
use crate::sjon::build::{Form, Spell, Text, form};

/// Draws a texel for each key: down in row 0, pressed in row 1 and toggled in row 2.
const KEYBOARD: &str = "
@group(0) @binding(0) var<uniform> keys: array<vec4u, 6>;

@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let bit = u32(at.y) * 256 + u32(at.x);
  return vec4f(f32(extractBits(keys[bit / 128][bit / 32 % 4], bit % 32, 1)));
}
";

/// A texture that is to be made from files.
pub struct Texture {
    pub name: String,
    pub origin: Span,
    pub mipmaps: bool,
}

impl Texture {
    /// From one image file, or from six as a cube.
    pub fn of_files(
        self,
        paths: &[Place<'_>],
        conversion: ColorSpaceConversion,
        format: TextureFormat,
        reader: &mut Reader<'_>,
        out: &mut Expansion,
    ) -> Result<Named, Diagnostic> {
        let side = (paths.len() > 1).then(|| cube_side(paths, reader)).transpose()?;
        let image = |(index, path): (usize, &Place<'_>)| {
            let [data, image] = ["file", "image"].map(|part| format!("{}_{part}{index}", self.name));
            let file = form("data").key("name", &data).key("file", *path);
            out.add(path.span(), file.key("color-space-conversion", conversion.word()));
            out.add(path.span(), form("image-bitmap").key("name", &image).key("data", data));
            image.spell()
        };
        let images: Vec<_> = paths.iter().enumerate().map(image).collect();
        let Some(side) = side else { return Ok(self.of_image(images[0].clone(), format, out)) };
        self.upload([side, side, 6].spell(), images, format, out);
        let name = format!("{}_cube", self.name);
        out.add(
            self.origin,
            form("texture-view").key("name", &name).key("texture", &self.name).key("dimension", "cube"),
        );
        Ok(Named { name, kind: Resource::View(self.shape(ViewDimension::Cube)) })
    }

    /// From the name of an `image-bitmap`.
    pub fn of_image(self, image: Node, format: TextureFormat, out: &mut Expansion) -> Named {
        self.upload(image.clone(), vec![image], format, out);
        self.named(ViewDimension::D2)
    }

    /// Adds the texture, with an image in each layer.
    fn upload(&self, size: Node, images: Vec<Node>, format: TextureFormat, out: &mut Expansion) {
        let texture = form("texture").key("size", size).key("format", format.word());
        let texture = texture.key("usage", ["texture-binding", "copy-dst", "render-attachment"]);
        let upload = |(layer, image): (u32, Node)| {
            form("copy-external-image-to-texture")
                .child(form("source").key("image", image))
                .child(form("destination").key("texture", &self.name).key("origin", [0, 0, layer]))
        };
        self.add(texture, (0..).zip(images).map(upload), out);
    }

    /// From a file in Shadertoy's format for volumes.
    pub fn of_volume(
        self,
        path: Place<'_>,
        reader: &mut Reader<'_>,
        out: &mut Expansion,
    ) -> Result<Named, Diagnostic> {
        let file = reader.assets.read(path.0.string().unwrap_or_default(), path.span())?;
        let refuse = |problem: &str| {
            path.error(format!("this volume cannot be read: {problem}")).code(ErrorCode::File)
        };
        let volume = Volume::parse(&file).map_err(refuse)?;
        let format =
            volume.format().ok_or_else(|| refuse("it has 3 channels, and a texture has 1, 2 or 4"))?;
        let data = format!("{}_file", self.name);
        out.add(self.origin, form("data").key("name", &data).key("file", path));
        let texture =
            form("texture").key("size", volume.size).key("dimension", "3d").key("format", format.word());
        let write = form("write-texture").key("texture", &self.name).key("data", data);
        self.add(
            texture.key("usage", ["texture-binding", "copy-dst"]),
            [write.key("offset", Volume::HEADER_BYTES as u32)],
            out,
        );
        Ok(self.named(ViewDimension::D3))
    }

    /// Adds the texture, and the actions that fill its first level.
    fn add(&self, texture: Form, actions: impl IntoIterator<Item = Form>, out: &mut Expansion) {
        out.add(self.origin, texture.key("name", &self.name).key("mipmaps", self.mipmaps));
        let mipmaps = self.mipmaps.then(|| form("generate-mipmaps").key("texture", &self.name));
        actions.into_iter().chain(mipmaps).for_each(|action| out.write_each_draw(self.origin, action));
    }

    fn shape(&self, dimension: ViewDimension) -> Shape {
        Shape { dimension, has_levels: self.mipmaps, ..Shape::FLAT }
    }

    fn named(self, dimension: ViewDimension) -> Named {
        Named { kind: Resource::Texture(self.shape(dimension)), name: self.name }
    }
}

/// The side of the square that each of a cube's image files must be.
fn cube_side(paths: &[Place<'_>], reader: &mut Reader<'_>) -> Result<u32, Diagnostic> {
    let mut side = None;
    for path in paths {
        let file = reader.assets.read(path.0.string().unwrap_or_default(), path.span())?;
        let size = image_size(&file).map_err(|problem| path.error(problem).code(ErrorCode::File))?;
        let side = *side.get_or_insert(size.width);
        if [size.width, size.height] != [side; 2] {
            let message =
                format!("a cube's faces are squares of one size, so this must be {side}x{side}, not {size}");
            return Err(path.error(message).code(ErrorCode::Resource));
        }
    }
    Ok(side.unwrap_or_default())
}

/// A texture with a red channel only, which starts as opaque black. `fill` is called when it is first made.
fn red(
    name: &str,
    size: [u32; 2],
    usage: &str,
    origin: Span,
    out: &mut Expansion,
    fill: impl FnOnce(&mut Expansion),
) -> Named {
    if out.claim(name) {
        let texture = form("texture").key("name", name).key("size", size).key("format", "r8unorm");
        out.add(origin, texture.key("usage", ["texture-binding", usage]));
        fill(out);
    }
    Named { name: name.into(), kind: Resource::Texture(Shape::FLAT) }
}

/// Stands in for a video. It has a video's shape, since shaders divide by its size.
pub fn black(origin: Span, out: &mut Expansion) -> Named {
    red("__black", [640, 360], "copy-dst", origin, out, |_| {})
}

/// The texture of a sound that is silent: its spectrum is 0, and its wave is a half.
pub fn silence(origin: Span, out: &mut Expansion) -> Named {
    const WIDTH: u32 = 512;
    red("__silence", [WIDTH, 2], "copy-dst", origin, out, |out| {
        let halves = vec![u32::from_le_bytes([128; 4]); WIDTH as usize / 4];
        out.add(origin, form("data").key("name", "__silence_wave").key("uint32", halves));
        let write = form("write-texture").key("texture", "__silence").key("data", "__silence_wave");
        out.write_each_draw(origin, write.key("origin", [0, 1]));
    })
}

/// The keyboard as Shadertoy's texture, drawn at the start of each frame.
pub fn keyboard(origin: Span, out: &mut Expansion) -> Named {
    red("__keys", [256, 3], "render-attachment", origin, out, |out| {
        let [module, pipeline, group, pass] = ["__keys_shader", "__keys_pipe", "__keys_bg", "__keys_draw"];
        let code = [KEYBOARD, screen::vertex_stage(false)].concat();
        let entry = form("entry").key("binding", 0).key("buffer", out.input(origin, Source::Keyboard));
        out.add(origin, form("shader-module").key("name", module).key("code", Text(code)));
        out.add(origin, screen::pipeline(pipeline, module, "fs", TextureFormat::R8Unorm));
        out.add(origin, form("bind-group").key("name", group).key("layout", pipeline).child(entry));
        out.add(
            origin,
            Draw { pipeline, group: Some(group), unwritten: Unwritten::None }.pass(pass, "__keys", None),
        );
        out.before_each_frame(pass);
    })
}
