//! The compiler's entry points, which run the stages and then wgpu's checks.

use super::assets::cache::Cache;
use super::assets::source::Source;
use super::messages::report::Report;
use super::stages;
use crate::check::{Checker, Target};
use crate::files::Files;
use crate::program::Program;
use crate::workers;

/// A document that compiles.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// Its program.
    pub program: Program,
    /// What the author may want to change; often nothing.
    pub warnings: Report,
    /// The text that it was compiled from, for [`Program::with_source`].
    pub source: Source,
}

/// Compiles and checks an SJON document, with no GPU. Messages call it `name`.
///
/// It may also be a bare shader, or a file of another tool that is [opened directly](crate::import::Importer::direct).
pub fn compile(name: &str, source: &[u8], files: &dyn Files, target: &Target) -> Result<Compiled, Report> {
    Compiler::new().compile(name, source, files, target)
}

/// Compiles one version of a document after another. It works again only on the shaders, pipelines, images, sounds and
/// models that have changed.
#[derive(Default)]
pub struct Compiler {
    cache: Cache,
    checker: Checker,
    settings: Vec<String>,
}

impl Compiler {
    /// A compiler that remembers nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says which uniforms you will set. A GLSL uniform with one of these names stays settable, even where its dialect
    /// would feed it, as GLSL Sandbox feeds `time`.
    pub fn expect_settings(&mut self, names: impl IntoIterator<Item = impl Into<String>>) {
        self.settings = names.into_iter().map(Into::into).collect();
    }

    /// Gives just what [`compile()`] gives.
    pub fn compile(
        &mut self,
        name: &str,
        source: &[u8],
        files: &dyn Files,
        target: &Target,
    ) -> Result<Compiled, Report> {
        let Self { cache, checker, settings } = self;
        let check = |program: &Program| checker.check(program, target);
        let (compiled, report) = workers::deep(|| stages::run(name, source, files, cache, settings, check));
        cache.end_compilation(compiled.is_some());
        match compiled {
            Some((program, source)) => Ok(Compiled { program, source, warnings: report }),
            None => Err(report),
        }
    }
}

impl std::fmt::Debug for Compiler {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Compiler").finish_non_exhaustive()
    }
}
