//! Expands a document's `repeat` forms without compiling it, for the tools that edit its text.

use std::collections::HashMap;

use super::assets::Assets;
use super::log::Log;
use super::memory::Memory;
use super::names::Names;
use super::read::Reader;
use super::snippets::Snippets;
use super::sources::Sources;
use super::{constants, repeat};
use crate::sjon::Node;

/// `nodes` with each `repeat` replaced by its copies. There are none if a `repeat` has an error.
///
/// Each of the nodes, and each string inside one, has the span of the text that it was copied from. No other span
/// in a copy has a meaning. Needs a deep stack.
pub fn unroll(nodes: &[Node]) -> Vec<Node> {
    let (mut names, mut log) = (Names::default(), Log::default());
    let constants = constants(nodes, &mut names, &mut log);
    let (no_files, mut memory) = (HashMap::new(), Memory::default());
    let assets = Assets::new(&no_files, Sources::default(), &mut memory);
    let mut reader =
        Reader { names, constants, assets, snippets: Snippets::default(), log, references: Vec::new() };
    let (expanded, copies) = repeat::expand(nodes, &mut reader);
    let mut expanded = expanded.unwrap_or_default().into_owned();
    for node in &mut expanded {
        node.span = copies.original(node.span);
    }
    expanded
}
