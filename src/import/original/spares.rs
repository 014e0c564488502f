//! Drops what the original's `pass-graph` makes whether or not its shaders use it: a texture for each pass, a sampler,
//! a bind group for each pass, and an entry for each variable that it declares. A document may not bind what an `auto`
//! layout lacks.

use std::collections::HashSet;

use super::shaders::Variables;
use crate::program::{FormId, Forms, Group, Id, Kind};

/// Every shader keeps its id.
pub fn remove(mut forms: Forms, variables: &Variables<'_>) -> Forms {
    let empty = trim_groups(&mut forms, variables);
    let unbind = |groups: &mut Vec<Id<Group>>| {
        while groups.pop_if(|group| empty.contains(&(*group).into())).is_some() {}
        groups.len()
    };
    for pass in forms.render_passes.iter_mut() {
        pass.bind_groups_pool_offsets.truncate(unbind(&mut pass.bind_groups));
    }
    for pass in forms.compute_passes.iter_mut() {
        pass.bind_groups_pool_offsets.truncate(unbind(&mut pass.bind_groups));
    }
    for bundle in forms.bundles.iter_mut() {
        unbind(&mut bundle.bind_groups);
    }
    let may_be_spare = |id: FormId| matches!(id.kind, Kind::Texture | Kind::Sampler) || empty.contains(&id);
    let used = forms.reached(forms.ids().filter(|id| !may_be_spare(*id)));
    forms.retain(|id| used.contains(&id))
}

/// Leaves each group on an `auto` layout only the entries that its pipeline uses, and returns those that then have none.
fn trim_groups(forms: &mut Forms, variables: &Variables<'_>) -> HashSet<FormId> {
    let mut empty = HashSet::new();
    for id in forms.groups.ids() {
        let group = &forms[id];
        if forms.explicit_layout(group, group.layout).is_some() {
            continue;
        }
        let Some(bindings) = variables.of(forms, group.layout) else { continue };
        let mut entries = group.entries.clone();
        entries.retain(|entry| bindings.name(group.group, entry.binding).is_some());
        if entries.is_empty() {
            empty.insert(id.into());
        }
        forms[id].entries = entries;
    }
    empty
}
