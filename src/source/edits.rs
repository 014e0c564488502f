//! Replaces parts of a text, by other text or by holes.

use std::ops::Range;

use super::template::Segment;

/// A range of a text, and what replaces it.
pub type Edit = (Range<usize>, Vec<Segment>);

pub fn literal(text: &str) -> Segment {
    Segment::Text(text.into())
}

/// `text` with its edits made. An edit inside another is skipped.
pub fn apply(text: &str, mut edits: Vec<Edit>) -> Vec<Segment> {
    edits.sort_by_key(|(range, _)| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
    let mut segments = Vec::new();
    let mut done = 0;
    for (range, replacement) in edits {
        let Some(kept) = text.get(done..range.start) else { continue };
        for segment in [literal(kept)].into_iter().chain(replacement) {
            push(&mut segments, segment);
        }
        done = range.end;
    }
    push(&mut segments, literal(&text[done..]));
    segments
}

/// `text` with other text in place of some ranges, which do not overlap.
pub fn replace(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut edited = String::new();
    let mut done = 0;
    for (range, replacement) in edits {
        edited.extend([&text[done..range.start], &replacement]);
        done = range.end;
    }
    edited + &text[done..]
}

fn push(segments: &mut Vec<Segment>, segment: Segment) {
    match (segments.last_mut(), segment) {
        (Some(Segment::Text(last)), Segment::Text(text)) => *last += &text,
        (_, segment) => segments.push(segment),
    }
}
