//! Text to tokens. A bad token is reported and becomes an error value, so that parsing can go on.

use std::ops::Range;

use super::stray::{self, Recovery};
use super::{Kind, Node, number, string};
use crate::diagnostic::{Diagnostic, ErrorCode, Severity, Span};
use crate::limits;

const BOM: char = '\u{feff}';

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bracket {
    Round,
    Square,
}

pub(super) enum Token {
    Open(Bracket),
    Close(Bracket),
    Atom(Kind),
    /// Text that cannot be read, as far as the next top-level form. Its error has been reported.
    Skipped,
}

/// A string that seems to have run past its intended end, and the error that followed from that.
pub(super) struct Runaway {
    opener: Span,
    error: Diagnostic,
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// The indentation of the latest line that starts with a token.
    pub indent: usize,
    /// Whether the latest token is the first of its line.
    pub starts_line: bool,
    /// Whether the latest token, or the space before it, has an error.
    pub has_error: bool,
    /// Whether an error has left the rest of the text unread.
    pub stopped: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// How many of the diagnostics are about earlier top-level forms.
    earlier_diagnostics: usize,
    /// The opening quotes of a string in this top-level form that may have run past its intended end.
    suspect_string: Option<Span>,
    /// That string, once an error after it has confirmed the suspicion. The lexer then stops.
    pub runaway: Option<Runaway>,
    /// The runaway strings that earlier parses of this text found. Each is cut short at the next top-level form.
    known: &'a [Runaway],
}

/// Whether `text` is exactly one symbol, and so can be a name.
pub fn is_symbol(text: &str) -> bool {
    let token = Lexer::new(text, &[]).token(false);
    matches!(token, Some((Token::Atom(Kind::Symbol(symbol)), _)) if symbol.len() == text.len())
}

impl Node {
    /// `text` as a symbol, or as a string if it is not a valid symbol.
    pub fn name(text: &str) -> Self {
        if is_symbol(text) { Kind::Symbol(text.into()) } else { Kind::String(text.into()) }.into()
    }
}

