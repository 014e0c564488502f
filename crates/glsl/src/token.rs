//! Splits GLSL into the tokens that the preprocessor works on.

use std::ops::Range;
use std::rc::Rc;

use crate::diagnostic::{Diagnostic, Span};
use crate::limits::{GLSL_TOKENS, GLSL_WORD_BYTES};

/// Where a token or an expression comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    /// Its own text or, if it comes from a macro, the outermost invocation of that macro.
    pub span: Span,
    /// Its text in the macro's definition.
    pub in_macro: Option<Span>,
}

impl Origin {
    /// From the start of this to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        let join = |first: Span, last: Span| Span { start: first.start, end: last.end.max(first.end) };
        let is_same_invocation = self.span == last.span;
        let in_macro = match (self.in_macro, last.in_macro) {
            (Some(first), Some(last)) if is_same_invocation => Some(join(first, last)),
            _ => None,
        };
        Self { span: join(self.span, last.span), in_macro }
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(self.span, message);
        match self.in_macro {
            Some(span) => error.label(span, "it comes from this part of a macro"),
            None => error,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Symbol,
    /// The path of an `#include` or an `#iChannel0`, with its quotes.
    Path,
    /// A character that GLSL has no use for. It is an error only if it reaches the parser.
    Stray,
    /// Follows the last token that the parser is given.
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Rc<str>,
    pub at: Origin,
    /// Counted from 1, for `__LINE__`.
    pub line: u32,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It names a macro, but came out of that same macro, so it is never expanded.
    pub never_expands: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    /// Another token in the place of this one.
    pub fn replaced(&self, kind: TokenKind, text: &str) -> Self {
        Self { kind, text: text.into(), never_expands: false, ..*self }
    }
}

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "##",
];

/// The tokens of `written`, whose first byte has the offset `start`.
pub fn tokenize(written: &str, start: usize, max_tokens: usize) -> Result<Vec<Token>, Diagnostic> {
    let (text, joins) = join_lines(written);
    let joins_before = |offset: usize| joins.partition_point(|join| join.offset <= offset);
    // Spans point into the text as it is written, with its line continuations.
    let original =
        |offset: usize| start + offset + joins[..joins_before(offset)].last().map_or(0, |join| join.removed);
    let span = |offset: usize, length: usize| Span::from(original(offset)..original(offset + length - 1) + 1);

    let mut tokens: Vec<Token> = Vec::new();
    let mut offset = 0;
    let mut line = 1;
    let mut starts_line = true;
    // The index of the first token of the line.
    let mut line_start = 0;
    let mut follows_space = false;
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let blank = blank_length(rest, first).ok_or_else(|| {
            Diagnostic::error(span(offset, 2), "this comment is never closed").hint("add `*/`")
        })?;
        if blank > 0 {
            let ends_line =
                |at: usize| rest.as_bytes()[at] == b'\n' || is_lone_return(&rest.as_bytes()[at..]);
            line += (0..blank).filter(|at| ends_line(*at)).count();
            starts_line |= matches!(first, '\n' | '\r');
            follows_space = true;
            offset += blank;
            continue;
        }
        if starts_line {
            line_start = tokens.len();
        }
        let is_path = !starts_line && takes_path(&tokens[line_start..]);
        let (kind, length) = if is_path && let Some(length) = path_length(rest) {
            (TokenKind::Path, length)
        } else {
            classify(rest, first)
        };
        let at = Origin { span: span(offset, length), in_macro: None };
        if length > GLSL_WORD_BYTES {
            return Err(at.error(format!("this word passes the limit of {GLSL_WORD_BYTES} characters")));
        }
        if tokens.len() == max_tokens {
            return Err(at.error(format!("this shader passes the limit of {max_tokens} tokens")));
        }
        let text = rest[..length].into();
        let line = (line + joins_before(offset)) as u32;
        tokens.push(Token { kind, text, at, line, starts_line, follows_space, never_expands: false });
        starts_line = false;
        follows_space = false;
        offset += length;
    }
    Ok(tokens)
}

/// Whether a path may follow these tokens of a line. A path may hold a `//` that starts no comment.
fn takes_path(line: &[Token]) -> bool {
    match line {
        [hash, word] if word.is("include") => hash.is("#"),
        [hash, word, ..] => hash.is("#") && word.text.starts_with("iChannel"),
        _ => false,
    }
}

/// The bytes between the quotes or angle brackets of each `#include` in `text`, whether or not an `#if`
/// skips it. A backslash that joins two lines of a path is part of the range.
///
/// A text that cannot be split into tokens does not compile, and so includes nothing.
pub fn include_paths(text: &str) -> Vec<Range<usize>> {
    let tokens = tokenize(text, 0, GLSL_TOKENS).unwrap_or_default();
    let mut paths = Vec::new();
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        if let [hash, word, path, ..] = line
            && hash.is("#")
            && word.is("include")
            && path.kind == TokenKind::Path
        {
            paths.push(path.at.span.start as usize + 1..path.at.span.end as usize - 1);
        }
    }
    paths
}

