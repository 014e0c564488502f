//! Gives every form a name that a document can hold.

use std::collections::HashSet;

use crate::program::{Forms, RESERVED};
use crate::sjon;

/// Replaces each name that is missing, as in a minified program, or that is no symbol, is reserved or is
/// repeated, as a stranger's may be.
pub fn repair(forms: &mut Forms) {
    let mut taken: HashSet<String> = RESERVED.map(String::from).into();
    let is_kept = |name: &str, taken: &mut HashSet<_>| sjon::is_symbol(name) && taken.insert(name.to_owned());
    let faulty: Vec<_> = forms.ids().filter(|id| !is_kept(forms.name(*id), &mut taken)).collect();
    for id in faulty {
        let mut name = format!("{}-{}", id.kind.head(), id.index);
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        *forms.name_mut(id) = name;
    }
}
