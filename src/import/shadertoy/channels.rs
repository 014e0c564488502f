//! Finds the channels that a tab reads, whether or not it has an input on them.

use crate::diagnostic::{Diagnostic, Span};
use crate::glsl::{self, Includes, Text};
use crate::workers;

/// Shadertoy has no `#include`.
struct NoFiles;

impl Includes for NoFiles {
    fn include(&mut self, path: &str, at: Span) -> Result<Text, Diagnostic> {
        Err(Diagnostic::error(at, format!("there is no file `{path}`")))
    }
}

/// The channels that `code` names after the text of the Common tab, in order.
pub fn named(common: &str, code: &str) -> Vec<usize> {
    workers::deep(|| {
        let texts =
            [Text { text: common.into(), start: 0 }, Text { text: code.into(), start: common.len() + 1 }];
        glsl::named_channels(&texts, &mut NoFiles)
    })
}
