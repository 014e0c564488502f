//! Places in a shader's tree, as the spans that diagnostics point at.

use std::ops::Range;

use pngine_wgsl::simplify::Text;
use pngine_wgsl::syntax::{ExpressionKind, Tree};

use crate::diagnostic::Span;

/// The author's span for one of naga's in `text`. An unknown place is the default span in both.
pub fn origin(text: &Text, span: naga::Span) -> Span {
    span.to_range().map_or_else(Span::default, |range| text.origin(range).into())
}

pub trait Spans<'a> {
    /// The span of a token; the last one's if `at` is past the end.
    fn span(&self, at: usize) -> Span;

    /// The span from the first of `tokens` to the last.
    fn span_of(&self, tokens: Range<usize>) -> Span;

    /// The token that `span` starts in, or the next one.
    fn first_token(&self, span: Span) -> usize;

    /// The code at `span` for use in a hint, or an ellipsis if it is too long for one.
    fn quote(&self, span: Span) -> &'a str;

    /// Where a module-scope name is declared.
    fn name_span(&self, name: &str) -> Span;

    /// Where the function or struct `owner` declares the parameter or member `name`.
    fn part_span(&self, owner: &str, name: &str) -> Span;

    /// The span of one argument of the call that starts at `call`; `call` itself if there is none.
    fn argument_span(&self, call: Span, index: usize) -> Span;
}

impl<'a> Spans<'a> for Tree<'a> {
    fn span(&self, at: usize) -> Span {
        self.span_of(at..at + 1)
    }

    fn span_of(&self, tokens: Range<usize>) -> Span {
        self.bytes(tokens).into()
    }

    fn first_token(&self, span: Span) -> usize {
        self.token_at(span.range().start)
    }

    fn quote(&self, span: Span) -> &'a str {
        self.quote_bytes(span.range())
    }

    fn name_span(&self, name: &str) -> Span {
        self.item(name).and_then(|item| item.name).map_or_else(Span::default, |at| self.span(at))
    }

    fn part_span(&self, owner: &str, name: &str) -> Span {
        let parts = self.item(owner).map_or(&[][..], |item| item.typed_names());
        let part = parts.iter().find(|part| self.text(part.name) == name);
        part.map_or_else(|| self.name_span(owner), |part| self.span(part.name))
    }

    fn argument_span(&self, call: Span, index: usize) -> Span {
        let callee = self.first_token(call);
        let statement = self.statement_around(callee).map_or(0..0, |statement| statement.tokens.clone());
        let argument = self.expressions_in(callee..statement.end).find_map(|id| match &self[id].kind {
            ExpressionKind::Call { arguments, .. } if self[id].tokens.start == callee => arguments.get(index),
            _ => None,
        });
        argument.map_or(call, |&id| self.span_of(self[id].tokens.clone()))
    }
}
