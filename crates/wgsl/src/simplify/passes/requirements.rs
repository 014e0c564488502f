//! Removes two language features from `requires`. naga refuses them, and other passes supply them.

use crate::simplify::{Rewriter, Unit};
use crate::syntax::ItemKind;

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    let ItemKind::Requires(features) = &unit.item.kind else { return };
    for &feature in features {
        if matches!(unit.tree.text(feature), "unrestricted_pointer_parameters" | "swizzle_assignment") {
            // The list may not be empty, so a feature that naga has takes its place.
            out.edits.replace(feature, "pointer_composite_access");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::assert_module;

    #[test]
    fn only_the_features_that_passes_supply_are_removed() {
        assert_module(
            super::rewrite,
            "requires swizzle_assignment, other;",
            "requires pointer_composite_access, other;",
        );
    }
}
