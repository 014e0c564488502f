//! Finds the variables whose initial value must be stated for the sake of browsers.
//!
//! WGSL zeroes a `var` each time that its declaration is reached. Chromium 156 and Firefox 153 do so only
//! once for each call of the function, so in a loop the variable keeps its value from the previous iteration.

use std::ops::Range;

use pngine_wgsl::syntax::{Declaration, DeclarationKind, Item, StatementKind, Tree};

/// The tokens of the type of each `var` that is declared in a loop with no value, in order.
pub fn blank_loop_variables(tree: &Tree) -> Vec<Range<usize>> {
    let mut types = Vec::new();
    // The tokens of the body of the latest loop that is not inside another.
    let mut in_loop = 0..0;
    for statement in tree.items.iter().flat_map(Item::statements) {
        let is_in_loop = in_loop.contains(&statement.tokens.start);
        match &statement.kind {
            StatementKind::Loop(body)
            | StatementKind::For { body, .. }
            | StatementKind::While { body, .. }
                if !is_in_loop =>
            {
                in_loop = body.tokens.clone();
            }
            StatementKind::Declaration(Declaration {
                kind: DeclarationKind::Var,
                ty: Some(ty),
                value: None,
                ..
            }) if is_in_loop => {
                types.push(tree[*ty].tokens.clone());
            }
            _ => {}
        }
    }
    types
}

/// The initializers that those variables need, each with the byte of `code` at which to insert it, in order.
pub fn stated_zeros(code: &str) -> Vec<(usize, String)> {
    let tree = Tree::parse(code);
    if !tree.errors.is_empty() {
        // The error's message must quote only what the author wrote.
        return Vec::new();
    }
    let insertion = |ty: Range<usize>| {
        let bytes = tree.bytes(ty);
        (bytes.end, format!(" = {}()", &code[bytes]))
    };
    blank_loop_variables(&tree).into_iter().map(insertion).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_variables_that_a_loop_declares_again_get_a_value() {
        let code = "fn f() { var a: f32; for (var b: i32; b < 2; b++) { if true { var c: vec2<f32>; } var d: u32 = 1; \
                    for (var<function> e: i32;;) {} } var g: f32; }";
        let inserted: Vec<_> = stated_zeros(code).into_iter().map(|(_, text)| text).collect();
        assert_eq!(inserted, [" = vec2<f32>()", " = i32()"]);
    }

    #[test]
    fn nothing_is_inserted_beside_a_syntax_error() {
        assert_eq!(stated_zeros("fn f() { loop { var a: f32 a = 1; } }"), []);
    }
}
