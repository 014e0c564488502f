//! Finds the channels that a tab reads, whether or not it has an input on them.

use pngine_glsl::Span;
use pngine_glsl::host::{Includes, Text, named_channels};

use crate::workers;

/// Shadertoy has no `#include`.
struct NoFiles;

impl Includes for NoFiles {
    fn include(&mut self, path: &str, _: Span) -> Result<Text, String> {
        Err(format!("there is no file `{path}`"))
    }
}

/// The channels that `code` names, in order. The Common tab is read before it, since its macros may name some.
pub fn named(common: &str, code: &str) -> Vec<usize> {
    workers::deep(|| {
        let texts =
            [Text { text: common.into(), start: 0 }, Text { text: code.into(), start: common.len() + 1 }];
        named_channels(&texts, &mut NoFiles)
    })
}
