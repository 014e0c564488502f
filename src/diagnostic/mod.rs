//! What the compiler has to say about a place in the author's text.

mod code;

use std::ops::Range;

pub use pngine_glsl::host::closest;

pub use self::code::ErrorCode;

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

    /// Whether a cursor at `offset` is in it, or at either end.
    pub fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    /// The empty span at `offset`.
    pub fn at(offset: u32) -> Self {
        Self { start: offset, end: offset }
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
    /// If `None`, the stage of the compiler that reports it supplies its own.
    pub code: Option<ErrorCode>,
    /// The hint as an edit, if a tool can follow it with no judgement.
    pub remedy: Option<Box<Remedy>>,
    /// Set if other code treats this diagnostic specially.
    pub cause: Option<Cause>,
}

/// What a diagnostic is about, for code that rewords or drops it. Such code must never match on the message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The WGSL name at its span is not declared, or is a type or a function where a value is needed.
    NoSuchValue,
    /// The program would pass with a larger budget of GPU memory.
    OverMemoryBudget,
    /// This uniform has no value. It may still be given one after compiling.
    UnsetUniform(Box<str>),
}

/// An edit that mends what a diagnostic is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Remedy {
    /// Replaces the word `written` inside the diagnostic's own span. It follows a diagnostic that is moved
    /// from a shader to its document, and lapses if the author did not write the word there.
    Respell { written: String, meant: String },
    /// Replaces a span of the author's files.
    Replace { span: Span, text: String },
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let severity = Severity::Error;
        let message = message.into();
        Self {
            severity,
            span,
            message,
            labels: Vec::new(),
            hint: None,
            code: None,
            remedy: None,
            cause: None,
        }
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
    pub fn code(self, code: ErrorCode) -> Self {
        Self { code: Some(code), ..self }
    }

    #[must_use]
    pub fn cause(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    /// Marks it as the warning that the uniform `name` has no value.
    #[must_use]
    pub fn unset_uniform(self, name: &str) -> Self {
        self.code(ErrorCode::Unset).cause(Cause::UnsetUniform(name.into()))
    }

    /// Gives it `code`, unless it has one.
    #[must_use]
    pub fn or_code(self, code: ErrorCode) -> Self {
        Self { code: self.code.or(Some(code)), ..self }
    }

    /// Replaces the hint, and drops the remedy that went with the old one.
    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), remedy: None, ..self }
    }

    /// Offers to replace `written`, a word inside its span, with `meant`. Give the hint first.
    #[must_use]
    pub fn respell(self, written: &str, meant: impl Into<String>) -> Self {
        Self {
            remedy: Some(Box::new(Remedy::Respell { written: written.into(), meant: meant.into() })),
            ..self
        }
    }

    /// Offers to replace `span` of the document with `text`. Give the hint first.
    #[must_use]
    pub fn replace(self, span: Span, text: impl Into<String>) -> Self {
        Self { remedy: Some(Box::new(Remedy::Replace { span, text: text.into() })), ..self }
    }

    /// Hints that `text` belongs in place of all that it points at, in the document, and offers that edit.
    #[must_use]
    pub fn rewrite(self, text: impl Into<String>) -> Self {
        let span = self.span;
        let text = text.into();
        self.hint(format!("write `{text}`")).replace(span, text)
    }

    /// Replaces the hint with "did you mean", and offers to make that change.
    #[must_use]
    pub fn meant(self, written: &str, meant: &str) -> Self {
        self.hint(format!("did you mean `{meant}`?")).respell(written, meant)
    }

    /// Replaces the hint with "did you mean", if one of `known` is a likely spelling of `written`.
    #[must_use]
    pub fn suggest<S: AsRef<str>>(self, written: &str, known: impl IntoIterator<Item = S>) -> Self {
        match closest(written, known) {
            Some(name) => self.meant(written, name.as_ref()),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
