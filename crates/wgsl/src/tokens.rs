//! Splits WGSL into tokens. Any text can be split, valid or not.

use std::ops::Range;

/// The lexical class of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    /// Anything that starts as a number does, valid or not.
    Number,
    /// `(`, `[`, `{`, or the `<` of a template list.
    Open,
    /// `)`, `]`, `}`, or the `>` of a template list.
    Close,
    /// An operator, a separator, or a character that WGSL has no use for.
    Symbol,
}

/// A word, a number or a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Its characters.
    pub text: &'a str,
    /// The byte offset of `text`.
    pub start: usize,
    /// Its class.
    pub kind: Kind,
}

impl Token<'_> {
    /// Whether this token and `next` would be read as something else with no space between them.
    pub fn fuses_with(&self, next: &Token) -> bool {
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

    /// Its bytes in the text.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The tokens of `code`, without its comments and white space.
///
/// Angle brackets are told from comparisons by the specification's template list discovery.
pub fn tokenize(code: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::with_capacity(code.len() / 4);
    // Each `<` that may yet open a template list, and how many brackets were open around it.
    let mut candidates: Vec<(usize, usize)> = Vec::new();
    let mut depth = 0;
    let mut rest = skip_trivia(code);
    while let Some(first) = rest.chars().next() {
        let (kind, length) = match candidates.last() {
            Some(&(open, at)) if first == '>' && at == depth => {
                candidates.pop();
                tokens[open].kind = Kind::Open;
                (Kind::Close, 1)
            }
            _ => measure(rest, first),
        };
        let text = &rest[..length];
        match text.as_bytes() {
            b"<" if tokens.last().is_some_and(|token| token.kind == Kind::Word) => {
                candidates.push((tokens.len(), depth));
            }
            b"(" | b"[" => depth += 1,
            b")" | b"]" | b"&&" | b"||" => {
                while candidates.pop_if(|(_, at)| *at >= depth).is_some() {}
                depth = depth.saturating_sub(usize::from(kind == Kind::Close));
            }
            b"=" | b":" | b";" | b"{" => {
                candidates.clear();
                depth = 0;
            }
            _ => {}
        }
        tokens.push(Token { text, start: code.len() - rest.len(), kind });
        rest = skip_trivia(&rest[length..]);
    }
    tokens
}

/// The class and byte length of the token that `text` starts with.
fn measure(text: &str, first: char) -> (Kind, usize) {
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(text.as_bytes())),
        [b'(' | b'[' | b'{', ..] => (Kind::Open, 1),
        [b')' | b']' | b'}', ..] => (Kind::Close, 1),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Kind::Symbol, 3),
        [b'-', b'-', ..] if starts_operand(skip_trivia(&text[2..])) => (Kind::Symbol, 1),
        [b'-', b'>', ..] => (Kind::Symbol, 2),
        [a @ (b'<' | b'>' | b'&' | b'|' | b'+' | b'-'), b, ..] if a == b => (Kind::Symbol, 2),
        [a, b'=', ..] if b"<>&|+-*/%^!=".contains(a) => (Kind::Symbol, 2),
        _ if is_word_part(first) => (Kind::Word, text.find(|c| !is_word_part(c)).unwrap_or(text.len())),
        _ => (Kind::Symbol, first.len_utf8()),
    }
}

/// Whether `text` starts as an expression does. If so, a `--` before it is two minus signs, as in `a--1`.
fn starts_operand(text: &str) -> bool {
    text.starts_with(|c| is_word_part(c) || "(.-!~*&".contains(c))
}

/// A number runs through its point, its exponent and whatever letters follow.
fn number_length(bytes: &[u8]) -> usize {
    let hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let exponent = if hex { b'p' } else { b'e' };
    let mut may_have_point = true;
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => {}
            b'.' if may_have_point => may_have_point = false,
            b'+' | b'-' if bytes[at - 1].to_ascii_lowercase() == exponent => {}
            _ if byte.is_ascii_alphabetic() => may_have_point &= hex && (at == 1 || byte.is_ascii_hexdigit()),
            _ => return at,
        }
    }
    bytes.len()
}

fn is_word_part(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{200e}' | '\u{200f}') || is_line_break(c)
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// `text` from its first token on.
fn skip_trivia(text: &str) -> &str {
    skip_closed_trivia(text).unwrap_or_default()
}

/// The offset of a block comment that is never closed, in text that has no tokens.
pub(crate) fn unclosed_comment(trivia: &str) -> Option<usize> {
    skip_closed_trivia(trivia).err().map(|comment| trivia.len() - comment.len())
}

/// `text` from its first token on or, as an error, from a comment that is never closed.
fn skip_closed_trivia(mut text: &str) -> Result<&str, &str> {
    loop {
        text = text.trim_start_matches(is_blank);
        text = match text.as_bytes() {
            [b'/', b'/', ..] => text.trim_start_matches(|c| !is_line_break(c)),
            [b'/', b'*', ..] => &text[block_comment_length(text.as_bytes()).ok_or(text)?..],
            _ => return Ok(text),
        };
    }
}

/// `None` if the comment is never closed. Block comments nest.
fn block_comment_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    let mut depth = 1_usize;
    while depth > 0 {
        match bytes[at..] {
            [] => return None,
            [b'/', b'*', ..] => {
                depth += 1;
                at += 2;
            }
            [b'*', b'/', ..] => {
                depth -= 1;
                at += 2;
            }
            _ => at += 1,
        }
    }
    Some(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spaced(code: &str) -> String {
        tokenize(code).iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn numbers_stay_whole() {
        assert_eq!(
            spaced("1e-6+.5f-0x1e-2*0x1.8p+3/1.-v.x"),
            "1e-6 + .5f - 0x1e - 2 * 0x1.8p+3 / 1. - v . x"
        );
    }

    #[test]
    fn comments_nest_and_end_at_any_line_break() {
        assert_eq!(spaced("a/* /* é */ */b// c\u{2028}größe/* open"), "a b größe");
    }

    #[test]
    fn template_lists_are_told_from_comparisons() {
        let brackets = |code| {
            let angles = tokenize(code).into_iter().filter(|token| matches!(token.text, "<" | ">"));
            angles.filter(|token| token.kind != Kind::Symbol).count()
        };
        assert_eq!(brackets("var a:array<vec2<f32>>=b;"), 4);
        assert_eq!(brackets("a<b||c>d"), 0);
        assert_eq!(brackets("f(a<b)>c"), 0);
        assert_eq!(brackets("array<i32,select(1,2,a>b)>"), 2);
    }
}
