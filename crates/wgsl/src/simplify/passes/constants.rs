//! Writes each constant or override expression as its value, in literals of a stated type.
//!
//! naga's evaluator lacks some built-in functions and gets others wrong. After this pass it has nothing to
//! evaluate. Arrays and structs that are worth a name are left to [`tables`](super::tables).

use super::tables::is_table;
use crate::check::{Materialized, Phase};
use crate::simplify::code::{Code, code};
use crate::simplify::{Pass, Rewriter, Target, Unit};
use crate::syntax::{Declaration, DeclarationKind, ExpressionId, ExpressionKind, ItemKind};
use crate::types::Type;
use crate::value::Value;

pub struct Constants;

impl Pass for Constants {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        write_values(unit, out);
        remove_declarations(unit, out);
    }

    fn predeclared_names(&self, target: Target) -> &'static [&'static str] {
        if target.is_check() { &["select"] } else { &[] }
    }
}

fn write_values(unit: &Unit, out: &mut Rewriter) {
    for constant in unit.constants.iter().filter(|constant| !is_table(unit, constant)) {
        let Materialized { expression, ty, value, .. } = constant;
        let mut conditions = Vec::new();
        let may_wait_for_runtime = unit[*expression].required_phase == Phase::Runtime;
        if unit.target.is_check() && may_wait_for_runtime && matches!(ty, Type::Numbers(..)) {
            find_unevaluated(unit, *expression, out, &mut conditions);
        }
        replace(unit, *expression, ty, value, &conditions, out);
    }
}

/// Removes each `const` that has a value, since no new code names it.
fn remove_declarations(unit: &Unit, out: &mut Rewriter) {
    let has_value = |declaration: &Declaration| {
        declaration.kind == DeclarationKind::Const
            && declaration.value.is_some_and(|id| unit[id].value.is_some())
    };
    if let ItemKind::Declaration(declaration) = &unit.item.kind
        && has_value(declaration)
    {
        out.remove_declaration(unit, unit.item.keyword..unit.item.tokens.end, declaration);
    }
    for (statement, declaration) in unit.declarations().filter(|(_, declaration)| has_value(declaration)) {
        out.remove_declaration(unit, statement.tokens.clone(), declaration);
    }
}

/// Replaces an expression by its value, in a way that still mentions some `conditions` without depending on them.
fn replace(
    unit: &Unit,
    id: ExpressionId,
    ty: &Type,
    value: &Value,
    conditions: &[ExpressionId],
    out: &mut Rewriter,
) {
    let mut literal = out.spell_value(id, ty, value);
    if literal.starts_with('-') {
        literal = format!("({literal})");
    }
    if conditions.is_empty() {
        return out.edits.replace(id, literal);
    }
    // An override or a bound variable may hide `select`, and cannot be renamed.
    let (start, end) = match unit.tree.item("select") {
        None => (format!("select({literal},{literal},false"), ")"),
        Some(_) => (format!("array({literal},{literal})[u32(false"), ")]"),
    };
    let mut choice = Code::from(start);
    conditions.iter().for_each(|&condition| choice.push(code!["|(", condition, ")"]));
    choice.push(end);
    out.edits.replace(id, choice);
}

/// Finds the operands inside a constant that need run time and are never evaluated, as the one after `false &&`.
/// Browsers still count them in the analysis of uniformity, so the text for checks must keep them.
fn find_unevaluated(unit: &Unit, id: ExpressionId, out: &mut Rewriter, found: &mut Vec<ExpressionId>) {
    match unit.tree[id].kind {
        ExpressionKind::Binary { operator, left, right, .. } if unit[left].short_circuits(operator) => {
            find_unevaluated(unit, left, out, found);
            if let Some(value) = &unit[right].value {
                let mut inner = Vec::new();
                find_unevaluated(unit, right, out, &mut inner);
                if !inner.is_empty() {
                    replace(unit, right, &Type::BOOL, value, &inner, out);
                    found.push(right);
                }
            } else if unit[right].phase == Phase::Runtime {
                found.push(right);
            }
        }
        ExpressionKind::Name { .. } => {}
        ref kind => kind.children().for_each(|child| find_unevaluated(unit, child, out, found)),
    }
}

#[cfg(test)]
mod tests {
    use super::Constants;
    use crate::simplify::tests::{assert_check, assert_module, assert_stage};

    #[test]
    fn the_largest_constant_expressions_become_literals_of_the_type_that_their_use_gives_them() {
        assert_module(
            Constants,
            "const N = 2; fn f(x: f32, n: u32) { const M = N + 1; _ = x * (M - 4) + f32(n << M); _ = vec2(N).yx * x; }",
            "fn f(x: f32, n: u32) { _ = x * (-1.0f) + f32(n << 3u); _ = vec2f(2.0f, 2.0f) * x; }",
        );
    }

    #[test]
    fn an_override_has_a_value_only_in_a_stage() {
        let code = "override n = 1 + 1; @fragment fn main() { _ = n * 3; }";
        assert_module(Constants, code, "override n = 2i; @fragment fn main() { _ = n * 3i; }");
        assert_stage(Constants, code, "override n = 2i; @fragment fn main() { _ = 6i; }");
    }

    #[test]
    fn the_text_for_checks_keeps_names_and_unevaluated_operands() {
        let code = "const A: i32 = 1; fn f(b: bool) { if A > 1 && b {} }";
        assert_module(Constants, code, "fn f(b: bool) { if false {} }");
        assert_check(
            Constants,
            code,
            "const A = 0; fn f(b: bool) { if select(false, false, false | (b)) {} }",
        );
    }

    #[test]
    fn a_name_that_would_hide_select_is_changed_in_the_text_for_checks() {
        let code = "fn f(select: bool) { if false && select {} }";
        assert_module(Constants, code, "fn f(select: bool) { if false {} }");
        assert_check(
            Constants,
            code,
            "fn f(pn0_select: bool) { if select(false, false, false | (pn0_select)) {} }",
        );
    }

    #[test]
    fn the_text_for_checks_calls_nothing_that_an_override_hides() {
        let (by_call, by_index) =
            ("select(false, false, false | (b))", "array(false, false)[u32(false | (b))]");
        for (name, choice) in [("select", by_index), ("array", by_call), ("u32", by_call)] {
            assert_check(
                Constants,
                &format!("override {name}: f32; fn f(b: bool) {{ if false && b {{}} }}"),
                &format!("override {name}: f32; fn f(b: bool) {{ if {choice} {{}} }}"),
            );
        }
    }
}
