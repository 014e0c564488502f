//! The places of nodes, and of the punctuation that they do not list.

use std::ops::Range;

use super::{Block, ExpressionId, ExpressionKind, Role, Tree};

/// A part of a module: an expression, one token by its index, or a range of tokens.
pub trait Node {
    /// Its tokens.
    fn tokens(&self, tree: &Tree) -> Range<usize>;
}

impl Node for ExpressionId {
    fn tokens(&self, tree: &Tree) -> Range<usize> {
        tree[*self].tokens.clone()
    }
}

impl Node for usize {
    fn tokens(&self, _: &Tree) -> Range<usize> {
        *self..*self + 1
    }
}

impl Node for Range<usize> {
    fn tokens(&self, _: &Tree) -> Range<usize> {
        self.clone()
    }
}

impl<T: Node> Node for &T {
    fn tokens(&self, tree: &Tree) -> Range<usize> {
        T::tokens(self, tree)
    }
}

impl Block {
    /// The token `{`, if the block has no syntax error.
    pub fn opening_brace(&self) -> usize {
        self.attributes.last().map_or(self.tokens.start, |attribute| attribute.tokens.end)
    }

    /// The token `}`, if the block has no syntax error.
    pub fn closing_brace(&self) -> usize {
        self.tokens.end - 1
    }
}

impl Tree<'_> {
    /// The expression without the parentheses around it.
    pub fn unparenthesized(&self, mut id: ExpressionId) -> ExpressionId {
        while let ExpressionKind::Parenthesized(inner) = self[id].kind {
            id = inner;
        }
        id
    }

    /// The token of an expression that is only a name, with no template list.
    pub fn bare_name(&self, id: ExpressionId) -> Option<usize> {
        match &self[id].kind {
            ExpressionKind::Name { name, template } if template.is_empty() => Some(*name),
            _ => None,
        }
    }

    /// The token that declares the name which an expression consists of, if the module declares it.
    pub fn declaring_token(&self, id: ExpressionId) -> Option<usize> {
        match self.roles[self.bare_name(id)?] {
            Role::Refers(declaration) => Some(declaration),
            _ => None,
        }
    }
}
