//! Splits GLSL as it is written, with its comments and without preprocessing, for an importer to look through.

use super::glsl_file::is_in_word;

/// A word, a comment or one other character.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// The text that follows it, to the end of the file.
    pub rest: &'a str,
}

impl<'a> Token<'a> {
    /// The text of a comment, without its marks.
    pub fn comment(self) -> Option<&'a str> {
        self.text.strip_prefix("//").or_else(|| Some(self.text.strip_prefix("/*")?.trim_end_matches("*/")))
    }
}

pub fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let length = match text.as_bytes() {
            [b'/', b'/', ..] => text.find(['\n', '\r']),
            [b'/', b'*', ..] => text[2..].find("*/").map(|inside| inside + 4),
            _ if text.starts_with(is_in_word) => text.find(|c| !is_in_word(c)),
            _ => Some(text.chars().next()?.len_utf8()),
        };
        let (token, rest) = text.split_at(length.unwrap_or(text.len()));
        text = rest;
        Some(Token { text: token, rest })
    })
}

/// The texts of the tokens that are not comments.
pub fn code(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| token.comment().is_none()).map(|token| token.text)
}
