//! Makes a shader as small as it can be once deflated, without changing what it does.
//!
//! `optimizer` shortens the code, and [`print`] renames and packs its tokens. Shorter text is not always
//! smaller after deflate, so several ways are tried and measured. The one that is chosen is analysed again,
//! and must have the interface of the original.

mod equivalence;
#[cfg(feature = "optimizer")]
mod optimizer;
mod print;
mod rename;

use miniz_oxide::deflate::compress_to_vec;
use pngine_wgsl::syntax::{ItemKind, Tree};

#[cfg(feature = "optimizer")]
use self::optimizer::optimized;
use self::print::{Expand, Style};
use self::rename::Globals;
use super::portable::is_portable;
use super::{check, first_message};
use crate::limits::{WGSL_OPTIMISED_BYTES, WGSL_SEARCHED_BYTES};
use crate::program::Insertion;
use crate::wgsl::spans::Spans;

/// The WGSL that deflate is primed with.
const DICTIONARY: &str = include_str!("../../../format-spec/dictionary.wgsl");

/// What must stay as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Keep<'a> {
    /// The entry points that pipelines use. They may be renamed; the others are removed.
    pub entry_points: &'a [&'a str],
    /// The overrides, and the variables and members of settable uniforms, that keep their names.
    pub names: &'a [&'a str],
    /// Whether the code stays as it is but for names and white space, and is not optimised.
    pub statements: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Minified {
    /// Complete in itself, with nothing to be supplied.
    pub code: String,
    /// The old and the new name of each entry point that was kept.
    pub entry_points: Vec<(String, String)>,
    /// As in [`Module`](super::Module).
    pub clamps: Vec<Insertion>,
}

/// Minifies `code`, or says why it must be kept as it is.
pub fn minify(code: &str, keep: &Keep) -> Result<Minified, String> {
    let original = check(code).map_err(first_message)?;
    let whole = [code, &original.supplied].concat();
    let tree = Tree::parse(&whole);
    let named = keep.entry_points.iter().copied().chain(equivalence::exposed_names(&original, keep));
    let directives = (0..tree.items.len())
        .filter(|&item| matches!(tree.items[item].kind, ItemKind::Enable(_) | ItemKind::Diagnostic(_)));
    let roots = named.filter_map(|name| tree.globals.get(name).copied()).chain(directives);
    let reached = tree.reach(roots).into_iter().map(|item| tree.span_of(tree.items[item].tokens.clone()));
    let pruned: String = reached.map(|span| &whole[span.range()]).collect();

    // Each try costs time, so a longer shader gets fewer.
    let expansions: &[Expand] = match pruned.len() {
        ..=WGSL_SEARCHED_BYTES => &[Expand::Nothing, Expand::Types, Expand::Constants],
        length if length <= WGSL_OPTIMISED_BYTES => &[Expand::Types],
        _ => &[Expand::Nothing],
    };
    let mut texts = if keep.statements { Vec::new() } else { optimized(&pruned, keep.names) };
    texts.push(pruned);
    texts.dedup();
    let mut candidates = Vec::new();
    for text in &texts {
        let tree = Tree::parse(text);
        for &expand in expansions {
            let styles = [Globals::Apart, Globals::Shared].map(|globals| Style { expand, globals });
            candidates.extend(styles.map(|style| print::print(&tree, keep, style)));
        }
    }
    candidates.sort_by_cached_key(|candidate| {
        compress_to_vec([DICTIONARY, &candidate.code].concat().as_bytes(), 9).len()
    });

    let mut reason = String::new();
    for candidate in candidates {
        let again = check(&candidate.code).map_err(first_message).and_then(|again| {
            let is_worse = !is_portable(&again) && is_portable(&original);
            if is_worse { Err("some browsers could not take it minified".into()) } else { Ok(again) }
        });
        let clamps = again.and_then(|again| {
            equivalence::check(&original, &again, &candidate.entry_points, keep).map(|()| again.clamps)
        });
        match clamps {
            Ok(clamps) => return Ok(Minified { clamps, ..candidate }),
            Err(error) => reason = error,
        }
    }
    Err(reason)
}

/// Without the optimiser, shaders are only stripped and renamed.
#[cfg(not(feature = "optimizer"))]
fn optimized(_code: &str, _kept_names: &[&str]) -> Vec<String> {
    Vec::new()
}
