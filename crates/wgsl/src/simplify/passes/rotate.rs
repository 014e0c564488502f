//! Moves the test of a counted loop to its end, if a stage asks for that.
//!
//! So that no loop can run for ever, naga starts each with a second exit. NVIDIA's compiler counts a loop's
//! iterations only from the exit at its end, and if there is none it moves the first exit there, which is naga's.
//! It then unrolls nothing, and folds none of the constants that depend on the counter.
//!
//! ```text
//! for (var i = 0; i < n; i++) { BODY }
//!
//! { var i = 0; if i < n { loop { { BODY } continuing { i++; break if !(i < n); } } } }
//! ```
//!
//! A loop that [`unroll`](super::unroll) writes out is left to that pass.

use crate::check::Callee;
use crate::simplify::code::{Code, code};
use crate::simplify::{Rewriter, Unit};
use crate::syntax::{ExpressionId, ExpressionKind, Statement, StatementKind, Tree};

/// A function whose braces nest deeper is left alone. Each loop gains three levels, and naga allows 127.
const MOST_LEVELS: usize = 30;

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    if !unit.target.stage().is_some_and(|stage| stage.rotates_loops) || levels(unit) > MOST_LEVELS {
        return;
    }
    for statement in &unit.statements {
        if let StatementKind::For { init, condition: Some(condition), update: Some(update), body } =
            &statement.kind
            && is_counted(unit.tree, *condition, update)
            && !calls_a_function(unit, *condition)
        {
            let init = init.as_ref().map(|init| Code::from(init.tokens.clone())).unwrap_or_default();
            let end = code!["continuing{", update.tokens.clone(), ";break if!(", *condition, ");}"];
            let rotated = code!["{", init, ";if", *condition, "{loop{", body.tokens.clone(), end, "}}}"];
            out.edits.suggest(&statement.tokens, rotated);
        }
    }
}

/// Whether a condition calls one of the module's functions. Drivers inline every call, so writing such a condition
/// twice would double the code at each level of a chain of calls.
fn calls_a_function(unit: &Unit, condition: ExpressionId) -> bool {
    let mut parts = unit.tree.expressions_in(unit.tree[condition].tokens.clone());
    parts.any(|id| matches!(unit[id].callee, Some(Callee::Function(_))))
}

/// How deep the braces of an item nest.
fn levels(unit: &Unit) -> usize {
    let depths = unit.tree.tokens[unit.item.tokens.clone()].iter().scan(0_usize, |depth, token| {
        *depth = (*depth + usize::from(token.text == "{")).saturating_sub((token.text == "}").into());
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Whether the variable that `update` changes is one side of `condition`.
fn is_counted(tree: &Tree, condition: ExpressionId, update: &Statement) -> bool {
    let (StatementKind::Increment { target, .. } | StatementKind::Assignment { target, .. }) = update.kind
    else {
        return false;
    };
    let ExpressionKind::Binary { left, right, .. } = tree[tree.unparenthesized(condition)].kind else {
        return false;
    };
    let counter = tree.declaring_token(target);
    counter.is_some() && [left, right].into_iter().any(|side| tree.declaring_token(side) == counter)
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::{assert_rewrites, assert_stage, unrolling_stage};
    use crate::simplify::{Target, stage};
    use crate::syntax::Tree;

    #[test]
    fn a_counted_loop_tests_its_condition_before_it_and_at_its_end() {
        let code = "@fragment fn main() { for (var i = 9; i > 0; i--) { continue; } }";
        assert_stage(super::rewrite, code, code);
        assert_rewrites(
            super::rewrite,
            Target::Stage(unrolling_stage(code)),
            code,
            "@fragment fn main() {
                { var i = 9; if i > 0 { loop { { continue; } continuing { i--; break if !(i > 0); } } } }
            }",
        );
    }

    #[test]
    fn a_loop_stays_if_it_is_not_counted_calls_a_function_in_its_test_or_is_deeply_nested() {
        let nested = "for (var i = 0; i < 9; i++) {".repeat(30) + &"}".repeat(30);
        for body in
            ["var go = 1; for (var i = 0; go < 9; i++) {}", "for (var i = 0; i < 1 + n(); i++) {}", &nested]
        {
            let code = format!("fn n() -> i32 {{ return 9; }} @fragment fn main() {{ _ = n(); {body} }}");
            assert_rewrites(super::rewrite, Target::Stage(unrolling_stage(&code)), &code, &code);
        }
    }

    #[test]
    fn a_loop_that_is_unrolled_is_not_rotated() {
        let code = "@fragment fn main() { for (var i = 0; i < 99; i++) { for (var k = 0; k < 2; k++) {} } }";
        let text = stage(&Tree::parse(code), unrolling_stage(code)).text;
        assert_eq!(text.code().matches("continuing").count(), 1);
    }
}
