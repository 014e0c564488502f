//! The present values of a piece's controls, and which of them outlive a reload.

use std::path::PathBuf;

use super::cues::Cues;
use super::host::Piece;
use crate::program::{Control, Moved, Program, Widget};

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
    /// Whether the engine has yet to be given the value, or a button's press.
    is_pending: bool,
    /// Whether it has keys, and a value that has been set holds in their place.
    is_overridden: bool,
    /// Where any keys have it at the time on screen.
    keyed_value: Vec<f64>,
}

/// What the engine has to be told of a control.
#[derive(Debug)]
pub enum Change {
    Set(Vec<f64>),
    FollowKeys,
    Press,
}

impl ControlState {
    pub fn value(&self) -> &[f64] {
        &self.value
    }

    /// Sets the value, which overrides any keys.
    pub fn set(&mut self, value: Vec<f64>) {
        self.is_pending |= value != self.value || self.follows_keys();
        self.is_overridden = self.control.keyed;
        self.value = value;
    }

    /// Presses a button. Its value stays, since the engine lets it go again by itself.
    pub fn press(&mut self) {
        self.is_pending = true;
    }

    /// Gives it back to its keys, or else its starting value.
    pub fn reset(&mut self) {
        if self.control.keyed {
            self.is_pending |= std::mem::take(&mut self.is_overridden);
            self.value.clone_from(&self.keyed_value);
        } else {
            self.set(self.control.value.clone());
        }
    }

    pub fn is_moved(&self) -> bool {
        if self.control.keyed { self.is_overridden } else { self.value != self.control.value }
    }

    fn follows_keys(&self) -> bool {
        self.control.keyed && !self.is_overridden
    }

    /// Whether the value can be kept for `control`, which is this control after a reload. It cannot if the author
    /// has changed the starting value or the widget, has added or removed its keys, or if it is outside the new range
    /// or no longer among the options.
    fn is_valid_for(&self, control: &Control) -> bool {
        let [low, high] = control.range;
        control.value == self.control.value
            && control.widget == self.control.widget
            && control.keyed == self.control.keyed
            && self.value.iter().all(|number| (low..=high).contains(number))
            && (control.values.is_empty() || self.value.iter().all(|number| control.values.contains(number)))
    }
}

impl ControlValues {
    /// The controls of `piece`. Each keeps its current value, if it has one that is still valid.
    pub fn carried_over_to(&self, piece: &Piece) -> Self {
        let state = |control: Control| {
            let old = self.states.iter().find(|state| state.control.name == control.name);
            let kept = old.filter(|old| old.is_valid_for(&control));
            let value = kept.map_or(&control.value, |old| &old.value).clone();
            // A moved control is sent again: a kept buffer holds its old value, and a new one its starting value.
            let is_pending = match control.widget {
                Widget::Button => kept.is_some_and(|old| old.is_pending),
                _ => old.is_some_and(|old| old.is_pending || old.is_moved()),
            };
            ControlState {
                keyed_value: control.value.clone(),
                control,
                value,
                is_pending,
                is_overridden: kept.is_some_and(|old| old.is_overridden),
            }
        };
        Self {
            states: piece.program.controls().into_iter().map(state).collect(),
            document: piece.document.clone(),
            cues: self.cues.carried_over_to(&piece.program),
        }
    }

    /// Moves each control that follows its keys to where they have it, once that many seconds have been played.
    pub fn follow_keys(&mut self, program: &Program, played: f64) {
        for state in self.states.iter_mut().filter(|state| state.control.keyed) {
            // The keys of a layer that is not running give no value.
            let value = program.keyed_value(&state.control.name, played);
            let value = value.as_ref().unwrap_or(&state.control.value);
            state.keyed_value = value.iter().map(|number| showable(*number, &state.control)).collect();
            if !state.is_overridden {
                state.value.clone_from(&state.keyed_value);
            }
        }
    }

    pub fn has_pending(&self) -> bool {
        self.states.iter().any(|state| state.is_pending) || self.cues.has_pending()
    }

    /// The changes that the engine has yet to be given, each with the name of its control.
    pub fn take_pending(&mut self) -> Vec<(String, Change)> {
        let take = |state: &mut ControlState| {
            std::mem::take(&mut state.is_pending).then(|| {
                let change = match state.control.widget {
                    Widget::Button => Change::Press,
                    _ if state.follows_keys() => Change::FollowKeys,
                    _ => Change::Set(state.value.clone()),
                };
                (state.control.name.clone(), change)
            })
        };
        let cues = self.cues.take_pending().map(|(name, value)| (name, Change::Set(value)));
        self.states.iter_mut().filter_map(take).chain(cues).collect()
    }

    /// What Save writes. It leaves out keyed controls, whose `:value` is only where their keys start from.
    pub fn moved(&self) -> Vec<Moved> {
        let moved = |state: &ControlState| {
            let pairs = state.value.iter().zip(&state.control.value);
            let numbers = pairs.map(|(now, start)| (now != start).then_some(*now)).collect();
            Moved { name: state.control.name.clone(), numbers }
        };
        self.states.iter().filter(|state| state.is_moved() && !state.control.keyed).map(moved).collect()
    }
}

/// A number from between two keys, as the control's widget can show it: inside the range, and with few digits.
fn showable(number: f64, control: &Control) -> f64 {
    if control.values.contains(&number) {
        return number;
    }
    let [low, high] = control.range;
    let scale = 10_f64.powf((3.0 - (high - low).log10().floor()).clamp(0.0, 60.0));
    let tidy = if control.widget.is_discrete() { number.trunc() } else { (number * scale).round() / scale };
    if tidy.is_nan() { low } else { tidy.clamp(low, high) }
}
