//! Questions that the compiler asks of a shader's tokens.

use std::ops::Range;

use pngine_wgsl::simplify::Text;
use pngine_wgsl::syntax::{Item, Role, Tree};
use pngine_wgsl::tokens::Kind;

use super::Stage;
use crate::diagnostic::Span;

/// The author's span for one of naga's in `text`. An unknown place is the default span in both.
pub fn origin(text: &Text, span: naga::Span) -> Span {
    span.to_range().map_or_else(Span::default, |range| text.origin(range).into())
}

/// What the compiler asks of a tree, in its own types.
pub trait Queries<'a> {
    /// The span of a token; the last one's if `at` is past the end.
    fn span(&self, at: usize) -> Span;

    /// The index of the first token that ends after the byte `offset`.
    fn token_at(&self, offset: u32) -> usize;

    /// Whether the tokens from `at` on are `texts`.
    fn reads(&self, at: usize, texts: &[&str]) -> bool;

    /// The declaration of a module-scope name.
    fn item(&self, name: &str) -> Option<&Item>;

    /// Where a module-scope name is declared.
    fn name_span(&self, name: &str) -> Span;

    /// The stage of an item that is an entry point.
    fn stage(&self, item: &Item) -> Option<Stage>;

    /// The span from the first of `tokens` to the last.
    fn span_of(&self, tokens: Range<usize>) -> Span;

    /// The code at `span` for use in a hint, or an ellipsis if it is too long for one.
    fn quote(&self, span: Span) -> &'a str;

    /// The keyword that declares the name which the token at `at` refers to.
    fn declared_by(&self, at: usize) -> Option<&'a str>;

    /// The tokens from `start` up to the first of `ends` outside brackets, or to the closing bracket.
    fn until(&self, start: usize, ends: &[&str]) -> Range<usize>;

    /// The spans of the arguments or parameters that follow the name at `callee`.
    fn arguments(&self, callee: usize) -> Vec<Span>;

    /// The span of one argument of the call that starts at `call`; `call` itself if there is none.
    fn argument(&self, call: Span, index: usize) -> Span;

    /// Where the function or struct `owner` declares the parameter or member `name`.
    fn part_span(&self, owner: &str, name: &str) -> Span;
}

impl<'a> Queries<'a> for Tree<'a> {
    fn span(&self, at: usize) -> Span {
        self.tokens.get(at).or(self.tokens.last()).map_or_else(Span::default, |token| token.range().into())
    }

    fn token_at(&self, offset: u32) -> usize {
        self.tokens.partition_point(|token| token.range().end <= offset as usize)
    }

    fn reads(&self, at: usize, texts: &[&str]) -> bool {
        texts.iter().enumerate().all(|(offset, text)| self.text(at.wrapping_add(offset)) == *text)
    }

    fn item(&self, name: &str) -> Option<&Item> {
        self.globals.get(name).map(|&item| &self.items[item])
    }

    fn name_span(&self, name: &str) -> Span {
        self.item(name).and_then(|item| item.name).map_or_else(Span::default, |at| self.span(at))
    }

    fn stage(&self, item: &Item) -> Option<Stage> {
        self.stage_word(item).map(|word| match word {
            "vertex" => Stage::Vertex,
            "fragment" => Stage::Fragment,
            _ => Stage::Compute,
        })
    }

    fn span_of(&self, tokens: Range<usize>) -> Span {
        self.bytes(tokens).into()
    }

    fn quote(&self, span: Span) -> &'a str {
        self.quote_bytes(span.range())
    }

    fn declared_by(&self, at: usize) -> Option<&'a str> {
        let Role::Refers(name) = *self.roles.get(at)? else { return None };
        Some(if self.before(name) == ">" { "var" } else { self.before(name) })
    }

    fn until(&self, start: usize, ends: &[&str]) -> Range<usize> {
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

    fn arguments(&self, callee: usize) -> Vec<Span> {
        let mut at = if self.text(callee + 1) == "<" { self.skip_brackets(callee + 1) } else { callee + 1 };
        let mut arguments = Vec::new();
        while self.text(at) == if arguments.is_empty() { "(" } else { "," } && self.text(at + 1) != ")" {
            let tokens = self.until(at + 1, &[","]);
            at = tokens.end;
            arguments.push(self.span_of(tokens));
        }
        arguments
    }

    fn argument(&self, call: Span, index: usize) -> Span {
        self.arguments(self.token_at(call.start)).get(index).copied().unwrap_or(call)
    }

    fn part_span(&self, owner: &str, name: &str) -> Span {
        let mut tokens = self.item(owner).map_or(0..0, |item| item.tokens.clone());
        let found = tokens
            .find(|&at| self.text(at) == name && matches!(self.roles[at], Role::Local(_) | Role::Member));
        found.map_or_else(|| self.name_span(owner), |at| self.span(at))
    }
}
