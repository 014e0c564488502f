//! Makes GPU objects one form at a time, so that each error names its form.

use std::sync::Arc;

use super::EngineError;
use super::error::{blame, scoped};
use crate::program::{Forms, Id, Invalid, Listed, Table};
use crate::workers;

/// The instances of a pooled object; most pools have one. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Pool<T>(Arc<[T]>);

impl<T> Pool<T> {
    /// `size` is at least 1 in a verified program.
    pub fn new(size: u32, make: impl FnMut(u64) -> T) -> Self {
        Self((0..size.into()).map(make).collect())
    }

    pub fn first(&self) -> &T {
        &self.0[0]
    }

    /// Instance `turn`, modulo the size of the pool.
    pub fn at(&self, turn: u64) -> &T {
        &self.0[(turn % self.0.len() as u64) as usize]
    }

    pub fn instances(&self) -> &[T] {
        &self.0
    }
}

#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub forms: &'a Forms,
}

impl Builder<'_> {
    /// Runs `make` for the form `id`, and reports any error from wgpu as an error in that form.
    pub fn one<T: Listed, V>(self, id: Id<T>, make: impl FnOnce() -> V) -> Result<V, EngineError> {
        scoped(self.device, make).map_err(|error| blame(self.forms, id.into(), &error))
    }

    pub fn each<T: Listed, V>(
        self,
        table: &Table<T>,
        mut make: impl FnMut(&T) -> V,
    ) -> Result<Table<T, V>, EngineError> {
        table.entries().map(|(id, form)| self.one(id, || make(form))).collect()
    }

    /// As [`Self::each`], on all cores, for a `make` that has errors of its own. `make` is skipped for a form
    /// whose object `find` returns.
    pub fn parallel<T: Listed + Sync, V: Send>(
        self,
        table: &Table<T>,
        find: impl FnMut(Id<T>) -> Option<V>,
        make: impl Fn(Id<T>, &T) -> Result<V, EngineError> + Sync,
    ) -> Result<Table<T, V>, EngineError> {
        let mut all: Table<T, _> = table.ids().map(find).collect();
        let missing: Vec<_> = all.entries().filter(|(_, found)| found.is_none()).map(|(id, _)| id).collect();
        let made = workers::map(&missing, |_, &id| self.one(id, || make(id, &table[id]))?);
        for (id, made) in missing.into_iter().zip(made) {
            all[id] = Some(made?);
        }
        Ok(all.iter_mut().filter_map(Option::take).collect())
    }

    pub fn refuse<T: Listed>(self, id: Id<T>, problem: impl std::fmt::Display) -> EngineError {
        Invalid::new(self.forms, id, problem).into()
    }
}
