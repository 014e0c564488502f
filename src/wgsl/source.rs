//! Questions that the compiler asks of a shader's tokens.

use std::ops::Range;

use super::Stage;
use crate::diagnostic::Span;
use crate::scan::names::{Item, Role, Source};
use crate::scan::tokens::{Kind, Token, tokenize};
use crate::simplify::Text;

/// The author's span for one of naga's in `text`. An unknown place is the default span in both.
pub fn origin(text: &Text, span: naga::Span) -> Span {
    span.to_range().map_or_else(Span::default, |range| text.origin(range).into())
}

impl<'a> Source<'a> {
    /// The span of a token; the last one's if `at` is past the end.
    pub(super) fn span(&self, at: usize) -> Span {
        self.tokens.get(at).or(self.tokens.last()).map_or_else(Span::default, |token| token.range().into())
    }

    /// The index of the first token that ends after the byte `offset`.
    pub(super) fn token_at(&self, offset: u32) -> usize {
        self.tokens.partition_point(|token| token.range().end <= offset as usize)
    }

    /// Whether the tokens from `at` on are `texts`.
    pub(super) fn reads(&self, at: usize, texts: &[&str]) -> bool {
        texts.iter().enumerate().all(|(offset, text)| self.text(at.wrapping_add(offset)) == *text)
    }

    /// The declaration of a module-scope name.
    pub(super) fn item(&self, name: &str) -> Option<&Item> {
        self.globals.get(name).map(|&item| &self.items[item])
    }

    /// Where a module-scope name is declared.
    pub(super) fn name_span(&self, name: &str) -> Span {
        self.item(name).and_then(|item| item.name).map_or_else(Span::default, |at| self.span(at))
    }

    /// The stage of an item that is an entry point.
    pub(super) fn stage(&self, item: &Item) -> Option<Stage> {
        self.stage_word(item).map(|word| match word {
            "vertex" => Stage::Vertex,
            "fragment" => Stage::Fragment,
            _ => Stage::Compute,
        })
    }

    /// The span from the first of `tokens` to the last.
    pub(super) fn span_of(&self, tokens: Range<usize>) -> Span {
        self.bytes(tokens).into()
    }

    /// The code at `span` for use in a hint, or an ellipsis if it is too long for one.
    pub(super) fn quote(&self, span: Span) -> &'a str {
        self.quote_bytes(span.range())
    }

    /// The keyword that declares the name which the token at `at` refers to.
    pub(super) fn declared_by(&self, at: usize) -> Option<&'a str> {
        let Role::Refers(name) = *self.roles.get(at)? else { return None };
        Some(if self.before(name) == ">" { "var" } else { self.before(name) })
    }

    /// The tokens from `start` up to the first of `ends` outside brackets, or to the closing bracket.
    pub(super) fn until(&self, start: usize, ends: &[&str]) -> Range<usize> {
        let mut at = start;
        while self
            .tokens
            .get(at)
            .is_some_and(|token| token.kind != Kind::Close && !ends.contains(&token.text))
        {
            at = self.skip_brackets(at).max(at + 1);
        }
        start..at
    }

    /// The spans of the arguments or parameters that follow the name at `callee`.
    pub(super) fn arguments(&self, callee: usize) -> Vec<Span> {
        let mut at = if self.text(callee + 1) == "<" { self.skip_brackets(callee + 1) } else { callee + 1 };
        let mut arguments = Vec::new();
        while self.text(at) == if arguments.is_empty() { "(" } else { "," } && self.text(at + 1) != ")" {
            let tokens = self.until(at + 1, &[","]);
            at = tokens.end;
            arguments.push(self.span_of(tokens));
        }
        arguments
    }

    /// The span of one argument of the call that starts at `call`; `call` itself if there is none.
    pub(super) fn argument(&self, call: Span, index: usize) -> Span {
        self.arguments(self.token_at(call.start)).get(index).copied().unwrap_or(call)
    }

    /// Where the function or struct `owner` declares the parameter or member `name`.
    pub(super) fn part_span(&self, owner: &str, name: &str) -> Span {
        let mut tokens = self.item(owner).map_or(0..0, |item| item.tokens.clone());
        let found = tokens
            .find(|&at| self.text(at) == name && matches!(self.roles[at], Role::Local(_) | Role::Member));
        found.map_or_else(|| self.name_span(owner), |at| self.span(at))
    }
}

impl Token<'_> {
    /// Whether this token and `next` would be read as something else with no space between them.
    pub(super) fn fuses_with(&self, next: &Token) -> bool {
        match (self.kind, next.kind) {
            (Kind::Word, Kind::Number) => !next.text.starts_with('.'),
            (Kind::Word | Kind::Number, Kind::Word | Kind::Number) => true,
            (Kind::Number, _) => next.text == ".",
            (Kind::Symbol, Kind::Symbol) => {
                tokenize(&[self.text, next.text].concat()).first().is_none_or(|first| first.text != self.text)
            }
            _ => false,
        }
    }
}
