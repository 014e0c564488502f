//! Proves that all four invocations of a quad reach each derivative and each implicit mip level together.
//!
//! WGSL demands that, but a shader may turn the rule off, and translated GLSL always does. A fragment stage then gets
//! an indeterminate value. A quad operation that only part of a quad reaches is worse: a driver may wait for the rest.
//!
//! This is coarser than WGSL's own analysis. A variable varies everywhere if it does anywhere or its address is
//! taken, and all the calls of a function count as one.

use std::collections::HashSet;

use super::quads::needs_quad;
use crate::check::{Callee, Checked};
use crate::syntax::{
    BinaryOperator, Block, ExpressionId, ExpressionKind, Item, ItemKind, Statement, StatementKind,
    UnaryOperator,
};

/// The most walks over the module. Each may find facts that the next one spreads.
const MOST_WALKS: usize = 32;

/// Something that may differ between the invocations of a quad. Each holds the token that declares or starts it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// The value of a variable, a `let` or a parameter, or the result of a function.
    Value(usize),
    /// Whether a function is called, or an iteration of a loop runs.
    Flow(usize),
    /// Whether some quad operation runs.
    QuadOperation,
}

/// The ways out of a statement that only some invocations may take.
#[derive(Clone, Copy, Default)]
struct Exits {
    returns: bool,
    breaks: bool,
    continues: bool,
}

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            returns: self.returns || other.returns,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }

    fn any(self) -> bool {
        self.returns || self.breaks || self.continues
    }
}

/// Whether control flow is uniform at each quad operation that the entry point reaches.
pub fn is_proved(checked: &Checked, entry: &Item) -> bool {
    let facts = entry.typed_names().iter().map(|parameter| Fact::Value(parameter.name)).collect();
    let mut walk = Walk { checked, facts, function: 0 };
    for _ in 0..MOST_WALKS {
        let known = walk.facts.len();
        for item in checked.items.iter().rev().map(|checked| checked.item) {
            if let (ItemKind::Function(function), Some(name)) = (&item.kind, item.name) {
                walk.function = name;
                walk.block(&function.body, walk.facts.contains(&Fact::Flow(name)));
            }
        }
        if walk.facts.len() == known {
            return !walk.facts.contains(&Fact::QuadOperation);
        }
    }
    false
}

/// In each method, `diverged` says whether only some invocations may have come this far.
struct Walk<'a> {
    checked: &'a Checked<'a>,
    facts: HashSet<Fact>,
    /// The token that declares the function that is being walked.
    function: usize,
}

