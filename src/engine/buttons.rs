//! Gives each button its value at the start of a draw: 1 if it has been pressed since the draw before, and else 0.
//!
//! The host, the button's starting value and its keys can each press it. `format-spec/playing.md` has the rules.

use std::sync::atomic::{AtomicBool, Ordering};

use super::inputs::Inputs;
use super::objects::Objects;
use crate::program::{Forms, Id, Layer, Timeline, Uniform};

/// A draw that comes more than this many seconds after the one before follows a seek, which presses nothing on its way.
const LONGEST_GAP: f64 = 0.5;

pub struct Buttons {
    buttons: Vec<Button>,
    /// The number and the time of the last draw.
    last: Option<(u64, f64)>,
}

struct Button {
    /// Its position among the program's settings.
    setting: usize,
    places: Vec<Uniform>,
    /// A host sets uniforms through a shared reference to the engine.
    is_pressed: AtomicBool,
}

impl Buttons {
    pub fn new(forms: &Forms) -> Self {
        let buttons = forms.settings.iter().enumerate().filter(|(_, setting)| setting.is_button());
        let buttons = buttons.map(|(index, setting)| Button {
            setting: index,
            places: forms.places_of(&setting.name).collect(),
            is_pressed: AtomicBool::new(false),
        });
        Self { buttons: buttons.collect(), last: None }
    }

    /// Returns whether `name` is a button. If so, any value but 0 presses it, and 0 does not take a press back.
    pub fn set(&self, forms: &Forms, name: &str, value: &[f64]) -> bool {
        let button = self.buttons.iter().find(|button| forms.settings[button.setting].name == name);
        let presses = value.first().is_some_and(|number| *number != 0.0);
        button.inspect(|button| _ = button.is_pressed.fetch_or(presses, Ordering::Relaxed)).is_some()
    }

    /// Writes the values for the draw of that number.
    pub fn write(&mut self, forms: &Forms, objects: &Objects, draw: u64, inputs: &Inputs) {
        let span = self.span(&forms.timeline, draw, inputs);
        self.last = Some((draw, inputs.time));
        for button in &mut self.buttons {
            let setting = &forms.settings[button.setting];
            let is_pressed = std::mem::take(button.is_pressed.get_mut())
                || draw == 0 && setting.value != [0.0]
                || forms.keys_press(setting, inputs.time, span);
            button.places.iter().for_each(|place| objects.write_uniform(place, &[is_pressed.into()]));
        }
    }

    /// The seconds before a draw in which a key presses its button. A late draw stands for those that were dropped.
    fn span(&self, timeline: &Timeline, draw: u64, inputs: &Inputs) -> f64 {
        let previous = self.last.filter(|(last, _)| last.wrapping_add(1) == draw);
        let gap = previous.map(|(_, time)| inputs.time - time);
        let gap = gap.map(|gap| timeline.period().map_or(gap, |period| gap.rem_euclid(period)));
        gap.filter(|gap| 0.0 < *gap && *gap <= LONGEST_GAP).unwrap_or(inputs.delta)
    }
}

/// Presses the buttons of `layer` that start pressed. Its draw 0 may come long after the program's.
pub fn start_layer(forms: &Forms, objects: &Objects, layer: Id<Layer>) {
    let pressed = forms.settings.iter().filter(|setting| setting.is_button() && setting.value != [0.0]);
    let places = pressed.flat_map(|setting| forms.places_of(&setting.name));
    for place in places.filter(|place| forms.layer_of(place.buffer) == Some(layer)) {
        objects.write_uniform(&place, &[1.0]);
    }
}
