//! Runs the compiler's stages in order.

use super::assets::Assets;
use super::assets::cache::Cache;
use super::derive::{filtering, state, uniforms};
use super::finish::provenance::{self, Source};
use super::finish::tidy;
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
use crate::program::schema::Spelling;
use crate::program::{FormId, Invalid, Program, budget};

/// Compiles a document. `check` runs last, on the finished program, and its errors are reported at their forms.
///
/// Needs a deep stack.
pub fn run(
    name: &str,
    source: &[u8],
    files: &dyn Files,
    cache: &mut Cache,
    check: impl FnOnce(&Program) -> Vec<Invalid>,
) -> (Option<(Program, Source)>, Report) {
    let mut sources = Sources::default();
    let mut names = Names::default();
    let mut log = Log::default();
    let bare = bare::document(name);
    let nodes = parse(name, source, bare.as_ref(), &mut sources, &mut log);
    let constants = constants(&nodes, &mut names, &mut log);
    let mut assets = Assets::new(files, sources, cache);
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
    let written = expansion.amended(&written);
    let generated = top::classify(&expansion.nodes, &mut reader.names, &mut reader.log);
    let (mut document, settings) = lower::lower(&written, &generated, shaders, &mut reader);
    let Reader { mut log, constants, assets, snippets, .. } = reader;
    let texts = provenance::used_texts(&assets, &snippets);
    document.forms.blobs = assets.blobs;
    document.sources = assets.sources;

    rules::check(&mut document, &mut log);
    let mut program = None;
    if log.failures() == 0 {
        log.set_default_code(ErrorCode::Uniform);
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
        let errors = match &verified {
            Ok(verified) => check(verified),
            Err(invalid) => vec![invalid.clone()],
        };
        if let Ok(verified) = verified
            && errors.is_empty()
        {
            let is_generated = |id: FormId| document.at(id).is_some_and(|at| at.is_generated());
            let ordered = tidy::with_generated_data_last(verified, is_generated);
            program = Some(tidy::without_unused(ordered).with_meta(document.meta.clone()));
        }
        log.set_default_code(ErrorCode::Program);
        log.extend(errors.into_iter().map(|invalid| document.to_diagnostic(invalid)));
    }
    let compiled = program.map(|program| (program, Source::new(name, &document, texts)));
    (compiled, Report::new(copies.restore(log.into_diagnostics()), document.sources))
}
