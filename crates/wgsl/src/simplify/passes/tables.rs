//! Declares each constant array or struct that functions use at run time once, at module scope.
//!
//! Written out at each use, as [`constants`](super::constants) writes other values, such a table would multiply
//! the size of the shader. For drivers' sake it can be a private variable: see
//! [`Stage::has_private_tables`](crate::simplify::Stage::has_private_tables).

use std::collections::HashMap;

use crate::check::Materialized;
use crate::simplify::code::code;
use crate::simplify::names::FreshName;
use crate::simplify::{Pass, Rewriter, Unit};
use crate::syntax::{ExpressionKind, ItemKind};

#[derive(Default)]
pub struct Tables {
    /// The name of each table, by its value as WGSL.
    by_value: HashMap<String, FreshName>,
    /// The same, by the token that its value comes from and by its type. This saves spelling the value again.
    by_origin: HashMap<(usize, String), FreshName>,
}

/// Whether a constant becomes a table. One that is constructed just where it is used, and not indexed, does not.
pub fn is_table(unit: &Unit, constant: &Materialized) -> bool {
    if !constant.ty.is_nameable() || !matches!(unit.item.kind, ItemKind::Function(_)) {
        return false;
    }
    let id = constant.expression;
    let is_constructed_here =
        matches!(unit.tree[id].kind, ExpressionKind::Call { .. } | ExpressionKind::Parenthesized(_));
    !is_constructed_here || constant.declaration.is_some() || unit.is_indexed(id)
}

impl Pass for Tables {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        for constant in unit.constants.iter().filter(|constant| is_table(unit, constant)) {
            let name = self.name(unit, constant, out);
            out.edits.replace(constant.expression, name);
        }
    }
}

impl Tables {
    /// The name of the table that holds a constant. It is declared if it is new.
    fn name(&mut self, unit: &Unit, constant: &Materialized, out: &mut Rewriter) -> FreshName {
        let Materialized { expression, ref ty, ref value, declaration } = *constant;
        let origin = declaration.unwrap_or(unit.tree[expression].tokens.start);
        *self.by_origin.entry((origin, ty.to_string())).or_insert_with(|| {
            let spelling = out.spell_value(expression, ty, value);
            *self.by_value.entry(spelling).or_insert_with_key(|spelling| {
                // The name is numbered by where the table's first use ends. Packed files hold these names.
                let first_use = unit[expression].parent.unwrap_or(expression);
                let name = out.fresh_name(unit.tree[first_use].tokens.end - 1);
                let is_private = unit.target.stage().is_some_and(|stage| stage.has_private_tables);
                let keyword = if is_private { "var<private> " } else { "const " };
                out.declare(code![keyword, name, format!("={spelling};")], Some(origin));
                out.costs.add_variable(origin, ty);
                name
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Tables;
    use crate::simplify::tests::{assert_module, assert_rewrites, main_stage};
    use crate::simplify::{Stage, Target};

    #[test]
    fn equal_tables_are_declared_once() {
        assert_module(
            Tables::default(),
            "const T = array(1, 2); fn f(i: i32) { _ = T[i] + array(1, 2)[i]; let a = array(3, 4); }",
            "const T = array(1, 2); fn f(i: i32) { _ = pn0_1[i] + pn0_1[i]; let a = array(3, 4); }
             const pn0_1 = array<i32, 2>(1i, 2i);",
        );
    }

    #[test]
    fn a_stage_can_have_private_tables() {
        let code = "@fragment fn main() { var i = 0; _ = array(1u, 2u)[i]; }";
        assert_rewrites(
            Tables::default(),
            Target::Stage(Stage { has_private_tables: true, ..main_stage(code) }),
            code,
            "@fragment fn main() { var i = 0; _ = pn0_1[i]; } var<private> pn0_1 = array<u32, 2>(1u, 2u);",
        );
    }
}
