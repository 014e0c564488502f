//! Picks the declarations that a shader uses out of the source that it includes.

use std::ops::Range;

use pngine_wgsl::syntax::{Item, ItemKind, SyntaxError, SyntaxErrorKind, Tree};

use super::Stage;

/// The pieces of `code` to keep, in the order to put them in: directives first, then declarations.
///
/// The shader's own text starts at the byte `own`, and all of that is kept. Of what comes before, it keeps
/// the entry points that `keeps` accepts, and all that the kept text refers to. Each declaration takes along
/// the comments above it.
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
        let guards_kept =
            matches!(item.kind, ItemKind::Assertion(_)) && item.mentions.iter().all(|&other| is_kept[other]);
        // A directive that the author put after a declaration stays there, to be refused.
        let leads = !is_own(item) || declarations.last().is_none_or(|last: &Range<usize>| last.end <= own);
        if item.is_directive() && leads {
            directives.push(piece);
        } else if is_kept[index] || guards_kept {
            declarations.push(piece);
        }
        start = end;
    }
    declarations.push(start.max(own)..code.len());
    directives.append(&mut declarations);
    directives
}

/// Whether `code` falls cleanly into declarations, as [`trim`] needs. If not, it has a syntax error. One inside the
/// body of a function does no harm, unless that function is used.
pub fn is_well_divided(code: &str) -> bool {
    let tree = Tree::parse(code);
    let is_contained = |error: &SyntaxError| match (error.kind, tree.item_around(error.at)) {
        (SyntaxErrorKind::Unclosed(_), _) => false,
        (_, Some(Item { kind: ItemKind::Function(function), .. })) => {
            let body = &function.body.tokens;
            body.start < error.at && error.at < body.end && tree.text(body.end - 1) == "}"
        }
        _ => false,
    };
    tree.errors.iter().all(is_contained)
}
