//! Removes the overrides of a stage, and lists the values that its caller needs.
//!
//! [`constants`](super::constants) writes their values at their uses, so that naga evaluates nothing when a
//! pipeline is built either.

use crate::simplify::{Rewriter, Unit};
use crate::syntax::DeclarationKind;

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    let (Some(stage), Some(name)) = (unit.target.stage(), unit.item.name) else { return };
    if let Some(function) = unit.checked.function(name)
        && function.workgroup_size.is_some()
    {
        out.result.workgroup_size = function.workgroup_size;
    }
    if let Some(named) = unit.checked.named_value(name)
        && named.kind == DeclarationKind::Override
        && let Some(value) = &named.value
    {
        out.edits.remove(&unit.item.tokens);
        let name = unit.tree.text(name);
        if stage.constants.iter().all(|(given, _)| *given != name) {
            out.result.defaults.push((name.into(), value.component(0).float()));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::{assert_rewrites, main_stage};
    use crate::simplify::{Stage, Target};

    #[test]
    fn a_stage_loses_its_overrides_and_lists_their_defaults() {
        let code = "@id(0) override a = 1; override b = a * 2; @compute @workgroup_size(a, b) fn main() {}";
        let stage = Stage { constants: &[("a", 4.0)], ..main_stage(code) };
        let result = assert_rewrites(
            super::rewrite,
            Target::Stage(stage),
            code,
            "@compute @workgroup_size(a, b) fn main() {}",
        );
        assert_eq!(result.defaults, [("b".into(), 8.0)]);
        assert_eq!(result.workgroup_size, Some([4, 8, 1]));
    }
}
