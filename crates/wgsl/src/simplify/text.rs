//! Rewritten WGSL that remembers where each piece of it came from.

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

/// Rewritten WGSL, with a map back to the bytes of the author's.
#[derive(Clone, Debug, Default)]
pub struct Text {
    code: String,
    marks: Vec<Mark>,
}

impl Text {
    /// The WGSL.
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

    /// Appends new text that stands for `origin`, with spaces so that it does not join the tokens beside it.
    pub(super) fn write(&mut self, code: &str, origin: Range<usize>) {
        self.marks.push(Mark { start: self.code.len(), origin, is_copy: false });
        self.code.extend([" ", code, " "]);
    }

    /// Appends bytes of the original.
    pub(super) fn copy(&mut self, tree: &Tree, origin: Range<usize>) {
        self.marks.push(Mark { start: self.code.len(), origin: origin.clone(), is_copy: true });
        self.code.push_str(&tree.code[origin]);
    }

    pub(super) fn append(&mut self, other: &Self) {
        let shift = self.code.len();
        self.marks.extend(other.marks.iter().map(|mark| Mark { start: mark.start + shift, ..mark.clone() }));
        self.code.push_str(&other.code);
    }
}
