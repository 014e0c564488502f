//! The present values of a piece's controls, and which of them outlive a reload.

use std::path::PathBuf;

use super::host::Piece;
use crate::program::{Control, Moved};

#[derive(Default)]
pub struct Tuning {
    pub knobs: Vec<Knob>,
    /// The document that the values can be saved into.
    pub document: Option<PathBuf>,
}

pub struct Knob {
    pub control: Control,
    value: Vec<f64>,
    /// Whether the engine has yet to be given the value.
    is_pending: bool,
}

impl Knob {
    pub fn value(&self) -> &[f64] {
        &self.value
    }

    pub fn set(&mut self, value: Vec<f64>) {
        self.is_pending |= value != self.value;
        self.value = value;
    }

    pub fn reset(&mut self) {
        self.set(self.control.value.clone());
    }

    pub fn is_moved(&self) -> bool {
        self.value != self.control.value
    }

    /// Whether its value holds for `control`, which replaces its own after a save. A starting value that the
    /// author has just edited wins.
    fn suits(&self, control: &Control) -> bool {
        let [low, high] = control.range;
        control.value == self.control.value
            && control.widget == self.control.widget
            && self.value.iter().all(|number| (low..=high).contains(number))
    }
}

impl Tuning {
    /// The controls of `piece`, with those values of these that still hold.
    pub fn carried_to(&self, piece: &Piece) -> Self {
        let knob = |control: Control| {
            let old = self.knobs.iter().find(|knob| knob.control.name == control.name);
            let value =
                old.filter(|old| old.suits(&control)).map_or(&control.value, |old| &old.value).clone();
            // A buffer that is kept has the old value in it, and a fresh one has the starting value.
            Knob { control, value, is_pending: old.is_some_and(|old| old.is_pending || old.is_moved()) }
        };
        Self {
            knobs: piece.program.controls().into_iter().map(knob).collect(),
            document: piece.document.clone(),
        }
    }

    pub fn has_pending(&self) -> bool {
        self.knobs.iter().any(|knob| knob.is_pending)
    }

    /// The names and values that the engine has yet to be given.
    pub fn take_pending(&mut self) -> Vec<(String, Vec<f64>)> {
        let take = |knob: &mut Knob| {
            std::mem::take(&mut knob.is_pending).then(|| (knob.control.name.clone(), knob.value.clone()))
        };
        self.knobs.iter_mut().filter_map(take).collect()
    }

    pub fn moved(&self) -> Vec<Moved> {
        let moved = |knob: &Knob| {
            let pairs = knob.value.iter().zip(&knob.control.value);
            let numbers = pairs.map(|(now, start)| (now != start).then_some(*now)).collect();
            Moved { name: knob.control.name.clone(), numbers }
        };
        self.knobs.iter().filter(|knob| knob.is_moved()).map(moved).collect()
    }
}
