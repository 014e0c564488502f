//! What the compiler has to say about a place in the author's text.

use std::ops::Range;

/// A range of bytes. The files of one compilation are laid end to end, so a span names its file too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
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

/// Whether a diagnostic stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The document is refused.
    Error,
    /// The document compiles, but probably does not do what its author meant.
    Warning,
}

/// An error or a warning. Messages are lower case, in the author's words, with names in backticks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    /// The other parties to a conflict.
    pub labels: Vec<(Span, String)>,
    /// What to write instead.
    pub hint: Option<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), labels: Vec::new(), hint: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    #[must_use]
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Replaces the hint with "did you mean", if one of `known` is a likely spelling of `written`.
    #[must_use]
    pub fn suggest<S: AsRef<str>>(self, written: &str, known: impl IntoIterator<Item = S>) -> Self {
        match closest(written, known) {
            Some(name) => self.hint(format!("did you mean `{}`?", name.as_ref())),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The member of `known` that `written` most likely misspells. Case and word separators are free,
/// so WebGPU's `arrayStride` finds `array-stride`.
pub fn closest<S: AsRef<str>>(written: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let letters = |word: &str| word.replace(['-', '_'], "").to_lowercase();
    let written = letters(written);
    let allowed = written.len().div_ceil(3).min(4);
    let distance = |candidate: &str| {
        let is_near = candidate.len().abs_diff(written.len()) <= allowed && written.len() <= 256;
        let typo = is_near.then(|| strsim::osa_distance(&written, candidate));
        let typo = typo.filter(|distance| *distance <= allowed && *distance < written.len());
        // Failing that, it may be cut short, as `rgba8` is.
        typo.or((written.len() >= 5 && candidate.starts_with(&written)).then_some(allowed + 1))
    };
    let scored = known.into_iter().filter_map(|name| Some((distance(&letters(name.as_ref()))?, name)));
    scored.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}
