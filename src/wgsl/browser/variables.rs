//! Rules for variables: what their types may be, and which stages may use them.

use std::collections::HashMap;

use naga::valid::ModuleInfo;
use naga::{AddressSpace, ArraySize, GlobalVariable, ImageClass, StorageAccess, StorageFormat, TypeInner};

use crate::diagnostic::{Diagnostic, Span};
use crate::limits::WGSL_ARRAY_ELEMENTS;
use crate::scan::names::{Role, Source};
use crate::wgsl::Stage;
use crate::wgsl::ir::functions;
use crate::wgsl::source::span;

/// What a type has in it, at any depth.
#[derive(Clone, Copy, Default)]
struct Contents {
    atomic: bool,
    long_array: bool,
}

pub fn check(source: &Source, ir: &naga::Module, info: &ModuleInfo, found: &mut Vec<Diagnostic>) {
    let contents = contents(ir);
    let too_long = |at: Span| {
        Diagnostic::error(
            at,
            format!("browsers take at most {WGSL_ARRAY_ELEMENTS} elements in an array outside storage"),
        )
        .hint("keep it in a `var<storage>` buffer")
    };
    let mut by_name = HashMap::new();
    for (handle, variable) in ir.global_variables.iter() {
        let Some(name) = variable.name.as_deref() else { continue };
        by_name.insert(name, (handle, variable));
        let (at, contents) = (source.name_span(name), contents[variable.ty.index()]);
        match (variable.space, &ir.types[variable.ty].inner) {
            (AddressSpace::Storage { access }, _)
                if contents.atomic && !access.contains(StorageAccess::STORE) =>
            {
                let error =
                    Diagnostic::error(at, format!("`{name}` holds atomics, so it cannot be read-only"));
                found.push(error.hint(
                    "write `var<storage, read_write>`, or declare plain integers to read the same buffer",
                ));
            }
            (AddressSpace::Storage { .. }, _) => {}
            (_, TypeInner::Image { class: ImageClass::Storage { format, access }, .. })
                if access.contains(StorageAccess::ATOMIC) || *format == StorageFormat::R64Uint =>
            {
                let error = Diagnostic::error(at, "WGSL has neither atomic nor 64-bit textures");
                found.push(error.hint("use a storage buffer of `atomic<u32>`"));
            }
            _ => found.extend(contents.long_array.then(|| too_long(at))),
        }
    }
    for (function, _) in functions(ir, info) {
        let locals = &function.local_variables;
        let long = locals.iter().filter(|(_, local)| contents[local.ty.index()].long_array);
        found.extend(long.map(|(handle, _)| too_long(span(locals.get_span(handle)))));
    }
    for (index, entry) in ir.entry_points.iter().enumerate() {
        let Some(&item) = source.globals.get(entry.name.as_str()) else { continue };
        let Some(stage) = source.stage(&source.items[item]) else { continue };
        let reached = source.reach([item]);
        let names = reached.iter().filter_map(|&item| source.items[item].name);
        let refused = names.filter_map(|at| {
            let &(handle, variable) = by_name.get(source.text(at))?;
            let is_dropped = variable.binding.is_some() && info.get_entry_point(index)[handle].is_empty();
            let (problem, hint) = forbidden(ir, variable, stage).or(is_dropped.then_some(DROPPED))?;
            let message =
                format!("the {stage} shader `{}` uses `{}`, {problem}", entry.name, source.text(at));
            let mut tokens = reached.iter().flat_map(|&item| source.items[item].tokens.clone());
            let used = tokens.find(|&used| source.roles[used] == Role::Refers(at))?;
            Some(
                Diagnostic::error(source.span(used), message)
                    .label(source.span(at), "declared here")
                    .hint(hint),
            )
        });
        found.extend(refused.take(1));
    }
}

/// A binding that browsers count as used and wgpu does not. No bind group would suit both.
const DROPPED: (&str, &str) = (
    "but only in a way that the native compiler drops, so its `auto` layout would differ from a browser's",
    "remove this use, or add one that both count: `_ = &name;` for a buffer, `_ = name;` otherwise",
);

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
        "declare a second variable with `read` access for the vertex shader, and bind the same resource to it",
    ))
}

/// The contents of each type. A type comes after those that it is made of.
fn contents(ir: &naga::Module) -> Vec<Contents> {
    let mut all: Vec<Contents> = Vec::with_capacity(ir.types.len());
    for (_, ty) in ir.types.iter() {
        all.push(match ty.inner {
            TypeInner::Atomic(_) => Contents { atomic: true, long_array: false },
            TypeInner::Array { base, size, .. } => {
                let is_long = matches!(size, ArraySize::Constant(count) if count.get() > WGSL_ARRAY_ELEMENTS);
                Contents { long_array: is_long || all[base.index()].long_array, ..all[base.index()] }
            }
            TypeInner::Struct { ref members, .. } => Contents {
                atomic: members.iter().any(|member| all[member.ty.index()].atomic),
                long_array: members.iter().any(|member| all[member.ty.index()].long_array),
            },
            _ => Contents::default(),
        });
    }
    all
}
