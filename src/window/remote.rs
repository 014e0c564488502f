//! Lets another thread set the uniforms of the piece that is playing.
//!
//! A value goes straight into the state that the next draw takes, over the one before it. So nothing queues up,
//! and a draw's work does not grow with the number of messages.

use std::sync::Arc;

use super::controls::{ControlState, ControlValues};
use super::link::Shared;
use crate::engine::EngineError;
use crate::program::Widget;

type Signal = Arc<dyn Fn() + Send + Sync>;

/// Sets the uniforms of whichever piece the window is playing, from any thread.
#[derive(Clone)]
pub struct Remote {
    shared: Shared,
    wake_player: Signal,
    refresh_panel: Signal,
}

impl Remote {
    pub(super) fn new(
        shared: Shared,
        wake_player: impl Fn() + Send + Sync + 'static,
        refresh_panel: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self { shared, wake_player: Arc::new(wake_player), refresh_panel: Arc::new(refresh_panel) }
    }

    /// Replaces the first numbers of a uniform from the next draw on, and overrides its keys. A control moves, as
    /// far as its range allows. The value outlives a reload, unless the author has changed the starting value. A choice
    /// takes its nearest option, and any number but 0 presses a button.
    ///
    /// An unknown name, too many numbers and a number that is not finite as an `f32` are refused.
    pub fn set(&self, name: &str, numbers: &[f64]) -> Result<(), EngineError> {
        if !numbers.iter().all(|number| (*number as f32).is_finite()) {
            let name = name.escape_debug();
            return Err(EngineError::Request(format!("`{name}` takes only finite numbers")));
        }
        self.change(|ControlValues { states, cues, .. }| {
            match states.iter_mut().find(|state| state.control.name == name) {
                Some(state) => move_control(state, numbers),
                None => cues.set(name, numbers),
            }
        })
    }

    /// Presses a button, which the next draw alone sees. Any other name is refused.
    pub fn press(&self, name: &str) -> Result<(), EngineError> {
        self.change(|controls| {
            let mut buttons =
                controls.states.iter_mut().filter(|state| state.control.widget == Widget::Button);
            let button = buttons.find(|state| state.control.name == name);
            let problem =
                || format!("`{}` is no button, so it needs one or more numbers", name.escape_debug());
            button.map(ControlState::press).ok_or_else(|| EngineError::Request(problem()))
        })
    }

    /// Changes the values, and tells the player and the panel.
    fn change(
        &self,
        change: impl FnOnce(&mut ControlValues) -> Result<(), EngineError>,
    ) -> Result<(), EngineError> {
        let mut input = self.shared.lock();
        let had_pending = input.controls.has_pending();
        change(&mut input.controls)?;
        if !had_pending && input.controls.has_pending() {
            (self.wake_player)();
        }
        if !std::mem::replace(&mut input.is_panel_stale, true) {
            (self.refresh_panel)();
        }
        Ok(())
    }
}

fn move_control(state: &mut ControlState, numbers: &[f64]) -> Result<(), EngineError> {
    let control = &state.control;
    let mut value = state.value().to_vec();
    if numbers.len() > value.len() {
        let name = control.name.clone();
        return Err(EngineError::TooManyNumbers { name, given: numbers.len(), takes: value.len() });
    }
    if control.widget == Widget::Button {
        // A pad sends 1 as it goes down and 0 as it comes up, perhaps both between two draws.
        if numbers.iter().any(|number| *number != 0.0) {
            state.press();
        }
        return Ok(());
    }
    let [low, high] = control.range;
    for (old, new) in value.iter_mut().zip(numbers) {
        *old = match control.widget {
            Widget::Choice if control.step.is_none() => control.values[control.option_nearest(*new)],
            widget if widget.is_discrete() => new.round().clamp(low, high),
            _ => new.clamp(low, high),
        };
    }
    state.set(value);
    Ok(())
}

#[cfg(all(test, feature = "compiler"))]
mod tests {
    use std::collections::HashMap;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::program::Size;
    use crate::window::Piece;

