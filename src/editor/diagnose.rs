//! Diagnostics, which are the compiler's own.

use crate::{Files, Message, Target};

/// The errors and warnings of a document or a bare shader, as `pngine validate` gives them.
pub fn diagnose(name: &str, text: &str, files: &dyn Files) -> Vec<Message> {
    let target = Target { needs_frame: false, ..Target::default() };
    match crate::compile(name, text.as_bytes(), files, &target) {
        Ok(compiled) => compiled.warnings.messages(),
        Err(report) => report.messages(),
    }
}
