//! The names of a document's constants.

use std::cell::Cell;
use std::collections::HashMap;

use crate::limits;

pub struct ConstantNames {
    /// In document order, each with whether anything has mentioned it.
    names: Vec<(Box<str>, Cell<bool>)>,
    indices: HashMap<Box<str>, usize>,
    /// What is left of the budget for finding misspellings.
    spelling_left: Cell<usize>,
}

impl ConstantNames {
    pub fn new<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        Self {
            names: names.clone().map(|name| (name.into(), Cell::new(false))).collect(),
            indices: names.enumerate().map(|(index, name)| (name.into(), index)).collect(),
            spelling_left: Cell::new(limits::SPELLING_WORK),
        }
    }

    /// Those that nothing has mentioned so far, in document order.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.names.iter().filter(|(_, mentioned)| !mentioned.get()).map(|(name, _)| &**name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.indices.contains_key(name)
    }

    /// Finds a constant, and counts it as used.
    pub fn mention(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied().inspect(|&index| self.names[index].1.set(true))
    }

    /// The names that `written` may misspell, for as long as the document can afford to compare them.
    pub fn candidates<'a>(
        &'a self,
        written: &str,
        binders: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = &'a str> {
        let letters = written.len();
        binders.chain(self.names.iter().map(|(name, _)| &**name)).take_while(move |name| {
            self.spelling_left.update(|left| left.saturating_sub(name.len().saturating_mul(letters)));
            self.spelling_left.get() > 0
        })
    }
}
