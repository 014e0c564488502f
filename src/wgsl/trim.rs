//! Drops the declarations that a shader does not use from the source that it includes.

use std::ops::Range;

use pngine_wgsl::syntax::{Item, ItemKind, SyntaxError, Tree};

use super::Stage;

/// The pieces of `code` to keep, in the order to put them in: directives first, then declarations.
///
/// The shader's own text starts at the byte `own`, and is kept whole. The text before that is included source. From
/// it, this keeps the entry points that `keeps` accepts, and whatever the kept text refers to. Each piece includes
/// the comments above its declaration.
pub fn trim(code: &str, own: usize, keeps: impl Fn(Stage) -> bool) -> Vec<Range<usize>> {
    let tree = Tree::parse(code);
    let is_own = |item: &Item| tree.tokens[item.tokens.start].start >= own;
    let is_root =
        |item: &Item| is_own(item) || item.is_directive() || Stage::of(&tree, item).is_some_and(&keeps);
    let mut is_kept = vec![false; tree.items.len()];
    let roots = (0..tree.items.len()).filter(|&index| is_root(&tree.items[index]));
    tree.reach(roots).into_iter().for_each(|index| is_kept[index] = true);

    let (mut directives, mut declarations) = (Vec::new(), Vec::new());
    let mut start = 0;
    for (index, item) in tree.items.iter().enumerate() {
        let end = tree.bytes(item.tokens.clone()).end;
        let piece = if is_own(item) { start.max(own) } else { start }..end;
        let asserts_on_kept =
            matches!(item.kind, ItemKind::Assertion(_)) && item.mentions.iter().all(|&other| is_kept[other]);
        // A directive that the author put after a declaration stays there, to be refused.
        let is_before_own_declarations =
            !is_own(item) || declarations.last().is_none_or(|last: &Range<usize>| last.end <= own);
        if item.is_directive() && is_before_own_declarations {
            directives.push(piece);
        } else if is_kept[index] || asserts_on_kept {
            declarations.push(piece);
        }
        start = end;
    }
    declarations.push(start.max(own)..code.len());
    directives.append(&mut declarations);
    directives
}

/// Whether each declaration of `code` has a clear start and end, as [`trim`] needs. If not, it has a syntax error.
///
/// An error inside a declaration is allowed here, since it matters only if that declaration is used.
pub fn is_well_divided(code: &str) -> bool {
    let tree = Tree::parse(code);
    let is_contained = |error: &SyntaxError| {
        let Some(item) = tree.item_around(error.at) else { return false };
        let terminator = match item.kind {
            ItemKind::Error => return false,
            ItemKind::Function(_) | ItemKind::Struct(_) => "}",
            _ => ";",
        };
        // An error at the first token of an item means that the item before it was cut short.
        item.tokens.start < error.at && tree.text(item.tokens.end - 1) == terminator
    };
    tree.errors.iter().all(is_contained)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_error_that_hides_the_end_of_a_declaration_prevents_trimming() {
        for code in ["fn f() { a + ; }", "fn f(a) {}", "struct S { a: f32; }", "const a = 1 + ;", "var a;"] {
            assert!(is_well_divided(&format!("{code} fn g() {{}}")), "{code}");
        }
        for code in ["fn f() { if a {}", "fn f();", "struct S {", "const a = 1", "float a;", "}", "/*"] {
            assert!(!is_well_divided(code), "{code}");
            assert!(!is_well_divided(&format!("{code} fn g() {{}}")), "{code}");
        }
    }
}
