//! Shortens a shader with nagami, which inlines functions, folds constants and removes dead code.

use nagami::config::{Config, Profile};
use pngine_wgsl::simplify;
use pngine_wgsl::syntax::Tree;

use crate::limits::{WGSL_OPTIMISED_BYTES, WGSL_SEARCHED_BYTES};
use crate::workers;

/// Which of nagami's passes run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Passes {
    All,
    /// A small function is not copied into several callers.
    NoCopies,
    /// Repeated vectors do not become constants. nagami prints the whole shader to weigh each one, which in a long
    /// shader takes most of its time, for bytes that deflate would save anyway.
    NoHoisting,
}

/// Optimised versions of `code`, of which the caller picks the one that deflates best.
pub fn optimized(code: &str, kept_names: &[&str]) -> Vec<String> {
    // nagami's time grows faster than its input, so a longer shader gets fewer tries.
    let tries: &[Passes] = match code.len() {
        ..=WGSL_SEARCHED_BYTES => &[Passes::All, Passes::NoCopies],
        length if length <= WGSL_OPTIMISED_BYTES => &[Passes::NoHoisting],
        _ => return Vec::new(),
    };
    // nagami reads WGSL with naga, whose faults would otherwise become part of the result.
    let simplified = simplify::module(&Tree::parse(code)).text;
    tries.iter().filter_map(|&passes| run(simplified.code(), kept_names, passes)).collect()
}

/// What nagami makes of `code`, unless it fails or panics. It keeps floats exact by default.
fn run(code: &str, kept_names: &[&str], passes: Passes) -> Option<String> {
    let config = Config {
        profile: if passes == Passes::NoHoisting { Profile::Aggressive } else { Profile::Max },
        mangle: Some(true),
        preserve_symbols: kept_names.iter().map(|&name| name.into()).collect(),
        max_inline_call_sites: (passes == Passes::NoCopies).then_some(1),
        ..Default::default()
    };
    workers::survive(|| nagami::run(code, &config).ok().map(|output| output.source)).ok()?
}
