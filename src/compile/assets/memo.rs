//! A table of results that lasts from one compilation to the next, and does not grow as they go by.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub struct Memo<K, V> {
    /// Each value, and whether this compilation has asked for it.
    entries: HashMap<K, (V, bool)>,
    has_grown: bool,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::new(), has_grown: false }
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (value, is_used) = self.entries.get_mut(key)?;
        *is_used = true;
        Some(value.clone())
    }

    /// Returns `value`.
    pub fn insert(&mut self, key: K, value: V) -> V {
        self.has_grown = true;
        self.entries.insert(key, (value.clone(), true));
        value
    }

    /// The value for `key`, which `make` gives if there is none. A failure is not remembered.
    pub fn get_or_make<E>(&mut self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        match self.get(&key) {
            Some(value) => Ok(value),
            None => Ok(self.insert(key, make()?)),
        }
    }

    /// Drops the entries that this compilation did not use. A failed compilation may have stopped before it reached
    /// some, so after one they are dropped only if the table has grown.
    pub fn end_compilation(&mut self, is_complete: bool) {
        if is_complete || self.has_grown {
            self.entries.retain(|_, (_, is_used)| *is_used);
        }
        self.has_grown = false;
        for (_, is_used) in self.entries.values_mut() {
            *is_used = false;
        }
    }
}

/// A key that is compared by address, so that a large value need not be hashed.
pub struct Identity<T: ?Sized>(pub Arc<T>);

impl<T: ?Sized> Identity<T> {
    pub fn of(value: &Arc<T>) -> Self {
        Self(Arc::clone(value))
    }
}

impl<T: ?Sized> PartialEq for Identity<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Eq for Identity<T> {}

impl<T: ?Sized> Hash for Identity<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).cast::<()>().hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_unused_is_forgotten_after_a_complete_compilation_or_to_make_room() {
        let mut memo = Memo::default();
        let mut compile = |keys: &[u8], is_complete| {
            let made = keys.iter().filter(|key| memo.get(*key).is_none() && memo.insert(**key, true));
            let made: Vec<_> = made.copied().collect();
            memo.end_compilation(is_complete);
            made
        };
        assert_eq!(compile(&[1, 2], true), [1, 2]);
        assert_eq!(compile(&[], false), [0; 0]);
        assert_eq!(compile(&[1, 3], false), [3]);
        assert_eq!(compile(&[1, 2], true), [2]);
        assert_eq!(compile(&[1], true), [0; 0]);
        assert_eq!(compile(&[2, 3], true), [2, 3]);
    }
}
