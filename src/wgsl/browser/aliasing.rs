//! The specification's alias analysis: a function may not reach one variable by two routes if it
//! writes through either.

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{Expression, Statement};

use crate::diagnostic::Diagnostic;
use crate::scan::names::Source;
use crate::wgsl::ir::{Root, functions, root, statements};

pub fn check(source: &Source, ir: &naga::Module, info: &ModuleInfo, found: &mut Vec<Diagnostic>) {
    if !source.tokens.iter().any(|token| token.text == "ptr") {
        return;
    }
    let conflict = |a: GlobalUse, b: GlobalUse| {
        let touches = |usage: GlobalUse| usage.intersects(GlobalUse::READ | GlobalUse::WRITE);
        touches(a) && touches(b) && (a | b).contains(GlobalUse::WRITE)
    };
    // What each function does through each of its parameters.
    let mut summaries: Vec<Vec<GlobalUse>> = Vec::new();
    for (function, _) in functions(ir, info) {
        let mut summary = vec![GlobalUse::empty(); function.arguments.len()];
        let mut note = |pointer, usage| {
            if let Some(Root::Parameter(index)) = root(function, pointer) {
                summary[index] |= usage;
            }
        };
        for (_, expression) in function.expressions.iter() {
            if let Expression::Load { pointer } = *expression {
                note(pointer, GlobalUse::READ);
            }
        }
        for (statement, at) in statements(&function.body) {
            let (callee, arguments) = match *statement {
                Statement::Call { function, ref arguments, .. } => (function, arguments),
                Statement::Store { pointer, .. } => {
                    note(pointer, GlobalUse::WRITE);
                    continue;
                }
                _ => continue,
            };
            let mut earlier: Vec<(Root, GlobalUse)> = Vec::new();
            for (index, (&argument, &usage)) in arguments.iter().zip(&summaries[callee.index()]).enumerate() {
                note(argument, usage);
                let Some(target) = root(function, argument).filter(|_| !usage.is_empty()) else { continue };
                let route =
                    if earlier.iter().any(|&(other, before)| other == target && conflict(usage, before)) {
                        "through another argument"
                    } else if matches!(target, Root::Global(global) if conflict(usage, info[callee][global]))
                    {
                        "by its name"
                    } else {
                        earlier.push((target, usage));
                        continue;
                    };
                let name = ir.functions[callee].name.as_deref().unwrap_or_default();
                let message = format!("`{name}` also reaches this variable {route}, and writes to it");
                let hint = "copy the value into a `var` of its own, and pass a pointer to that";
                found.push(Diagnostic::error(source.argument(at, index), message).hint(hint));
            }
        }
        summaries.push(summary);
    }
}
