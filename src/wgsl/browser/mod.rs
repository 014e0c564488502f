//! The rules of WGSL that browsers enforce and naga does not.
//!
//! A shader that broke one would give a good poster and then a black canvas on the web.

mod flow;
mod grammar;
mod members;
mod uniformity;
mod variables;

use naga::valid::ModuleInfo;
use pngine_wgsl::simplify::Simplified;
use pngine_wgsl::syntax::Tree;

pub use self::grammar::check as check_syntax;
use super::ir::functions;
use crate::diagnostic::Diagnostic;

/// Checks a module that naga has read from `simplified` and validated, and that [`check_syntax`] has passed.
pub fn check_module(
    tree: &Tree,
    simplified: &Simplified,
    ir: &naga::Module,
    info: &ModuleInfo,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    members::check(tree, ir, &mut found);
    variables::check(tree, ir, &mut found);
    for (function, _) in functions(ir, info) {
        flow::check(tree, &simplified.text, function, &mut found);
    }
    uniformity::check(tree, simplified, ir, info, &mut found);
    found
}
