//! Adds controls, images, sounds, layers and shared code to a document, and says how its shader then reads them.

use std::collections::HashSet;
use std::path::Path;

use pngine_wgsl::syntax::{Attribute, Item, Tree};

use super::forms::{appended, is_called, parse, printed};
use super::{EditError, Media};
use crate::compile::{bare_document, unroll};
use crate::files::Files;
use crate::program::{Program, Widget};
use crate::sjon::build::{Text, form};
use crate::sjon::{self, Form, Kind, Node, quote, widen};
use crate::source::paths_in;
use crate::wgsl::is_identifier;
use crate::workers;

/// An added file gets one of the four channels that Shadertoy has, `iChannel0` to `iChannel3`.
const CHANNELS: u32 = 4;

/// A document with something added.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Addition {
    /// The whole of its new text.
    pub document: String,
    /// Tells the author how to use what was added. Backticks mark code, which compiles as it is written.
    pub advice: String,
}

/// The document that the bare shader at `path` stands for, or `None` if that is not the name of a shader.
pub fn document_for(path: &str) -> Option<String> {
    bare_document(path).map(|graph| sjon::print(&[graph]))
}

/// The paths that `document` names, whether or not it compiles.
pub fn paths(document: &str) -> Vec<String> {
    workers::deep(|| {
        let forms = unroll(&sjon::parse(document).nodes);
        forms.iter().flat_map(paths_in).filter_map(Node::string).map(String::from).collect()
    })
}

/// Adds a control called `name`: a colour picker for [`Widget::Color`], and otherwise a slider. If `program`, which is
/// what the document compiles to, has such a uniform already, the control starts at its value, and is a slider if
/// that is no colour.
pub fn add_control(
    document: &str,
    program: Option<&Program>,
    name: &str,
    widget: Widget,
) -> Result<Addition, EditError> {
    if !is_identifier(name) || !name.is_ascii() || !sjon::is_symbol(name) {
        return Err(EditError::Name(name.into()));
    }
    let is_color = widget == Widget::Color;
    let declared = program.and_then(|program| Some((program.forms().find_uniform(name)?, program.forms())));
    let value = match &declared {
        Some((uniform, forms)) => match forms.settings.iter().rfind(|setting| setting.name == name) {
            Some(setting) => setting.value.clone(),
            None => vec![0.0; uniform.width as usize],
        },
        None if is_color => vec![1.0, 0.5, 0.2],
        None => vec![0.5],
    };
    let low = value.iter().fold(0.0_f64, |low, number| (2.0 * number).floor().min(low));
    let high = value.iter().fold(1.0_f64, |high, number| (2.0 * number).ceil().max(high));
    let is_color =
        is_color && matches!(value.len(), 3 | 4) && value.iter().all(|it| (0.0..=1.0).contains(it));
    let numbers: Vec<_> = value.iter().copied().map(shortest).collect();
    let uniform = form("uniform").key("name", name).key("value", numbers);
    let uniform = if is_color { uniform.key("widget", "color") } else { uniform.key("range", [low, high]) };

    workers::deep(|| {
        let forms = parse(document)?;
        if unroll(&forms).iter().any(|node| is_called(node, "uniform", name)) {
            return Err(EditError::Taken(name.into()));
        }
        let advice = match passes(&forms).last() {
            _ if declared.is_some() => "The shader reads it already.".into(),
            Some(pass) if pass.is_glsl() => {
                let ty = if is_color { "vec3" } else { "float" };
                format!("It appears once the shader declares `uniform {ty} {name};` and reads that.")
            }
            Some(_) => format!("It appears once a pass reads `params.{name}`."),
            None => "It appears once a shader reads a `var<uniform>` of that name.".into(),
        };
        Ok(Addition { document: appended(document, vec![uniform]), advice })
    })
}

/// Declares the image or the sound at `path`, under a name made from that. If the last pass is GLSL, it also gets a
/// channel. `files` are those that the document names.
pub fn add_media(document: &str, files: &dyn Files, path: &str, media: Media) -> Addition {
    add_texture(document, files, path, if media == Media::Image { Content::Image } else { Content::Sound })
}

/// As [`add_media`], for a packed PNG or a document that is to play as a layer.
pub fn add_layer(document: &str, files: &dyn Files, path: &str) -> Addition {
    add_texture(document, files, path, Content::Layer)
}

/// What a file is to the shader that reads it as a texture.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Image,
    Sound,
    Layer,
}

