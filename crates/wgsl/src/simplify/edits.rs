//! The edits that passes record against the author's text.
//!
//! Edits of different nodes nest as the nodes do: an edit shows if each edit around it includes its node in the
//! new code. Edits of the same node nest in a fixed order, which is that of [`Layer`].

use std::collections::HashMap;
use std::ops::Range;

use super::code::{Code, code};
use super::names::FreshName;
use crate::syntax::{Node, Tree};

/// The kinds of edit, from the outermost to the innermost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// See [`Edits::transform`].
    Transform,
    /// See [`Edits::wrap`].
    Wrap,
    /// See [`Edits::replace`].
    Replace,
    /// See [`Edits::suggest`].
    Suggest,
    /// A new name for one token, which the printer adds.
    Rename,
}

pub struct Edit {
    pub tokens: Range<usize>,
    pub layer: Layer,
    pub code: Code,
}

/// The edits of the module's own items, or of one copy of a function.
pub struct Edits<'a> {
    tree: &'a Tree<'a>,
    pub(super) list: Vec<Edit>,
    /// The new name of each declaration that has been given one.
    pub(super) renamed: HashMap<usize, FreshName>,
}

impl<'a> Edits<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        Self { tree, list: Vec::new(), renamed: HashMap::new() }
    }

    /// Puts `code` in place of a node. Only one pass may replace any one node, and a debug build checks that.
    pub fn replace(&mut self, node: impl Node, code: impl Into<Code>) {
        self.add(node, Layer::Replace, code.into());
    }

    /// As [`replace`](Self::replace), unless another pass replaces the node.
    pub fn suggest(&mut self, node: impl Node, code: impl Into<Code>) {
        self.add(node, Layer::Suggest, code.into());
    }

    pub fn remove(&mut self, node: impl Node) {
        self.replace(node, Code::default());
    }

    /// Puts code around a node, or around what replaces it, without changing its type or its value.
    pub fn wrap(&mut self, node: impl Node, before: impl Into<Code>, after: impl Into<Code>) {
        let tokens = node.tokens(self.tree);
        self.add(node, Layer::Wrap, code![before, tokens, after]);
    }

    /// As [`wrap`](Self::wrap), for code that changes the value. It goes outside any that does not.
    pub fn transform(&mut self, node: impl Node, before: impl Into<Code>, after: impl Into<Code>) {
        let tokens = node.tokens(self.tree);
        self.add(node, Layer::Transform, code![before, tokens, after]);
    }

    /// Changes the name that the token `declaration` declares, there and at each use.
    pub fn rename(&mut self, declaration: usize, name: FreshName) {
        self.renamed.insert(declaration, name);
    }

    fn add(&mut self, node: impl Node, layer: Layer, code: Code) {
        self.list.push(Edit { tokens: node.tokens(self.tree), layer, code });
    }
}
