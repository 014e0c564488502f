//! The rewrites. To add one, write its file and list it in [`all`]. If it works around naga, give it a row in the
//! crate's README and a test in `tests/naga.rs`.

mod aliases;
mod assertions;
mod clamps;
mod compute;
mod constants;
mod conversions;
mod diagnostics;
mod disguises;
mod final_returns;
mod firefox;
mod handles;
mod minus_signs;
mod overrides;
mod pointer_arguments;
mod requirements;
mod resources;
mod rotate;
mod swizzles;
mod tables;
mod unroll;

use super::Target;
use super::rewriter::Rewriter;
use super::unit::Unit;

/// Every pass. The order makes no difference to the result.
pub fn all() -> Vec<Box<dyn Pass>> {
    vec![
        Box::new(aliases::rewrite),
        Box::new(assertions::rewrite),
        Box::new(clamps::Clamps::default()),
        Box::new(compute::Compute::default()),
        Box::new(constants::Constants),
        Box::new(conversions::rewrite),
        Box::new(diagnostics::rewrite),
        Box::new(disguises::Disguises::default()),
        Box::new(final_returns::rewrite),
        Box::new(firefox::Firefox::default()),
        Box::new(handles::rewrite),
        Box::new(minus_signs::rewrite),
        Box::new(overrides::rewrite),
        Box::new(pointer_arguments::PointerArguments::default()),
        Box::new(requirements::rewrite),
        Box::new(resources::Resources),
        Box::new(rotate::rewrite),
        Box::new(swizzles::rewrite),
        Box::new(tables::Tables::default()),
        Box::new(unroll::Unroll::default()),
    ]
}

/// One rewrite. A pass that needs only [`rewrite`](Self::rewrite), and keeps no state, is a plain function.
pub trait Pass {
    /// Records the edits of one unit. Each item comes after those that it mentions, and copies come last.
    ///
    /// The shader may have errors, so any type may be unknown.
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter);

    /// Runs after the last unit, when fresh names can be spelled.
    fn finish(&mut self, _out: &mut Rewriter) {}

    /// The predeclared names in its new code, besides those of [`is_type_word`](super::names::is_type_word). A
    /// declaration that would hide one is renamed.
    fn predeclared_names(&self, _target: Target) -> &'static [&'static str] {
        &[]
    }
}

impl<F: Fn(&Unit, &mut Rewriter)> Pass for F {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        self(unit, out);
    }
}
