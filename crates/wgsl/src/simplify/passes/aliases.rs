//! Writes each alias as the type that it stands for.
//!
//! naga takes an alias for a type of its own, so that `array<uint, 2>` would not be an `array<u32, 2>`.

use crate::check::Category;
use crate::simplify::{Rewriter, Unit};
use crate::syntax::ItemKind;
use crate::types::{Length, Type};

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    for &id in unit.expressions.iter().filter(|&&id| unit[id].category == Category::Type) {
        let item = unit.tree.bare_name(id).and_then(|name| unit.tree.item_named_by(name));
        if !item.is_some_and(|item| matches!(unit.tree.items[item].kind, ItemKind::Alias(_))) {
            continue;
        }
        match &unit[id].ty {
            // No array or struct can hold these, so their aliases do no harm.
            Type::Texture(_) | Type::Sampler { .. } | Type::Pointer(..) => {}
            // These have no spelling.
            Type::Unknown | Type::Array(_, Length::Override(_)) => {}
            ty => {
                let spelling = out.names.type_name(ty);
                if out.reporter.spend(spelling.len() / 4, id) {
                    out.edits.replace(id, spelling);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::assert_module;

    #[test]
    fn an_alias_becomes_its_type() {
        assert_module(
            super::rewrite,
            "alias uint = u32; alias Pair = array<uint, 2>; fn f(p: Pair) { _ = uint(1); }",
            "alias uint = u32; alias Pair = array<u32, 2>; fn f(p: array<u32, 2>) { _ = u32(1); }",
        );
    }

    #[test]
    fn aliases_of_handles_and_of_overridable_arrays_stay() {
        let code =
            "override n = 2; alias A = array<f32, n>; var<workgroup> a: A; alias S = sampler; fn f(s: S) {}";
        assert_module(super::rewrite, code, code);
    }
}
