//! Finds the constant expressions that Firefox cannot be given as they are.
//!
//! Firefox compiles with naga, in a version older than ours. This pass edits nothing, since
//! [`constants`](super::constants) does. It only says that browsers need the rewritten text.

use std::collections::HashSet;

use crate::check::{Callee, Phase};
use crate::simplify::{Pass, Rewriter, Unit};
use crate::syntax::{DeclarationKind, ExpressionId, ExpressionKind};
use crate::types::Type;

#[derive(Default)]
pub struct Firefox {
    /// The constant vectors so far that are made of other vectors. naga computes wrongly with those.
    nested_vectors: HashSet<ExpressionId>,
}

/// Whether the naga of Firefox 153 cannot evaluate a constant call of `name`.
fn cannot_evaluate(name: &str) -> bool {
    matches!(name, "determinant" | "faceForward" | "reflect" | "refract" | "quantizeToF16")
        || matches!(name, "frexp" | "ldexp" | "modf" | "extractBits" | "insertBits")
        || name.contains("pack")
}

fn is_vector(ty: &Type) -> bool {
    matches!(ty, Type::Numbers(2.., _))
}

impl Pass for Firefox {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        for &id in unit.expressions.iter().filter(|&&id| unit[id].phase != Phase::Runtime) {
            let info = &unit[id];
            let kind = &unit.tree[id].kind;
            if is_vector(&info.own_type) && self.is_nested(unit, id) {
                self.nested_vectors.insert(id);
            }
            let only_passes_on =
                matches!(kind, ExpressionKind::Parenthesized(_)) || info.callee == Some(Callee::Conversion);
            if !only_passes_on && kind.children().any(|operand| self.nested_vectors.contains(&operand)) {
                out.result.is_needed = true;
            }
            if let Some(call) = unit.call(id)
                && call.callee == Callee::Builtin
                && info.phase == Phase::Constant
                && cannot_evaluate(call.name)
            {
                out.result.is_needed = true;
            }
        }
    }
}

impl Firefox {
    /// Whether a vector is made of other vectors, or only passes on one that is.
    fn is_nested(&self, unit: &Unit, id: ExpressionId) -> bool {
        let passed_on = match (&unit.tree[id].kind, unit[id].callee) {
            (ExpressionKind::Call { arguments, .. }, Some(Callee::Constructor)) => {
                return arguments.iter().any(|&argument| is_vector(&unit[argument].ty));
            }
            (ExpressionKind::Call { arguments, .. }, Some(Callee::Conversion))
                if unit[id].value.is_some() =>
            {
                Some(arguments[0])
            }
            (&ExpressionKind::Parenthesized(inner), _) => Some(inner),
            _ => {
                let named = unit.tree.declaring_token(id).and_then(|name| unit.checked.named_value(name));
                named.filter(|named| named.kind == DeclarationKind::Const).and_then(|named| named.initializer)
            }
        };
        passed_on.is_some_and(|vector| self.nested_vectors.contains(&vector))
    }
}

#[cfg(test)]
mod tests {
    use super::Firefox;
    use crate::simplify::tests::assert_check;

    fn is_needed(code: &str) -> bool {
        assert_check(Firefox::default(), code, code).is_needed
    }

    #[test]
    fn a_constant_call_that_firefox_lacks_needs_the_rewrite() {
        assert!(is_needed("const a = ldexp(1.0, 2);"));
        assert!(!is_needed("fn f(x: f32) { _ = ldexp(x, 2) + sin(1.0); }"));
    }

    #[test]
    fn computing_with_a_nested_constant_vector_needs_the_rewrite() {
        assert!(is_needed("const a = vec3(vec2(1, 2), 3); const b = (a) * 2;"));
        assert!(!is_needed("const a = vec3(vec2(1, 2), 3); fn f(x: i32) { _ = a * x; }"));
    }
}
