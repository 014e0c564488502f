//! Splits GLSL into the tokens that the preprocessor works on.

use std::ops::Range;
use std::rc::Rc;

use crate::diagnostic::{Diagnostic, Span};
use crate::limits::{GLSL_TOKENS, GLSL_WORD_BYTES};

/// Where a token or an expression comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct At {
    /// Its own text or, if a macro made it, the outermost use of a macro.
    pub span: Span,
    /// Its text in the macro's definition.
    pub in_macro: Option<Span>,
}

impl At {
    /// From the start of this to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        let join = |first: Span, last: Span| Span { start: first.start, end: last.end.max(first.end) };
        let is_one_use = self.span == last.span;
        let in_macro = self.in_macro.zip(last.in_macro).filter(|_| is_one_use);
        Self { span: join(self.span, last.span), in_macro: in_macro.map(|(first, last)| join(first, last)) }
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
pub enum Kind {
    Word,
    Number,
    Symbol,
    /// The path of an `#include`, with its quotes.
    Path,
    /// A character that GLSL has no use for. It is an error only if it reaches the parser.
    Stray,
    /// Follows the last token that the parser is given.
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub at: At,
    /// Counted from 1, for `__LINE__`.
    pub line: u32,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It names a macro, but came out of that same macro, so it is never expanded.
    pub is_final: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    /// Another token in the place of this one.
    pub fn replaced(&self, kind: Kind, text: &str) -> Self {
        Self { kind, text: text.into(), is_final: false, ..*self }
    }
}

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "##",
];

/// The tokens of `written`, whose first byte has the offset `start`. There may be at most `most`.
pub fn tokenize(written: &str, start: usize, most: usize) -> Result<Vec<Token>, Diagnostic> {
    let (text, joins) = join_lines(written);
    let joins_before = |offset: usize| joins.partition_point(|join| join.offset <= offset);
    let original = |offset: usize| {
        start + offset + joins_before(offset).checked_sub(1).map_or(0, |last| joins[last].removed)
    };
    let span = |offset: usize, length: usize| Span::from(original(offset)..original(offset + length - 1) + 1);

    let mut tokens: Vec<Token> = Vec::new();
    let (mut offset, mut line, mut starts_line, mut follows_space) = (0, 1, true, false);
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
        let is_path =
            !starts_line && matches!(&tokens[..], [.., hash, word] if hash.is("#") && word.is("include"));
        let (kind, length) = is_path.then(|| path(rest)).flatten().unwrap_or_else(|| classify(rest, first));
        let at = At { span: span(offset, length), in_macro: None };
        if length > GLSL_WORD_BYTES {
            return Err(at.error(format!("this word passes the limit of {GLSL_WORD_BYTES} characters")));
        }
        if tokens.len() == most {
            return Err(at.error(format!("this shader passes the limit of {most} tokens")));
        }
        let (text, line) = (rest[..length].into(), (line + joins_before(offset)) as u32);
        tokens.push(Token { kind, text, at, line, starts_line, follows_space, is_final: false });
        (starts_line, follows_space) = (false, false);
        offset += length;
    }
    Ok(tokens)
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
            && path.kind == Kind::Path
        {
            paths.push(path.at.span.start as usize + 1..path.at.span.end as usize - 1);
        }
    }
    paths
}

/// A place where a backslash joined two lines.
struct Join {
    /// In the joined text.
    offset: usize,
    /// The bytes removed here and at all earlier joins.
    removed: usize,
}

/// Removes each backslash that ends a line, with that line end. It may stand even inside a word or a comment.
fn join_lines(written: &str) -> (String, Vec<Join>) {
    let (mut text, mut joins) = (String::with_capacity(written.len()), Vec::new());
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

fn path(rest: &str) -> Option<(Kind, usize)> {
    let close = match rest.as_bytes()[0] {
        b'"' => '"',
        b'<' => '>',
        _ => return None,
    };
    let length = rest[1..].find([close, '\n', '\r'])?;
    rest[1 + length..].starts_with(close).then_some((Kind::Path, length + 2))
}

/// The kind and length of the token that starts `rest`.
fn classify(rest: &str, first: char) -> (Kind, usize) {
    let bytes = rest.as_bytes();
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
            let is_part = |at: &usize| match bytes[*at] {
                b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E'),
                byte => byte == b'.' || is_letter(byte),
            };
            (Kind::Number, (0..bytes.len()).take_while(is_part).count())
        }
        _ if is_letter(bytes[0]) => (Kind::Word, bytes.iter().take_while(|byte| is_letter(**byte)).count()),
        _ if "(){}[];,.?:~".contains(first) => (Kind::Symbol, 1),
        _ if "+-*/%<>=!&|^#".contains(first) => (
            Kind::Symbol,
            SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).map_or(1, |symbol| symbol.len()),
        ),
        _ => (Kind::Stray, first.len_utf8()),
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
