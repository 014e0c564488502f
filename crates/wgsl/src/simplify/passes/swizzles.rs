//! Rewrites assignment to a swizzle, which naga lacks.
//!
//! ```wgsl
//! v.zx += d;    { let p = &(v); let n = (*p).zx + (d); (*p).z = n[0]; (*p).x = n[1]; }
//! ```

use crate::check::{Access, Swizzle};
use crate::simplify::code::code;
use crate::simplify::{Rewriter, Unit};
use crate::syntax::{BinaryOperator, ExpressionId, StatementKind};
use crate::types::Type;

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    for statement in &unit.statements {
        let StatementKind::Assignment { target, operator, value, .. } = statement.kind else { continue };
        let (Some(swizzle), Access::Write) = (&unit[target].swizzle, unit[target].access) else { continue };
        if unit.is_in_header(statement) {
            let message = "the native compiler lacks assignment to a swizzle in the header of a `for`, \
                           though browsers accept it";
            out.reporter.error(target, message).hint("assign the whole vector, or move this into the loop");
        } else {
            assign_components(unit, target, swizzle, operator, value, out);
        }
    }
}

/// The vector and the value are each evaluated once, in that order, before any component is assigned.
fn assign_components(
    unit: &Unit,
    target: ExpressionId,
    swizzle: &Swizzle,
    operator: Option<BinaryOperator>,
    value: ExpressionId,
    out: &mut Rewriter,
) {
    let assignment = unit.tree[target].tokens.start..unit.tree[value].tokens.end;
    let pointer = out.fresh_name(&assignment);
    let new = out.fresh_name(&assignment);
    let letters: String =
        swizzle.components.iter().map(|&component| ['x', 'y', 'z', 'w'][component]).collect();
    let address_of = if matches!(unit[swizzle.vector].ty, Type::Pointer(..)) { "" } else { "&" };
    let mut block = code!["{let ", pointer, "=", address_of, "(", swizzle.vector, ");let ", new, "="];
    if let Some(operator) = operator {
        block.push(code!["(*", pointer, format!(").{letters}{operator}")]);
    }
    block.push(code!["(", value, ");"]);
    for (index, letter) in letters.chars().enumerate() {
        let element = if letters.len() == 1 { String::new() } else { format!("[{index}]") };
        block.push(code!["(*", pointer, format!(").{letter}="), new, element, ";"]);
    }
    block.push("}");
    out.edits.replace(assignment, block);
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::{assert_module, problems};

    #[test]
    fn each_component_is_assigned_by_itself() {
        assert_module(
            super::rewrite,
            "fn f(d: vec2f) { var v: vec3f; v.br += d; v.x = 1; }",
            "fn f(d: vec2f) { var v: vec3f;
                { let pn0_1 = &(v); let pn0_2 = (*pn0_1).zx + (d); (*pn0_1).z = pn0_2[0]; (*pn0_1).x = pn0_2[1]; };
                v.x = 1; }",
        );
    }

    #[test]
    fn a_swizzle_may_be_of_a_pointer_or_of_another_swizzle() {
        assert_module(
            super::rewrite,
            "fn f(p: ptr<function, vec3f>) { _ = p.xy * p.z; p.zy.y = 1; }",
            "fn f(p: ptr<function, vec3f>) { _ = p.xy * p.z;
                { let pn0_1 = (p); let pn0_2 = (1); (*pn0_1).y = pn0_2; }; }",
        );
    }

    #[test]
    fn the_header_of_a_for_has_no_room_for_a_block() {
        let found = problems(super::rewrite, "fn f() { for (var v: vec3f; ; v.xy = v.yz) {} }");
        assert!(found[0].message.contains("in the header of a `for`"), "{found:?}");
    }
}
