//! Text to put around parts of a shader. Nothing is removed, so every byte of the author's keeps its origin.

use std::ops::Range;

#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String, String)>);

impl Edits {
    /// Puts text before and after some bytes. If the same bytes are wrapped twice, the second goes inside the first.
    pub fn wrap(&mut self, bytes: Range<usize>, before: impl Into<String>, after: impl Into<String>) {
        self.0.push((bytes, before.into(), after.into()));
    }

    /// The text to insert, at rising offsets.
    pub fn into_insertions(mut self) -> Vec<(usize, String)> {
        self.0.sort_by_key(|(bytes, ..)| (bytes.start, std::cmp::Reverse(bytes.end)));
        // At one offset, the inner wrappers close, then the outer ones, and then the next open from the outside in.
        let closings = self.0.iter().rev().map(|(bytes, _, after)| (bytes.end, after.clone()));
        let openings = self.0.iter().map(|(bytes, before, _)| (bytes.start, before.clone()));
        let mut insertions: Vec<_> = closings.chain(openings).filter(|(_, text)| !text.is_empty()).collect();
        insertions.sort_by_key(|(offset, _)| *offset);
        insertions
    }
}

/// `text`, which starts at the offset `start`, with the insertions made.
pub fn apply(text: &str, start: usize, insertions: &[(usize, String)]) -> String {
    let mut edited = String::new();
    let mut done = 0;
    for (offset, insertion) in insertions {
        edited += &text[done..offset - start];
        edited += insertion;
        done = offset - start;
    }
    edited + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_nest_in_whatever_order_they_are_added() {
        let mut edits = Edits::default();
        edits.wrap(0..1, "a(", ")a");
        edits.wrap(2..3, "b(", ")b");
        edits.wrap(0..3, "c(", ")c");
        edits.wrap(2..3, "d(", ")d");
        assert_eq!(apply("x+y", 0, &edits.into_insertions()), "c(a(x)a+b(d(y)d)b)c");
    }
}
