//! Tokens to a tree: brackets, heads and key pairing.

use std::collections::HashMap;

use super::lex::{Bracket, Lexer, Token};
use super::{Form, Item, Kind, Node, Pair};
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;

/// The top-level values of a document, and what is wrong with its text, in written order.
/// If there is an error, the tree may have gaps, and has `nil` in place of bad values.
pub fn parse(text: &str) -> (Vec<Node>, Vec<Diagnostic>) {
    let mut parser = Parser {
        lexer: Lexer::new(text),
        open: Vec::new(),
        top: Vec::new(),
        errors: Vec::new(),
        invalid: Vec::new(),
        dedent: None,
        early_close: None,
    };
    if let Err((since, error)) = parser.run() {
        // Where brackets are wrong, keys and values have landed in the wrong forms.
        parser.errors.retain(|error| error.span.start < since.start);
        parser.lexer.report(error);
    }
    if let Some(string) = parser.lexer.runaway.filter(|_| parser.lexer.stopped) {
        parser.errors.retain(|error| error.span.start < string.start);
    }
    let mut diagnostics = parser.lexer.diagnostics;
    diagnostics.append(&mut parser.errors);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    diagnostics.truncate(limits::SYNTAX_ERRORS);
    (parser.top, diagnostics)
}

/// A bracket that awaits its partner.
struct Open {
    bracket: Bracket,
    span: Span,
    /// The indentation of its line.
    indent: usize,
    nodes: Vec<Node>,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    open: Vec<Open>,
    top: Vec<Node>,
    /// Errors that hold only if the brackets around them balance.
    errors: Vec<Diagnostic>,
    /// Where bad tokens start, in order.
    invalid: Vec<u32>,
    /// In this top-level form, the first bracket that indentation says is closed, and the token that says so.
    dedent: Option<(Span, Span)>,
    /// The bracket that ended a top-level form which, by its indentation, goes on.
    early_close: Option<Span>,
}

/// An error in the brackets, with the place from which the tree cannot be trusted.
type Unbalanced = (Span, Diagnostic);

impl Bracket {
    fn pair(self) -> (char, char) {
        match self {
            Self::Round => ('(', ')'),
            Self::Square => ('[', ']'),
        }
    }
}

