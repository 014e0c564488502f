//! Makes a document of a transition from the gl-transitions collection: GLSL that defines `vec4 transition(vec2 uv)`.

mod defaults;
mod uniforms;

use std::collections::HashSet;

use pngine_glsl::CHANNELS;
use pngine_glsl::host::closest;

use self::uniforms::Uniform;
use super::builder::Builder;
use super::glsl_file::{GlslFile, add_transparent_canvas};
use super::importer::{Importer, Options, Work, Works};
use super::result::{ImportError, Imported};
use super::{glsl_tokens, license};
use crate::limits::{CONTROLS, TRANSITION_BYTES};
use crate::program::Meta;
use crate::sjon::build::{Form, Text, form};

pub const IMPORTER: Importer = Importer {
    noun: "transition",
    description: "a transition",
    hint: "`pngine import` writes a document of it",
    opens_directly: true,
    extensions: &[],
    recognizes,
    open,
};

/// The inputs that every transition has.
const PICTURES: [&str; 2] = ["from", "to"];
/// The uniforms that a transition is given. Older ones declare them too.
const GIVEN: [&str; 4] = ["from", "to", "progress", "ratio"];

/// Whether the file is GLSL that could not run as a bare shader, and defines `transition` or has misspelt that.
fn recognizes(name: &str, bytes: &[u8]) -> bool {
    let file = GlslFile::start(name, bytes, TRANSITION_BYTES);
    if !file.text.contains("transition") && !file.text.contains("getFromColor") {
        return false;
    }
    let words: Vec<_> = glsl_tokens::code(&file.text).collect();
    // GLSL has no strings, so a quote shows a document or a record that holds a shader.
    let is_string = words.contains(&"\"") && !words.windows(2).any(|pair| pair == ["#", "include"]);
    let defines = |ty: &str, name: &str| words.windows(3).any(|three| three == [ty, name, "("]);
    let has_main = defines("void", "main") || defines("void", "mainImage");
    let needs_host = words.contains(&"getFromColor") && !defines("vec4", "getFromColor");
    let is_misspelt =
        |three: &[&str]| matches!(three, ["vec4", name, "("] if closest(name, ["transition"]).is_some());
    let has_transition =
        defines("vec4", "transition") || needs_host && !has_main && words.windows(3).any(is_misspelt);
    has_transition && !is_string && (needs_host || !has_main)
}

fn open<'a>(name: &'a str, bytes: &'a [u8]) -> Result<Works<'a>, ImportError> {
    if bytes.len() > TRANSITION_BYTES {
        return Err(ImportError::Invalid(format!("it passes the limit of {TRANSITION_BYTES} bytes")));
    }
    Ok(vec![Box::new(Transition(GlslFile::new(name, bytes)))])
}

struct Transition<'a>(GlslFile<'a>);

