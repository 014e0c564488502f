//! Tokens to a tree. Any text gives a tree, so that a half-typed document can still be checked and edited.
//!
//! A bad token damages the form that holds it. A bad bracket damages its whole *paragraph*: the top-level
//! form, and whatever a `)` that came too soon has left outside it. Other forms are unharmed.
//!
//! An unclosed bracket or string is only found later, once it has swallowed the forms after it. The parser then
//! starts again, and this time closes it where the indentation suggests.

use super::form::{self, is_keyword};
use super::lex::{Bracket, Lexer, Runaway, Token};
use super::{Item, Kind, Node};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::limits;

/// How many runaway strings are cut short. Each costs up to two more parses of the text.
const MOST_RUNAWAYS: usize = 3;

/// A document's tree, and what is wrong with its text.
#[derive(Debug)]
pub struct Parsed {
    /// The top-level values.
    pub nodes: Vec<Node>,
    /// In written order.
    pub diagnostics: Vec<Diagnostic>,
    /// The parts of the text in which the tree may not be what the author meant. They may overlap.
    pub damaged: Vec<Span>,
}

/// Parses a document. The text is read once, unless a bracket or a string is never closed.
pub fn parse(text: &str) -> Parsed {
    let mut runaways = Vec::new();
    let mut unclosed = None;
    loop {
        let mut parser = Parser::new(text, &runaways, unclosed.as_deref().unwrap_or_default());
        parser.run();
        if let Some(runaway) = parser.lexer.runaway.take()
            && runaways.len() < MOST_RUNAWAYS
        {
            runaways.push(runaway);
            unclosed = None;
        } else if unclosed.is_none() && !parser.left_open.is_empty() {
            unclosed = Some(parser.left_open);
        } else {
            return parser.finish(text);
        }
    }
}

/// A bracket that has not been closed yet.
struct Open {
    bracket: Bracket,
    span: Span,
    /// The indentation of its line.
    indent: usize,
    nodes: Vec<Node>,
    is_damaged: bool,
}

/// A top-level form, and whatever follows it before the next unindented form.
#[derive(Default)]
struct Paragraph {
    start: u32,
    /// Where its nodes start among the top-level ones.
    first_node: usize,
    /// Whether its brackets are wrong. That is reported once.
    is_unbalanced: bool,
    /// Whether anything in it may have landed in the wrong form, or in none.
    is_damaged: bool,
    dedent: Option<Dedent>,
    /// The bracket that ended a top-level form which, by its indentation, goes on.
    early_close: Option<Span>,
}

/// The first line of a paragraph whose indentation suggests that an open bracket should have been closed.
#[derive(Clone, Copy)]
struct Dedent {
    bracket: Bracket,
    opener: Span,
    /// The first token of that line.
    evidence: Span,
    /// The end of the token before it, where the closing bracket probably belongs.
    gap: u32,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    open: Vec<Open>,
    top: Vec<Node>,
    paragraph: Paragraph,
    /// The indentation of the first token.
    margin: Option<usize>,
    /// Where the last token that was dealt with ends.
    end: u32,
    /// Errors that are dropped if the brackets around them turn out not to balance.
    errors: Vec<Diagnostic>,
    damaged: Vec<Span>,
    /// The offsets of the brackets that the previous parse left open, in order.
    unclosed: &'a [u32],
    /// The offsets of those that this parse has left open.
    left_open: Vec<u32>,
}

