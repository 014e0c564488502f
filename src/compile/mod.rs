//! Tree to program: constants, sugar, names, files, shaders and the language's rules.
//!
//! Each stage carries on past errors. A form with an error is marked unsound, and so is every form that
//! refers to it; those are checked no further, so one mistake gives one message.

mod assets;
mod bare;
mod code;
mod controls;
mod damage;
mod data;
#[cfg(test)]
mod docs_test;
mod expr;
mod files;
mod filtering;
#[cfg(test)]
mod fixtures_test;
mod glsl;
mod images;
mod implied;
mod includes;
mod language;
mod log;
mod lower;
mod memo;
mod memory;
pub mod mesh;
mod meta;
mod models;
mod names;
mod place;
mod provenance;
mod read;
mod reflect;
mod repeat;
mod report;
mod rules;
mod snippets;
pub mod sources;
mod state;
mod sugar;
pub mod surface;
mod tidy;
mod top;
mod tracks;
mod uniforms;
mod unroll;
mod wasm_globals;
pub mod words;

use std::collections::HashMap;

use self::assets::Assets;
pub use self::bare::document as bare_document;
use self::damage::Damage;
pub use self::expr::functions;
use self::expr::{Constants, Define};
#[cfg(feature = "cli")]
pub use self::files::read_at_most;
pub use self::files::{Files, Folder};
pub use self::language::Language;
use self::log::Log;
use self::lower::{Analysis, Lowering};
pub use self::memory::Memory;
use self::names::{Meaning, Names};
use self::place::Place;
pub use self::provenance::Source;
use self::read::Reader;
pub use self::read::expected;
pub use self::report::{Fix, Location, Message, Report};
use self::snippets::Snippets;
use self::sources::Sources;
pub use self::sugar::key_constants;
use self::surface::Head;
#[cfg(feature = "cli")]
pub use self::tidy::scrubbed;
use self::top::Top;
pub use self::unroll::unroll;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::program::schema::{Schema, Spelling};
use crate::program::{Data, FormId, Forms, Id, Invalid, Kind, Meta, Program, Setting, Shader, budget};
use crate::{limits, sjon};

/// Where a form came from.
struct Origin<'a> {
    at: Place<'a>,
    references: Vec<FormId>,
    is_sound: bool,
}

/// A document that has been read, and is being checked.
struct Document<'a> {
    forms: Forms,
    /// The data that `:index-of` makes has none.
    origins: HashMap<FormId, Origin<'a>>,
    shaders: HashMap<Id<Shader>, Analysis>,
    shapes: HashMap<Id<Data>, data::VertexShape>,
    sources: Sources,
    meta: Meta,
}

impl<'a> Document<'a> {
    fn at(&self, form: impl Into<FormId>) -> Option<Place<'a>> {
        self.origins.get(&form.into()).map(|origin| origin.at)
    }

    fn is_sound(&self, form: impl Into<FormId>) -> bool {
        self.origins.get(&form.into()).is_none_or(|origin| origin.is_sound)
    }

    /// Points an error that was found in the program at the form that it came from.
    fn pin(&self, invalid: Invalid) -> Diagnostic {
        let span = invalid.form.and_then(|form| self.at(form)).map(|at| {
            let holder =
                invalid.key.and_then(|key| [at].into_iter().chain(at.all_children()).find(|at| at.has(key)));
            holder.zip(invalid.key).map_or(at, |(holder, key)| holder.value(key)).span()
        });
        Diagnostic {
            hint: invalid.hint.map(Into::into),
            code: invalid.blames_canvas.then_some(ErrorCode::Canvas),
            ..Diagnostic::error(span.unwrap_or_default(), invalid.message)
        }
    }
}

