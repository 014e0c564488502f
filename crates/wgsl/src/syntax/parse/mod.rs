//! A recursive descent over the tokens, which gives a tree for any text.
//!
//! After an error the parser is *stopped*: it acts as if the text had ended, so each rule returns what it has, with
//! error nodes for the rest. The nearest list of statements, members or items then skips to a likely start and
//! resumes. That is why no rule returns a `Result`, and why `let a = 1 +;` still declares `a`.
//!
//! The nesting of statements and of expressions is limited, which bounds the stack that the parser needs, and the
//! stack of any code that recurses over the tree.

mod expressions;
mod items;
mod statements;

use super::{Expression, Item, SyntaxError, SyntaxErrorKind};
use crate::tokens::{Kind, Token};

/// What the parser makes of a list of tokens.
#[derive(Default)]
pub struct Parsed {
    pub items: Vec<Item>,
    pub expressions: Vec<Expression>,
    pub errors: Vec<SyntaxError>,
}

pub fn parse(tokens: &[Token]) -> Parsed {
    let mut parser = Parser { tokens, ..Parser::default() };
    while parser.at < tokens.len() {
        let item = parser.item();
        parser.parsed.items.push(item);
    }
    parser.parsed
}

#[derive(Default)]
struct Parser<'a> {
    tokens: &'a [Token<'a>],
    /// The next token.
    at: usize,
    /// Whether an error has been found, and the parser has not yet resumed.
    is_stopped: bool,
    /// The blocks and `else` branches around the next token.
    statement_depth: usize,
    /// The expressions around the next token.
    expression_depth: usize,
    /// For each expression, the levels from it down to its deepest leaf.
    heights: Vec<usize>,
    parsed: Parsed,
}

/// Whether `word` can only start a statement.
fn is_statement_keyword(word: &str) -> bool {
    matches!(word, "let" | "var" | "const" | "const_assert" | "return" | "break" | "continue" | "discard")
        || matches!(word, "if" | "switch" | "loop" | "for" | "while")
}

impl<'a> Parser<'a> {
    /// The text of a token, even while the parser is stopped; empty past the end.
    fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The next token, unless the parser is stopped.
    fn next_token(&self) -> Option<&'a Token<'a>> {
        if self.is_stopped { None } else { self.tokens.get(self.at) }
    }

    /// The text of the next token; empty at the end and while the parser is stopped.
    fn peek(&self) -> &'a str {
        self.next_token().map_or("", |token| token.text)
    }

    fn peek_kind(&self) -> Option<Kind> {
        self.next_token().map(|token| token.kind)
    }

    /// Takes the next token, and returns its index.
    fn advance(&mut self) -> usize {
        self.at += 1;
        self.at - 1
    }

    /// Takes the next token if it is `text`.
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expect(&mut self, text: &'static str) {
        if !self.eat(text) {
            self.fail(SyntaxErrorKind::ExpectedToken(text));
        }
    }

    /// Records an error at the next token and stops, unless the parser has stopped already.
    fn fail(&mut self, kind: SyntaxErrorKind) {
        if !self.is_stopped {
            self.parsed.errors.push(SyntaxError { at: self.at, kind });
            self.is_stopped = true;
        }
    }

    /// Skips to the first token for which `is_start` holds, to the start of an item, or to the end, and goes on.
    fn resume_at(&mut self, is_start: impl Fn(&str) -> bool) {
        while !self.is_at_item() && !is_start(self.text(self.at)) {
            self.advance();
        }
        self.is_stopped = false;
    }

    /// Whether the text ends here, or goes on with something that cannot be inside a function or a struct.
    fn is_at_item(&self) -> bool {
        match self.text(self.at) {
            "" => true,
            "fn" | "struct" => self.tokens.get(self.at + 1).is_some_and(|next| next.kind == Kind::Word),
            "@" => matches!(
                self.text(self.at + 1),
                "vertex" | "fragment" | "compute" | "workgroup_size" | "group" | "binding"
            ),
            _ => false,
        }
    }

    /// Takes a name that is being declared. The checks after parsing say whether it is a reserved word.
    fn name(&mut self) -> Option<usize> {
        if self.peek_kind() == Some(Kind::Word) && !self.is_at_item() {
            return Some(self.advance());
        }
        self.fail(SyntaxErrorKind::ExpectedName);
        None
    }

    /// Reads a comma-separated list, which may have a trailing comma, and then the bracket `close`.
    fn list<T>(&mut self, close: &'static str, element: impl Fn(&mut Self) -> Option<T>) -> Vec<T> {
        let mut elements = Vec::new();
        while !self.is_stopped && self.peek() != close {
            elements.extend(element(self));
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close);
        elements
    }

    /// Reads elements between braces. After an error, `recover` skips to the next element.
    fn braces<T>(&mut self, element: impl Fn(&mut Self) -> Option<T>, recover: impl Fn(&mut Self)) -> Vec<T> {
        let open = self.at;
        let mut elements = Vec::new();
        self.expect("{");
        while !self.is_stopped && !self.eat("}") {
            if self.is_at_item() {
                self.fail(SyntaxErrorKind::Unclosed(open));
                break;
            }
            let start = self.at;
            elements.extend(element(self));
            if self.at == start {
                // Nothing starts with this token.
                self.advance();
            }
            if self.is_stopped && !self.is_at_item() {
                recover(self);
            }
        }
        elements
    }
}