impl Bracket {
    fn pair(self) -> (char, char) {
        match self {
            Self::Round => ('(', ')'),
            Self::Square => ('[', ']'),
        }
    }
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, runaways: &'a [Runaway], unclosed: &'a [u32]) -> Self {
        Self {
            lexer: Lexer::new(text, runaways),
            open: Vec::new(),
            top: Vec::new(),
            paragraph: Paragraph::default(),
            margin: None,
            end: 0,
            errors: Vec::new(),
            damaged: Vec::new(),
            unclosed,
            left_open: Vec::new(),
        }
    }

    fn run(&mut self) {
        while let Some((token, span)) = self.lexer.token(self.open.is_empty()) {
            if self.lexer.has_error {
                self.damage_innermost();
            }
            self.watch_indentation(&token, span);
            match token {
                Token::Atom(kind) => self.push(Node { span, kind }),
                Token::Open(_) if self.open.len() == limits::NESTING => {
                    let message = format!("brackets nest more than {} deep", limits::NESTING);
                    self.mark_unbalanced(Some(Diagnostic::error(span, message).code(ErrorCode::Limit)));
                    self.lexer.stopped = true;
                }
                Token::Open(bracket) => {
                    let indent = self.lexer.indent;
                    self.open.push(Open { bracket, span, indent, nodes: Vec::new(), is_damaged: false });
                }
                Token::Close(bracket) => self.close(bracket, span),
                Token::Skipped => {
                    self.push(Node { span, kind: Kind::Error });
                    self.end = span.end;
                    self.mark_unbalanced(None);
                    self.abandon_open_brackets();
                }
            }
            self.end = span.end;
        }
        if !self.open.is_empty() {
            // The first parse cannot tell where the bracket should close, so only the second reports it.
            let error = (!self.lexer.stopped && !self.unclosed.is_empty()).then(|| self.never_closed(0));
            self.mark_unbalanced(error);
            self.abandon_open_brackets();
        }
        self.end_paragraph(self.end);
    }

    fn finish(mut self, text: &str) -> Parsed {
        if self.lexer.stopped {
            // Any form might have been completed or explained by the part that was not read.
            self.damaged = vec![(0..text.len()).into()];
        }
        let mut diagnostics = self.lexer.diagnostics;
        diagnostics.append(&mut self.errors);
        diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        diagnostics.truncate(limits::SYNTAX_ERRORS);
        Parsed { nodes: self.top, diagnostics, damaged: self.damaged }
    }

    /// Finds paragraphs, and notes where indentation and brackets disagree, in case the brackets turn out
    /// not to balance. A bracket that is known to be left open is closed there.
    fn watch_indentation(&mut self, token: &Token, span: Span) {
        let Lexer { starts_line, indent, .. } = self.lexer;
        let margin = *self.margin.get_or_insert(indent);
        let opens_form = matches!(token, Token::Open(Bracket::Round));
        let is_key = matches!(token, Token::Atom(Kind::Keyword(_)));
        let is_outside = |open: &&Open| starts_line && (opens_form || is_key) && indent <= open.indent;
        if let Some(open) = self.open.last().filter(is_outside) {
            let dedent = Dedent { bracket: open.bracket, opener: open.span, evidence: span, gap: self.end };
            self.paragraph.dedent.get_or_insert(dedent);
            let is_unclosed =
                |open: &&Open| opens_form && self.unclosed.binary_search(&open.span.start).is_ok();
            let ended = self.open.iter().rev().take_while(is_outside).take_while(is_unclosed).count();
            if ended > 0 {
                let depth = self.open.len() - ended;
                self.mark_unbalanced(Some(self.never_closed(depth)));
                self.close_down_to(depth);
            }
        }
        if !self.open.is_empty() || matches!(token, Token::Close(_)) {
            return;
        }
        let form = self.top.last().filter(|node| node.form().is_some());
        if starts_line && indent <= margin && (opens_form || form.is_some() && !is_key) {
            self.end_paragraph(span.start);
        } else {
            let closer = form.map(|form| Span { start: form.span.end - 1, end: form.span.end });
            self.paragraph.early_close = self.paragraph.early_close.or(closer);
            self.paragraph.dedent = None;
        }
    }

    fn end_paragraph(&mut self, next_start: u32) {
        let next = Paragraph { start: next_start, first_node: self.top.len(), ..Paragraph::default() };
        let ended = std::mem::replace(&mut self.paragraph, next);
        if ended.is_unbalanced {
            // Keys and values have landed in the wrong forms.
            self.errors.retain(|error| error.span.start < ended.start);
        }
        if ended.is_damaged {
            self.damaged.push(Span { start: ended.start, end: self.end });
            self.top[ended.first_node..].iter_mut().for_each(mark_damaged);
        }
    }

    /// Marks this paragraph's brackets as unbalanced. Only its first such `error` is reported.
    fn mark_unbalanced(&mut self, error: Option<Diagnostic>) {
        if let Some(error) = error
            && !self.paragraph.is_unbalanced
        {
            self.lexer.report(error);
        }
        self.paragraph.is_unbalanced = true;
        self.paragraph.is_damaged = true;
    }

    fn damage_innermost(&mut self) {
        if let Some(open) = self.open.last_mut() {
            open.is_damaged = true;
        }
    }

    fn push(&mut self, node: Node) {
        if node.kind == Kind::Error {
            self.damaged.push(node.span);
            self.damage_innermost();
        }
        if let Some(open) = self.open.last_mut() {
            return open.nodes.push(node);
        }
        if let Some(key) = self.top.last().filter(|last| is_keyword(last) && !is_keyword(&node)) {
            let error =
                Diagnostic::error(key.span, "this key is outside any form").code(ErrorCode::Misplaced);
            self.error(error.hint("move it inside the form it belongs to, before that form's `)`"));
            self.paragraph.is_damaged = true;
        }
        self.top.push(node);
    }

    /// If `bracket` does not match the innermost open bracket but matches the one around it, as in `(a [1 2)`, it
    /// closes both.
    fn close(&mut self, bracket: Bracket, closer: Span) {
        if self.open.last().is_none_or(|open| open.bracket != bracket) {
            self.mark_unbalanced(Some(self.unmatched(bracket, closer)));
            match self.open.as_slice() {
                [.., outer, _] if outer.bracket == bracket => self.close_down_to(self.open.len() - 1),
                _ => return,
            }
        }
        self.close_innermost(closer.end);
    }

    fn close_innermost(&mut self, end: u32) {
        let Some(Open { bracket, span: opener, nodes, mut is_damaged, .. }) = self.open.pop() else { return };
        let kind = match bracket {
            Bracket::Square => Kind::Vector { items: nodes.into(), row: 0 },
            Bracket::Round => form::assemble(opener, nodes, &mut |error| {
                is_damaged = true;
                self.error(error);
            }),
        };
        let mut node = Node { span: Span { start: opener.start, end }, kind };
        if is_damaged {
            self.damaged.push(node.span);
            mark_damaged(&mut node);
        }
        if is_damaged && bracket == Bracket::Square {
            self.damage_innermost();
        }
        self.push(node);
    }

    /// Ends brackets at the last token, as if it were followed by their closers, until `depth` are open.
    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            self.close_innermost(self.end);
        }
    }

    fn abandon_open_brackets(&mut self) {
        self.left_open.extend(self.open.iter().map(|open| open.span.start));
        self.close_down_to(0);
    }

    fn error(&mut self, error: Diagnostic) {
        if self.errors.len() < limits::SYNTAX_ERRORS {
            self.errors.push(error);
        }
    }

    /// The error for the open brackets past the first `depth`, of which there is at least one.
    fn never_closed(&self, depth: usize) -> Diagnostic {
        let innermost = &self.open[self.open.len() - 1];
        let closers: String = self.open[depth..].iter().rev().map(|open| open.bracket.pair().1).collect();
        let (opener, closer) = innermost.bracket.pair();
        let error = Diagnostic::error(innermost.span, format!("this `{opener}` is never closed"))
            .code(ErrorCode::Unclosed)
            .hint(format!("add the missing `{closer}`"));
        let Some(dedent) = self.paragraph.dedent else { return error.replace(Span::at(self.end), closers) };
        let error =
            error.label(dedent.evidence, "by its indentation, the missing bracket belongs before this");
        if dedent.opener == innermost.span {
            error.replace(Span::at(dedent.gap), closers)
        } else {
            let error = error.label(dedent.opener, "probably this is what lacks it");
            error.replace(Span::at(dedent.gap), dedent.bracket.pair().1)
        }
    }

    fn unmatched(&self, bracket: Bracket, span: Span) -> Diagnostic {
        let (_, closer) = bracket.pair();
        let error = |message: String| Diagnostic::error(span, message).code(ErrorCode::UnmatchedBracket);
        if let Some(open) = self.open.last() {
            let (opener, wanted) = open.bracket.pair();
            return error(format!("expected `{wanted}`, found `{closer}`"))
                .label(open.span, format!("this `{opener}` is still open"));
        }
        let error = error(format!("this `{closer}` closes nothing"));
        match self.paragraph.early_close {
            Some(early) => error.label(early, "the form ends here, probably too soon"),
            None => error.hint("delete it").replace(span, ""),
        }
    }
}

/// Ends a damaged form with an empty error node.
fn mark_damaged(node: &mut Node) {
    if let Kind::Form(form) = &mut node.kind {
        form.items.push(Item::Child(Node { span: Span::at(node.span.end - 1), kind: Kind::Error }));
    }
}
