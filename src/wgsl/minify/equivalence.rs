//! Checks that a minified module can stand in for its original.

use super::Keep;
use crate::wgsl::{EntryPoint, Leaf, Location, Module, Resource, Variable};

fn is_settable(leaf: &Leaf, keep: &Keep) -> bool {
    leaf.name.split('.').all(|part| keep.names.contains(&part))
}

fn has_settable_leaf(variable: &Variable, keep: &Keep) -> bool {
    matches!(&variable.resource, Resource::Buffer { leaves, .. } if leaves.iter().any(|leaf| is_settable(leaf, keep)))
}

/// The overrides and variables that the program may name even if no entry point uses them.
pub fn exposed_names<'a>(module: &'a Module, keep: &'a Keep) -> impl Iterator<Item = &'a str> {
    let overrides =
        module.overrides.iter().map(|item| item.name.as_str()).filter(|name| keep.names.contains(name));
    let variables = module.variables.iter().filter(|variable| has_settable_leaf(variable, keep));
    overrides.chain(variables.map(|variable| variable.name.as_str()))
}

/// A variable as a bind group sees it, with only the names that must stay.
fn binding(variable: &Variable, keep: &Keep) -> (u32, u32, Resource) {
    let mut resource = variable.resource.clone();
    if let Resource::Buffer { leaves, .. } = &mut resource {
        leaves.iter_mut().filter(|leaf| !is_settable(leaf, keep)).for_each(|leaf| leaf.name.clear());
    }
    (variable.group, variable.binding, resource)
}

fn bindings(module: &Module, entry: &EntryPoint, keep: &Keep) -> Vec<(u32, u32, Resource)> {
    let mut bindings: Vec<_> =
        entry.variables.iter().map(|&at| binding(&module.variables[at], keep)).collect();
    bindings.sort_by_key(|&(group, binding, _)| (group, binding));
    bindings
}

fn same_locations(old: &[Location], new: &[Location]) -> bool {
    let shape = |it: &Location| (it.location, it.class, it.components);
    old.iter().map(shape).eq(new.iter().map(shape))
}

/// `renamed` pairs the entry points of `old` with those of `new`.
pub fn check(old: &Module, new: &Module, renamed: &[(String, String)], keep: &Keep) -> Result<(), String> {
    let require =
        |holds: bool, what: &str| if holds { Ok(()) } else { Err(format!("minifying would change {what}")) };
    require(
        new.supplied.is_empty() && new.warnings.len() <= old.warnings.len(),
        "what the shader compiles to",
    )?;

    let kept = || old.overrides.iter().filter(|item| keep.names.contains(&item.name.as_str()));
    for item in kept() {
        let minified = new.overrides.iter().find(|other| other.name == item.name);
        let is_same = minified
            .is_some_and(|it| (it.id, it.scalar, it.has_default) == (item.id, item.scalar, item.has_default));
        require(is_same, &format!("the override `{}`", item.name))?;
    }
    for variable in old.variables.iter().filter(|variable| has_settable_leaf(variable, keep)) {
        let wanted = binding(variable, keep);
        let mut same_slot =
            new.variables.iter().filter(|it| (it.group, it.binding) == (variable.group, variable.binding));
        require(
            same_slot.any(|other| binding(other, keep) == wanted),
            &format!("the uniform `{}`", variable.name),
        )?;
    }

    // Any distinct values will show whether both sizes are the same function of the overrides.
    let probes: Vec<_> =
        kept().zip(2_u32..).map(|(item, value)| (item.name.as_str(), f64::from(value))).collect();
    for &name in keep.entry_points {
        let index =
            |module: &Module, name: &str| module.entry_points.iter().position(|entry| entry.name == name);
        let new_name = renamed.iter().find(|(old, _)| old == name).map(|(_, new)| new);
        let (Some(a), Some(b)) = (index(old, name), new_name.and_then(|name| index(new, name))) else {
            return Err(format!("minifying would lose the entry point `{name}`"));
        };
        let (before, after) = (&old.entry_points[a], &new.entry_points[b]);
        let is_same = before.stage == after.stage
            && same_locations(&before.inputs, &after.inputs)
            && same_locations(&before.outputs, &after.outputs);
        require(is_same, &format!("the inputs or outputs of `{name}`"))?;
        require(
            bindings(old, before, keep) == bindings(new, after, keep),
            &format!("the bindings of `{name}`"),
        )?;
        for constants in [&[][..], &probes] {
            let is_same = old.workgroup_size(a, constants).ok() == new.workgroup_size(b, constants).ok();
            require(is_same, &format!("the workgroup size of `{name}`"))?;
        }
    }
    Ok(())
}
