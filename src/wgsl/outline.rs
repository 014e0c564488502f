//! The entry points of a shader, told from its syntax alone.

use pngine_wgsl::syntax::Tree;

use super::Stage;
use crate::diagnostic::Span;
use crate::wgsl::spans::Spans;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// In source order.
    pub entry_points: Vec<(Stage, Span, String)>,
}

/// Lists the entry points of `code`, which may use names that it does not declare.
pub fn outline(code: &str) -> Outline {
    let tree = Tree::parse(code);
    let entry_points = tree.items.iter().filter_map(|item| {
        let name = item.name?;
        Some((Stage::of(&tree, item)?, tree.span(name), tree.text(name).into()))
    });
    Outline { entry_points: entry_points.collect() }
}
