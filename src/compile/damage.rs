//! The parts of a document about which nothing useful can be said until its syntax errors are mended.
//!
//! The compiler reads a damaged form like any other, and finds it unsound by its error node. What it says
//! about the form would only repeat the syntax error in other words, so the log drops that.

use std::collections::HashSet;

use crate::diagnostic::Span;
use crate::sjon::{self, Node, Parsed};

/// Spans in order, none of which overlap.
#[derive(Default)]
pub struct Damage(Vec<Span>);

impl Damage {
    /// What the parser found damaged in `text`, and each use of a name that may be declared in there.
    pub fn of(text: &str, parsed: &Parsed) -> Self {
        let mut spans = merged(parsed.damaged.clone());
        let damaged = spans.iter().filter_map(|span| text.get(span.range()));
        let mut doubtful: HashSet<_> =
            damaged.flat_map(|text| text.split(|c| !sjon::is_symbol_char(c))).collect();
        if !doubtful.is_empty() {
            for name in parsed.nodes.iter().filter_map(|node| node.form()?.value("name")?.symbol()) {
                doubtful.remove(name);
            }
            let symbols = parsed.nodes.iter().flat_map(Node::descendants);
            let uses = symbols.filter(|node| node.symbol().is_some_and(|name| doubtful.contains(name)));
            spans.extend(uses.map(|node| node.span));
        }
        Self(merged(spans))
    }

    /// Whether `span` starts in damaged text.
    pub fn covers(&self, span: Span) -> bool {
        let next = self.0.partition_point(|damaged| damaged.end <= span.start);
        self.0.get(next).is_some_and(|damaged| damaged.start <= span.start)
    }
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
