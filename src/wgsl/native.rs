//! Valid WGSL that naga accepts and then translates wrongly.

use naga::proc::flatten_compose;
use naga::valid::ModuleInfo;
use naga::{Expression, Handle, TypeInner};

use super::explain::lacking;
use super::ir::functions;
use super::source::span;
use crate::diagnostic::Diagnostic;

/// naga writes a constant vector into SPIR-V as a list of scalars, but cannot take apart `vec3f()`
/// or a `const` behind a `let`. The list comes out short, and the driver loses the device.
pub fn check(ir: &naga::Module, info: &ModuleInfo) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for arena in
        functions(ir, info).map(|(function, _)| &function.expressions).chain([&ir.global_expressions])
    {
        // Which expressions that back end writes as constants.
        let mut constants: Vec<bool> = Vec::with_capacity(arena.len());
        for (handle, expression) in arena.iter() {
            let is_constant = |part: &Handle<Expression>| constants[part.index()];
            constants.push(match expression {
                Expression::Literal(_) | Expression::ZeroValue(_) | Expression::Constant(_) => true,
                Expression::Splat { value, .. } => is_constant(value),
                Expression::Compose { components, .. } => components.iter().all(is_constant),
                _ => false,
            });
            if let Expression::Compose { ty, ref components } = *expression
                && let TypeInner::Vector { size, .. } = ir.types[ty].inner
                && constants[handle.index()]
                && flatten_compose(ty, components, arena, &ir.types).count() < size as usize
            {
                found.push(lacking(
                    span(arena.get_span(handle)),
                    "a constant vector made from `vec3f()` or the like, or from a `let` that names a `const`",
                    "write `vec3f(0)` for `vec3f()`, and use the `const` by its own name",
                ));
            }
        }
    }
    found
}
