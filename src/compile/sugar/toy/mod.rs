//! Expands a `compute-toy`: one shader in the dialect of compute.toys, and all that the site runs around it.
//!
//! [`crate::toy`] turns the text into plain WGSL. [`resources`] makes what its variables are bound to, and [`steps`] the
//! frame that runs it.

mod resources;
mod steps;

use std::collections::HashMap;

use self::resources::Resources;
use super::expansion::Expansion;
use crate::compile::assets::code::Code;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::analysis::{Advice, Analysis};
use crate::compile::read::top::Top;
use crate::compile::surface::{ComputeToy, Head};
use crate::diagnostic::{Diagnostic, ErrorCode, Span, closest};
use crate::program::schema::Spelling;
use crate::program::{Kind, Size};
use crate::sjon::build::{Form, form};
use crate::toy::{self, Completion, Entry, Preprocessed, Settings, Text};
use crate::wgsl::is_identifier;

const MODULE: &str = "__toy_shader";

/// A shader that compiles, with what its form says.
struct Toy<'a> {
    at: Place<'a>,
    form: ComputeToy,
    shader: Preprocessed,
    completion: Completion,
    analysis: Analysis,
}

pub fn expand(at: Place<'_>, written: &[Top<'_>], reader: &mut Reader<'_>, out: &mut Expansion) {
    let has_frame =
        |top: &&Top<'_>| matches!(top.head, Head::PassGraph | Head::Piece | Head::Listed(Kind::Frame));
    if let Some(other) = written.iter().find(has_frame) {
        let error =
            other.at.error(format!("a document with a `compute-toy` can have no `{}`", other.head.word()));
        let hint = "keep the toy in a document of its own, and play that as a `piece`";
        return reader.log.push(error.label(at.span(), "this draws the whole picture").hint(hint));
    }
    let Some(toy) = read(at, written, reader) else { return };
    warn_of_entries(&toy, reader);
    let mut resources = Resources::new(&toy, reader, out);
    if let Err(error) = steps::frame(&toy, &mut resources) {
        return reader.log.push(error);
    }
    if !written.iter().any(|top| top.head == Head::Limits) {
        limits(&toy.completion.entries).into_iter().for_each(|limits| out.add(at.span(), limits));
    }
    out.add(at.span(), form("shader-module").key("name", MODULE));
    out.shaders.insert(MODULE.into(), toy.analysis);
}

fn read<'a>(at: Place<'a>, written: &[Top<'_>], reader: &mut Reader<'_>) -> Option<Toy<'a>> {
    let form = reader.typed::<ComputeToy>(at, Spelling::Plain)?;
    let shader = preprocess(at, &form, reader).map_err(|error| reader.log.push(error)).ok()?;
    let sliders = sliders(written);
    let mut completion = toy::complete(&shader, Settings { float32: form.float32, sliders: &sliders });
    if completion.is_capped && completion.largest_storage > toy::STORAGE_BYTES.into() {
        let [width, height] = form.max_size;
        let message = format!(
            "on a screen of {width}x{height}, a storage buffer passes the limit of {} MiB",
            toy::STORAGE_BYTES >> 20
        );
        reader.log.push(at.value("max-size").error(message).code(ErrorCode::Limit).hint("lower `:max-size`"));
        return None;
    }
    let mut code = Code::generated("", at.span());
    for piece in &shader.pieces {
        code.push(&piece.text, piece.origin, piece.is_copy);
    }
    code.insert(std::mem::take(&mut completion.insertions));
    code.text += &completion.declarations;
    // In reverse, a variable such as `time` comes before its type, and so is preferred.
    let advise = |word: &str| Some(Advice::Meant(closest(word, toy::provided_names().iter().rev())?.clone()));
    let analysis = reader.analyze(code, advise)?;
    Some(Toy { at, form, shader, completion, analysis })
}

fn preprocess(at: Place<'_>, form: &ComputeToy, reader: &mut Reader<'_>) -> Result<Preprocessed, Diagnostic> {
    let mut read = |path: &str, span: Span| {
        let code = reader.assets.text_file(path, span)?;
        Ok::<_, Diagnostic>(Text { text: code.text.into(), start: reader.assets.texts[path].range().start })
    };
    let own = read(&form.code_file, at.value("code-file").span())?;
    let mut files = HashMap::new();
    for (include, at) in form.includes.iter().zip(at.children("include")) {
        files.insert(include.path.as_str(), read(&include.file, at.value("file").span())?);
    }
    let [width, height] = form.max_size;
    toy::preprocess(&own, Size::new(width, height), &mut |path, span| {
        files.get(path).cloned().ok_or_else(|| {
            let error = Diagnostic::error(span, format!("the document names no file for `{path}`"));
            let hint = format!("give the `compute-toy` the child `(include :path \"{path}\" :file \"…\")`");
            error.code(ErrorCode::File).hint(hint)
        })
    })
}

/// The members of `custom`: one for each `uniform` form whose name WGSL allows.
fn sliders(written: &[Top<'_>]) -> Vec<String> {
    let names = written.iter().filter(|top| top.head == Head::Uniform).map(|top| top.at.value("name").0);
    let names = names.filter_map(|name| name.symbol().or(name.string())).filter(|name| is_identifier(name));
    let mut names: Vec<_> = names.map(String::from).collect();
    // In order of name, so that the program does not depend on where a setting is written.
    names.sort_unstable();
    names.dedup();
    names
}

fn warn_of_entries(toy: &Toy<'_>, reader: &mut Reader<'_>) {
    let entry_points = &toy.analysis.module.entry_points;
    let spans: HashMap<_, _> = entry_points.iter().map(|entry| (&entry.name, entry.span)).collect();
    for (name, schedule) in toy.shader.schedules.iter().filter(|(name, _)| !spans.contains_key(name)) {
        let warning = Diagnostic::warning(schedule.span, format!("there is no entry point called `{name}`"));
        reader.log.push(warning.code(ErrorCode::NoEffect));
    }
    for Entry { name, .. } in toy.completion.entries.iter().filter(|entry| entry.is_skipped) {
        let span =
            toy.analysis.code.locate(&reader.assets.sources, spans.get(name).copied().unwrap_or_default());
        let warning = Diagnostic::warning(span, format!("`{name}` never runs, as on compute.toys"));
        reader
            .log
            .push(warning.code(ErrorCode::Unused).hint("put its `@compute` before its `@workgroup_size`"));
    }
}

/// A `limits` form, if the workgroups need more than WebGPU guarantees. The site asks for all that a GPU has.
fn limits(entries: &[Entry]) -> Option<Form> {
    let most =
        |need: fn(&Entry) -> u64| entries.iter().filter(|it| !it.is_skipped).map(need).max().unwrap_or(0);
    let invocations = |entry: &Entry| entry.workgroup_size.into_iter().fold(1, u32::saturating_mul).into();
    let needs = [
        ("max-compute-invocations-per-workgroup", most(invocations), 256),
        ("max-compute-workgroup-size-x", most(|entry| entry.workgroup_size[0].into()), 256),
        ("max-compute-workgroup-size-y", most(|entry| entry.workgroup_size[1].into()), 256),
        ("max-compute-workgroup-size-z", most(|entry| entry.workgroup_size[2].into()), 64),
        ("max-compute-workgroup-storage-size", most(|entry| entry.workgroup_bytes), 16_384),
    ];
    let mut raised = needs.into_iter().filter(|(_, needed, guaranteed)| needed > guaranteed).peekable();
    raised.peek()?;
    Some(raised.fold(form("limits"), |limits, (key, needed, _)| limits.key(key, needed as f64)))
}
