//! Expands a document's `repeat` forms without compiling it, for the tools that edit its text.

use std::collections::HashMap;

use crate::compile::assets::Assets;
use crate::compile::assets::cache::Cache;
use crate::compile::assets::pieces::Nesting;
use crate::compile::messages::log::Log;
use crate::compile::messages::sources::Sources;
use crate::compile::read::Reader;
use crate::compile::read::defines::constants;
use crate::compile::read::names::Names;
use crate::compile::read::snippets::Snippets;
use crate::sjon::Node;

/// `nodes` with each `repeat` replaced by its copies. There are none if a `repeat` has an error.
///
/// Each of the nodes, and each string inside one, has the span of the text that it was copied from. No other span
/// in a copy has a meaning. Needs a deep stack.
pub fn unroll(nodes: &[Node]) -> Vec<Node> {
    let mut names = Names::default();
    let mut log = Log::default();
    let constants = constants(nodes, &mut names, &mut log);
    let no_files = HashMap::new();
    let mut nesting = Nesting::unused();
    let mut cache = Cache::default();
    let assets = Assets::new(&no_files, Sources::default(), &mut cache, &mut nesting);
    let mut reader =
        Reader { names, constants, assets, snippets: Snippets::default(), log, references: Vec::new() };
    let (expanded, copies) = super::expand(nodes, &mut reader);
    let mut expanded = expanded.unwrap_or_default().into_owned();
    for node in &mut expanded {
        node.span = copies.original(node.span);
    }
    expanded
}
