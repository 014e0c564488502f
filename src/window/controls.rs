//! The present values of a piece's controls, and which of them outlive a reload.

use std::path::PathBuf;

use super::cues::Cues;
use super::host::Piece;
use crate::program::{Control, Moved};

#[derive(Default)]
pub struct ControlValues {
    pub states: Vec<ControlState>,
    /// The document that the values can be saved into.
    pub document: Option<PathBuf>,
    /// What has been sent for the uniforms that are not controls.
    pub cues: Cues,
}

pub struct ControlState {
    pub control: Control,
    value: Vec<f64>,
    /// Whether the engine has yet to be given the value.
    is_pending: bool,
    /// Whether a value has been sent for it, which overrides its keys even if it is the starting value.
    is_cued: bool,
}

impl ControlState {
    pub fn value(&self) -> &[f64] {
        &self.value
    }

    pub fn set(&mut self, value: Vec<f64>) {
        if value != self.value {
            self.is_pending = true;
        }
        self.value = value;
    }

    /// As [`Self::set`], for a value that another program has sent.
    pub fn cue(&mut self, value: Vec<f64>) {
        self.set(value);
        self.is_pending |= !self.is_cued;
        self.is_cued = true;
    }

    pub fn reset(&mut self) {
        self.is_cued = false;
        self.set(self.control.value.clone());
    }

    pub fn is_moved(&self) -> bool {
        self.value != self.control.value
    }

    /// Whether the value can be kept for `control`, which is this control after a reload. It cannot if the author
    /// has changed the starting value or the widget, or if it is outside the new range.
    fn is_valid_for(&self, control: &Control) -> bool {
        let [low, high] = control.range;
        control.value == self.control.value
            && control.widget == self.control.widget
            && self.value.iter().all(|number| (low..=high).contains(number))
    }
}

impl ControlValues {
    /// The controls of `piece`. Each keeps its current value, if it has one that is still valid.
    pub fn carried_over_to(&self, piece: &Piece) -> Self {
        let state = |control: Control| {
            let old = self.states.iter().find(|state| state.control.name == control.name);
            let value =
                old.filter(|old| old.is_valid_for(&control)).map_or(&control.value, |old| &old.value).clone();
            let is_cued = old.is_some_and(|old| old.is_cued && old.is_valid_for(&control));
            // A moved control is sent again: a kept buffer holds its old value, and a new one its starting value.
            ControlState {
                control,
                value,
                is_pending: is_cued || old.is_some_and(|old| old.is_pending || old.is_moved()),
                is_cued,
            }
        };
        Self {
            states: piece.program.controls().into_iter().map(state).collect(),
            document: piece.document.clone(),
            cues: self.cues.carried_over_to(&piece.program),
        }
    }

    pub fn has_pending(&self) -> bool {
        self.states.iter().any(|state| state.is_pending) || self.cues.has_pending()
    }

    /// The names and values that the engine has yet to be given.
    pub fn take_pending(&mut self) -> Vec<(String, Vec<f64>)> {
        let take = |state: &mut ControlState| {
            std::mem::take(&mut state.is_pending).then(|| (state.control.name.clone(), state.value.clone()))
        };
        self.states.iter_mut().filter_map(take).chain(self.cues.take_pending()).collect()
    }

    pub fn moved(&self) -> Vec<Moved> {
        let moved = |state: &ControlState| {
            let pairs = state.value.iter().zip(&state.control.value);
            let numbers = pairs.map(|(now, start)| (now != start).then_some(*now)).collect();
            Moved { name: state.control.name.clone(), numbers }
        };
        self.states.iter().filter(|state| state.is_moved()).map(moved).collect()
    }
}
