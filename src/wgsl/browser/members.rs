//! Rules for the attributes of a struct's members. naga applies them only once an entry point uses the
//! struct.

use std::collections::HashSet;

use naga::common::wgsl::TypeContext as _;
use naga::{Binding, Interpolation, Sampling, ScalarKind, StructMember, TypeInner};
use pngine_wgsl::syntax::Tree;

use crate::diagnostic::Diagnostic;
use crate::wgsl::explain::{builtin_type, spelled};
use crate::wgsl::spans::Spans;

pub fn check(tree: &Tree, ir: &naga::Module, found: &mut Vec<Diagnostic>) {
    for (_, ty) in ir.types.iter() {
        let (Some(name), TypeInner::Struct { members, .. }) = (&ty.name, &ty.inner) else { continue };
        let mut taken = HashSet::new();
        found.extend(members.iter().find_map(|member| {
            let (message, hint) = mistake(ir, member, &mut taken)?;
            Some(Diagnostic::error(tree.part_span(name, member.name.as_deref()?), message).hint(hint))
        }));
    }
}

/// `taken` holds the locations and blend sources of the members before this one.
fn mistake(
    ir: &naga::Module,
    member: &StructMember,
    taken: &mut HashSet<(u32, Option<u32>)>,
) -> Option<(String, &'static str)> {
    let name = || spelled(&ir.to_ctx().type_to_string(member.ty));
    let (location, interpolation, sampling, blend_src) = match *member.binding.as_ref()? {
        Binding::Location { location, interpolation, sampling, blend_src, .. } => {
            (location, interpolation, sampling, blend_src)
        }
        Binding::BuiltIn(builtin) => {
            let wanted = builtin_type(builtin);
            let message = format!("this built-in value has the type `{wanted}`");
            return (name() != wanted).then_some((message, "declare it so, and convert it where it is used"));
        }
    };
    let kind = ir.types[member.ty].inner.vector_size_and_scalar().map(|(_, scalar)| scalar.kind);
    let is_flat = interpolation == Some(Interpolation::Flat);
    if matches!(kind, None | Some(ScalarKind::Bool)) {
        let hint = "pass numbers and vectors: a matrix as its columns, a `bool` as a `u32`";
        Some((format!("a value of type `{}` cannot have a `@location`", name()), hint))
    } else if kind != Some(ScalarKind::Float) && interpolation.is_some() && !is_flat {
        Some(("integers cannot be interpolated between vertices".into(), "write `@interpolate(flat)`"))
    } else if sampling.is_some_and(|it| matches!(it, Sampling::First | Sampling::Either) != is_flat) {
        let hint = "`first` and `either` go with `flat`, and the others with `linear` or `perspective`";
        Some(("this sampling does not suit the interpolation".into(), hint))
    } else if !taken.insert((location, blend_src)) {
        Some((format!("`@location({location})` is used twice"), "give each its own number"))
    } else {
        None
    }
}
