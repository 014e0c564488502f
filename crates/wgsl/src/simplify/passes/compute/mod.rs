//! Makes a compute stage of a fragment stage, if a stage [asks for that](crate::simplify::Compute).
//!
//! The entry point becomes an ordinary function. A new one calls it with the inputs that the rasterizer would give
//! it, and stores its colours in a buffer, from which a small fragment stage draws them.
//!
//! | In a fragment stage | Here |
//! |---|---|
//! | A derivative, or an implicit mip level | Differences between the four invocations of a quad |
//! | Helper invocations, which fill the quads at an odd edge | Invocations that run, and store nothing |
//! | `discard` | A flag that is stored with the colours |
//!
//! A stage stays as it is if it could tell the difference: if it writes to a buffer or a texture, uses a built-in
//! value that has to do with depth or samples, samples a texture that takes no gradients, or may take a
//! derivative where control flow is [not uniform](uniformity).

mod entry;
mod quads;
#[cfg(test)]
mod tests;
mod uniformity;

use self::entry::Entry;
use self::quads::{Helpers, needs_quad};
use crate::check::{Access, Callee, Category, Checked, ExpressionInfo};
use crate::simplify::code::Code;
use crate::simplify::{Pass, Rewriter, Target, Unit};
use crate::syntax::{ItemKind, Statement, StatementKind};

/// The predeclared names in the new code.
const PREDECLARED: [&str; 13] = [
    "abs",
    "all",
    "clamp",
    "exp2",
    "min",
    "quadBroadcast",
    "read",
    "read_write",
    "sampler",
    "select",
    "storage",
    "textureSampleGrad",
    "uniform",
];

#[derive(Default)]
pub struct Compute {
    has_started: bool,
    /// `None` if the stage stays as it is.
    needs: Option<Needs>,
    helpers: Helpers,
}

/// What a fragment stage does that a compute stage needs new code for.
#[derive(Clone, Copy)]
struct Needs {
    quads: bool,
    discard: bool,
}

impl Pass for Compute {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        if !std::mem::replace(&mut self.has_started, true) {
            self.needs = start(unit, out);
        }
        let (Some(needs), Some((_, info))) = (self.needs, unit.function()) else { return };
        for call in unit.calls().filter(|call| call.callee == Callee::Builtin && needs_quad(call.name)) {
            self.helpers.rewrite(unit, &call, out);
        }
        if !needs.discard {
            return;
        }
        let zero = info.result.as_ref().map(|ty| out.names.type_name(ty) + "()").unwrap_or_default();
        for statement in &unit.statements {
            if let StatementKind::Discard = statement.kind {
                out.edits.replace(&statement.tokens, named(out, "$discarded=true;"));
            } else if is_loop(statement) {
                // A loop may count on `discard` to end it, or to keep out the values for which it would not end.
                let exit = named(out, &format!("if $discarded{{return {zero};}}"));
                out.edits.wrap(statement.blocks()[0].opening_brace(), "", exit);
            }
        }
    }

    fn predeclared_names(&self, target: Target) -> &'static [&'static str] {
        if target.stage().is_some_and(|stage| stage.compute.is_some()) { &PREDECLARED } else { &[] }
    }
}

/// Replaces the entry point, unless the stage must stay as it is.
fn start(unit: &Unit, out: &mut Rewriter) -> Option<Needs> {
    let stage = unit.target.stage()?;
    let request = stage.compute?;
    let needs = Needs::of(unit.checked, request.group)?;
    let item = &unit.tree.items[stage.entry];
    if needs.quads && !(request.allows_quads && uniformity::is_proved(unit.checked, item)) {
        return None;
    }
    let ItemKind::Function(function) = &item.kind else { return None };
    let entry = Entry::new(unit.checked, item, request, needs, &out.names)?;

    let of_stage = item.attributes.iter().filter(|it| unit.tree.text(it.name) == "fragment");
    let of_parameters = function.parameters.iter().flat_map(|parameter| &parameter.attributes);
    for attribute in of_stage.chain(of_parameters).chain(&function.result_attributes) {
        out.edits.remove(&attribute.tokens);
    }
    let (before, after) = entry.compute_stage();
    let mut code = named(out, &before);
    code.push(Code::name(item.name?));
    code.push(named(out, &after));
    out.declare(code, None);
    out.result.resolve = Some(entry.resolve());
    Some(needs)
}

/// New code, in which `$` starts each name that must differ from the author's. Fresh names are numbered from 1.
fn named(out: &Rewriter, code: &str) -> Code {
    code.replace('$', &out.names.prefixed("0")).into()
}

impl Needs {
    /// `None` if the checked items would act differently in a compute stage, or use `group` or a higher one.
    fn of(checked: &Checked, group: u32) -> Option<Self> {
        let tree = checked.tree;
        let items = || checked.items.iter().map(|checked| checked.item);
        let mut bindings = items().filter_map(|item| checked.named_value(item.name?)?.binding);
        if bindings.any(|(own, _)| own >= group) {
            return None;
        }
        let mut quads = false;
        for id in items().flat_map(|item| tree.expressions_in(item.tokens.clone())) {
            let is_builtin = checked[id].callee == Some(Callee::Builtin);
            let builtin = if is_builtin { tree.text(tree[id].tokens.start) } else { "" };
            if is_shared_write(&checked[id], builtin)
                || (needs_quad(builtin) && !quads::can_rewrite(checked, id))
            {
                return None;
            }
            quads |= needs_quad(builtin);
        }
        let statements = || items().flat_map(|item| item.statements());
        let discard = statements().any(|statement| matches!(statement.kind, StatementKind::Discard));
        // A discarded invocation must leave its loops, and must stay in them for its neighbours' derivatives.
        let is_torn = discard && quads && statements().any(is_loop);
        (!is_torn).then_some(Self { quads, discard })
    }
}

/// Whether an expression, which may be a call of `builtin`, writes to a buffer or a texture. A helper invocation must
/// not, nor one that has been discarded.
fn is_shared_write(info: &ExpressionInfo, builtin: &str) -> bool {
    let is_shared = matches!(info.category, Category::Reference(space) if !space.is_per_invocation());
    (is_shared && info.access == Access::Write)
        || builtin == "textureStore"
        || (builtin.starts_with("atomic") && builtin != "atomicLoad")
}

fn is_loop(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Loop(_) | StatementKind::For { .. } | StatementKind::While { .. })
}