impl Walk<'_> {
    fn note(&mut self, fact: Fact, holds: bool) {
        if holds {
            self.facts.insert(fact);
        }
    }

    fn block(&mut self, block: &Block, diverged: bool) -> Exits {
        let walk = |exits: Exits, statement| exits.or(self.statement(statement, diverged || exits.any()));
        block.statements.iter().fold(Exits::default(), walk)
    }

    fn statement(&mut self, statement: &Statement, mut diverged: bool) -> Exits {
        let mut exits = Exits::default();
        match &statement.kind {
            StatementKind::Block(block) | StatementKind::Continuing(block) => {
                exits = self.block(block, diverged)
            }
            StatementKind::Declaration(declaration) => {
                let varies = declaration.value.is_some_and(|value| self.varies(value, diverged));
                self.note(Fact::Value(declaration.name), varies);
            }
            &StatementKind::Assignment { target, value, .. } => {
                let varies = self.varies(value, diverged);
                self.assign(target, varies, diverged);
            }
            &StatementKind::Increment { target, .. } => self.assign(target, false, diverged),
            &StatementKind::Phony(value) | &StatementKind::Call(value) => _ = self.varies(value, diverged),
            StatementKind::If { branches, otherwise } => {
                for branch in branches {
                    diverged |= self.varies(branch.condition, diverged);
                    exits = exits.or(self.block(&branch.body, diverged));
                }
                exits = otherwise.iter().fold(exits, |exits, block| exits.or(self.block(block, diverged)));
            }
            StatementKind::Switch { selector, cases, .. } => {
                diverged |= self.varies(*selector, diverged);
                exits = cases.iter().fold(exits, |exits, case| exits.or(self.block(&case.body, diverged)));
                exits.breaks = false;
            }
            StatementKind::Loop(body) => exits = self.repeat(statement, None, body, None, diverged),
            StatementKind::While { condition, body } => {
                exits = self.repeat(statement, Some(*condition), body, None, diverged);
            }
            StatementKind::For { init, condition, update, body } => {
                init.iter().for_each(|init| _ = self.statement(init, diverged));
                exits = self.repeat(statement, *condition, body, update.as_deref(), diverged);
            }
            StatementKind::Break => exits.breaks = diverged,
            &StatementKind::BreakIf(condition) => exits.breaks = self.varies(condition, diverged) || diverged,
            StatementKind::Continue => exits.continues = diverged,
            &StatementKind::Return(value) => {
                let varies = value.is_some_and(|value| self.varies(value, diverged));
                self.note(Fact::Value(self.function), varies || diverged);
                exits.returns = diverged;
            }
            // A discarded invocation runs on as a helper.
            StatementKind::Discard
            | StatementKind::Assertion(_)
            | StatementKind::Empty
            | StatementKind::Error => {}
        }
        exits
    }

    /// Walks a loop. The invocations meet again after it, unless some have returned.
    fn repeat(
        &mut self,
        statement: &Statement,
        condition: Option<ExpressionId>,
        body: &Block,
        update: Option<&Statement>,
        mut diverged: bool,
    ) -> Exits {
        let iteration = Fact::Flow(statement.tokens.start);
        diverged |= self.facts.contains(&iteration);
        diverged |= condition.is_some_and(|condition| self.varies(condition, diverged));
        let exits = self.block(body, diverged);
        if let Some(update) = update {
            self.statement(update, diverged);
        }
        self.note(iteration, diverged || exits.any());
        Exits { returns: exits.returns, ..Exits::default() }
    }

    fn assign(&mut self, target: ExpressionId, value_varies: bool, diverged: bool) {
        let varies = self.varies(target, diverged) || value_varies || diverged;
        if let Some(place) = self.checked[target].place {
            self.note(Fact::Value(place.root), varies);
        }
    }

    /// Whether the value of an expression may differ between the invocations.
    fn varies(&mut self, id: ExpressionId, diverged: bool) -> bool {
        let (tree, info) = (self.checked.tree, &self.checked[id]);
        match &tree[id].kind {
            _ if info.value.is_some() => false,
            ExpressionKind::Name { .. } => {
                tree.declaring_token(id).is_some_and(|name| self.facts.contains(&Fact::Value(name)))
            }
            &ExpressionKind::Unary { operator: UnaryOperator::AddressOf, operand } => {
                self.assign(operand, true, diverged);
                true
            }
            &ExpressionKind::Binary {
                operator: BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr,
                left,
                right,
                ..
            } => {
                let decides = self.varies(left, diverged);
                self.varies(right, diverged || decides) || decides
            }
            ExpressionKind::Call { arguments, .. } => {
                let varying: Vec<_> =
                    arguments.iter().map(|&argument| self.varies(argument, diverged)).collect();
                let Some(Callee::Function(name)) = info.callee else {
                    let is_quad =
                        info.callee == Some(Callee::Builtin) && needs_quad(tree.text(tree[id].tokens.start));
                    self.note(Fact::QuadOperation, is_quad && diverged);
                    return is_quad || varying.contains(&true);
                };
                let parameters = self.checked.function(name).map_or(&[][..], |function| &function.parameters);
                for (&(parameter, _), varies) in parameters.iter().zip(varying) {
                    self.note(Fact::Value(parameter), varies);
                }
                self.note(Fact::Flow(name), diverged);
                self.facts.contains(&Fact::Value(name))
            }
            other => other.children().fold(false, |any, child| self.varies(child, diverged) | any),
        }
    }
}
