//! Valid WGSL that naga accepts and then translates wrongly: how to mend it, and what to say otherwise.

use naga::proc::flatten_compose;
use naga::valid::ModuleInfo;
use naga::{Arena, Expression, Handle, TypeInner};

use super::explain::lacking;
use super::ir::functions;
use super::source::span;
use crate::diagnostic::Diagnostic;

pub fn check(ir: &naga::Module, info: &ModuleInfo) -> Vec<Diagnostic> {
    let report = |(arena, vector): (&Arena<Expression>, _)| {
        lacking(
            span(arena.get_span(vector)),
            "a constant vector made from `vec3f()` or the like, or from a `let` that names a `const`",
            "write `vec3f(0)` for `vec3f()`, and use the `const` by its own name",
        )
    };
    short_vectors(ir, info).into_iter().map(report).collect()
}

/// The end of each part that naga cannot take apart, last first.
pub fn opaque_parts(ir: &naga::Module, info: &ModuleInfo) -> Vec<usize> {
    let mut ends = Vec::new();
    let mut pending = short_vectors(ir, info);
    while let Some((arena, part)) = pending.pop() {
        let ty = match arena[part] {
            Expression::ZeroValue(ty) => ty,
            Expression::Constant(constant) => ir.constants[constant].ty,
            Expression::Compose { ref components, .. } => {
                pending.extend(components.iter().map(|component| (arena, *component)));
                continue;
            }
            _ => continue,
        };
        if let TypeInner::Vector { .. } = ir.types[ty].inner {
            ends.extend(arena.get_span(part).to_range().map(|range| range.end));
        }
    }
    ends.sort_unstable_by(|a, b| b.cmp(a));
    ends.dedup();
    ends
}

/// naga writes a constant vector into SPIR-V as a list of scalars, but cannot take apart `vec3f()`
/// or a `const` behind a `let`. The list comes out short, and the driver loses the device.
fn short_vectors<'a>(
    ir: &'a naga::Module,
    info: &'a ModuleInfo,
) -> Vec<(&'a Arena<Expression>, Handle<Expression>)> {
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
                found.push((arena, handle));
            }
        }
    }
    found
}