/// Compiles a document. `check` has the last word on the program, and its errors too are pinned on forms.
///
/// Needs a deep stack.
pub fn compile(
    name: &str,
    source: &[u8],
    files: &dyn Files,
    memory: &mut Memory,
    check: impl FnOnce(&Program) -> Vec<Invalid>,
) -> (Option<(Program, Source)>, Report) {
    let mut sources = Sources::default();
    let (mut names, mut log) = (Names::default(), Log::default());
    let bare = bare::document(name);
    let nodes = parse(name, source, bare.as_ref(), &mut sources, &mut log);
    let constants = constants(&nodes, &mut names, &mut log);
    let mut assets = Assets::new(files, sources, memory);
    if bare.is_some() {
        assets.name_own_text(name);
    }
    let mut reader =
        Reader { names, constants, assets, snippets: Snippets::default(), log, references: Vec::new() };
    let (expanded, copies) = repeat::expand(&nodes, &mut reader);
    let Some(nodes) = expanded else {
        // Every form that refers to a missing copy would only add an error of its own. But the cause may be a
        // broken constant, whose uses say nothing.
        reader.log.about(ErrorCode::InvalidValue);
        defines_in(&nodes).for_each(|at| drop(reader.form(at, &Head::Define.types(), Spelling::Plain)));
        return (None, Report::new(copies.restore(reader.log.into_diagnostics()), reader.assets.sources));
    };
    let written = top::classify(&nodes, &mut reader.names, &mut reader.log);
    reader.log.about(ErrorCode::Expansion);
    reader.read_snippets(&written);
    let mut expansion = sugar::expand(&written, &mut reader);
    let shaders = std::mem::take(&mut expansion.shaders);
    let written = expansion.amended(&written);
    let generated = top::classify(&expansion.nodes, &mut reader.names, &mut reader.log);
    let (mut document, settings) = read(&written, &generated, shaders, &mut reader);
    let Reader { mut log, constants, assets, snippets, .. } = reader;
    let texts = provenance::used_texts(&assets, &snippets);
    (document.forms.blobs, document.sources) = (assets.blobs, assets.sources);

    rules::check(&mut document, &mut log);
    let mut program = None;
    if log.failures() == 0 {
        log.about(ErrorCode::Uniform);
        uniforms::resolve(&mut document, settings, &mut log);
    }
    if log.failures() == 0 {
        // The analyses take time in proportion to what the budgets count.
        let verified = budget::check(&document.forms).and_then(|()| {
            filtering::mark(&mut document);
            rules::lint(&document, &written, &constants, &mut log);
            log.extend(snippets.unused());
            state::analyze(&mut document);
            document.forms.compact_commands();
            data::forget_elements(&mut document.forms);
            Program::verify(document.forms.retain(|_| true))
        });
        let errors = verified.as_ref().map_or_else(|invalid| vec![invalid.clone()], check);
        let checked = verified.ok().filter(|_| errors.is_empty());
        let is_generated = |id: FormId| document.at(id).is_some_and(|at| at.is_generated());
        program = checked.map(|program| {
            let program = tidy::with_generated_data_last(program, is_generated);
            tidy::without_unused(program).with_meta(document.meta.clone())
        });
        log.about(ErrorCode::Program);
        log.extend(errors.into_iter().map(|invalid| document.pin(invalid)));
    }
    let compiled = program.map(|program| (program, Source::new(name, &document, texts)));
    (compiled, Report::new(copies.restore(log.into_diagnostics()), document.sources))
}

/// The forms in `source`. If it is a bare shader, they are those of its `bare` document.
fn parse(
    name: &str,
    source: &[u8],
    bare: Option<&sjon::Node>,
    sources: &mut Sources,
    log: &mut Log,
) -> Vec<sjon::Node> {
    let fits = source.len() <= limits::FILE_BYTES;
    let refusal = match sources.add(name.into(), if fits { source } else { &[] }) {
        Ok(_) if fits && bare.is_some() => return Vec::from_iter(bare.cloned()),
        Ok(whole) if fits => {
            let parsed = sjon::parse(sources.text(whole));
            if parsed.diagnostics.iter().any(Diagnostic::is_error)
                && let Some(error) = language::misnamed_shader(sources.text(whole))
            {
                log.push(error);
                return Vec::new();
            }
            let damage = Damage::of(sources.text(whole), &parsed);
            log.extend(parsed.diagnostics);
            log.overlook(damage);
            return parsed.nodes;
        }
        Ok(whole) => {
            let message = format!("the document passes the limit of {} MiB", limits::FILE_BYTES >> 20);
            Diagnostic::error(whole, message).code(ErrorCode::Limit)
        }
        Err(error) => error,
    };
    log.push(refusal);
    Vec::new()
}

fn defines_in(nodes: &[sjon::Node]) -> impl Iterator<Item = Place<'_>> {
    nodes.iter().map(Place).filter(|at| at.head() == Head::Define.word())
}

