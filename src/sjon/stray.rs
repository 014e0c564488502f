//! Explains text that is not a token, and says how much of it the lexer should skip.

/// Something that a word processor, or the habits of another language, left in a document.
pub(super) struct Stray {
    pub message: String,
    pub hint: &'static str,
    pub recovery: Recovery,
}

pub(super) enum Recovery {
    /// This many bytes are treated as white space.
    Blank(usize),
    /// This many bytes are treated as one value.
    Value(usize),
    /// The rest of this top-level form cannot be trusted.
    SkipForm,
    /// Nothing after it can be trusted.
    Stop,
}

const COMMENTS: &str = "a comment starts with `;`, or goes between `#|` and `|#`";
const QUOTES: &str = "a string goes between straight double quotes, like `\"this\"`";

/// Explains the start of `text`, whose first character is `first`.
pub(super) fn explain(first: char, text: &str) -> Stray {
    use Recovery::{Blank, SkipForm, Stop, Value};
    let stray = |message: &str, hint, recovery| Stray { message: message.into(), hint, recovery };
    let width = first.len_utf8();
    let after = &text[width..];
    let until = |end: fn(char) -> bool| width + after.find(end).unwrap_or(after.len());
    let line = || Blank(until(|next| next == '\n'));
    let word = || until(|next| next.is_whitespace() || "()[];".contains(next));
    let quoted = || {
        let end = until(|next| "\n'`\"‘’“”«»".contains(next));
        match text[end..].chars().next() {
            // After a space, a straight quote opens another string rather than closing this one.
            Some('"') if text[..end].ends_with(' ') => SkipForm,
            Some(closer) if closer != '\n' && end > width => Value(end + closer.len_utf8()),
            _ => SkipForm,
        }
    };
    let code = format!("U+{:04X}", u32::from(first));

    match first {
        '/' if after.starts_with('/') => {
            stray("`//` does not start a comment outside WGSL", COMMENTS, line())
        }
        '/' => {
            let recovery = after.find("*/").map_or(SkipForm, |at| Blank(at + 3));
            stray("`/*` does not start a comment outside WGSL", COMMENTS, recovery)
        }
        '#' if after.starts_with(|next: char| next.is_ascii_hexdigit()) => {
            stray("unexpected `#`", "a colour is a vector of numbers, like `[1 0.5 0 1]`", Value(word()))
        }
        '#' => stray("`#` does not start a comment", COMMENTS, line()),
        ',' | '，' => stray("unexpected comma", "separate values with spaces only: `[1 2 3]`", Blank(width)),
        ':' => {
            stray("a `:` with no key after it", "the colon comes first, with no space: `:size 16`", Blank(1))
        }
        '{' | '}' => stray(
            "a brace outside a string",
            "forms use `( )` and vectors `[ ]`; WGSL goes between `\"\"\"` and `\"\"\"`",
            SkipForm,
        ),
        '\\' => stray("a backslash outside a string", "a form may run over several lines as it is", Blank(1)),
        '\'' => stray("single quotes do not make a string", QUOTES, quoted()),
        '`' => stray("backticks do not make a string", QUOTES, quoted()),
        '‘' | '’' | '“' | '”' | '„' | '«' | '»' => {
            stray("curly quotes do not make a string", QUOTES, quoted())
        }
        '\0' => stray("a NUL byte: this is UTF-16, or not text at all", "save the document as UTF-8", Stop),
        '\u{feff}' => stray("a byte-order mark in the middle of the document", "delete it", Blank(width)),
        '\u{a0}' | '\u{2007}' | '\u{202f}' => stray(
            &format!("a non-breaking space ({code})"),
            "replace it with an ordinary space",
            Blank(width),
        ),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => {
            stray(&format!("a typographic dash ({code})"), "replace it with `-`", Value(word()))
        }
        _ if first.is_whitespace() => {
            stray(&format!("an unusual space ({code})"), "replace it with an ordinary space", Blank(width))
        }
        _ if first.is_control() => stray(&format!("a control character ({code})"), "delete it", Blank(width)),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {
            stray(&format!("an invisible character ({code})"), "delete it", Blank(width))
        }
        _ => stray(
            &format!("`{}` ({code}) is not ASCII", first.escape_debug()),
            "names and keys are ASCII; other characters may appear in strings and comments",
            Value(word()),
        ),
    }
}

/// The length of the stray text that starts `text`, and what was meant by it, where there is no doubt.
pub(super) fn replacement(first: char, text: &str, recovery: &Recovery) -> Option<(usize, String)> {
    let width = first.len_utf8();
    let space = if text[width..].starts_with(char::is_whitespace) { "" } else { " " };
    match (first, recovery) {
        ('/', _) if text.starts_with("//") => Some((2, ";".into())),
        ('#', Recovery::Blank(_)) => Some((width, ";".into())),
        (',' | '，', _) => Some((width, space.into())),
        ('\u{2010}'..='\u{2015}' | '\u{2212}', _) => Some((width, "-".into())),
        ('\'' | '`' | '‘' | '’' | '“' | '”' | '„' | '«' | '»', &Recovery::Value(length)) => {
            let mut inside = text[width..length].chars();
            inside.next_back();
            Some((length, super::string::write(inside.as_str())))
        }
        (_, Recovery::Blank(_)) if first.is_whitespace() => Some((width, " ".into())),
        (_, Recovery::Blank(_)) if first.is_control() || !first.is_ascii() => Some((width, String::new())),
        _ => None,
    }
}
