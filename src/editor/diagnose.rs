//! Diagnostics, which are the compiler's own.

use crate::compile::Message;
use crate::{Compiler, Files, Target};

/// The errors and warnings of a document or a bare shader, as `pngine validate` gives them. Keep one `compiler`
/// for each document, and it checks again only what has changed.
pub fn diagnose(compiler: &mut Compiler, name: &str, text: &str, files: &dyn Files) -> Vec<Message> {
    match compiler.compile(name, text.as_bytes(), files, &Target::default().without_frame()) {
        Ok(compiled) => compiled.warnings.messages(),
        Err(report) => report.messages(),
    }
}
