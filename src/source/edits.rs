//! Replaces parts of a text, by other text or by holes.

use std::ops::Range;

use super::template::Piece;

/// A range of a text, and what replaces it.
pub type Edit = (Range<usize>, Vec<Piece>);

pub fn literal(text: &str) -> Piece {
    Piece::Text(text.into())
}

/// `text` with its edits made. An edit inside another is passed over.
pub fn apply(text: &str, mut edits: Vec<Edit>) -> Vec<Piece> {
    edits.sort_by_key(|(range, _)| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (range, replacement) in edits {
        let Some(kept) = text.get(done..range.start) else { continue };
        for piece in [literal(kept)].into_iter().chain(replacement) {
            push(&mut pieces, piece);
        }
        done = range.end;
    }
    push(&mut pieces, literal(&text[done..]));
    pieces
}

/// `text` with other text in place of some ranges, which do not overlap.
pub fn replace(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut done) = (String::new(), 0);
    for (range, replacement) in edits {
        edited.extend([&text[done..range.start], &replacement]);
        done = range.end;
    }
    edited + &text[done..]
}

fn push(pieces: &mut Vec<Piece>, piece: Piece) {
    match (pieces.last_mut(), piece) {
        (Some(Piece::Text(last)), Piece::Text(text)) => *last += &text,
        (_, piece) => pieces.push(piece),
    }
}
