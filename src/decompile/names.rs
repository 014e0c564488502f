//! Gives every form a name that a document can hold.

use crate::program::{Forms, Kind, RESERVED};
use crate::sjon::Names;

/// Replaces each name that is missing, as in a minified program. A crafted file may also have names that are not
/// symbols, are reserved or are repeated.
pub fn repair(forms: &mut Forms) {
    let mut names = Names::new(&RESERVED);
    // A layer has the name of its picture.
    let faulty: Vec<_> =
        forms.ids().filter(|id| id.kind != Kind::Layer && !names.take(forms.name(*id))).collect();
    for id in faulty {
        *forms.name_mut(id) = names.unique(&id.made_up_name());
    }
}
