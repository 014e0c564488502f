//! The shaders of a document: where each is written, and what its tokens declare and refer to.

mod code;
mod find;
mod glsl;
mod hosts;
mod wgsl;

use std::ops::Range;

pub use self::code::Code;
pub use self::find::find;
pub use self::hosts::include_declarations;
pub use crate::compile::Language;
use crate::compile::sources::Sources;
use crate::diagnostic::Span;

impl<'a> Code<'a> {
    pub fn new(language: Language, text: &'a str) -> Self {
        match language {
            Language::Wgsl => wgsl::resolve(text),
            Language::Glsl => glsl::resolve(text),
        }
    }
}

/// A file, or the inside of a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SourcePart {
    pub span: Span,
    /// Whether it is in the kind of string that has escapes.
    has_escapes: bool,
}

/// The code of one form, after what it includes.
#[derive(Clone)]
pub struct Shader {
    pub language: Language,
    /// The head of its form. A bare shader is a `pass`.
    pub head: &'static str,
    /// The span of its form.
    pub form: Span,
    /// The tool that it is written for, if its form says so: `compute-toy`, or the name of a dialect of GLSL.
    pub host: Option<String>,
    pub included: Vec<SourcePart>,
    pub own: SourcePart,
}

impl Shader {
    pub fn parts(&self) -> impl Iterator<Item = &SourcePart> {
        self.included.iter().chain([&self.own])
    }

    /// Its parts, each followed by a line break. Escapes become white space of the same length, so that each
    /// byte keeps its place.
    pub fn text(&self, sources: &Sources) -> String {
        let mut text = String::new();
        for part in self.parts() {
            let written = sources.text(part.span);
            if part.has_escapes {
                let escapes = [("\\\\", "  "), ("\\n", " \n"), ("\\t", "  "), ("\\r", "  "), ("\\\"", " \"")];
                text += &escapes
                    .iter()
                    .fold(written.to_owned(), |text, (escape, blank)| text.replace(escape, blank));
            } else {
                text += written;
            }
            text.push('\n');
        }
        text
    }

    /// Each part's span, with where it starts in the text.
    fn layout(&self) -> impl Iterator<Item = (usize, Span)> {
        self.parts().scan(0, |next, part| {
            let start = std::mem::replace(next, *next + part.span.range().len() + 1);
            Some((start, part.span))
        })
    }

    /// Where `cursor` is in the text, if it is in this shader.
    pub fn offset(&self, cursor: u32) -> Option<usize> {
        let (start, span) = self.layout().find(|(_, span)| span.touches(cursor))?;
        Some(start + (cursor - span.start) as usize)
    }

    /// Where a range of the text is written. It is cut short at the end of the part in which it starts.
    pub fn span(&self, range: Range<usize>) -> Span {
        let (start, part) =
            self.layout().take_while(|(start, _)| *start <= range.start).last().unwrap_or_default();
        let place = |offset: usize| (part.range().start + offset - start).min(part.range().end);
        (place(range.start)..place(range.end)).into()
    }
}
