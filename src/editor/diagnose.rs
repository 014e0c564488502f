//! Diagnostics, which are the compiler's own.

use crate::{Compiled, Files, Message, Report, Target, wgsl, workers};

/// Compiles one document again and again as it is edited. A shader that has not changed is not analysed again.
#[derive(Default)]
pub struct Checker(wgsl::Memo);

impl Checker {
    /// What [`compile`](crate::compile()) gives.
    pub fn compile(
        &mut self,
        name: &str,
        source: &[u8],
        files: &dyn Files,
        target: &Target,
    ) -> Result<Compiled, Report> {
        // The memo is lent to a thread, so the compiler must not need another.
        workers::deep(|| self.0.during(|| crate::compile(name, source, files, target)))
    }

    /// The errors and warnings of a document or a bare shader, as `pngine validate` gives them.
    pub fn diagnose(&mut self, name: &str, text: &str, files: &dyn Files) -> Vec<Message> {
        match self.compile(name, text.as_bytes(), files, &Target::default().without_frame()) {
            Ok(compiled) => compiled.warnings.messages(),
            Err(report) => report.messages(),
        }
    }
}