fn add_texture(document: &str, files: &dyn Files, path: &str, content: Content) -> Addition {
    workers::deep(|| {
        let forms = parse(document).unwrap_or_default();
        let passes = passes(&forms);
        let codes: Vec<_> = passes.iter().map(|pass| pass.code(files)).collect();
        let name = free_name(path, content, codes.iter().map(String::as_str).chain([document]));
        let data = format!("{name}_file");
        let declarations = match content {
            Content::Image => vec![
                form("data").key("name", &data).key("file", Text(path)),
                form("image-bitmap").key("name", &name).key("data", &data),
            ],
            Content::Sound => vec![form("audio").key("name", &name).key("file", Text(path))],
            Content::Layer => vec![form("piece").key("name", &name).key("file", Text(path))],
        };

        let mut document = document.to_string();
        let advice = match passes.last().zip(codes.last()) {
            None => format!("The document calls it `{name}`."),
            Some((pass, code)) => {
                let reader =
                    if passes.len() == 1 { "The shader".into() } else { format!("`{}`", pass.name()) };
                match (pass.is_glsl(), pass.free_channel()) {
                    (false, _) => {
                        format!("{reader} can read it with `{}`.", wgsl_sample(&name, content, code))
                    }
                    (true, Some(index)) => {
                        let channel = form("channel").key("index", index).key("from", &name);
                        pass.insert(&mut document, &printed(vec![channel]));
                        format!("{reader} can read it with `{}`.", glsl_sample(index, content))
                    }
                    (true, None) => format!("{reader} has no free channel; give one of them `:from {name}`."),
                }
            }
        };
        Addition { document: appended(&document, declarations), advice }
    })
}

/// Puts the shader file at `path` before the code of the document's pass, if there is just one and it has that
/// language. Otherwise it is for the author to say who includes it, and the document stays as it is.
pub fn add_include(document: &str, path: &str) -> Addition {
    let is_glsl = bare_document(path).is_some_and(|graph| passes(&[graph]).iter().any(Pass::is_glsl));
    workers::deep(|| {
        let forms = parse(document).unwrap_or_default();
        let mut document = document.to_string();
        let path = quote(path);
        let advice = match &passes(&forms)[..] {
            [pass] if pass.is_glsl() == is_glsl => {
                match pass.form.value("include").filter(|list| list.vector().is_some()) {
                    Some(list) => document.insert_str(list.span.range().end - 1, &format!(" {path}")),
                    None => pass.insert(&mut document, &format!(":include [{path}]")),
                }
                "Its text goes before the shader's.".into()
            }
            _ => format!("To use it, give a pass `:include [{path}]`."),
        };
        Addition { document, advice }
    })
}

/// A shader's 0.1 is a 32-bit float, which in 64 bits would be written 0.10000000149011612.
fn shortest(number: f64) -> f64 {
    let float = number as f32;
    if number.fract() != 0.0 && f64::from(float) == number { widen(float) } else { number }
}

/// A name for the file at `path` that both SJON and WGSL can spell, and that none of `texts` uses.
fn free_name<'a>(path: &str, content: Content, texts: impl Iterator<Item = &'a str>) -> String {
    let taken: HashSet<_> =
        texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let stem = stem.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let mut words: Vec<_> =
        stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    // The last word keeps the name clear of WGSL's own, such as `texture` or `noise`.
    words.push(match content {
        Content::Image => "image",
        Content::Sound => "sound",
        Content::Layer => "layer",
    });
    let plain = words.join("_");
    let mut name = plain.clone();
    let mut number = 1;
    while taken.contains(&*name) || taken.contains(&*format!("{name}_file")) {
        number += 1;
        name = format!("{plain}{number}");
    }
    name
}

/// A `vec4f` that reads the texture `name` in the entry point of `code`.
fn wgsl_sample(name: &str, content: Content, code: &str) -> String {
    if content == Content::Sound {
        return format!("vec4f(audio_bass({name}))");
    }
    let tree = Tree::parse(code);
    let is_position = |attribute: &Attribute| {
        tree.text(attribute.name) == "builtin"
            && attribute.arguments.first().and_then(|&value| tree.name_of(value)) == Some("position")
    };
    let parameters = tree.item("fs").map_or(&[][..], Item::typed_names);
    let position = parameters.iter().find(|parameter| parameter.attributes.iter().any(is_position));
    match position.map(|parameter| tree.text(parameter.name)) {
        Some(pixel) if is_identifier(pixel) => {
            format!("textureSample({name}, samp, {pixel}.xy / vec2f(pngine.width, pngine.height))")
        }
        _ => format!("textureSampleLevel({name}, samp, vec2f(0.5, 0.5), 0)"),
    }
}

/// A `vec4` that reads that channel.
fn glsl_sample(channel: u32, content: Content) -> String {
    match content {
        Content::Image | Content::Layer => {
            format!("texture(iChannel{channel}, gl_FragCoord.xy / iResolution.xy)")
        }
        Content::Sound => format!("texture(iChannel{channel}, vec2(gl_FragCoord.x / iResolution.x, 0.25))"),
    }
}

/// A `pass` as it is written.
struct Pass<'a> {
    node: &'a Node,
    form: &'a Form,
}

/// The passes of the document's graph, except those that a `repeat` makes.
fn passes(forms: &[Node]) -> Vec<Pass<'_>> {
    let graphs = forms.iter().filter_map(Node::form).filter(|form| form.head_in("pngine") == "pass-graph");
    let children = graphs.flat_map(Form::children).filter_map(|node| Some(Pass { node, form: node.form()? }));
    children.filter(|child| child.form.head_in("pngine") == "pass").collect()
}

