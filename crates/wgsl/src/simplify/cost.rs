//! What an entry point costs once a driver has inlined every call, and the limits on that.

use std::collections::{BTreeMap, HashMap};

use super::unit::Unit;
use crate::check::{Access, Callee, Category};
use crate::limits::{WGSL_INLINED_TERMS, WGSL_VALUE_BYTES, WGSL_VARIABLE_BYTES};
use crate::problem::{ProblemKind, Reporter};
use crate::syntax::{Block, ExpressionId, ExpressionKind, Statement, StatementKind};
use crate::types::{AddressSpace, Type};

#[derive(Clone, Copy, Default)]
struct Cost {
    /// Operands and statements.
    terms: u64,
    /// The bytes of arrays and structs in variables. Other values live in registers.
    bytes: u64,
    /// The bytes of the largest value, and a token of that.
    largest: (u64, usize),
}

impl Cost {
    fn add(&mut self, other: Self) {
        self.terms = self.terms.saturating_add(other.terms);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.largest = self.largest.max(other.largest);
    }

    fn add_terms(&mut self, terms: u64) {
        self.terms = self.terms.saturating_add(terms);
    }

    /// A driver moves an array or a struct a few numbers at a time.
    fn add_copy(&mut self, at: usize, ty: &Type) {
        if ty.is_aggregate() {
            let bytes = ty.bytes();
            self.add(Self { terms: bytes / 16, bytes: 0, largest: (bytes, at) });
        }
    }

    fn add_variable(&mut self, at: usize, ty: &Type) {
        if ty.is_aggregate() {
            self.add_copy(at, ty);
            self.bytes = self.bytes.saturating_add(ty.bytes());
        }
    }
}

#[derive(Default)]
pub struct Costs {
    /// The cost of each function, with that of its callees at each call, by the token that declares it.
    functions: HashMap<usize, Cost>,
    /// The cost of the variables that passes have added, by the token that they come from.
    added: BTreeMap<usize, Cost>,
}

impl Costs {
    /// Counts a new private variable against each entry point that needs the item around the token `origin`.
    pub fn add_variable(&mut self, origin: usize, ty: &Type) {
        self.added.entry(origin).or_default().add_variable(origin, ty);
    }

    /// Measures a function, once its callees have been measured. An entry point is held to the limits.
    pub(super) fn check(&mut self, unit: &Unit, reporter: &mut Reporter) {
        let Some((function, info)) = unit.function() else { return };
        let mut cost = self.of_body(unit, &function.body);
        self.functions.insert(info.name, cost);
        if !info.is_entry_point {
            return;
        }
        let tree = unit.tree;
        for item in
            tree.reach([tree.globals[tree.text(info.name)]]).into_iter().map(|index| &tree.items[index])
        {
            if let Some(name) = item.name
                && let Some(variable) = unit.checked.named_value(name)
                && variable.space == Some(AddressSpace::Private)
            {
                cost.add_variable(name, &variable.ty);
            }
            self.added.range(item.tokens.clone()).for_each(|(_, &added)| cost.add(added));
        }
        report_excess(cost, info.name, tree.text(info.name), reporter);
    }

    fn of_body(&self, unit: &Unit, body: &Block) -> Cost {
        let mut cost = Cost::default();
        for id in unit.tree.expressions_in(body.tokens.clone()) {
            self.add_expression(unit, id, &mut cost);
        }
        for constant in unit.constants {
            let id = constant.expression;
            if !unit.is_indexed(id) {
                cost.add_copy(unit.tree[id].tokens.start, &constant.ty);
            }
        }
        for (_, declaration) in unit.declarations() {
            if let Some(variable) = unit.checked.named_value(declaration.name)
                && variable.space.is_some()
            {
                cost.add_variable(declaration.name, &variable.ty);
            }
        }
        for statement in &unit.statements {
            cost.add_terms(1 + u64::from(!statement.attributes.is_empty()));
        }
        cost.terms -= unit.statements.iter().map(|statement| overcounted_terms(statement)).sum::<u64>();
        cost
    }

    fn add_expression(&self, unit: &Unit, id: ExpressionId, cost: &mut Cost) {
        let info = &unit[id];
        if matches!(info.category, Category::Unchecked | Category::Type) {
            return;
        }
        let start = unit.tree[id].tokens.start;
        match unit.tree[id].kind {
            ExpressionKind::Unary { .. } | ExpressionKind::Binary { .. } => {}
            ExpressionKind::Index { base, index } => {
                cost.add_terms(1);
                // naga puts a value in a variable, in order to index it at run time.
                if info.category == Category::Value
                    && unit[base].value.is_none()
                    && unit[index].value.is_none()
                {
                    cost.add_variable(start, &unit[base].ty);
                }
            }
            _ => cost.add_terms(1),
        }
        if info.access == Access::Read {
            cost.add_copy(start, &info.own_type);
        }
        if let Some(Callee::Function(callee)) = info.callee {
            cost.add(self.functions.get(&callee).copied().unwrap_or_default());
        }
    }
}

/// The terms that a statement has been counted with and that the limit leaves out. A call counts as an expression
/// and not as a statement too, and the statements in the header of a `for` count as part of it.
fn overcounted_terms(statement: &Statement) -> u64 {
    match &statement.kind {
        StatementKind::Call(_) => 1,
        StatementKind::For { init, update, .. } => u64::from(init.is_some()) + u64::from(update.is_some()),
        _ => 0,
    }
}

/// Reports the first limit that is passed by the entry point `name`, which the token `at` declares.
fn report_excess(cost: Cost, at: usize, name: &str, reporter: &mut Reporter) {
    let Cost { terms, bytes, largest: (largest, largest_at) } = cost;
    let remedy = "keep large arrays in a `var<storage>` buffer";
    if largest > WGSL_VALUE_BYTES {
        let message =
            format!("a value here has {largest} bytes, and the limit is {WGSL_VALUE_BYTES}, as in browsers");
        reporter.report(largest_at, ProblemKind::Limit, message).hint(remedy);
    } else if bytes > WGSL_VARIABLE_BYTES {
        let message = format!(
            "`{name}` needs {bytes} bytes of private and function memory, \
             and the limit is {WGSL_VARIABLE_BYTES}"
        );
        reporter
            .report(at, ProblemKind::Limit, message)
            .hint(format!("a function's variables count again at each call; {remedy}"));
    } else if terms > WGSL_INLINED_TERMS {
        let message =
            format!("`{name}` passes the limit of {WGSL_INLINED_TERMS} terms once its calls are inlined");
        reporter
            .report(at, ProblemKind::Limit, message)
            .hint("drivers copy a function into each place that calls it; call it from one place, in a loop");
    }
}
