//! Replaces a `repeat` by its copies, where those need to be edited one by one.

use std::collections::{HashMap, HashSet};

use super::edits::replace;
use super::queries::{copied, head, is_repeat};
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
        let forms = copied(node);
        let copies = &copies[first..end];
        let by_span: HashMap<_, _> = forms.iter().map(|form| (form.span, *form)).collect();
        let differing =
            copies.iter().filter(|copy| by_span.get(&copy.span).is_some_and(|it| differs(it, copy)));
        let heads: HashSet<_> = differing.map(head).collect();
        if heads.is_empty() {
            continue;
        }

        // Forms are numbered in order within their kind, so all the forms of a kind must be moved out of the `repeat`
        // together. Sugar generates forms of many kinds, so if any is moved out, every form must be.
        let others_can_stay = heads.iter().all(|head| is_numbered_alone(head));
        let moves_out = |form: &Node| !others_can_stay || heads.contains(head(form));
        let moved: Vec<_> = copies.iter().filter(|copy| moves_out(copy)).cloned().collect();
        let printed = sjon::print(&moved);
        if forms.iter().all(|form| moves_out(form)) {
            edits.push((node.span.range(), printed.trim_end().into()));
            continue;
        }
        let start = node.span.range().start;
        edits.push((start..start, printed));
        for form in forms.into_iter().filter(|form| moves_out(form)) {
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

/// Whether moving forms with this head leaves the numbering of every other kind unchanged.
fn is_numbered_alone(head: &str) -> bool {
    Head::all().any(|known| known.word() == head && matches!(known, Head::Listed(_) | Head::Uniform))
}
