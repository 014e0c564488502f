//! Runs the compiler's stages in order.

use super::assets::Assets;
use super::assets::cache::Cache;
use super::assets::pieces::{Nesting, Openers, Outcome};
use super::derive::{filtering, layers, state, uniforms};
use super::direct::Converted;
use super::document::Document;
use super::finish::{provenance, tidy};
use super::lower::{self, data};
use super::messages::log::Log;
use super::messages::report::Report;
use super::messages::sources::Sources;
use super::parse::parse;
use super::read::defines::{constants, defines_in};
use super::read::names::Names;
use super::read::snippets::Snippets;
use super::read::{Reader, top};
use super::sugar::{self, bare};
use super::surface::Head;
use super::{repeat, rules};
use crate::diagnostic::ErrorCode;
use crate::files::Files;
use crate::link::Unlinked;
use crate::program::schema::Spelling;
use crate::program::{FormId, Invalid, Program, Setting, budget};

/// Compiles a document. `check` runs last, on the finished program, and its errors are reported at their forms.
///
/// `settings` are the uniforms that the caller will set. Needs a deep stack.
pub fn run(
    name: &str,
    source: &[u8],
    files: &dyn Files,
    cache: &mut Cache,
    settings: &[String],
    check: impl FnOnce(&Program) -> Vec<Invalid>,
) -> Outcome {
    let openers = Openers {
        // A layer is checked as a part of the whole program.
        compile: |name, source, files, cache, nesting| {
            run_nested(name, source, files, cache, nesting, |_| Vec::new())
        },
        scrub: tidy::scrubbed_layer,
    };
    let mut nesting = Nesting::new(openers);
    nesting.settings = settings.into();
    run_nested(name, source, files, cache, &mut nesting, check)
}

/// As [`run`], for a file that may be a layer of another. A file of another tool is converted to a document first.
fn run_nested(
    name: &str,
    source: &[u8],
    files: &dyn Files,
    cache: &mut Cache,
    nesting: &mut Nesting,
    check: impl FnOnce(&Program) -> Vec<Invalid>,
) -> Outcome {
    match Converted::open(name, source, files) {
        None => run_document(name, source, files, cache, nesting, check),
        Some(Err(report)) => (None, report),
        Some(Ok(file)) => {
            let (compiled, report) =
                run_document(&file.document_name(), file.document.as_bytes(), &file, cache, nesting, check);
            (compiled, file.explain(report))
        }
    }
}

/// Runs the stages on a document or a bare shader.
fn run_document(
    name: &str,
    source: &[u8],
    files: &dyn Files,
    cache: &mut Cache,
    nesting: &mut Nesting,
    check: impl FnOnce(&Program) -> Vec<Invalid>,
) -> Outcome {
    let mut sources = Sources::default();
    let mut names = Names::default();
    let mut log = Log::default();
    let bare = bare::document(name);
    let nodes = parse(name, source, bare.as_ref(), &mut sources, &mut log);
    let constants = constants(&nodes, &mut names, &mut log);
    let mut assets = Assets::new(files, sources, cache, nesting);
    if bare.is_some() {
        assets.name_own_text(name);
    }
    let mut reader =
        Reader { names, constants, assets, snippets: Snippets::default(), log, references: Vec::new() };
    let (expanded, copies) = repeat::expand(&nodes, &mut reader);
    let Some(nodes) = expanded else {
        // Stop here, since each reference to a missing copy would be another error. First read the `define` forms,
        // because the cause may be an error in one of them that has not been reported yet.
        reader.log.set_default_code(ErrorCode::InvalidValue);
        defines_in(&nodes).for_each(|at| drop(reader.form(at, &Head::Define.types(), Spelling::Plain)));
        return (None, Report::new(copies.restore(reader.log.into_diagnostics()), reader.assets.sources));
    };
    let written = top::classify(&nodes, &mut reader.names, &mut reader.log);
    reader.log.set_default_code(ErrorCode::Expansion);
    reader.read_snippets(&written);
    let mut expansion = sugar::expand(&written, &mut reader);
    let shaders = std::mem::take(&mut expansion.shaders);
    let pieces = std::mem::take(&mut expansion.pieces);
    let written = expansion.amended(&written);
    let generated = top::classify(&expansion.nodes, &mut reader.names, &mut reader.log);
    let (mut document, mut settings) = lower::lower(&written, &generated, shaders, pieces, &mut reader);
    let Reader { mut log, constants, assets, snippets, .. } = reader;
    let texts = provenance::used_texts(&assets, &snippets);
    document.forms.blobs = assets.blobs;
    document.sources = assets.sources;

    rules::check(&mut document, &mut log);
    let mut program = None;
    let mut overrides = Vec::new();
    if log.failures() == 0 {
        log.set_default_code(ErrorCode::Uniform);
        overrides = layers::overrides(&document, &mut settings, &mut log);
        uniforms::resolve(&mut document, settings, &mut log);
        layers::check(&document, &mut log);
        log.set_default_code(ErrorCode::Step);
        layers::schedule(&mut document, &mut log);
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
        log.set_default_code(ErrorCode::Program);
        match verified
            .map_err(|invalid| vec![invalid])
            .and_then(|own| finish(&document, own, overrides, check))
        {
            Ok(finished) => program = Some(finished),
            Err(errors) => log.extend(errors.into_iter().map(|invalid| document.to_diagnostic(invalid))),
        }
    }
    let compiled = program.map(|program| (program, provenance::source(name, &document, texts)));
    (compiled, Report::new(copies.restore(log.into_diagnostics()), document.sources))
}

/// Links the document's `own` program with its pieces, checks the whole, and tidies it.
fn finish(
    document: &Document<'_>,
    own: Program,
    overrides: Vec<Setting>,
    check: impl FnOnce(&Program) -> Vec<Invalid>,
) -> Result<Program, Vec<Invalid>> {
    let pieces = document.pieces.iter().map(|piece| piece.program.clone()).collect();
    let parts = Unlinked { own, pieces, overrides };
    // Errors name forms by their ids, which tidying changes.
    let linked = parts.link().map_err(|invalid| vec![invalid])?;
    let errors = check(&linked);
    if !errors.is_empty() {
        return Err(errors.into_iter().map(|invalid| linked.forms().blame_own_form(invalid)).collect());
    }
    let is_generated = |id: FormId| document.at(id).is_some_and(|at| at.is_generated());
    let own = tidy::without_unused(tidy::with_generated_data_last(parts.own, is_generated));
    let tidied = Unlinked { own: own.with_meta(document.meta.clone()), ..parts };
    tidied.link().map_err(|invalid| vec![invalid])
}
