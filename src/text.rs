//! Makes untrusted text safe to print, or to use in a file's name.

/// Whether a terminal would interpret `c` rather than show it: a control character, or one that reorders text.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one line of printable words, with single spaces between them.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || is_unprintable(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// `text` with an escape such as `\u{1b}` in place of each character that a terminal would interpret.
/// Line feeds stay.
#[cfg(feature = "compiler")]
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) && c != '\n' { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// A name for a file, made from `text`. It has letters, digits and `-` alone, so that it can neither reach
/// another folder nor be taken for an option.
#[cfg(feature = "compiler")]
pub fn file_stem(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-");
    joined[..joined.floor_char_boundary(80)].into()
}
