//! Picks the declarations that a shader uses out of the source that it includes.

use std::ops::Range;

use pngine_wgsl::syntax::{Item, Tree};
use pngine_wgsl::tokens::Kind;

use super::Stage;
use crate::wgsl::source::Queries;

const DECLARATIONS: [&str; 7] = ["fn", "struct", "alias", "const", "override", "var", "const_assert"];
const DIRECTIVES: [&str; 3] = ["enable", "requires", "diagnostic"];

/// The pieces of `code` to keep, in the order to put them in: directives first, then declarations.
///
/// The shader's own text starts at the byte `own`, and all of that is kept. Of what comes before, it keeps
/// the entry points that `keeps` accepts, and all that the kept text refers to. Each declaration takes along
/// the comments above it.
pub fn trim(code: &str, own: usize, keeps: impl Fn(Stage) -> bool) -> Vec<Range<usize>> {
    let source = Tree::parse(code);
    let keyword = |item: &Item| source.text(item.keyword);
    let is_own = |item: &Item| source.tokens[item.tokens.start].start >= own;
    let is_root = |item: &Item| {
        is_own(item) || DIRECTIVES.contains(&keyword(item)) || source.stage(item).is_some_and(&keeps)
    };
    let mut is_kept = vec![false; source.items.len()];
    let roots = (0..source.items.len()).filter(|&index| is_root(&source.items[index]));
    source.reach(roots).into_iter().for_each(|index| is_kept[index] = true);

    let (mut directives, mut declarations) = (Vec::new(), Vec::new());
    let mut start = 0;
    for (index, item) in source.items.iter().enumerate() {
        let end = source.span_of(item.tokens.clone()).end as usize;
        let piece = if is_own(item) { start.max(own) } else { start }..end;
        let guards_kept =
            keyword(item) == "const_assert" && item.mentions.iter().all(|&other| is_kept[other]);
        // A directive that the author put after a declaration stays there, to be refused.
        let leads = !is_own(item) || declarations.last().is_none_or(|last: &Range<usize>| last.end <= own);
        if DIRECTIVES.contains(&keyword(item)) && leads {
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

/// Whether `code` falls cleanly into declarations, as [`trim`] needs. If not, it has a syntax error.
pub fn is_well_divided(code: &str) -> bool {
    // A comment or a declaration that never ends would swallow this mark.
    let marked = format!("{code}\n;");
    let source = Tree::parse(&marked);
    let is_whole = |item: &Item| {
        let keyword = source.text(item.keyword);
        let texts = || (item.keyword + 1..item.tokens.end).map(|at| source.text(at));
        let depth: isize = source.tokens[item.tokens.clone()].iter().map(|token| nesting(token.kind)).sum();
        let is_known = keyword == ";" || DECLARATIONS.contains(&keyword) || DIRECTIVES.contains(&keyword);
        let holds_another = keyword != "fn" && texts().any(|text| DECLARATIONS.contains(&text));
        let ends = matches!(source.text(item.tokens.end - 1), ";" | "}");
        is_known && depth == 0 && ends && !holds_another
    };
    let mark = source.items.last().map(|item| source.tokens[item.tokens.start].start);
    mark == Some(marked.len() - 1) && source.items.iter().all(is_whole)
}

fn nesting(kind: Kind) -> isize {
    match kind {
        Kind::Open => 1,
        Kind::Close => -1,
        _ => 0,
    }
}
