//! Finds the token that a rule points at.

use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::sjon::Node;
use crate::sjon::build::Spell;

/// A cursor in the tree. Moving to a key or child that is absent leaves it where it is, so an error about a
/// default value points at the form that omits the key.
#[derive(Clone, Copy)]
pub struct Place<'a>(pub &'a Node);

impl Spell for Place<'_> {
    fn spell(self) -> Node {
        self.0.clone()
    }
}

impl<'a> Place<'a> {
    /// A form's head, or all of anything else.
    pub fn span(self) -> Span {
        self.0.form().map_or(self.0.span, |form| form.head_span)
    }

    /// Whether sugar made this form: every node in such a form has the span of the sugar's head.
    pub fn is_generated(self) -> bool {
        self.0.span == self.span()
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(), message)
    }

    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(self.span(), message)
    }

    /// Whether the form gives its code as GLSL.
    pub fn has_glsl(self) -> bool {
        self.has("glsl") || self.has("glsl-file")
    }

    pub fn has(self, key: &str) -> bool {
        self.0.form().is_some_and(|form| form.pair(key).is_some())
    }

    pub fn key(self, key: &str) -> Span {
        self.0.form().and_then(|form| form.pair(key)).map_or(self.span(), |pair| pair.key_span)
    }

    pub fn value(self, key: &str) -> Self {
        self.0.form().and_then(|form| form.value(key)).map_or(self, Self)
    }

    pub fn item(self, index: usize) -> Self {
        self.0.vector().and_then(|items| items.get(index)).map_or(self, Self)
    }

    /// The element of a vector that is this symbol.
    pub fn word(self, symbol: &str) -> Self {
        self.0
            .vector()
            .and_then(|items| items.iter().find(|item| item.symbol() == Some(symbol)))
            .map_or(self, Self)
    }

    pub fn head(self) -> &'a str {
        self.0.form().map_or("", |form| form.head_in("pngine"))
    }

    pub fn all_children(self) -> impl Iterator<Item = Self> {
        self.0.form().into_iter().flat_map(|form| form.children()).map(Self)
    }

    pub fn children(self, head: &str) -> impl Iterator<Item = Self> {
        self.all_children().filter(move |child| child.head() == head)
    }

    pub fn nth(self, head: &str, index: usize) -> Self {
        self.children(head).nth(index).unwrap_or(self)
    }

    pub fn child(self, head: &str) -> Self {
        self.nth(head, 0)
    }

    /// A warning for each of `keys` that is written here.
    pub fn ignored(self, keys: &[&str], reason: &str) -> impl Iterator<Item = Diagnostic> {
        let written = keys.iter().filter(move |key| self.has(key));
        written.map(move |key| {
            let warning = Diagnostic::warning(self.key(key), format!("`:{key}` has no effect {reason}"));
            let warning = warning.code(ErrorCode::NoEffect).hint("remove it");
            let pair = Span { start: self.key(key).start, end: self.value(key).0.span.end };
            if self.is_generated() { warning } else { warning.replace(pair, "") }
        })
    }
}
