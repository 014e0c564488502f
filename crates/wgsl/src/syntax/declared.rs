//! One view of everything that declares a name.

use std::ops::Range;

use super::{Declaration, ExpressionId, Item, ItemKind, Statement, StatementKind, TypedName};

/// A node that declares a name.
#[derive(Clone, Copy, Debug)]
pub enum Declared<'a> {
    /// A declaration at module scope, with the token of its name.
    Item(&'a Item, usize),
    /// A member of a struct.
    Member(&'a TypedName),
    /// A parameter of a function.
    Parameter(&'a TypedName),
    /// A `const`, `let` or `var` in a function.
    Local(&'a Statement, &'a Declaration),
}

impl<'a> Declared<'a> {
    /// The token of the name.
    pub fn name(self) -> usize {
        match self {
            Self::Item(_, name) => name,
            Self::Member(typed) | Self::Parameter(typed) => typed.name,
            Self::Local(_, declaration) => declaration.name,
        }
    }

    /// All of the node.
    pub fn tokens(self) -> Range<usize> {
        match self {
            Self::Item(item, _) => item.tokens.clone(),
            Self::Member(typed) | Self::Parameter(typed) => typed.tokens.clone(),
            Self::Local(statement, _) => statement.tokens.clone(),
        }
    }

    /// The node as a `const`, `override`, `let` or `var`, if it is one.
    pub fn declaration(self) -> Option<&'a Declaration> {
        match self {
            Self::Item(Item { kind: ItemKind::Declaration(declaration), .. }, _)
            | Self::Local(_, declaration) => Some(declaration),
            _ => None,
        }
    }

    /// The type that is written in the declaration: for a function its return type, and for an alias its target.
    pub fn ty(self) -> Option<ExpressionId> {
        match self {
            Self::Item(Item { kind: ItemKind::Function(function), .. }, _) => function.result,
            Self::Item(Item { kind: ItemKind::Alias(ty), .. }, _) => Some(*ty),
            Self::Member(typed) | Self::Parameter(typed) => Some(typed.ty),
            _ => self.declaration()?.ty,
        }
    }
}

impl Item {
    /// The item's own name and every name that is declared inside it, in source order.
    pub fn declared(&self) -> Vec<Declared<'_>> {
        let mut declared = Vec::from_iter(self.name.map(|name| Declared::Item(self, name)));
        match &self.kind {
            ItemKind::Struct(members) => declared.extend(members.iter().map(Declared::Member)),
            ItemKind::Function(function) => {
                declared.extend(function.parameters.iter().map(Declared::Parameter));
                for statement in function.body.descendants() {
                    if let StatementKind::Declaration(declaration) = &statement.kind {
                        declared.push(Declared::Local(statement, declaration));
                    }
                }
            }
            _ => {}
        }
        declared
    }
}