/// Declares and evaluates the `define` forms.
fn constants(nodes: &[sjon::Node], names: &mut Names, log: &mut Log) -> Constants {
    let mut defines = Vec::new();
    for at in defines_in(nodes) {
        let (name, meaning) =
            (at.value("name"), if at.has("value") { Meaning::Constant } else { Meaning::Broken });
        if names.declare(at, meaning, log) && at.has("value") {
            let (name, name_span) = (name.0.symbol().unwrap_or_default(), name.span());
            defines.push(Define { name, name_span, value: at.value("value").0 });
        } else if let [sjon::Item::Child(first), sjon::Item::Child(value)] =
            at.0.form().map_or(&[][..], |form| &form.items)
            && let Some(name) = first.symbol().filter(|name| names.get(name).is_none())
        {
            // The reader refuses `(define N 4)`. Its meaning is plain, so its uses need raise no more.
            names.spoil(name, first.span);
            defines.push(Define { name, name_span: first.span, value });
        }
    }
    let mut diagnostics = Vec::new();
    let constants = Constants::evaluate(&defines, &mut diagnostics);
    log.about(ErrorCode::Expression);
    log.extend(diagnostics);
    constants
}

/// Numbers and names every form, then reads each after those that it may refer to.
fn read<'a>(
    written: &[Top<'a>],
    generated: &[Top<'a>],
    shaders: HashMap<String, Analysis>,
    reader: &mut Reader<'_>,
) -> (Document<'a>, Vec<(Setting, Place<'a>)>) {
    // The frame of a `pass-graph` is the first.
    let leading = generated.iter().filter(|top| top.head == Head::Listed(Kind::Frame)).count();
    let mut counts = HashMap::<Kind, u32>::from([(Kind::Frame, leading as u32)]);
    let mut listed = Vec::new();
    for top in written.iter().chain(generated) {
        if let Head::Listed(kind) = top.head {
            let count = counts.entry(kind).or_default();
            let index = if top.at.is_generated() && kind == Kind::Frame {
                0
            } else {
                std::mem::replace(count, *count + 1)
            };
            reader.names.declare(top.at, Meaning::Form(FormId { kind, index }), &mut reader.log);
            listed.push((FormId { kind, index }, top.at));
        }
    }
    listed.sort_by_key(|(id, ..)| *id);

    let mut lowering = Lowering::new(reader, shaders);
    let mut origins = HashMap::<FormId, Origin>::with_capacity(listed.len());
    for (id, at) in listed {
        let before = lowering.reader.log.failures();
        lowering.reader.log.about_kind(id.kind);
        lowering.add(id.kind, at, |references| references.iter().all(|other| origins[other].is_sound));
        let references = std::mem::take(&mut lowering.reader.references);
        let is_sound = lowering.reader.log.failures() == before;
        origins.insert(id, Origin { at, references, is_sound });
    }

    let Lowering { mut forms, shaders, shapes, .. } = lowering;
    if reader.log.failures() == 0 {
        let place = |id| origins.get(&id).map(|origin| origin.at);
        reader.log.extend(images::deepen(&mut forms, &mut reader.assets, place).err());
    }
    let (mut settings, mut meta) = (Vec::new(), Meta::default());
    reader.log.about(ErrorCode::InvalidValue);
    for &Top { head, at } in written.iter().chain(generated) {
        match head {
            Head::Canvas => forms.canvas = reader.typed(at, Spelling::Plain).unwrap_or_else(Schema::blank),
            Head::Timeline => {
                forms.timeline = reader.typed(at, Spelling::Plain).unwrap_or_else(Schema::blank)
            }
            Head::Limits => {
                forms.limits = reader.typed(at, Spelling::Plain).unwrap_or_else(Schema::blank);
                reader.log.extend(
                    forms
                        .limits
                        .impossible()
                        .map(|(key, rule)| at.value(key).error(format!("`:{key}` must be {rule}"))),
                );
            }
            Head::Meta => meta = meta::read(at, reader),
            Head::Uniform => settings.extend(reader.typed(at, Spelling::Plain).map(|setting| (setting, at))),
            Head::Define => drop(reader.form(at, &head.types(), Spelling::Plain)),
            Head::Repeat
            | Head::Init
            | Head::PassGraph
            | Head::Audio
            | Head::Snippet
            | Head::Camera
            | Head::Listed(_) => {}
        }
    }
    if reader.log.failures() == 0 {
        images::raise_texture_limit(&mut forms);
    }
    (Document { forms, origins, shaders, shapes, sources: Sources::default(), meta }, settings)
}
