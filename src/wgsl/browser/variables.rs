//! Rules for variables: what their types may be, and which stages may use them.

use std::collections::HashMap;

use naga::{AddressSpace, GlobalVariable, ImageClass, StorageAccess, StorageFormat, TypeInner};
use pngine_wgsl::syntax::{Role, Tree};

use crate::diagnostic::Diagnostic;
use crate::wgsl::Stage;
use crate::wgsl::spans::Spans;

pub fn check(tree: &Tree, ir: &naga::Module, found: &mut Vec<Diagnostic>) {
    let has_atomic = atomics(ir);
    let mut by_name = HashMap::new();
    for (_, variable) in ir.global_variables.iter() {
        let Some(name) = variable.name.as_deref() else { continue };
        by_name.insert(name, variable);
        let at = tree.name_span(name);
        match (variable.space, &ir.types[variable.ty].inner) {
            (AddressSpace::Storage { access }, _)
                if has_atomic[variable.ty.index()] && !access.contains(StorageAccess::STORE) =>
            {
                let error =
                    Diagnostic::error(at, format!("`{name}` holds atomics, so it cannot be read-only"));
                found.push(error.hint(
                    "write `var<storage, read_write>`, or declare plain integers to read the same buffer",
                ));
            }
            (_, TypeInner::Image { class: ImageClass::Storage { format, access }, .. })
                if access.contains(StorageAccess::ATOMIC) || *format == StorageFormat::R64Uint =>
            {
                let error = Diagnostic::error(at, "WGSL has neither atomic nor 64-bit textures");
                found.push(error.hint("use a storage buffer of `atomic<u32>`"));
            }
            _ => {}
        }
    }
    for entry in &ir.entry_points {
        let Some(&item) = tree.globals.get(entry.name.as_str()) else { continue };
        let Some(stage) = Stage::of(tree, &tree.items[item]) else { continue };
        let reached = tree.reach([item]);
        let names = reached.iter().filter_map(|&item| tree.items[item].name);
        let refused = names.filter_map(|at| {
            let (problem, hint) = forbidden(ir, by_name.get(tree.text(at))?, stage)?;
            let message = format!("the {stage} shader `{}` uses `{}`, {problem}", entry.name, tree.text(at));
            let mut tokens = reached.iter().flat_map(|&item| tree.items[item].tokens.clone());
            let used = tokens.find(|&used| tree.roles[used] == Role::Refers(at))?;
            Some(Diagnostic::error(tree.span(used), message).label(tree.span(at), "declared here").hint(hint))
        });
        found.extend(refused.take(1));
    }
}

/// Why `stage` cannot use `variable`, and what to do.
fn forbidden(
    ir: &naga::Module,
    variable: &GlobalVariable,
    stage: Stage,
) -> Option<(&'static str, &'static str)> {
    let access = match (variable.space, &ir.types[variable.ty].inner) {
        (AddressSpace::WorkGroup, _) if stage != Stage::Compute => {
            return Some(("but only compute shaders have workgroup memory", "declare it `var<private>`"));
        }
        (AddressSpace::Storage { access }, _) => access,
        (_, TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => *access,
        _ => return None,
    };
    (stage == Stage::Vertex && access.contains(StorageAccess::STORE)).then_some((
        "but a vertex shader cannot use writable storage",
        "declare a second variable with `read` access for the vertex shader, \
         and bind the same resource to it",
    ))
}

/// Whether each type has an atomic in it, at any depth. A type comes after those that it is made of.
fn atomics(ir: &naga::Module) -> Vec<bool> {
    let mut all: Vec<bool> = Vec::with_capacity(ir.types.len());
    for (_, ty) in ir.types.iter() {
        all.push(match &ty.inner {
            TypeInner::Atomic(_) => true,
            TypeInner::Array { base, .. } => all[base.index()],
            TypeInner::Struct { members, .. } => members.iter().any(|member| all[member.ty.index()]),
            _ => false,
        });
    }
    all
}
