//! Sets of keys, picked out of the schema by their roles and types.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::grammar;
use crate::program::Kind;
use crate::program::schema::{Field, Placement, Role, Type};

fn fields() -> impl Iterator<Item = &'static Field> {
    grammar().iter().flat_map(|form| form.fields())
}

/// Whether the strings under `key` are paths, in whichever form it stands. They may be items of a vector.
pub fn takes_paths(key: &str) -> bool {
    static KEYS: LazyLock<BTreeSet<String>> =
        LazyLock::new(|| fields().filter(|field| field.takes_paths()).flat_map(Field::keys).collect());
    KEYS.contains(key)
}

/// Whether a string under `key` is a shader's code, in whichever form it stands.
pub fn takes_code(key: &str) -> bool {
    static KEYS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        fields().filter(|field| matches!(field.role, Role::Wgsl | Role::Glsl)).flat_map(Field::keys).collect()
    });
    KEYS.contains(key)
}

/// The keys, of any form, whose type can refer to a form of that kind.
pub fn keys_naming(kind: Kind) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for field in fields() {
        if field.placement == Placement::OneKey {
            let members = field.ty.members().iter();
            let naming = members.filter(|member| member.payload.is_some_and(|ty| ty.kinds().contains(&kind)));
            keys.extend(naming.map(|member| member.word.into()));
        } else if field.ty.kinds().contains(&kind) {
            keys.extend(field.keys());
        }
    }
    keys
}

/// The keys that give a form of this type its contents: a name, a file or code.
pub fn source_keys(form: Type) -> Vec<String> {
    let sources = form.fields().iter().filter(|field| !matches!(field.role, Role::Plain | Role::Includes));
    sources.map(Field::key).collect()
}
