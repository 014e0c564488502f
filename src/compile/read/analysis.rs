//! Checks the WGSL of a form, and maps each diagnostic back to the author's text.

use std::sync::Arc;

use super::Reader;
use super::names::Meaning;
use crate::compile::assets::code::Code;
use crate::diagnostic::{Cause, Diagnostic, ErrorCode};
use crate::wgsl;

/// A shader that compiles, and where its text is written.
pub struct Analysis {
    pub code: Code,
    pub module: Arc<wgsl::Module>,
}

/// What to say about a word that a shader does not declare.
pub enum Advice {
    Hint(String),
    /// It is probably a misspelling of this.
    Meant(String),
}

impl Advice {
    pub fn give(self, error: Diagnostic, word: &str) -> Diagnostic {
        match self {
            Self::Hint(hint) => error.hint(hint),
            Self::Meant(name) => error.meant(word, &name),
        }
    }
}

impl Reader<'_> {
    /// Checks WGSL, and reports on it in the author's own file. `advise` may have a hint for an error at a word.
    pub fn analyze(&mut self, mut code: Code, advise: impl Fn(&str) -> Option<Advice>) -> Option<Analysis> {
        let (module, diagnostics) = match self.assets.cache.analyze(&mut code) {
            Ok(module) => {
                let mut warnings = module.warnings.clone();
                // The author of GLSL cannot act on warnings about the generated WGSL, except those about portability.
                if code.is_translated() {
                    warnings.retain(|warning| warning.code == Some(ErrorCode::Portability));
                }
                (Some(module), warnings)
            }
            Err(errors) => (None, errors),
        };
        for mut diagnostic in diagnostics {
            if diagnostic.cause == Some(Cause::NoSuchValue)
                && let Some(word) = code.text.get(diagnostic.span.range())
                && let Some(advice) = self.advice_about_define(word).or_else(|| advise(word))
            {
                diagnostic = advice.give(diagnostic, word);
            }
            self.log.push(code.relocate(&self.assets.sources, diagnostic.or_code(ErrorCode::Wgsl)));
        }
        Some(Analysis { module: module?, code })
    }

    /// The advice for a shader that uses `name`, if that is one of the document's constants.
    fn advice_about_define(&self, name: &str) -> Option<Advice> {
        let (Meaning::Constant, _) = self.names.get(name)? else { return None };
        Some(Advice::Hint(format!(
            "a `define` does not reach WGSL: declare `override {name}: f32;`, \
             and give the stage `(constant :name {name} :value {name})`"
        )))
    }
}
