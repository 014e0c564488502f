//! Removes each `let` that holds a texture or a sampler, and names that texture or sampler at its uses.
//!
//! Such a `let` is optional in WGSL, so a browser may lack it.

use crate::simplify::code::Code;
use crate::simplify::{Rewriter, Unit};
use crate::syntax::DeclarationKind;

pub fn rewrite(unit: &Unit, out: &mut Rewriter) {
    let mut has_any = false;
    for (statement, declaration) in unit.declarations() {
        let holds_handle =
            || unit.checked.named_value(declaration.name).is_some_and(|named| named.ty.is_handle());
        if declaration.kind == DeclarationKind::Let && holds_handle() {
            out.remove_declaration(unit, statement.tokens.clone(), declaration);
            has_any = true;
        }
    }
    if !has_any {
        return;
    }
    out.result.is_needed = true;
    for &id in unit.expressions.iter().filter(|&&id| unit[id].own_type.is_handle()) {
        if let (Some(declaration), Some(place)) = (unit.tree.declaring_token(id), unit[id].place)
            && declaration != place.root
        {
            out.edits.replace(id, Code::name(place.root));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::simplify::tests::{assert_check, assert_module};

    #[test]
    fn uses_of_the_let_name_the_texture() {
        let result = assert_module(
            super::rewrite,
            "fn f(t: texture_2d<f32>) { let a = t; let b = a; _ = textureDimensions(b); }",
            "fn f(t: texture_2d<f32>) { _ = textureDimensions(t); }",
        );
        assert!(result.is_needed);
    }

    #[test]
    fn a_name_that_would_hide_the_texture_is_changed() {
        assert_module(
            super::rewrite,
            "var t: texture_2d<f32>; fn f() { let a = t; let t = 1; _ = textureDimensions(a, t); }",
            "var t: texture_2d<f32>; fn f() { let pn0_t = 1; _ = textureDimensions(t, pn0_t); }",
        );
        assert_check(
            super::rewrite,
            "fn f(t: sampler, u: sampler) { let a = (t); { let t = u; _ = a; } }",
            "fn f(t: sampler, u: sampler) { let a = 0; { let pn0_t = 0; _ = t; } }",
        );
    }
}
