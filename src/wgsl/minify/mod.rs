//! Makes a shader as small as it can be once deflated, without changing what it does.
//!
//! nagami optimises; [`print`] renames and packs tokens. Shorter text is not always smaller after
//! deflate, so several ways are tried and measured. None is trusted: the one that is chosen has been
//! analysed again and has the interface of the original.

mod equivalence;
mod print;
mod rename;

use miniz_oxide::deflate::compress_to_vec;
use nagami::config::{Config, Profile};
use pngine_wgsl::simplify;
use pngine_wgsl::syntax::{ItemKind, Tree};

use self::print::{Expand, Style};
use self::rename::Globals;
use super::portable::is_portable;
use super::{check, first_message};
use crate::limits::{WGSL_OPTIMISED_BYTES, WGSL_SEARCHED_BYTES};
use crate::program::Insertion;
use crate::wgsl::spans::Spans;
use crate::workers;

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

    // The optimiser's time grows faster than its input, so a longer shader gets fewer tries.
    let (recipes, expansions): (&[Recipe], &[Expand]) = match pruned.len() {
        ..=WGSL_SEARCHED_BYTES => {
            (&[Recipe::Everything, Recipe::NoCopies], &[Expand::Nothing, Expand::Types, Expand::Constants])
        }
        length if length <= WGSL_OPTIMISED_BYTES => (&[Recipe::NoHoisting], &[Expand::Types]),
        _ => (&[], &[Expand::Nothing]),
    };
    let mut texts = Vec::new();
    if !keep.statements && !recipes.is_empty() {
        // nagami reads WGSL with naga, and would bake in its faults.
        let simplified = simplify::module(&Tree::parse(&pruned)).text;
        texts.extend(recipes.iter().filter_map(|&recipe| optimise(simplified.code(), keep, recipe)));
    }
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

/// Which of nagami's passes run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Recipe {
    Everything,
    /// A small function is not copied into several callers.
    NoCopies,
    /// Repeated vectors do not become constants. nagami prints the whole shader to weigh each one, which in a long
    /// shader takes most of its time, for bytes that deflate would save anyway.
    NoHoisting,
}

/// What nagami makes of `code`, unless it fails or panics. It keeps floats exact by default.
fn optimise(code: &str, keep: &Keep, recipe: Recipe) -> Option<String> {
    let config = Config {
        profile: if recipe == Recipe::NoHoisting { Profile::Aggressive } else { Profile::Max },
        mangle: Some(true),
        preserve_symbols: keep.names.iter().map(|&name| name.into()).collect(),
        max_inline_call_sites: (recipe == Recipe::NoCopies).then_some(1),
        ..Default::default()
    };
    workers::survive(|| nagami::run(code, &config).ok().map(|output| output.source)).ok()?
}
