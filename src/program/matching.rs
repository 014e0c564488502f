//! Pairs the forms of a program with those of an earlier version of it, to find what an edit has not changed.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Blob, ByContents, FormId, Forms, Id, Kind, Listed};

#[derive(Default)]
pub struct Matching {
    /// For a new form, the old one of its layer, kind and name. Forms with no names are paired in order.
    by_name: HashMap<FormId, FormId>,
    /// The new forms that equal their old forms, and refer only to unchanged forms.
    unchanged: HashSet<FormId>,
}

impl Matching {
    pub fn new(old: &Forms, new: &Forms) -> Self {
        let mut matching = Self::default();
        // A blob has no name, so it is matched by its contents.
        let key = |blob: &Blob| (blob.stride, ByContents(blob.order.clone()), ByContents(blob.bytes.clone()));
        let blobs: BTreeMap<_, _> = old.blobs.entries().map(|(id, blob)| (key(blob), id)).collect();
        for (id, blob) in new.blobs.entries() {
            if let Some(&old_id) = blobs.get(&key(blob)) {
                matching.by_name.insert(id.into(), old_id.into());
                matching.unchanged.insert(id.into());
            }
        }
        let named: HashMap<_, _> = numbered_names(old).collect();
        // Each form comes after those that it refers to.
        for (name, id) in numbered_names(new) {
            let Some(&old_id) = named.get(&name) else { continue };
            matching.by_name.insert(id, old_id);
            let mut value = new.value(id);
            let mut is_unchanged = true;
            value.each_id(&mut |kind, index| match matching.unchanged_form(FormId { kind, index: *index }) {
                Some(old_id) => *index = old_id.index,
                None => is_unchanged = false,
            });
            if is_unchanged && value == old.value(old_id) {
                matching.unchanged.insert(id);
            }
        }
        matching
    }

    /// The old form with the name of `id`.
    pub fn same_name_form(&self, id: FormId) -> Option<FormId> {
        self.by_name.get(&id).copied()
    }

    /// The old form that equals `id`, as does everything that it refers to.
    pub fn unchanged_form(&self, id: FormId) -> Option<FormId> {
        if self.unchanged.contains(&id) { self.same_name_form(id) } else { None }
    }

    pub fn same_name<T: Listed>(&self, id: Id<T>) -> Option<Id<T>> {
        self.same_name_form(id.into()).map(FormId::typed)
    }

    pub fn unchanged<T: Listed>(&self, id: Id<T>) -> Option<Id<T>> {
        self.unchanged_form(id.into()).map(FormId::typed)
    }
}

/// What tells a form from the others: the names of the layers around it, its kind and its name.
type Path<'a> = (Vec<&'a str>, Kind, &'a str);

/// Each form with its path, and how many earlier forms have that path.
fn numbered_names(forms: &Forms) -> impl Iterator<Item = ((Path<'_>, usize), FormId)> {
    let mut counts = HashMap::<_, usize>::new();
    forms.ids().map(move |id| {
        let layers = forms.layers_around(id).map(|layer| &*forms[layer].name).collect();
        let path = (layers, id.kind, forms.name(id));
        let count = counts.entry(path.clone()).or_default();
        *count += 1;
        ((path, *count - 1), id)
    })
}
