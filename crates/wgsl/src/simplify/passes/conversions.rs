//! Removes conversions of a value to the type that it has already.
//!
//! naga makes `vec2f(v)` a vector that is composed of one vector. If `v` is a constant behind a `let`, that can
//! nest vectors more deeply than its SPIR-V back end takes them apart.

use crate::check::Callee;
use crate::simplify::code::code;
use crate::simplify::{Rewriter, Unit};

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    for call in unit.calls().filter(|call| call.callee == Callee::Conversion) {
        let argument = call.arguments[0];
        if unit[argument].value.is_none() && unit[argument].ty == unit[call.id].own_type {
            out.edits.replace(call.id, code!["(", argument, ")"]);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::assert_module;

    #[test]
    fn only_a_conversion_that_does_nothing_goes() {
        assert_module(
            super::rewrite,
            "fn f(v: vec2f) { _ = vec2f(v + v) * vec2(v); _ = vec2i(v); }",
            "fn f(v: vec2f) { _ = (v + v) * (v); _ = vec2i(v); }",
        );
    }
}
