//! Removes a document's comments, and the lines that held nothing else.

use std::ops::Range;

use crate::sjon::{Item, Kind, Node};

/// Whether a document's own comments are stored with its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comments {
    /// They are left out, since they may be private.
    Omit,
    /// They are kept.
    Keep,
}

/// Marks where a comment was, while the space around it is tidied. No valid document has it between tokens.
const MARK: char = '\0';

/// Each stretch of `text` that has a comment in it, and what is left of it. `nodes` is the text, parsed.
/// A value outside any form has no effect, so it is taken for a comment too.
pub fn removals(text: &str, nodes: &[Node]) -> Vec<(Range<usize>, String)> {
    let mut tokens = Vec::new();
    for node in nodes.iter().filter(|node| node.form().is_some()) {
        list_tokens(node, &mut tokens);
    }
    let strays: Vec<_> =
        nodes.iter().filter(|node| node.form().is_none()).map(|node| node.span.range()).collect();
    let starts = [0].into_iter().chain(tokens.iter().map(|token| token.end));
    let ends = tokens.iter().map(|token| token.start).chain([text.len()]);
    let gaps = starts.zip(ends).filter(|(start, end)| !text[*start..*end].trim().is_empty());
    gaps.map(|(start, end)| (start..end, tidy(&marked(text, start..end, &strays), start == 0))).collect()
}

/// Lists every token, brackets included, in order.
fn list_tokens(node: &Node, tokens: &mut Vec<Range<usize>>) {
    let Range { start, end } = node.span.range();
    match &node.kind {
        Kind::Vector { items, .. } => {
            tokens.push(start..start + 1);
            items.iter().for_each(|item| list_tokens(item, tokens));
        }
        Kind::Form(form) => {
            tokens.extend([start..start + 1, form.head_span.range()]);
            for item in &form.items {
                match item {
                    Item::Child(child) => list_tokens(child, tokens),
                    Item::Pair(pair) => {
                        tokens.push(pair.key_span.range());
                        list_tokens(&pair.value, tokens);
                    }
                }
            }
        }
        _ => return tokens.push(start..end),
    }
    tokens.push(end - 1..end);
}

/// The white space of a gap between tokens, with a [`MARK`] for each other thing in it.
fn marked(text: &str, gap: Range<usize>, strays: &[Range<usize>]) -> String {
    let mut kept = String::new();
    let mut at = gap.start;
    while let Some(first) = text.get(at..gap.end).and_then(|rest| rest.chars().next()) {
        let rest = &text[at..gap.end];
        at += if first.is_ascii_whitespace() {
            1
        } else if let Ok(index) = strays.binary_search_by_key(&at, |stray| stray.start) {
            strays[index].len()
        } else if let Some(inside) = rest.strip_prefix("#|") {
            inside.find("|#").map_or(rest.len(), |length| length + 4)
        } else {
            rest.find(['\r', '\n']).unwrap_or(rest.len())
        };
        kept.push(if first.is_ascii_whitespace() { first } else { MARK });
    }
    kept
}

/// A gap without its marks, and with no more than one blank line in a row.
fn tidy(gap: &str, starts_text: bool) -> String {
    let mut kept = String::new();
    let mut follows_blank = starts_text;
    for (index, line) in gap.split_inclusive('\n').enumerate() {
        // The gap's first line is the end of the line of the token before it.
        let is_whole_line = index > 0 || starts_text;
        let ending = ["\r\n", "\n"].into_iter().find(|ending| line.ends_with(ending));
        match ending {
            Some(_) if is_whole_line && (line.contains(MARK) || follows_blank) => {}
            Some(ending) => {
                kept.push_str(ending);
                follows_blank = is_whole_line;
            }
            // What comes before the first comment is the next token's indentation.
            None if is_whole_line => kept.extend(line.split(MARK).next()),
            None => kept.push(' '),
        }
    }
    kept
}
