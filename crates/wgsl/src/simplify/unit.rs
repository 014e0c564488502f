//! What a pass reads.

use std::ops::Index;

use super::Target;
use crate::check::{Callee, Checked, CheckedItem, ExpressionInfo, FunctionInfo, Materialized};
use crate::syntax::{
    Declaration, ExpressionId, ExpressionKind, Function, Item, ItemKind, Statement, StatementKind, Tree,
};

/// Identifies a copy of a function. Copies are counted from 0, in the order in which they are asked for.
pub type CopyId = usize;

/// One item of a module, or a copy of one of its functions. Index it with an [`ExpressionId`] for what the
/// checker knows of that.
#[derive(Clone)]
pub struct Unit<'a> {
    pub tree: &'a Tree<'a>,
    pub checked: &'a Checked<'a>,
    pub target: Target<'a>,
    pub item: &'a Item,
    /// Set if this is a copy. Every pass edits each copy anew.
    pub copy: Option<CopyId>,
    /// Its expressions and types, each after those that are inside it.
    pub expressions: Vec<ExpressionId>,
    /// Its statements at any depth, in source order.
    pub statements: Vec<&'a Statement>,
    /// Its [materialized](Materialized) constants.
    pub constants: &'a [Materialized],
    function: Option<(&'a Function, &'a FunctionInfo)>,
}

impl Index<ExpressionId> for Unit<'_> {
    type Output = ExpressionInfo;

    fn index(&self, id: ExpressionId) -> &ExpressionInfo {
        &self.checked[id]
    }
}

/// A call that fits its callee.
pub struct Call<'a> {
    pub id: ExpressionId,
    pub callee: Callee,
    /// The name of the callee, and its token.
    pub name: &'a str,
    pub name_token: usize,
    pub arguments: &'a [ExpressionId],
}

impl<'a> Unit<'a> {
    /// The checked items that have no syntax error, each after those that it mentions.
    pub fn all(checked: &'a Checked<'a>, target: Target<'a>) -> Vec<Self> {
        let tree = checked.tree;
        let unit = |CheckedItem { item, constants }: &'a CheckedItem<'a>| {
            let expressions = tree.expressions_in(item.tokens.clone()).collect();
            let statements = item.statements().collect();
            let function = match (&item.kind, item.name) {
                (ItemKind::Function(function), Some(name)) => {
                    checked.function(name).map(|info| (function, info))
                }
                _ => None,
            };
            Self { tree, checked, target, item, copy: None, expressions, statements, constants, function }
        };
        checked.items.iter().filter(|checked| !checked.item.is_broken).map(unit).collect()
    }

    /// The syntax of the function, and what the checker knows of it, if this is one.
    pub fn function(&self) -> Option<(&'a Function, &'a FunctionInfo)> {
        self.function
    }

    /// The same item, as the copy `id`.
    pub(super) fn to_copy(&self, id: CopyId) -> Self {
        Self { copy: Some(id), ..self.clone() }
    }

    /// Its calls, each after those in its arguments.
    pub fn calls(&self) -> impl Iterator<Item = Call<'a>> {
        self.expressions.iter().filter_map(|&id| self.call(id))
    }

    /// The expression as a call, if it is one that fits its callee.
    pub fn call(&self, id: ExpressionId) -> Option<Call<'a>> {
        let ExpressionKind::Call { arguments, .. } = &self.tree[id].kind else { return None };
        let name_token = self.tree[id].tokens.start;
        Some(Call { id, callee: self[id].callee?, name: self.tree.text(name_token), name_token, arguments })
    }

    /// Its local declarations, each with its statement.
    pub fn declarations(&self) -> impl Iterator<Item = (&'a Statement, &'a Declaration)> {
        self.statements.iter().filter_map(|&statement| match &statement.kind {
            StatementKind::Declaration(declaration) => Some((statement, declaration)),
            _ => None,
        })
    }

    /// Whether a declaration, an assignment or a call is in the header of a `for`. There it has no semicolon of
    /// its own, and must stay one statement.
    pub fn is_in_header(&self, statement: &Statement) -> bool {
        self.tree.tokens[statement.tokens.clone()].last().is_some_and(|last| last.text != ";")
    }

    /// Whether the expression is the `a` of `a[i]`.
    pub fn is_indexed(&self, id: ExpressionId) -> bool {
        let parent = self[id].parent.map(|parent| &self.tree[parent].kind);
        matches!(parent, Some(&ExpressionKind::Index { base, .. }) if base == id)
    }
}