impl Pass<'_> {
    fn name(&self) -> &str {
        self.form.value("name").and_then(Node::symbol).unwrap_or_default()
    }

    fn is_glsl(&self) -> bool {
        self.form.pair("glsl").or(self.form.pair("glsl-file")).is_some()
    }

    /// Its own code, or nothing if that cannot be read.
    fn code(&self, files: &dyn Files) -> String {
        let string = |keys: [&str; 2]| keys.into_iter().find_map(|key| self.form.value(key)?.string());
        match string(["code-file", "glsl-file"]) {
            Some(path) => String::from_utf8_lossy(&files.read(path).unwrap_or_default()).into(),
            None => string(["code", "glsl"]).unwrap_or_default().into(),
        }
    }

    fn free_channel(&self) -> Option<u32> {
        let indices = self.form.children().filter_map(|child| child.form()?.value("index"));
        let taken: Vec<_> = indices.map(|index| &index.kind).collect();
        (0..CHANNELS).find(|index| !taken.contains(&&Kind::Number((*index).into())))
    }

    /// Writes `text` on a new line before its closing bracket in `document`.
    fn insert(&self, document: &mut String, text: &str) {
        document.insert_str(self.node.span.range().end - 1, &format!("\n    {text}"));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// Shaders in which `COLOR` stands for a colour, by their names.
    const SHADERS: [(&str, &str); 5] = [
        ("a.wgsl", "@fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f { return COLOR; }"),
        (
            "b.wgsl",
            "@fragment fn fs() -> @location(0) vec4f { return COLOR + textureLoad(prev_main, vec2(0), 0); }",
        ),
        ("c.wgsl", "@compute @workgroup_size(1) fn main() { textureStore(screen, vec2(0), COLOR); }"),
        ("d.glsl", "void mainImage(out vec4 c, vec2 p) { c = COLOR; }"),
        ("e.frag", "void main() { gl_FragColor = COLOR; }"),
    ];

    fn compile(document: &str, files: &HashMap<String, Vec<u8>>) -> Program {
        let compiled = crate::compile("piece.sjon", document.as_bytes(), files, &Default::default());
        compiled.unwrap_or_else(|report| panic!("{document}\n{report}")).program
    }

    fn code_in(advice: &str) -> &str {
        advice.split('`').nth(1).unwrap()
    }

    #[test]
    fn the_advice_for_an_image_or_a_sound_compiles_in_each_kind_of_shader() {
        let image = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/forest.png")).unwrap();
        let sound = b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x44\xAC\0\0\x88\x58\x01\0\x02\0\x10\0data\x04\0\0\0\0\0\0\0";
        for (path, bytes) in [("2 Café \"x\".png", image), ("7.wav", sound.to_vec())] {
            for (name, code) in SHADERS {
                let mut files = HashMap::from([(name.into(), code.into()), (path.into(), bytes.clone())]);
                let media = Media::of(path, &bytes).unwrap();
                let first = add_media(&document_for(name).unwrap(), &files, path, media);
                let second = add_media(&first.document, &files, path, media);
                assert_ne!(first.advice, second.advice);
                let color = format!("{} * {}", code_in(&first.advice), code_in(&second.advice));
                files.insert(name.into(), code.replace("COLOR", &color).into());
                compile(&second.document, &files);
            }
        }
    }

    #[test]
    fn so_does_the_advice_for_a_layer() {
        for (name, code) in SHADERS {
            let inner = SHADERS[0].1.replace("COLOR", "p");
            let mut files = HashMap::from([(name.into(), code.into()), ("in.wgsl".into(), inner.into())]);
            let added = add_layer(&document_for(name).unwrap(), &files, "in.wgsl");
            files.insert(name.into(), code.replace("COLOR", code_in(&added.advice)).into());
            assert_eq!(compile(&added.document, &files).forms().layers.len(), 1);
        }
    }

    #[test]
    fn a_control_takes_over_a_glsl_uniform_with_its_value() {
        let code = "uniform float speed = 3.0; void mainImage(out vec4 c, vec2 p) { c = vec4(speed); }";
        let document = document_for("a.glsl").unwrap();
        let files = [("a.glsl".into(), code.into())].into();
        let added =
            add_control(&document, Some(&compile(&document, &files)), "speed", Widget::Slider).unwrap();
        let [control] = &compile(&added.document, &files).controls()[..] else { panic!("{added:?}") };
        assert_eq!((&control.value[..], control.range), (&[3.0][..], [0.0, 6.0]));

        let refusal = |name| add_control(&added.document, None, name, Widget::Color).unwrap_err();
        assert_eq!(refusal("speed"), EditError::Taken("speed".into()));
        assert_eq!(refusal("a) (b"), EditError::Name("a) (b".into()));
    }

    #[test]
    fn files_are_included_in_order_by_a_pass_of_their_language() {
        let mut document = document_for("a.wgsl").unwrap();
        for path in ["one.wgsl", "other.glsl", "two.wgsl"] {
            document = add_include(&document, path).document;
        }
        assert_eq!(paths(&document), ["a.wgsl", "one.wgsl", "two.wgsl"]);
    }
}
