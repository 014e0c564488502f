//! Errors and warnings about a place in a shader.

use std::ops::Range;

/// A range of bytes. The texts of one shader are laid end to end, so a span identifies its file too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The same offsets as a range.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { start: narrow(range.start), end: narrow(range.end) }
    }
}

/// Whether a diagnostic stops the translation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The shader is refused.
    Error,
    /// The shader translates, but probably does not do what its author meant.
    Warning,
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error.
    pub severity: Severity,
    /// What it is about, for programs. The wording of `message` may change between versions.
    pub kind: DiagnosticKind,
    /// The code at fault.
    pub span: Span,
    /// What is wrong, in lower case, with names in backticks.
    pub message: String,
    /// Related places, such as an earlier declaration, each with a short note.
    pub labels: Vec<(Span, String)>,
    /// Advice on how to fix it.
    pub hint: Option<String>,
    /// The edit that a "did you mean" hint proposes.
    pub misspelling: Option<Box<Misspelling>>,
}

/// The diagnostics that a program may want to handle specially.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// The shader uses a variable of this name, and does not declare it.
    UndeclaredVariable(Box<str>),
    /// Two samplers read one channel.
    SharedChannel,
    /// The file that an `#include` names cannot be read.
    Include,
    /// The shader loads from an image or stores to one, as with `imageStore`.
    Image,
    /// Anything else.
    Other,
}

/// A word inside a diagnostic's span, and the name that its author probably meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misspelling {
    /// The word in the shader.
    pub written: String,
    /// Its replacement.
    pub meant: String,
}

impl Diagnostic {
    pub(crate) fn error(span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            kind: DiagnosticKind::Other,
            span,
            message: message.into(),
            labels: Vec::new(),
            hint: None,
            misspelling: None,
        }
    }

    pub(crate) fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub(crate) fn kind(self, kind: DiagnosticKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// Points at a declaration, unless that is built in and so has no text.
    pub(crate) fn declared_at(self, span: Span) -> Self {
        if span.range().is_empty() { self } else { self.label(span, "it is declared here") }
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Adds a "did you mean" hint, if `written` is a likely misspelling of one of `known`.
    pub(crate) fn suggest<S: AsRef<str>>(self, written: &str, known: impl IntoIterator<Item = S>) -> Self {
        let Some(meant) = closest(written, known) else { return self };
        let misspelling = Misspelling { written: written.into(), meant: meant.as_ref().into() };
        let hint = format!("did you mean `{}`?", misspelling.meant);
        Self { hint: Some(hint), misspelling: Some(Box::new(misspelling)), ..self }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The member of `known` that `written` most likely misspells. Case, `-` and `_` are ignored.
///
/// This chooses the "did you mean" hints. A host can call it to give its own hints by the same rule.
pub fn closest<S: AsRef<str>>(written: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    /// Edit distance takes quadratic time, so longer words are not compared.
    const LONGEST_WORD: usize = 256;

    let letters = |word: &str| word.replace(['-', '_'], "").to_lowercase();
    let written = letters(written);
    let allowed = written.len().div_ceil(3).min(4);
    let distance = |candidate: &str| {
        if candidate.len().abs_diff(written.len()) <= allowed && written.len() <= LONGEST_WORD {
            let edits = strsim::osa_distance(&written, candidate);
            if edits <= allowed && edits < written.len() {
                return Some(edits);
            }
        }
        // An abbreviation, such as `rgba8` for `rgba8unorm`, ranks below any typo.
        let is_abbreviation = written.len() >= 5 && candidate.starts_with(&written);
        is_abbreviation.then_some(allowed + 1)
    };
    let scored = known.into_iter().filter_map(|name| Some((distance(&letters(name.as_ref()))?, name)));
    scored.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}
