//! Finds the variables whose initial value must be stated for the sake of browsers.
//!
//! WGSL zeroes a `var` each time that its declaration is reached. Chromium 156 and Firefox 153 do so only
//! once for each call of the function, so in a loop the variable keeps its value from the turn before.

use std::ops::Range;

use pngine_wgsl::syntax::Tree;

/// The tokens of the type of each `var` that is declared in a loop with no value, in order.
pub fn blank_loop_variables(source: &Tree) -> Vec<Range<usize>> {
    let mut types = Vec::new();
    // For each open block, whether it is in a loop.
    let mut blocks = Vec::new();
    let mut is_loop_next = false;
    let mut start = None;
    for (at, token) in source.tokens.iter().enumerate() {
        let is_in_loop = blocks.last() == Some(&true);
        match token.text {
            "for" | "while" | "loop" => is_loop_next = true,
            "{" => blocks.push(std::mem::take(&mut is_loop_next) || is_in_loop),
            "}" => _ = blocks.pop(),
            "var" if is_in_loop => {
                let name = if source.text(at + 1) == "<" { at + 4 } else { at + 1 };
                start = (source.text(name + 1) == ":").then_some(name + 2);
            }
            "=" => start = None,
            ";" => types.extend(start.take().filter(|&start| start < at).map(|start| start..at)),
            _ => {}
        }
    }
    types
}

/// The text to insert in `code`, at byte offsets in order, so that those variables state their values.
pub fn stated_zeros(code: &str) -> Vec<(usize, String)> {
    let source = Tree::parse(code);
    let insertion = |ty: Range<usize>| {
        let bytes = source.bytes(ty);
        (bytes.end, format!(" = {}()", &code[bytes]))
    };
    blank_loop_variables(&source).into_iter().map(insertion).collect()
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
}
