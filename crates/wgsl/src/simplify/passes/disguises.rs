//! Adds 0 to each divisor, shift or index that only looks constant.
//!
//! WGSL leaves a `let` to run time, so `let n = 0; _ = x / n;` is valid. naga traces `n` to its constant and refuses
//! the division. It does not look through a sum.

use crate::check::{Callee, Category};
use crate::simplify::{Pass, Rewriter, Unit};
use crate::syntax::{BinaryOperator, DeclarationKind, ExpressionId, ExpressionKind, StatementKind};
use crate::types::{Scalar, Type};

#[derive(Default)]
pub struct Disguises {
    /// For each expression so far, whether naga can trace some of it to a constant, though it has no value.
    looks_constant: Vec<bool>,
}

fn limits_right_operand(operator: BinaryOperator) -> bool {
    operator.is_division() || operator.is_shift()
}

impl Pass for Disguises {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        self.looks_constant.resize(unit.tree.expressions().len(), false);
        for &id in &unit.expressions {
            self.looks_constant[id.index()] = self.traces_to_constant(unit, id);
            match unit.tree[id].kind {
                ExpressionKind::Index { index, .. } => self.disguise(unit, index, out),
                ExpressionKind::Binary { operator, right, .. } if limits_right_operand(operator) => {
                    self.disguise(unit, right, out);
                }
                _ => {}
            }
        }
        for statement in &unit.statements {
            if let StatementKind::Assignment { operator: Some(operator), value, .. } = statement.kind
                && limits_right_operand(operator)
            {
                self.disguise(unit, value, out);
            }
        }
    }
}

impl Disguises {
    fn disguise(&self, unit: &Unit, id: ExpressionId, out: &mut Rewriter) {
        if self.looks_constant[id.index()] && unit[id].ty.scalar().is_some_and(Scalar::is_integer) {
            out.edits.wrap(id, "(", "+0)");
        }
    }

    /// Works out the entry of `looks_constant` for an expression, from those of the expressions before it.
    fn traces_to_constant(&self, unit: &Unit, id: ExpressionId) -> bool {
        let info = &unit[id];
        if info.category != Category::Value || info.value.is_some() {
            return false;
        }
        let looks_constant = |part: ExpressionId| self.looks_constant[part.index()];
        let is_or_looks_constant = |part: ExpressionId| unit[part].value.is_some() || looks_constant(part);
        match (&unit.tree[id].kind, info.callee) {
            (ExpressionKind::Name { .. }, _) => {
                let named = unit.tree.declaring_token(id).and_then(|name| unit.checked.named_value(name));
                named.is_some_and(|named| {
                    named.kind != DeclarationKind::Override
                        && named.initializer.is_some_and(is_or_looks_constant)
                })
            }
            (&ExpressionKind::Parenthesized(base) | &ExpressionKind::Index { base, .. }, _) => {
                looks_constant(base)
            }
            (&ExpressionKind::Member { base, .. }, _) => {
                looks_constant(base) && matches!(unit[base].ty, Type::Struct(_))
            }
            (ExpressionKind::Call { arguments, .. }, Some(Callee::Conversion)) => {
                looks_constant(arguments[0])
            }
            (ExpressionKind::Call { arguments, .. }, Some(Callee::Constructor)) => {
                arguments.iter().copied().any(is_or_looks_constant)
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Disguises;
    use crate::simplify::tests::assert_module;

    #[test]
    fn a_constant_behind_a_let_is_disguised_where_naga_would_check_it() {
        assert_module(
            Disguises::default(),
            "fn f(v: vec2i) { let n = 5; var x = v[n] / n + n; x <<= u32(n); _ = v % vec2(x, 0); _ = x / x; }",
            "fn f(v: vec2i) { let n = 5; var x = v[(n + 0)] / (n + 0) + n; x <<= (u32(n) + 0);
                              _ = v % (vec2(x, 0) + 0); _ = x / x; }",
        );
    }

    #[test]
    fn floats_are_left_alone() {
        let code = "fn f(x: f32) { let zero = 0.0; _ = x / zero; }";
        assert_module(Disguises::default(), code, code);
    }
}
