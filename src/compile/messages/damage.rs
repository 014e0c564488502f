//! The parts of a document that syntax errors affect, in which no other error is reported.
//!
//! The compiler reads a damaged form like any other, and finds it invalid by its error node. Its messages
//! about that form would only repeat the syntax error, so the log drops them.

use std::collections::HashSet;

use pngine_wgsl::tokens::tokenize;

use crate::diagnostic::Span;
use crate::sjon::{self, Node, Parsed};

/// Spans in order, none of which overlap.
#[derive(Default)]
pub struct Damage(Vec<Span>);

impl Damage {
    /// What the parser found damaged in `text`, and each use of a name that may be declared in there.
    pub fn of(text: &str, parsed: &Parsed) -> Self {
        let mut spans = merged(parsed.damaged.clone());
        if !spans.is_empty() {
            spans.extend(doubtful_uses(text, &parsed.nodes, &spans));
        }
        Self(merged(spans))
    }

    /// Whether `span` starts in damaged text.
    pub fn covers(&self, span: Span) -> bool {
        let next = self.0.partition_point(|damaged| damaged.end <= span.start);
        self.0.get(next).is_some_and(|damaged| damaged.start <= span.start)
    }
}

/// The uses of names whose declarations may have been lost in `damaged` text. A symbol counts if that text has the
/// same word and no top-level form has it as its name. A word of a shader counts if it follows `:name` there.
fn doubtful_uses(text: &str, nodes: &[Node], damaged: &[Span]) -> Vec<Span> {
    let damaged = damaged.iter().filter_map(|span| text.get(span.range()));
    let words =
        damaged.flat_map(|text| text.split(|c| !sjon::is_symbol_char(c))).filter(|word| !word.is_empty());
    let names: HashSet<_> = words
        .clone()
        .zip(words.clone().skip(1))
        .filter(|(key, _)| *key == "name")
        .map(|(_, name)| name)
        .collect();
    let mut words: HashSet<_> = words.collect();
    for name in nodes.iter().filter_map(|node| node.form()?.value("name")?.symbol()) {
        words.remove(name);
    }
    let mut uses = Vec::new();
    for node in nodes.iter().flat_map(Node::descendants) {
        if node.symbol().is_some_and(|symbol| words.contains(symbol)) {
            uses.push(node.span);
        } else if node.string().is_some() {
            let start = node.span.range().start;
            let tokens =
                tokenize(&text[node.span.range()]).into_iter().filter(|token| names.contains(token.text));
            uses.extend(tokens.map(|token| Span::from(start + token.start..start + token.range().end)));
        }
    }
    uses
}

fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}