impl Work for Transition<'_> {
    fn convert(&self, options: Options<'_>) -> Result<Imported, ImportError> {
        // Both branches of an `#if` may declare a name.
        let mut seen = HashSet::from(GIVEN);
        let (samplers, values): (Vec<_>, Vec<_>) = uniforms::find(&self.0.text)
            .filter(|uniform| seen.insert(uniform.name))
            .partition(|uniform| uniform.ty == "sampler2D");
        let pictures: Vec<_> =
            PICTURES.into_iter().chain(samplers.iter().map(|sampler| sampler.name)).collect();
        for (count, limit, what) in
            [(pictures.len(), CHANNELS, "pictures"), (values.len() + 1, CONTROLS, "controls")]
        {
            if count > limit {
                return Err(ImportError::Invalid(format!("it has {count} {what}, and the limit is {limit}")));
            }
        }

        let mut builder = Builder::new(options, IMPORTER.noun);
        builder.credit_by_file_name(self.credit());
        add_transparent_canvas(&mut builder);
        let inputs: Vec<_> = pictures.iter().map(|name| builder.names.unique(name)).collect();
        builder.document.extend(inputs.iter().map(|name| form("input").key("name", name)));
        builder.document.paragraph();
        builder.document.comment(
            "To play it, start at `:value [0]` and add `(key :time 2 :value [1])` inside this form.",
        );
        builder
            .document
            .add(form("uniform").key("name", "progress").key("value", [0.5]).key("range", [0, 1]));
        let controls: Vec<_> =
            values.iter().filter_map(|uniform| control(uniform, &mut builder.warnings)).collect();
        if !controls.is_empty() {
            builder.document.comment("A transition states no ranges, so those of the sliders are guesses.");
            builder.document.extend(controls);
        }

        let mut pass = form("pass")
            .key("name", builder.names.unique("main"))
            .key("dialect", "transition")
            .key("glsl-file", Text(self.0.place(options.path, "glsl", &mut builder)))
            .key("premultiply", true);
        for (sampler, input) in pictures.into_iter().zip(inputs) {
            pass = pass.new_line().child(form("channel").key("name", sampler).key("from", input));
        }
        builder.document.paragraph();
        builder.document.add(form("pass-graph").new_line().child(pass));
        builder.finish()
    }
}

impl Transition<'_> {
    /// From comments such as `// Author: Ada`.
    fn credit(&self) -> Meta {
        let field = |keys: &[&str]| {
            let mut lines =
                glsl_tokens::tokens(&self.0.text).filter_map(|token| token.comment()).flat_map(str::lines);
            lines.find_map(|line| {
                let (key, value) = line.trim_start_matches([' ', '\t', '*']).split_once(':')?;
                keys.iter()
                    .any(|known| key.trim().eq_ignore_ascii_case(known))
                    .then(|| String::from(value.trim()))
            })
        };
        Meta {
            title: self.0.stem().into(),
            author: field(&["author", "authors"]).unwrap_or_default(),
            license: field(&["license", "licence"])
                .or_else(|| license::stated_in(&self.0.text))
                .unwrap_or_default(),
            ..Meta::default()
        }
    }
}

/// The control for a uniform, unless it has a type that no control holds.
fn control(uniform: &Uniform<'_>, warnings: &mut Vec<String>) -> Option<Form> {
    let Uniform { name, ty, is_array, .. } = *uniform;
    let count = match ty.trim_start_matches(['i', 'b']) {
        _ if is_array => None,
        _ if matches!(ty, "float" | "int" | "bool") => Some(1),
        vector => vector
            .strip_prefix("vec")
            .and_then(|size| size.parse().ok())
            .filter(|size| (2..=4).contains(size)),
    };
    let Some(count) = count else {
        warnings.push(format!("the uniform `{name}` gets no control, since it is not a number or a vector"));
        return None;
    };
    let value = defaults::value(uniform, count, warnings);
    let control = form("uniform").key("name", name);
    Some(if ty.starts_with('b') {
        let control =
            control.key("value", Vec::from_iter(value.iter().map(|number| u32::from(*number != 0.0))));
        if count == 1 { control.key("widget", "toggle") } else { control.key("range", [0, 1]) }
    } else {
        let (value, least) = if ty.starts_with('i') {
            (value.into_iter().map(f64::trunc).collect(), 10.0)
        } else {
            (value, 1.0)
        };
        let range = guess_range(&value, least);
        control.key("value", value).key("range", range).key("soft", true)
    })
}

/// A range that reaches a round number, at least `least` and at least three times the default.
fn guess_range(default: &[f64], least: f64) -> [f64; 2] {
    let reach = default.iter().map(|number| 3.0 * number.abs()).fold(least, f64::max);
    let mut round_numbers = (0..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
    let high = round_numbers.find(|number| *number >= reach).unwrap_or(reach);
    // A pair is often a direction, and a default of zero is often the middle.
    let is_signed = default.len() == 2 || default.iter().any(|number| *number < 0.0) || default == [0.0];
    [if is_signed { -high } else { 0.0 }, high]
}
