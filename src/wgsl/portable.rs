//! Decides what text browsers get.
//!
//! Most shaders ship as they are written. But Firefox compiles with naga, and some things that Chromium takes
//! are optional in WGSL. A shader that meets one of naga's faults, or that uses such a thing, ships
//! [simplified](crate::simplify).

use naga::proc::flatten_compose;
use naga::valid::{ValidationFlags, Validator};
use naga::{Arena, Expression, Handle, TypeInner};

use super::ir::functions;
use super::{CAPABILITIES, Module, format};
use crate::scan::names::Source;
use crate::{simplify, workers};

/// Whether every browser can take the shader as it is.
pub fn is_portable(module: &Module) -> bool {
    !module.needs_simplifying && workers::survive(|| naga_translates(&module.whole)).unwrap_or(false)
}

/// The text to ship in place of a shader and of what is supplied to it, if it needs one. `check` analyses a
/// text.
pub fn rewritten(module: &Module, check: impl FnOnce(&str) -> Option<Module>) -> Option<String> {
    if is_portable(module) {
        return None;
    }
    let code = format!("\n{}", format(simplify::module(&Source::new(&module.whole)).text.code()));
    let twin = check(&code)?;
    // Dropping code that never runs must not take a binding out of an `auto` layout.
    let uses = |module: &Module| -> Vec<_> {
        module.entry_points.iter().map(|entry| (entry.variables.clone(), entry.overrides.clone())).collect()
    };
    (uses(&twin) == uses(module) && is_portable(&twin)).then_some(code)
}

fn naga_translates(code: &str) -> bool {
    let Ok(ir) = naga::front::wgsl::parse_str(code) else { return false };
    let Ok(info) = Validator::new(ValidationFlags::all(), CAPABILITIES).validate(&ir) else { return false };
    let mut arenas =
        functions(&ir, &info).map(|(function, _)| &function.expressions).chain([&ir.global_expressions]);
    !arenas.any(|arena| has_short_vector(&ir, arena))
}

/// naga writes a constant vector into SPIR-V as a list of scalars, but cannot take apart `vec3f()` or a
/// `const` behind a `let`. The list comes out short, and the driver loses the device.
fn has_short_vector(ir: &naga::Module, arena: &Arena<Expression>) -> bool {
    // Which expressions that back end writes as constants.
    let mut constants: Vec<bool> = Vec::with_capacity(arena.len());
    arena.iter().any(|(handle, expression)| {
        let is_constant = |part: &Handle<Expression>| constants[part.index()];
        constants.push(match expression {
            Expression::Literal(_)
            | Expression::ZeroValue(_)
            | Expression::Constant(_)
            | Expression::Override(_) => true,
            Expression::Splat { value, .. } => is_constant(value),
            Expression::Compose { components, .. } => components.iter().all(is_constant),
            _ => false,
        });
        let Expression::Compose { ty, ref components } = *expression else { return false };
        let TypeInner::Vector { size, .. } = ir.types[ty].inner else { return false };
        constants[handle.index()] && flatten_compose(ty, components, arena, &ir.types).count() < size as usize
    })
}