    /// `level`, `lit`, `flash` and `sides` are controls, and `tint` is not.
    fn piece(tint: &str) -> Piece {
        let text = format!(
            "(uniform :name level :value [0] :range [0 200]) (uniform :name lit :value [0] :widget toggle)
             (uniform :name flash :value [0] :widget button)
             (uniform :name sides :value [3] :widget choice :options [\"a\" \"b\" \"c\"] :values [3 8 -1])
             (uniform :name tint :value [{tint}])
             (pass-graph (pass :name main :code \"@fragment fn fs() -> @location(0) vec4f {{
               return vec4f(params.tint * params.lit, params.level + params.flash + params.sides); }}\"))"
        );
        let compiled = crate::compile("a.sjon", text.as_bytes(), &HashMap::new(), &Default::default());
        Piece::new(compiled.unwrap().program, Size::new(8, 8))
    }

    /// A remote, and the number of signals that it has given.
    fn remote() -> (Remote, Arc<AtomicUsize>) {
        let (shared, signals) = (Shared::default(), Arc::new(AtomicUsize::new(0)));
        shared.lock().controls = ControlValues::default().carried_over_to(&piece("1 2 3"));
        let counter = Arc::clone(&signals);
        let signal = move || _ = counter.fetch_add(1, Ordering::Relaxed);
        (Remote::new(shared, signal.clone(), signal), signals)
    }

    fn pending(remote: &Remote) -> String {
        format!("{:?}", remote.shared.lock().controls.take_pending())
    }

    #[test]
    fn any_number_of_messages_between_two_draws_cost_one_value_for_each_name() {
        let (remote, signals) = remote();
        for number in (0..=1000).map(f64::from) {
            remote.set("level", &[number / 10.0]).unwrap();
            remote.set("tint", &[number]).unwrap();
        }
        assert_eq!(signals.load(Ordering::Relaxed), 2);
        assert_eq!(pending(&remote), r#"[("level", Set([100.0])), ("tint", Set([1000.0, 2.0, 3.0]))]"#);
        assert_eq!(pending(&remote), "[]");
    }

    #[test]
    fn a_control_stays_within_its_range_and_a_refused_value_changes_nothing() {
        let (remote, _) = remote();
        remote.set("level", &[1e9]).unwrap();
        remote.set("lit", &[0.7]).unwrap();
        for (name, numbers) in
            [("level", &[1.0, 2.0][..]), ("level", &[f64::NAN]), ("tint", &[1.0; 5]), ("other", &[1.0])]
        {
            assert!(remote.set(name, numbers).is_err(), "{name} took {numbers:?}");
        }
        assert_eq!(pending(&remote), r#"[("level", Set([200.0])), ("lit", Set([1.0]))]"#);
    }

    #[test]
    fn a_press_is_sent_once_whatever_follows_it_and_is_never_saved() {
        let (remote, _) = remote();
        remote.set("flash", &[0.0]).unwrap();
        assert_eq!(pending(&remote), "[]");
        remote.set("flash", &[1.0]).unwrap();
        remote.set("flash", &[0.0]).unwrap();
        assert_eq!(remote.shared.lock().controls.moved(), []);
        assert_eq!([pending(&remote), pending(&remote)], [r#"[("flash", Press)]"#, "[]"]);

        remote.press("flash").unwrap();
        assert!(remote.press("lit").is_err());
        for wanted in [r#"[("flash", Press)]"#, "[]"] {
            let carried = remote.shared.lock().controls.carried_over_to(&piece("1 2 3"));
            remote.shared.lock().controls = carried;
            assert_eq!(pending(&remote), wanted);
        }
    }

    #[test]
    fn a_choice_takes_its_nearest_value() {
        let (remote, _) = remote();
        remote.set("sides", &[6.0]).unwrap();
        assert_eq!(pending(&remote), r#"[("sides", Set([8.0]))]"#);
    }

    #[test]
    fn a_value_outlives_a_reload_unless_its_starting_value_is_edited() {
        let (remote, _) = remote();
        remote.set("tint", &[7.0, 8.0]).unwrap();
        pending(&remote);
        for (start, wanted) in [("1 2 3", r#"[("tint", Set([7.0, 8.0, 3.0]))]"#), ("4 5 6", "[]")] {
            let carried = remote.shared.lock().controls.carried_over_to(&piece(start));
            remote.shared.lock().controls = carried;
            assert_eq!(pending(&remote), wanted);
        }
    }
}