impl Parser<'_> {
    fn run(&mut self) -> Result<(), Unbalanced> {
        while let Some((token, span)) = self.lexer.token(self.open.is_empty()) {
            self.watch_indentation(&token, span);
            match token {
                Token::Atom(kind) => self.push(Node { span, kind }),
                Token::Invalid => {
                    self.invalid.push(span.start);
                    self.push(Node { span, kind: Kind::Nil });
                }
                Token::Open(_) if self.open.len() == limits::NESTING => {
                    let message = format!("brackets nest more than {} deep", limits::NESTING);
                    return Err((self.open[0].span, Diagnostic::error(span, message)));
                }
                Token::Open(bracket) => {
                    self.open.push(Open { bracket, span, indent: self.lexer.indent, nodes: Vec::new() });
                }
                Token::Close(bracket) => self.close(bracket, span)?,
            }
        }
        match self.open.last() {
            Some(innermost) if !self.lexer.stopped => Err((self.open[0].span, self.unclosed(innermost))),
            _ => Ok(()),
        }
    }

    /// Notes where indentation and brackets disagree, in case the brackets turn out not to balance.
    fn watch_indentation(&mut self, token: &Token, span: Span) {
        let Lexer { starts_line, indent, .. } = self.lexer;
        match (self.open.last(), token) {
            (_, Token::Close(_)) => {}
            (Some(open), Token::Open(Bracket::Round) | Token::Atom(Kind::Keyword(_))) => {
                if starts_line && indent <= open.indent {
                    self.dedent = self.dedent.or(Some((open.span, span)));
                }
            }
            (Some(_), _) => {}
            (None, _) if starts_line && indent == 0 => (self.dedent, self.early_close) = (None, None),
            (None, _) => {
                let form = self.top.last().filter(|node| node.form().is_some());
                let closer = form.map(|form| Span { start: form.span.end - 1, end: form.span.end });
                (self.dedent, self.early_close) = (None, self.early_close.or(closer));
            }
        }
    }

    fn push(&mut self, node: Node) {
        if let Some(open) = self.open.last_mut() {
            return open.nodes.push(node);
        }
        match self.top.pop_if(|last| is_keyword(last) && !is_keyword(&node)) {
            Some(key) => self.error(
                Diagnostic::error(key.span, "this key is outside any form")
                    .hint("move it inside the form it belongs to, before that form's `)`"),
            ),
            None => self.top.push(node),
        }
    }

    fn close(&mut self, bracket: Bracket, closer: Span) -> Result<(), Unbalanced> {
        let Some(open) = self.open.pop_if(|open| open.bracket == bracket) else {
            return Err(self.unmatched(bracket, closer));
        };
        let span = Span { start: open.span.start, end: closer.end };
        let kind = match bracket {
            Bracket::Square => Kind::Vector { items: open.nodes.into(), row: 0 },
            Bracket::Round => {
                self.form(open.span, open.nodes).map_or(Kind::Nil, |form| Kind::Form(form.into()))
            }
        };
        self.push(Node { span, kind });
        Ok(())
    }

    fn form(&mut self, opener: Span, nodes: Vec<Node>) -> Option<Form> {
        let mut nodes = nodes.into_iter().peekable();
        let (head, head_span) = match nodes.next() {
            Some(Node { kind: Kind::Symbol(head), span }) => (head, span),
            Some(first) if self.invalid.binary_search(&first.span.start).is_ok() => return None,
            first => {
                self.error(headless(opener, first.as_ref(), nodes.peek()));
                return None;
            }
        };
        let mut items = Vec::new();
        while let Some(node) = nodes.next() {
            let value = nodes.next_if(|next| is_keyword(&node) && !is_keyword(next));
            items.push(match (node, value) {
                (Node { kind: Kind::Keyword(key), span }, Some(value)) => {
                    Item::Pair(Pair { key, key_span: span, value })
                }
                (child, _) => Item::Child(child),
            });
        }
        let form = Form { head, head_span, items };
        self.refuse_repeated_keys(&form);
        Some(form)
    }

    fn refuse_repeated_keys(&mut self, form: &Form) {
        let mut seen = HashMap::new();
        for Pair { key, key_span, .. } in form.pairs() {
            let first = *seen.entry(key).or_insert(*key_span);
            if first != *key_span {
                let error = Diagnostic::error(*key_span, format!("`:{key}` is given twice"));
                self.error(error.label(first, "first given here").hint("keep one of them"));
            }
        }
    }

    fn error(&mut self, error: Diagnostic) {
        if self.errors.len() < limits::SYNTAX_ERRORS {
            self.errors.push(error);
        }
    }

    fn unclosed(&self, open: &Open) -> Diagnostic {
        let (opener, closer) = open.bracket.pair();
        let error = Diagnostic::error(open.span, format!("this `{opener}` is never closed"));
        let Some((suspect, evidence)) = self.dedent else {
            return error.hint(format!("add the missing `{closer}`"));
        };
        let error = error.label(evidence, "by its indentation, the missing bracket belongs before this");
        if suspect == open.span { error } else { error.label(suspect, "probably this is what lacks it") }
    }

    fn unmatched(&self, bracket: Bracket, span: Span) -> Unbalanced {
        let (_, closer) = bracket.pair();
        if let Some(open) = self.open.last() {
            let (opener, wanted) = open.bracket.pair();
            let error = Diagnostic::error(span, format!("expected `{wanted}`, found `{closer}`"));
            return (self.open[0].span, error.label(open.span, format!("this `{opener}` is still open")));
        }
        let error = Diagnostic::error(span, format!("this `{closer}` closes nothing"));
        match self.early_close {
            Some(early) => (early, error.label(early, "the form ends here, probably too soon")),
            None => (span, error.hint("delete it")),
        }
    }
}

fn is_keyword(node: &Node) -> bool {
    matches!(node.kind, Kind::Keyword(_))
}

fn headless(opener: Span, first: Option<&Node>, second: Option<&Node>) -> Diagnostic {
    let Some(first) = first else {
        return Diagnostic::error(opener, "this form is empty").hint("an empty vector is `[]`");
    };
    let hint = match (&first.kind, second.and_then(Node::symbol)) {
        (_, Some(operator @ ("+" | "-" | "*" | "/"))) => {
            format!("the operator comes first: `({operator} a b)`")
        }
        (Kind::Keyword(_), _) => "say what the form is before its keys, like `(buffer :name …)`".into(),
        (Kind::Form(_), _) => "remove the outer pair of brackets".into(),
        _ => "a list of values goes in square brackets: `[1 2 3]`".into(),
    };
    Diagnostic::error(opener, format!("a form starts with a symbol, not {}", first.describe())).hint(hint)
}
