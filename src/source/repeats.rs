//! Writes out the copies that a `repeat` makes, where they can no longer share one text.

use std::collections::{HashMap, HashSet};

use super::edits::replace;
use super::readers::{copied, head, is_repeat};
use crate::compile::surface::Head;
use crate::compile::unroll;
use crate::sjon::{self, Node};

/// `document` with some of its top-level forms replaced by their copies. It compiles to the same program.
/// `differs` is given a form as it is written and one copy of it, and says whether that needs a text of its own.
pub fn write_out(document: &str, differs: impl Fn(&Node, &Node) -> bool) -> String {
    let nodes = sjon::parse(document).nodes;
    let copies = unroll(&nodes);
    let mut edits = Vec::new();
    for node in nodes.iter().filter(|node| node.descendants().any(is_repeat)) {
        let first = copies.partition_point(|copy| copy.span.start < node.span.start);
        let end = copies.partition_point(|copy| copy.span.start < node.span.end);
        let (forms, copies) = (copied(node), &copies[first..end]);
        let by_span: HashMap<_, _> = forms.iter().map(|form| (form.span, *form)).collect();
        let differing =
            copies.iter().filter(|copy| by_span.get(&copy.span).is_some_and(|it| differs(it, copy)));
        let heads: HashSet<_> = differing.map(head).collect();
        if heads.is_empty() {
            continue;
        }

        // Forms are numbered in order within their kind, so all of a kind leave together. The order of sugar
        // counts across kinds.
        let others_can_stay = heads.iter().all(|head| is_numbered_alone(head));
        let leaves = |form: &Node| !others_can_stay || heads.contains(head(form));
        let leaving: Vec<_> = copies.iter().filter(|copy| leaves(copy)).cloned().collect();
        let printed = sjon::print(&leaving);
        if forms.iter().all(|form| leaves(form)) {
            edits.push((node.span.range(), printed.trim_end().into()));
            continue;
        }
        let start = node.span.range().start;
        edits.push((start..start, printed));
        for form in forms.into_iter().filter(|form| leaves(form)) {
            let range = form.span.range();
            // A line feed that ends a comment must stay.
            let before = &document[..range.start];
            let ends_in_comment =
                before.trim_end().lines().next_back().is_some_and(|line| line.contains(';'));
            let start = if ends_in_comment { range.start } else { before.trim_end().len() };
            edits.push((start..range.end, String::new()));
        }
    }
    replace(document, edits)
}

fn is_numbered_alone(head: &str) -> bool {
    Head::all().any(|known| known.word() == head && matches!(known, Head::Listed(_) | Head::Uniform))
}
