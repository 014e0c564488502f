//! The rules of WGSL that browsers enforce and naga does not.
//!
//! A shader that broke one would give a good poster and then a black canvas on the web.

mod aliasing;
mod arguments;
mod flow;
mod grammar;
mod uniformity;
mod variables;

use naga::valid::ModuleInfo;

pub use self::flow::missing_return;
pub use self::grammar::{EXTENSIONS, check as check_tokens};
use super::ir::functions;
use crate::diagnostic::Diagnostic;
use crate::scan::names::Source;

/// Checks a module that naga has validated and that [`check_tokens`] has passed.
pub fn check_module(source: &Source, ir: &naga::Module, info: &ModuleInfo) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    variables::check(source, ir, info, &mut found);
    for (function, types) in functions(ir, info) {
        arguments::check(source, ir, function, types, &mut found);
        flow::check(source, function, &mut found);
    }
    aliasing::check(source, ir, info, &mut found);
    uniformity::check(source, ir, info, &mut found);
    found
}
