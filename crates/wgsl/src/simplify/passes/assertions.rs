//! Removes each `const_assert`. The checker has evaluated it, and naga may be unable to.

use crate::simplify::{Rewriter, Unit};
use crate::syntax::{ItemKind, StatementKind};

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    // naga still checks where an assertion stands.
    let replacement = if unit.target.is_check() { "const_assert true;" } else { "" };
    if let ItemKind::Assertion(_) = unit.item.kind {
        out.edits.replace(unit.item.keyword..unit.item.tokens.end, replacement);
    }
    for statement in &unit.statements {
        if let StatementKind::Assertion(_) = statement.kind {
            out.edits.replace(&statement.tokens, replacement);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::{assert_check, assert_module};

    #[test]
    fn assertions_go_or_become_trivial() {
        let code = "const_assert 1 < 2; fn f() { const_assert 2 < 3; }";
        assert_module(super::rewrite, code, "fn f() {}");
        assert_check(super::rewrite, code, "const_assert true; fn f() { const_assert true; }");
    }
}
