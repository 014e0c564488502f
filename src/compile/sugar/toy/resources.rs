//! Makes the buffers, textures and samplers of a toy, each when an entry point first needs it.

use super::Toy;
use crate::compile::read::Reader;
use crate::compile::sugar::expansion::{Expansion, uniform_buffer};
use crate::compile::sugar::graph::{self, ImageTexture};
use crate::compile::surface::ColorSpaceConversion;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::formats::Format;
use crate::program::{Source, TextureFormat};
use crate::sjon::build::{Form, form};
use crate::toy::Settings;
use crate::wgsl::{Resource, Variable};

/// The buffers that the setup pass fills.
pub const TIME: &str = "__toy_time";
pub const SIZE: &str = "__toy_size";
pub const MOUSE: &str = "__toy_mouse";
/// The buffer in which a sequence counts its runs.
pub const DISPATCH: &str = "__toy_dispatch";

/// Makes a bind group's entry refer to a resource: its key, and the resource's name.
pub type Bound = (&'static str, String);

pub struct Resources<'r, 'a> {
    toy: &'r Toy<'r>,
    reader: &'r mut Reader<'a>,
    pub out: &'r mut Expansion,
    /// The steps that zero the storage and the textures so far.
    pub erasing: Vec<String>,
}

impl<'r, 'a> Resources<'r, 'a> {
    pub fn new(toy: &'r Toy<'r>, reader: &'r mut Reader<'a>, out: &'r mut Expansion) -> Self {
        Self { toy, reader, out, erasing: Vec::new() }
    }

    pub fn add(&mut self, form: Form) {
        self.out.add(self.toy.at.span(), form);
    }

    /// The resource for a variable of the shader.
    pub fn bind(&mut self, variable: &Variable) -> Result<Bound, Diagnostic> {
        let origin = self.toy.at.span();
        let span = self.toy.analysis.code.locate(&self.reader.assets.sources, variable.span);
        if variable.group == 0 && variable.binding < 2 && storage_size(variable, 0).is_some() {
            return Ok(("buffer", self.storage(variable.binding)));
        }
        // Only the prelude's variables lie outside the author's text.
        if span != origin {
            let error = Diagnostic::error(span, format!("there is nothing to bind to `{}`", variable.name));
            return Err(error.code(ErrorCode::Binding).hint("declare a buffer with `#storage NAME TYPE`"));
        }
        let layer = |index: u32| index.min(self.toy.completion.layers - 1);
        Ok(match (variable.name.as_str(), &variable.resource) {
            ("time", _) => ("buffer", TIME.into()),
            ("toy_size", _) => ("buffer", SIZE.into()),
            ("mouse", _) => ("buffer", MOUSE.into()),
            ("_keyboard", _) => ("buffer", self.out.input(origin, Source::Keyboard)),
            (name, &Resource::Buffer { min_size, .. }) => {
                let name = if name == "dispatch" { DISPATCH } else { "__toy_custom" };
                ("buffer", self.once(name, |name| uniform_buffer(name, min_size)))
            }
            (name, Resource::Sampler { .. }) => self.sampler(name),
            ("screen", _) => self.screen(),
            ("pass_out", _) => self.pass_out(),
            ("pass_in", _) => self.layer(0),
            ("toy_layer1", _) => self.layer(layer(1)),
            ("toy_layer2", _) => self.layer(layer(2)),
            ("toy_layer3", _) => self.layer(layer(3)),
            (channel, _) => ("texture", self.channel(channel)?),
        })
    }

    /// Adds the form of that name unless it exists, and returns the name.
    fn once(&mut self, name: &str, make: impl FnOnce(&str) -> Form) -> String {
        if self.out.claim(name) {
            self.add(make(name));
        }
        name.into()
    }

    fn storage(&mut self, binding: u32) -> String {
        let name = format!("__toy_storage{binding}");
        if self.out.claim(&name) {
            let variables = self.toy.analysis.module.variables.iter();
            let sharing = variables.filter(|variable| (variable.group, variable.binding) == (0, binding));
            let size =
                sharing.filter_map(|variable| storage_size(variable, self.toy.form.storage_size)).max();
            self.add(
                form("buffer")
                    .key("name", &name)
                    .maybe("size", size)
                    .key("usage", ["storage", "copy-src", "copy-dst"]),
            );
            let erase = format!("{name}_erase");
            self.add(form("queue").key("name", &erase).child(form("clear-buffer").key("buffer", &name)));
            self.erasing.push(erase);
        }
        name
    }

    /// One of the prelude's samplers, whose name says what it does.
    pub fn sampler(&mut self, name: &str) -> Bound {
        let filter = if name.starts_with("nearest") { "nearest" } else { "linear" };
        let make = |own: &str| {
            let sampler =
                form("sampler").key("name", own).key("mag-filter", filter).key("min-filter", filter);
            let sampler = sampler.maybe("mipmap-filter", name.starts_with("trilinear").then_some("linear"));
            sampler.maybe("address-mode", name.ends_with("repeat").then_some("repeat"))
        };
        ("sampler", self.once(&format!("__toy_{name}"), make))
    }

    pub fn screen(&mut self) -> Bound {
        ("texture", self.canvas_texture("__toy_screen", "rgba16float", 1))
    }

    /// The texture whose quarters are the layers, or that is the only one.
    pub fn pass_out(&mut self) -> Bound {
        self.layered("__toy_pass_out", self.toy.completion.layers.min(2))
    }

    /// The texture that holds one layer of `pass_in`.
    pub fn layer(&mut self, index: u32) -> Bound {
        self.layered(&format!("__toy_layer{index}"), 1)
    }

    pub fn pass_format(&self) -> &'static str {
        Settings { float32: self.toy.form.float32, sliders: &[] }.pass_format()
    }

    fn layered(&mut self, name: &str, scale: u32) -> Bound {
        let texture = self.canvas_texture(name, self.pass_format(), scale);
        let view = |own: &str| {
            form("texture-view").key("name", own).key("texture", texture).key("dimension", "2d-array")
        };
        ("texture-view", self.once(&format!("{name}_array"), view))
    }

    fn canvas_texture(&mut self, name: &str, format: &str, scale: u32) -> String {
        if self.out.claim(name) {
            let texture = form("texture").key("name", name).key("size", "canvas").key("scale", scale);
            let usage = ["texture-binding", "storage-binding", "render-attachment"];
            self.add(texture.key("format", format).key("usage", usage));
            let erase = format!("{name}_erase");
            self.add(graph::clear(&erase, name));
            self.erasing.push(erase);
        }
        name.into()
    }

    /// The texture of `channel0` or `channel1`, which is also the key that names its file.
    fn channel(&mut self, key: &str) -> Result<String, Diagnostic> {
        let file = self.toy.at.value(key);
        let Some(path) = file.0.string() else {
            // A texture that has only a red channel starts as opaque black.
            return Ok(self.once("__toy_blank", |name| {
                let texture =
                    form("texture").key("name", name).key("size", [128, 128]).key("format", "r8unorm");
                texture.key("mipmaps", true).key("usage", ["texture-binding", "copy-dst"])
            }));
        };
        let name = format!("__toy_{key}");
        if self.out.claim(&name) {
            let is_linear =
                Format::of(&self.reader.assets.read(path, file.span())?) == Some(Format::RADIANCE);
            let format = if is_linear { TextureFormat::Rgba16Float } else { TextureFormat::Rgba8UnormSrgb };
            let texture = ImageTexture { name: name.clone(), origin: file.span(), mipmaps: true };
            texture.of_files(&[file], ColorSpaceConversion::None, format, self.reader, self.out)?;
        }
        Ok(name)
    }
}

/// The bytes that a variable needs, if it is in storage. One that ends in an array with no length gets `open_ended`.
fn storage_size(variable: &Variable, open_ended: u32) -> Option<u32> {
    let Resource::Buffer { storage: true, min_size, tail, .. } = variable.resource else { return None };
    min_size.max(if tail.is_some() { open_ended } else { 0 }).checked_next_multiple_of(4)
}
