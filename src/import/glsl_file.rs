//! What the importers of one file of GLSL share: its text, its title, and how a document names it.

use std::borrow::Cow;
use std::path::Path;

use super::builder::Builder;
use super::result::ImportError;
use crate::formats::Format;
use crate::sjon::build::form;

/// A file of GLSL, in any common encoding.
pub struct GlslFile<'a> {
    /// It may have folders before it.
    name: &'a str,
    /// It is borrowed if the file is UTF-8, which is all that the compiler reads.
    pub text: Cow<'a, str>,
}

impl<'a> GlslFile<'a> {
    /// Text that is neither UTF-8 nor marked as UTF-16 is taken to be Latin-1.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Self {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
        };
        let text = match (bytes, str::from_utf8(bytes)) {
            (_, Ok(text)) => text.strip_prefix('\u{feff}').unwrap_or(text).into(),
            ([0xff, 0xfe, rest @ ..], _) => utf16(rest, u16::from_le_bytes).into(),
            ([0xfe, 0xff, rest @ ..], _) => utf16(rest, u16::from_be_bytes).into(),
            _ => bytes.iter().copied().map(char::from).collect(),
        };
        Self { name, text }
    }

    /// At most `length` bytes from the start of a file, which are enough to recognise it by. A file that is not text has
    /// none.
    pub fn start(name: &'a str, bytes: &'a [u8], length: usize) -> Self {
        let is_text = Format::of(bytes).is_none_or(|format| format.is_text());
        Self::new(name, if is_text { &bytes[..bytes.len().min(length)] } else { &[] })
    }

    /// Its name, with no folder and no extension.
    pub fn stem(&self) -> &str {
        Path::new(self.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The path by which the document names it: `path` if there is one and the file can be used as it is, or else that of
    /// a copy in UTF-8.
    pub fn place(&self, path: Option<&str>, extension: &str, builder: &mut Builder<'_>) -> String {
        match (path, &self.text) {
            (Some(path), Cow::Borrowed(_)) => path.into(),
            _ => builder.add_asset("shader", extension, self.text.as_bytes()),
        }
    }

    /// An error at a byte of the text.
    pub fn error(&self, offset: usize, problem: String) -> ImportError {
        let before = self.text[..self.text.floor_char_boundary(offset)].replace("\r\n", "\n");
        let lines = || before.split(['\n', '\r']);
        let column = lines().next_back().unwrap_or_default().chars().count() + 1;
        ImportError::At { line: lines().count(), column, problem }
    }
}

/// Whether GLSL could have `word` as a name.
pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_digit()) && word.chars().all(is_in_word)
}

pub fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Adds the `canvas` of a shader whose output has transparency.
pub fn add_transparent_canvas(builder: &mut Builder<'_>) {
    builder.document.comment("For an opaque picture, remove this and `:premultiply`.");
    builder.document.add(form("canvas").key("alpha-mode", "premultiplied"));
    builder.document.paragraph();
}
