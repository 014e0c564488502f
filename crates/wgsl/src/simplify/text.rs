//! Rewritten WGSL that remembers where each piece of it came from.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::syntax::Tree;

/// The start of a piece of rewritten text.
#[derive(Clone, Debug)]
struct Mark {
    start: usize,
    /// The bytes of the original that the piece stands for.
    origin: Range<usize>,
    /// Whether it is those very bytes.
    is_copy: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Text {
    code: String,
    marks: Vec<Mark>,
}

impl Text {
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The bytes of the original that `range` of this text stands for.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let mark = |offset| self.marks[..self.marks.partition_point(|mark| mark.start <= offset)].last();
        let (Some(first), Some(last)) = (mark(range.start), mark(range.end.max(range.start + 1) - 1)) else {
            return 0..0;
        };
        let copied = |mark: &Mark, offset: usize| mark.origin.start + (offset - mark.start);
        let start = if first.is_copy { copied(first, range.start) } else { first.origin.start };
        let end = if last.is_copy { copied(last, range.end) } else { last.origin.end };
        start..end.max(start)
    }

    /// Appends new text that stands for `origin`.
    pub(super) fn write(&mut self, code: &str, origin: Range<usize>) {
        self.marks.push(Mark { start: self.code.len(), origin, is_copy: false });
        self.code.push_str(code);
    }

    /// Appends bytes of the original.
    pub(super) fn copy(&mut self, source: &Tree, origin: Range<usize>) {
        self.marks.push(Mark { start: self.code.len(), origin: origin.clone(), is_copy: true });
        self.code.push_str(&source.code[origin]);
    }

    pub(super) fn append(&mut self, other: &Self) {
        let shift = self.code.len();
        self.marks.extend(other.marks.iter().map(|mark| Mark { start: mark.start + shift, ..mark.clone() }));
        self.code.push_str(&other.code);
    }
}

/// One part of a replacement.
#[derive(Clone)]
pub enum Piece {
    New(String),
    /// These tokens, with the edits that have been made in them.
    Kept(Range<usize>),
}

impl From<&str> for Piece {
    fn from(code: &str) -> Self {
        Self::New(code.into())
    }
}

/// Replacements for ranges of tokens. A later one swallows the earlier ones inside it.
#[derive(Default)]
pub struct Edits {
    /// By first token: the end of the range, and its new text.
    replacements: BTreeMap<usize, (usize, Text)>,
}

impl Edits {
    pub fn replace(&mut self, source: &Tree, tokens: Range<usize>, pieces: &[Piece]) {
        let mut text = Text::default();
        for piece in pieces {
            match piece {
                // The spaces keep it from joining the tokens beside it.
                Piece::New(code) => text.write(&format!(" {code} "), source.bytes(tokens.clone())),
                Piece::Kept(kept) => self.render(source, kept.clone(), &mut text),
            }
        }
        self.replacements.extract_if(tokens.clone(), |_, _| true).for_each(drop);
        self.replacements.insert(tokens.start, (tokens.end, text));
    }

    /// Appends `tokens` to `out`, as edited.
    pub fn render(&self, source: &Tree, tokens: Range<usize>, out: &mut Text) {
        let mut rest = source.bytes(tokens.clone());
        for (&start, (end, text)) in self.replacements.range(tokens) {
            let replaced = source.bytes(start..*end);
            out.copy(source, rest.start..replaced.start);
            out.append(text);
            rest = replaced.end..rest.end.max(replaced.end);
        }
        out.copy(source, rest);
    }
}
