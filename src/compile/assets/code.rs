//! A shader's text, with a source map to the places where the author wrote it.

use std::ops::Range;

use crate::compile::messages::sources::Sources;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::sjon;

/// Source text made of pieces that the author wrote, with generated text between them.
#[derive(Clone, Debug)]
pub struct Code {
    /// Text that is pushed onto its end counts as generated.
    pub text: String,
    /// In the order of `text`.
    pieces: Vec<Piece>,
    /// Where to point for text that the author did not write.
    pub owner: Span,
    /// Whether it was made from GLSL.
    is_translated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum OriginKind {
    Token,
    File,
    /// What all of the piece stands for: the name of a GLSL declaration, or the use of a macro.
    Whole,
}

/// A stretch of the text that the author wrote, or that was made from their GLSL.
#[derive(Clone, Debug)]
struct Piece {
    /// Its bytes in the text.
    range: Range<usize>,
    /// What it comes from.
    origin: Span,
    kind: OriginKind,
    /// Where it starts in the value of that token, or in that file.
    offset: usize,
}

impl Piece {
    /// The part of it inside `range`, which may be empty.
    fn clipped(&self, range: &Range<usize>) -> Self {
        let start = range.start.clamp(self.range.start, self.range.end);
        let end = range.end.clamp(start, self.range.end);
        Self { range: start..end, offset: self.offset + start - self.range.start, ..*self }
    }

    /// Where a byte of the text is written.
    fn place(&self, sources: &Sources, byte: usize) -> usize {
        let offset = self.offset + byte.clamp(self.range.start, self.range.end) - self.range.start;
        let offset = if self.kind == OriginKind::Token {
            sjon::string_offset(sources.text(self.origin), offset)
        } else {
            offset
        };
        self.origin.start as usize + offset
    }
}

impl Code {
    /// Text that nobody wrote, so that every error in it points at `owner`.
    pub fn generated(text: impl Into<String>, owner: Span) -> Self {
        Self { text: text.into(), pieces: Vec::new(), owner, is_translated: false }
    }

    /// The value of the string at `token`. If sugar generated the string, `token` is `owner`.
    pub fn of_token(text: String, token: Span, owner: Span) -> Self {
        if token == owner {
            Self::generated(text, owner)
        } else {
            Self::written(text, token, OriginKind::Token, owner)
        }
    }

    pub fn of_file(text: String, file: Span, owner: Span) -> Self {
        Self::written(text, file, OriginKind::File, owner)
    }

    fn written(text: String, origin: Span, kind: OriginKind, owner: Span) -> Self {
        Self {
            pieces: vec![Piece { range: 0..text.len(), origin, kind, offset: 0 }],
            ..Self::generated(text, owner)
        }
    }

    /// WGSL that was made from GLSL. `origins` has the name of the declaration that each range was made from.
    pub fn translated(
        text: String,
        origins: impl Iterator<Item = (Range<usize>, Span)>,
        owner: Span,
    ) -> Self {
        let pieces =
            origins.map(|(range, origin)| Piece { range, origin, kind: OriginKind::Whole, offset: 0 });
        Self { text, pieces: pieces.collect(), owner, is_translated: true }
    }

    /// Adds text that was made from the part of a file at `origin`, and that may be a copy of it.
    pub fn push(&mut self, text: &str, origin: Span, is_copy: bool) {
        let kind = if is_copy { OriginKind::File } else { OriginKind::Whole };
        self.pieces.push(Piece {
            range: self.text.len()..self.text.len() + text.len(),
            origin,
            kind,
            offset: 0,
        });
        self.text.push_str(text);
    }

    /// Adds a range of another text to the end of this one.
    pub fn append(&mut self, other: &Self, range: Range<usize>) {
        let first = other.pieces.partition_point(|piece| piece.range.end <= range.start);
        let moved = |byte: usize| byte - range.start + self.text.len();
        for piece in other.pieces[first..].iter().take_while(|piece| piece.range.start < range.end) {
            let piece = piece.clipped(&range);
            self.pieces.push(Piece { range: moved(piece.range.start)..moved(piece.range.end), ..piece });
        }
        self.text.push_str(&other.text[range]);
    }

    /// Inserts generated text among the author's. The offsets are those before the call, in rising order.
    pub fn insert(&mut self, insertions: impl IntoIterator<Item = (usize, String)>) {
        let old = std::mem::replace(self, Self::generated("", self.owner));
        self.is_translated = old.is_translated;
        let mut start = 0;
        for (offset, text) in insertions {
            self.append(&old, start..offset);
            self.text.push_str(&text);
            start = offset;
        }
        self.append(&old, start..old.text.len());
    }

    /// Where a span of `text` is written; `None` for generated text.
    fn find(&self, sources: &Sources, span: Span) -> Option<Span> {
        let Range { start, end } = span.range();
        // The end of a piece counts as its own, since that is where an unfinished text has its error.
        let next = self.pieces.partition_point(|piece| piece.range.start <= start);
        let holder = self.pieces[..next].last().filter(|piece| start <= piece.range.end);
        let first = holder.or(self.pieces.get(next).filter(|piece| piece.range.start < end))?;
        if first.kind == OriginKind::Whole {
            return Some(first.origin);
        }
        let touched = self.pieces[next..].iter().take_while(|piece| piece.range.start < end);
        let last = touched.take_while(|piece| piece.origin == first.origin).last().unwrap_or(first);
        let start = first.place(sources, start);
        Some((start..last.place(sources, end).max(start)).into())
    }

    pub fn locate(&self, sources: &Sources, span: Span) -> Span {
        self.find(sources, span).unwrap_or(self.owner)
    }

    /// Moves a diagnostic about `text` to the author's file.
    pub fn relocate(&self, sources: &Sources, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.span = self.locate(sources, diagnostic.span);
        diagnostic
            .labels
            .retain_mut(|(span, _)| self.find(sources, *span).map(|found| *span = found).is_some());
        if self.is_translated { about_glsl(diagnostic) } else { diagnostic }
    }

    pub fn is_translated(&self) -> bool {
        self.is_translated
    }
}

/// Rewords an error in WGSL that the author never saw. Unless it is about a limit or about some
/// browsers, it is a fault of ours.
fn about_glsl(error: Diagnostic) -> Diagnostic {
    if error.code == Some(ErrorCode::Portability) {
        return error;
    }
    if error.code == Some(ErrorCode::Limit) {
        let message = format!("in the WGSL that is made from this, {}", error.message);
        return Diagnostic::error(error.span, message).code(ErrorCode::Limit);
    }
    let message =
        "this is a fault in pngine, and not in your shader: it made WGSL from this that is not valid";
    let hint = format!("please report it, with the shader and these words: {}", error.message);
    Diagnostic::error(error.span, message).code(ErrorCode::Glsl).hint(hint)
}
