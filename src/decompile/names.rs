//! Gives every form a name that a document can hold.

use crate::program::{Forms, RESERVED};
use crate::sjon::Names;

/// Replaces each name that is missing, as in a minified program. A crafted file may also have names that are not
/// symbols, are reserved or are repeated.
pub fn repair(forms: &mut Forms) {
    let mut names = Names::new(&RESERVED);
    let faulty: Vec<_> = forms.ids().filter(|id| !names.take(forms.name(*id))).collect();
    for id in faulty {
        *forms.name_mut(id) = names.unique(&format!("{}-{}", id.kind.head(), id.index));
    }
}
