//! Ends each function that has a result with a `return`.
//!
//! naga wants one even after a loop that only a `return` leaves. In a valid shader, the new one is never reached.
//! The text for checks always has it, so that the caller can refuse a function which could reach it.

use crate::simplify::{Rewriter, Unit};
use crate::syntax::StatementKind;

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    let Some((function, info)) = unit.function() else { return };
    let Some(result) = info.result.as_ref().filter(|ty| ty.is_constructible()) else { return };
    let last = function.body.statements.last();
    let ends_with_return = last.is_some_and(|last| matches!(last.kind, StatementKind::Return(_)));
    if unit.target.is_check() || !ends_with_return {
        let statement = format!("return {}();", out.names.type_name(result));
        out.edits.wrap(function.body.closing_brace(), statement, "");
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::{assert_check, assert_module};

    #[test]
    fn a_return_is_added_where_the_last_statement_is_not_one() {
        assert_module(
            super::rewrite,
            "fn f() -> i32 { loop { return 1; } } fn g() -> i32 { return 2; } fn h() {}",
            "fn f() -> i32 { loop { return 1; } return i32(); } fn g() -> i32 { return 2; } fn h() {}",
        );
        assert_check(
            super::rewrite,
            "fn g() -> i32 { return 2; }",
            "fn g() -> i32 { return 2; return i32(); }",
        );
    }
}
