//! The entry points of a shader, told from its tokens alone.

use pngine_wgsl::syntax::Tree;

use super::Stage;
use crate::diagnostic::Span;
use crate::wgsl::source::Queries;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// In source order.
    pub entry_points: Vec<(Stage, Span, String)>,
}

/// Lists the entry points of `code`, which may use names that it does not declare.
pub fn outline(code: &str) -> Outline {
    let source = Tree::parse(code);
    let entry_points = source.items.iter().filter_map(|item| {
        let name = item.name?;
        Some((source.stage(item)?, source.span(name), source.text(name).into()))
    });
    Outline { entry_points: entry_points.collect() }
}
