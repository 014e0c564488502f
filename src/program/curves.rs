//! Curves: the values that a uniform takes as time passes.
//!
//! An author writes keys, with beats and named eases. The compiler turns those into stops, whose easing is a
//! polynomial, so a player only finds the stops on either side of a time and blends them.

use super::declare::form;
use super::timeline::TOLERANCE;
use super::{Forms, Id, Invalid, Layer, Program, Setting};

form! {
    /// The value of a uniform at one time.
    Stop {
        /// In seconds.
        time: f64 [at_least(0)],
        value: Vec<f64>,
        /// The coefficients of *u*, *u*², … in the weight of this value, where *u* runs from 0 at the stop before
        /// to 1 here.
        easing: Vec<f64> [count(0, 8)] = vec![1.0],
    }
}

impl Setting {
    pub fn is_keyed(&self) -> bool {
        !self.stops.is_empty()
    }

    /// Whether its keys give it a value at every moment. A button's only press it.
    pub fn follows_keys(&self) -> bool {
        self.is_keyed() && !self.is_button()
    }

    /// Its value at a time of its own clock. Its starting value stands for a stop at time 0.
    pub fn value_at(&self, time: f64) -> Vec<f64> {
        let (passed, coming) =
            self.stops.split_at(self.stops.partition_point(|it| it.time <= time.max(0.0) + TOLERANCE));
        let (start, from) = passed.last().map_or((0.0, &self.value), |stop| (stop.time, &stop.value));
        let Some(next) = coming.first() else { return from.clone() };
        let share = ((time - start) / (next.time - start)).max(0.0);
        let weight = next.easing.iter().rev().fold(0.0, |sum, coefficient| (sum + coefficient) * share);
        from.iter().zip(&next.value).map(|(from, to)| from + (to - from) * weight).collect()
    }
}

impl Forms {
    /// The time by a layer's clock, when the program's is at `time`; `None` if that layer does not run then.
    fn time_of(&self, layer: Option<Id<Layer>>, time: f64) -> Option<f64> {
        match layer {
            Some(layer) => self[layer].own_time(self.time_of(self.layer_of(layer), time)?),
            None => Some(time),
        }
    }

    /// The value of a keyed setting when the program's clock is at `time`; `None` if its layer does not run then.
    pub fn keyed_value(&self, setting: &Setting, time: f64) -> Option<Vec<f64>> {
        let layer = setting.clock.map(|index| Id::new(index as usize));
        Some(setting.value_at(self.time_of(layer, time)?))
    }

    /// Whether a key presses `button` in the `span` of seconds that ends when the program's clock is at `time`.
    pub fn keys_press(&self, button: &Setting, time: f64, span: f64) -> bool {
        let layer = button.clock.map(|index| Id::new(index as usize));
        self.time_of(layer, time).is_some_and(|time| {
            let reached = |time: f64| button.stops.partition_point(|stop| stop.time <= time + TOLERANCE);
            let passed = button.stops.get(reached(time - span)..reached(time)).unwrap_or_default();
            passed.iter().any(|stop| stop.value != [0.0])
        })
    }

    /// Verifies that the stops of each setting are in order and as long as its value, and that its clock exists.
    pub fn check_curves(&self) -> Result<(), Invalid> {
        let is_valid = |setting: &&Setting| {
            setting.stops.is_sorted_by(|a, b| a.time < b.time)
                && setting.stops.iter().all(|stop| stop.value.len() == setting.value.len())
                && setting.clock.is_none_or(|layer| (layer as usize) < self.layers.len())
        };
        match self.settings.iter().find(|setting| !is_valid(setting)) {
            Some(setting) => Err(Invalid::whole(format!(
                "the keys of `{}` are out of order, or of the wrong length",
                setting.name.escape_debug()
            ))),
            None => Ok(()),
        }
    }
}

impl Program {
    /// The value that the keys of a uniform give it, once that many seconds have been played. `None` if it has no
    /// keys, if it is a button, or if they are those of a layer that does not run then.
    pub fn keyed_value(&self, name: &str, played: f64) -> Option<Vec<f64>> {
        let forms = self.forms();
        let setting =
            forms.settings.iter().rfind(|setting| setting.follows_keys() && setting.name == name)?;
        forms.keyed_value(setting, self.time_after(played))
    }
}
