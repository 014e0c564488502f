//! Puts a space between two minus signs. naga reads the `--` of `a--b` as a decrement.

use crate::simplify::{Rewriter, Unit};
use crate::syntax::{ExpressionKind, UnaryOperator};

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    let tree = unit.tree;
    for &id in &unit.expressions {
        if let ExpressionKind::Unary { operator: UnaryOperator::Negate, .. } = tree[id].kind {
            let sign = tree[id].tokens.start;
            if tree.code[..tree.tokens[sign].start].ends_with('-') {
                // The printer puts spaces around all new code.
                out.edits.replace(sign, "-");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::assert_module;

    #[test]
    fn only_a_decrement_keeps_its_two_signs_together() {
        let code = "fn f(b: i32) { var a = b--b; a--; }";
        let text = assert_module(super::rewrite, code, code).text;
        assert_eq!(text.code().trim(), "fn f(b: i32) { var a = b- - b; a--; }");
    }
}
