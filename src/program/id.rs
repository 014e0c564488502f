//! Typed indices, and the lists that they index.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::Kind;
use super::schema::{Schema, Type, Value};

/// A type that the program keeps a list of.
pub trait Listed: Schema {
    const KIND: Kind;
}

/// The position of a `T` in the program's list of them. Verification checks each one, so later code
/// just indexes.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub fn new(index: usize) -> Self {
        Self(index as u32, PhantomData)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

// Derives would demand the same traits of `T`.
impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl<T: Listed> Schema for Id<T> {
    const TYPE: Type = Type::Id(T::KIND);

    fn to_value(&self) -> Value {
        Value::Id(T::KIND, self.0)
    }

    fn from_value(value: Value) -> Self {
        Self(if let Value::Id(_, index) = value { index } else { 0 }, PhantomData)
    }
}

/// An [`Id`] of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormId {
    pub kind: Kind,
    pub index: u32,
}

impl FormId {
    /// The typed id, for a caller that has matched on the kind.
    pub fn typed<T: Listed>(self) -> Id<T> {
        debug_assert_eq!(self.kind, T::KIND);
        Id(self.index, PhantomData)
    }
}

impl<T: Listed> From<Id<T>> for FormId {
    fn from(id: Id<T>) -> Self {
        Self { kind: T::KIND, index: id.0 }
    }
}

/// A `V` for each `T` of a program. The program's own lists are tables with `V` = `T`.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<T, V = T>(Vec<V>, PhantomData<fn() -> T>);

impl<T, V> Table<T, V> {
    #[cfg(feature = "sound")]
    pub fn add(&mut self, value: V) -> Id<T> {
        self.0.push(value);
        Id::new(self.0.len() - 1)
    }

    pub fn ids(&self) -> impl Iterator<Item = Id<T>> + use<T, V> {
        (0..self.0.len()).map(Id::new)
    }

    pub fn entries(&self) -> impl Iterator<Item = (Id<T>, &V)> {
        self.ids().zip(&self.0)
    }

    pub fn map<W>(&self, make: impl FnMut(&V) -> W) -> Table<T, W> {
        self.0.iter().map(make).collect()
    }
}

impl<T, V> Default for Table<T, V> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<T, V> FromIterator<V> for Table<T, V> {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        Self(values.into_iter().collect(), PhantomData)
    }
}

impl<T, V> Deref for Table<T, V> {
    type Target = [V];

    fn deref(&self) -> &[V] {
        &self.0
    }
}

impl<T, V> DerefMut for Table<T, V> {
    fn deref_mut(&mut self) -> &mut [V] {
        &mut self.0
    }
}

impl<T, V> Index<Id<T>> for Table<T, V> {
    type Output = V;

    fn index(&self, id: Id<T>) -> &V {
        &self.0[id.index()]
    }
}

impl<T, V> IndexMut<Id<T>> for Table<T, V> {
    fn index_mut(&mut self, id: Id<T>) -> &mut V {
        &mut self.0[id.index()]
    }
}

impl<T: Schema> Schema for Table<T> {
    const TYPE: Type = <Vec<T>>::TYPE;

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn from_value(value: Value) -> Self {
        Self(Vec::from_value(value), PhantomData)
    }
}