/// Whether `character` may stand in a symbol, after the first.
pub fn is_symbol_char(character: char) -> bool {
    character == '#' || u8::try_from(character).is_ok_and(is_key_byte)
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_+*/<>=!?.%&|^~$@".contains(&byte)
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, known: &'a [Runaway]) -> Self {
        Self {
            text,
            at: if text.starts_with(BOM) { BOM.len_utf8() } else { 0 },
            indent: 0,
            starts_line: true,
            has_error: false,
            stopped: false,
            diagnostics: Vec::new(),
            earlier_diagnostics: 0,
            suspect_string: None,
            runaway: None,
            known,
        }
    }

    /// The next token; `None` at the end of the text, or once the lexer has stopped.
    pub fn token(&mut self, top_level: bool) -> Option<(Token, Span)> {
        if top_level {
            self.earlier_diagnostics = self.diagnostics.len();
            self.suspect_string = None;
        }
        self.has_error = false;
        self.starts_line = matches!(&self.text[..self.at], "" | "\u{feff}");
        while !self.stopped {
            self.skip_space();
            let start = self.at;
            if let Some(token) = self.scan(self.text[start..].chars().next()?, top_level) {
                return (!self.stopped).then(|| (token, Span::from(start..self.at)));
            }
        }
        None
    }

    /// Records a diagnostic. After a runaway string the lexer stops, since it would take code for strings and strings
    /// for code.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        if let Some(opener) = self.suspect_string.take() {
            diagnostic = diagnostic.label(opener, "this string may lack its closing quotes");
            let otherwise =
                diagnostic.hint.take().map_or(String::new(), |hint| format!("; otherwise, {hint}"));
            diagnostic = diagnostic.hint(format!(
                "check that the string above ends with `{}`{otherwise}",
                &self.text[opener.range()]
            ));
            self.runaway = Some(Runaway { opener, error: diagnostic.clone() });
            self.stopped = true;
        }
        self.diagnostics.push(diagnostic);
        self.stopped |= self.diagnostics.len() >= limits::SYNTAX_ERRORS;
    }

    fn skip_space(&mut self) {
        while let Some(&byte @ (b' ' | b'\t' | b'\r' | b'\n')) = self.text.as_bytes().get(self.at) {
            if byte == b'\n' {
                self.starts_line = true;
                self.indent = 0;
            } else if self.starts_line {
                self.indent += 1;
            }
            self.at += 1;
        }
    }

    /// Consumes a token. Returns `None` after consuming a comment, or a stray character that is treated as white space.
    fn scan(&mut self, first: char, top_level: bool) -> Option<Token> {
        let rest = &self.text[self.at..];
        let (length, token) = match *rest.as_bytes() {
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.number(rest),
            [b'(', ..] => (1, Some(Token::Open(Bracket::Round))),
            [b')', ..] => (1, Some(Token::Close(Bracket::Round))),
            [b'[', ..] => (1, Some(Token::Open(Bracket::Square))),
            [b']', ..] => (1, Some(Token::Close(Bracket::Square))),
            [b'"', ..] => self.string(rest),
            [b';', ..] => (rest.find('\n').unwrap_or(rest.len()), None),
            [b'#', b'|', ..] => match rest[2..].find("|#") {
                Some(length) => (length + 4, None),
                None => self.unclosed(rest, "comment", "#|", "|#"),
            },
            [b'/', b'/' | b'*', ..] => self.stray(first, rest, top_level),
            [b':', next, ..] if is_key_byte(next) || !next.is_ascii() => self.word(rest, 1),
            [byte, ..] if is_key_byte(byte) => self.word(rest, 0),
            _ => self.stray(first, rest, top_level),
        };
        self.at += length;
        token
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::from(self.at + range.start..self.at + range.end)
    }

    fn number(&mut self, rest: &str) -> (usize, Option<Token>) {
        let (length, kind) = number::read(rest);
        let kind = kind.unwrap_or_else(|(message, hint)| {
            let error = Diagnostic::error(self.span(0..length), message);
            self.report(error.code(ErrorCode::InvalidLiteral).hint(hint));
            Kind::Error
        });
        (length, Some(Token::Atom(kind)))
    }

    /// A symbol or a keyword. `colon` is the length of its leading colon: 0 or 1.
    fn word(&mut self, rest: &str, colon: usize) -> (usize, Option<Token>) {
        let continues = |&byte: &u8| is_key_byte(byte) || byte == b'#' && colon == 0;
        let end = colon + rest.bytes().skip(colon).take_while(continues).count();
        // A word with an accent in it is one mistake, not a word and then a stray value.
        if let Some(letter) = rest[end..].chars().next().filter(|next| next.is_alphabetic() || end == colon) {
            let (length, token) = self.stray_at(end, letter, &rest[end..], Severity::Error);
            return (end + length, token.or(Some(Token::Atom(Kind::Error))));
        }
        let kind = match &rest[..end] {
            "true" => Kind::Bool(true),
            "false" => Kind::Bool(false),
            "nil" => Kind::Nil,
            word if colon == 0 => Kind::Symbol(word.into()),
            word => Kind::Keyword(word[colon..].into()),
        };
        (end, Some(Token::Atom(kind)))
    }

    fn string(&mut self, rest: &str) -> (usize, Option<Token>) {
        let quotes = if rest.starts_with(string::RAW) { string::RAW } else { "\"" };
        if let Some(runaway) = self.known.iter().find(|known| known.opener.range().start == self.at) {
            self.diagnostics.push(runaway.error.clone());
            return skip_form(rest);
        }
        let Some(length) = string::length(rest) else { return self.unclosed(rest, "string", quotes, quotes) };
        let literal = &rest[..length];
        let token = match string::read(literal) {
            Ok(value) => Token::Atom(Kind::String(value)),
            Err(escape) => {
                let error = Diagnostic::error(self.span(0..length), "this string has an invalid escape")
                    .code(ErrorCode::InvalidLiteral)
                    .label(self.span(escape), "the escapes are `\\\\ \\\" \\n \\t \\r` and `\\u{…}`")
                    .hint("write `\\\\` for a backslash, and `/` in a path");
                self.report(error);
                Token::Atom(Kind::Error)
            }
        };
        if has_run_away(&literal[quotes.len()..length - quotes.len()]) {
            self.suspect_string = self.suspect_string.or(Some(self.span(0..quotes.len())));
        }
        (length, Some(token))
    }

    fn unclosed(&mut self, rest: &str, what: &str, opener: &str, closer: &str) -> (usize, Option<Token>) {
        let error = Diagnostic::error(self.span(0..opener.len()), format!("this {what} is never closed"));
        self.report(error.code(ErrorCode::Unclosed).hint(format!("end it with `{closer}`")));
        skip_form(rest)
    }

    fn stray(&mut self, first: char, rest: &str, top_level: bool) -> (usize, Option<Token>) {
        // Between forms, `// some words` is a run of symbols, which the language ignores.
        let is_prose = || !rest.lines().next().unwrap_or(rest).contains(['(', ')', '[', ']', '"']);
        let is_harmless = top_level && rest.starts_with("//") && is_prose();
        self.stray_at(0, first, rest, if is_harmless { Severity::Warning } else { Severity::Error })
    }

    fn stray_at(&mut self, at: usize, first: char, rest: &str, severity: Severity) -> (usize, Option<Token>) {
        let stray = stray::explain(first, rest);
        // The same error, such as a comma, is reported once in each top-level form. The same warning is reported once
        // in the document, so that warnings alone never reach the limit and stop the lexer.
        let since = if severity == Severity::Warning { 0 } else { self.earlier_diagnostics };
        if !self.diagnostics[since..]
            .iter()
            .any(|earlier| (earlier.severity, &earlier.message) == (severity, &stray.message))
        {
            let error = Diagnostic::error(self.span(at..at + first.len_utf8()), stray.message);
            let mut error = error.code(ErrorCode::StrayCharacter).hint(stray.hint);
            if let Some((length, meant)) = stray::replacement(first, rest, &stray.recovery) {
                error = error.replace(self.span(at..at + length), meant);
            }
            self.report(Diagnostic { severity, ..error });
        }
        self.has_error |= severity == Severity::Error;
        match stray.recovery {
            Recovery::Blank(length) => (length, None),
            Recovery::Value(length) => (length, Some(Token::Atom(Kind::Error))),
            Recovery::SkipForm => skip_form(rest),
            Recovery::Stop => {
                self.stopped = true;
                (0, None)
            }
        }
    }
}

/// Skips to the next line that starts as a top-level form does: `(`, a head, then a key or a child.
fn skip_form(rest: &str) -> (usize, Option<Token>) {
    let starts_form = |line: &str| {
        let after_head = line.trim_start_matches(|c: char| c.is_ascii_lowercase() || "-/".contains(c));
        after_head.len() < line.len()
            && after_head.starts_with(char::is_whitespace)
            && after_head.trim_start().starts_with([':', '(', ';'])
    };
    let mut lines = rest.match_indices("\n(").map(|(at, _)| at);
    (lines.find(|at| starts_form(&rest[at + 2..])).unwrap_or(rest.len()), Some(Token::Skipped))
}

/// Whether a string seems to have swallowed its neighbours: a line of it starts like a form or a key, or its
/// closing quotes follow a key, and so were meant to open that key's value.
fn has_run_away(inside: &str) -> bool {
    let follows_key = inside.ends_with(' ')
        && inside.split_whitespace().next_back().is_some_and(|word| word.starts_with(':'));
    follows_key
        || inside.lines().skip(1).any(|line| line.starts_with('(') || line.trim_start().starts_with(':'))
}
