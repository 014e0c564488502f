//! Decides what text browsers get.
//!
//! Most shaders ship as they are written. But Firefox compiles with naga, and some things that Chromium takes
//! are optional in WGSL. A shader that meets one of naga's faults, or that uses such a thing, ships
//! [simplified](pngine_wgsl::simplify).

use naga::proc::flatten_compose;
use naga::valid::{ValidationFlags, Validator};
use naga::{Arena, Expression, Handle, TypeInner};
use pngine_wgsl::simplify;
use pngine_wgsl::syntax::Tree;

use super::ir::functions;
use super::{CAPABILITIES, Module, check, first_message, format};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::wgsl::spans::Spans;
use crate::workers;

/// Whether every browser can take the shader as it is.
pub fn is_portable(module: &Module) -> bool {
    !module.needs_simplifying && workers::survive(|| naga_translates(&module.whole)).unwrap_or(false)
}

/// The module to ship in place of one that is not portable; or else a warning that there is none.
pub fn rewrite(module: &Module) -> Result<Module, Diagnostic> {
    let tree = Tree::parse(&module.whole);
    let code = format!("\n{}", format(simplify::module(&tree).text.code()));
    let uses = |module: &Module| -> Vec<_> {
        module.entry_points.iter().map(|entry| (entry.variables.clone(), entry.overrides.clone())).collect()
    };
    let hint = match check(&code) {
        Err(errors) => format!("the rewritten shader is refused: {}", first_message(errors)),
        // Dropping code that never runs must not take a binding out of an `auto` layout.
        Ok(rewritten) if uses(&rewritten) != uses(module) => {
            "one of its bindings or overrides is named only by a `let` that nothing reads, or by code that never \
             runs, such as what follows `false &&`; remove that"
                .into()
        }
        Ok(rewritten) if rewritten.needs_simplifying => {
            "if a binding, an override or an entry point has the name of a built-in, such as `min`, rename it"
                .into()
        }
        Ok(rewritten) if is_portable(&rewritten) => return Ok(rewritten),
        Ok(_) => "naga, which Firefox compiles shaders with, fails on it; try the piece there".into(),
    };
    let message = "some browsers may refuse this shader or draw it wrongly, and rewriting it for them failed";
    Err(Diagnostic::warning(tree.span(0), message).code(ErrorCode::Portability).hint(hint))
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