/// The bytes between the quotes of each `#iChannel0 "path"` in `text` that names a file, whether or not an `#if` skips
/// it. Only a host reads such a path, so another in its place compiles to the same.
pub fn channel_paths(text: &str) -> Vec<Range<usize>> {
    let tokens = if text.contains("iChannel") {
        tokenize(text, 0, GLSL_TOKENS).unwrap_or_default()
    } else {
        Vec::new()
    };
    let mut paths = Vec::new();
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        if let [_, word, path, ..] = line
            && word.text.starts_with("iChannel")
            && path.kind == TokenKind::Path
            && &path.text[1..path.text.len() - 1] != "self"
        {
            paths.push(path.at.span.start as usize + 1..path.at.span.end as usize - 1);
        }
    }
    paths
}

/// A line continuation: a place where a backslash joined two lines.
struct Join {
    /// In the joined text.
    offset: usize,
    /// The bytes removed here and at all earlier joins.
    removed: usize,
}

/// Removes each backslash that ends a line, with that line end. That happens even inside a word or a comment.
fn join_lines(written: &str) -> (String, Vec<Join>) {
    let mut text = String::with_capacity(written.len());
    let mut joins = Vec::new();
    let mut rest = written;
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        rest = after;
        match ["\r\n", "\n", "\r"].into_iter().find_map(|end| after.strip_prefix(end)) {
            Some(next_line) => {
                rest = next_line;
                joins.push(Join { offset: text.len(), removed: written.len() - rest.len() - text.len() });
            }
            None => text.push('\\'),
        }
    }
    (text + rest, joins)
}

/// Whether `bytes` start with a carriage return that ends a line by itself.
fn is_lone_return(bytes: &[u8]) -> bool {
    bytes[0] == b'\r' && bytes.get(1) != Some(&b'\n')
}

/// The length of the space or comment that starts `rest`, which may be 0. `None` for an unclosed comment.
fn blank_length(rest: &str, first: char) -> Option<usize> {
    match rest.as_bytes() {
        [b'/', b'/', ..] => Some(rest.find(['\n', '\r']).unwrap_or(rest.len())),
        [b'/', b'*', ..] => rest[2..].find("*/").map(|length| length + 4),
        // Text that was pasted from a web page often has no-break and zero-width spaces.
        _ if first.is_whitespace() || matches!(first, '\u{FEFF}' | '\u{200B}') => Some(first.len_utf8()),
        _ => Some(0),
    }
}

/// The length of the `"path"`, `'path'` or `<path>` that starts `rest`, with its delimiters.
fn path_length(rest: &str) -> Option<usize> {
    let close = match rest.as_bytes()[0] {
        b'"' => '"',
        b'\'' => '\'',
        b'<' => '>',
        _ => return None,
    };
    let length = rest[1..].find([close, '\n', '\r'])?;
    rest[1 + length..].starts_with(close).then_some(length + 2)
}

/// The kind and length of the token that starts `rest`.
fn classify(rest: &str, first: char) -> (TokenKind, usize) {
    let bytes = rest.as_bytes();
    let is_word_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
            let is_part = |at: &usize| match bytes[*at] {
                b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E'),
                // A second point starts a swizzle, as in `1..xxx`.
                b'.' => {
                    !bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic) || !bytes[..*at].contains(&b'.')
                }
                byte => is_word_byte(byte),
            };
            (TokenKind::Number, (0..bytes.len()).take_while(is_part).count())
        }
        _ if is_word_byte(bytes[0]) => {
            (TokenKind::Word, bytes.iter().take_while(|byte| is_word_byte(**byte)).count())
        }
        _ if "(){}[];,.?:~".contains(first) => (TokenKind::Symbol, 1),
        _ if "+-*/%<>=!&|^#".contains(first) => (
            TokenKind::Symbol,
            SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).map_or(1, |symbol| symbol.len()),
        ),
        _ => (TokenKind::Stray, first.len_utf8()),
    }
}

#[cfg(test)]
mod tests {
    use super::include_paths;

    fn paths(text: &str) -> Vec<&str> {
        include_paths(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn a_path_is_found_however_its_directive_is_written() {
        assert_eq!(paths("#include /* é\n */ \"dir/a.glsl\" // \"b\""), ["dir/a.glsl"]);
        assert_eq!(paths("\u{FEFF} # inc\\\r\nlude \\\n<a>\r#include\"b\\\nc\""), ["a", "b\\\nc"]);
        assert_eq!(paths("#if 0\n#include \"a\"\n#endif\n#include \"\""), ["a", ""]);
    }

    #[test]
    fn what_only_looks_like_a_directive_has_no_path() {
        let texts = [
            "// #include \"a\"",
            "/*\n#include \"a\"\n*/",
            "// \\\n#include \"a\"",
            "int x; #include \"a\"",
            "#define A #include \"a\"",
            "#include\n\"a\"",
        ];
        for text in texts {
            assert_eq!(paths(text), [""; 0], "{text}");
        }
    }
}
