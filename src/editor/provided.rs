//! The names that a shader may use without declaring them: its language's, the library's, and a pass's.

use pngine_glsl::host::words;

use super::document::{Document, Named};
use super::shader::{Language, Shader};
use super::{Kind, built_ins};
use crate::compile::{ALL_FRAME_SOURCES, CAMERA_MEMBERS};
use crate::program::Source;
use crate::wgsl;

/// The forms that a pass can read by name.
const READABLE: [&str; 9] =
    ["input", "piece", "pass", "texture", "texture-view", "sampler", "image-bitmap", "camera", "audio"];

const WGSL_KEYWORDS: &str = "alias break case const const_assert continue continuing default diagnostic discard else \
    enable false fn for if let loop override requires return struct switch true var while";

/// A name, as completion offers it and a hover explains it.
pub struct Provided {
    pub name: String,
    pub kind: Kind,
    /// Its declaration, or failing that what sort of thing it is.
    pub detail: String,
    pub meaning: String,
}

impl Provided {
    fn plain(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, detail: String::new(), meaning: String::new() }
    }
}

/// How WGSL spells the name of a form.
pub fn in_wgsl(name: &str) -> String {
    name.replace('-', "_")
}

/// Whether the shader's code can name the forms of its document.
pub fn sees_forms(shader: &Shader) -> bool {
    shader.head == "pass" && shader.language == Language::Wgsl
}

pub fn readable_forms(document: &Document) -> impl Iterator<Item = &Named> {
    document.named.iter().filter(|form| READABLE.contains(&form.head))
}

/// The words of the language itself.
pub fn language(language: Language) -> Vec<Provided> {
    let keyword = |word| Provided::plain(word, Kind::Keyword);
    match language {
        Language::Wgsl => {
            let own = wgsl::predeclared().map(|name| {
                let kind = wgsl_kind(&name);
                Provided::plain(name, kind)
            });
            let library = wgsl::built_ins().map(|built_in| Provided {
                name: built_in.name.into(),
                kind: if built_in.signature.starts_with("fn") { Kind::Function } else { Kind::Constant },
                detail: built_in.signature.into(),
                meaning: built_in.description,
            });
            library.chain(WGSL_KEYWORDS.split_whitespace().map(keyword)).chain(own).collect()
        }
        Language::Glsl => {
            let inputs = words::input_names().map(|(name, declaration)| Provided {
                meaning: built_ins::glsl_input(&name).unwrap_or_default().into(),
                name,
                kind: Kind::Variable,
                detail: declaration,
            });
            let types = words::type_names().map(|name| Provided::plain(name, Kind::Type));
            let functions = words::builtin_names().map(|name| Provided::plain(name, Kind::Function));
            words::keywords().map(keyword).chain(types).chain(functions).chain(inputs).collect()
        }
    }
}

/// naga lists WGSL's types, functions and enumerants together. Their spelling tells them apart.
fn wgsl_kind(name: &str) -> Kind {
    let stem = name.split(|c: char| c.is_ascii_digit() || c == '_').next().unwrap_or(name);
    match stem {
        "vec" | "mat" | "f" | "i" | "u" | "bool" | "array" | "atomic" | "ptr" | "sampler" | "texture" => {
            Kind::Type
        }
        "function" | "private" | "workgroup" | "uniform" | "storage" | "read" | "write" => Kind::Member,
        "r" | "rg" | "rgb" | "rgba" | "bgra" => Kind::Member,
        _ => Kind::Function,
    }
}

/// What a pass adds to its language.
pub fn in_pass(document: &Document, shader: &Shader) -> Vec<Provided> {
    if !sees_forms(shader) {
        return Vec::new();
    }
    let mut provided = Vec::new();
    for (written, meaning) in built_ins::IN_PASS {
        let (name, kind) = match written.split_once('(') {
            Some((name, _)) => (name, Kind::Function),
            None => (written, Kind::Variable),
        };
        provided.push(Provided { name: name.into(), kind, detail: written.into(), meaning: meaning.into() });
    }
    let keys = crate::compile::key_constants();
    provided.extend(keys.map(|(name, code)| Provided {
        detail: format!("const {name} = {code}"),
        ..Provided::plain(name, Kind::Constant)
    }));
    for form in readable_forms(document) {
        let offer = |name: String, detail: String| Provided { detail, ..Provided::plain(name, Kind::Name) };
        if form.head != "pass" || form.form.start < shader.form.start {
            provided.push(offer(in_wgsl(&form.name), form.head.into()));
        }
        if form.head == "pass" && form.has_feedback {
            provided.push(offer(format!("prev_{}", in_wgsl(&form.name)), "the pass's last picture".into()));
        }
    }
    provided
}

/// The members of a variable that a pass provides.
pub fn members(document: &Document, variable: &str) -> Vec<Provided> {
    let member = |name: &str, ty: &str, meaning: String| Provided {
        name: name.into(),
        kind: Kind::Field,
        detail: format!("{variable}.{name}: {ty}"),
        meaning,
    };
    let input_fields = |source: Source| {
        let fields = source.input().into_iter().flat_map(|input| input.fields);
        let public = fields.filter(|field| !field.name.starts_with('_'));
        public.map(|field| member(field.name, field.ty, field.doc.summary().unwrap_or_default())).collect()
    };
    let uniform = |form: &Named| Provided {
        detail: "uniform".into(),
        ..Provided::plain(in_wgsl(&form.name), Kind::Field)
    };
    let is_camera = |form: &Named| form.head == "camera" && in_wgsl(&form.name) == variable;
    match variable {
        "pngine" => ALL_FRAME_SOURCES.iter().copied().flat_map(input_fields).collect(),
        "pointer" => input_fields(Source::Pointer),
        "params" => document.settings.iter().map(uniform).collect(),
        _ if document.named.iter().any(is_camera) => {
            CAMERA_MEMBERS.map(|(name, ty, meaning)| member(name, ty, meaning.into())).into()
        }
        _ => Vec::new(),
    }
}
