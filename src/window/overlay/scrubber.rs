//! The scrub bar of a piece that has a duration, with its time and a button to play and pause.

use egui::{Align, Button, Layout, RichText, Slider, SliderClamping, Ui, vec2};

use super::theme;
use crate::window::playhead::{Playhead, Position};

pub fn show(ui: &mut Ui, playhead: &mut Playhead) {
    playhead.is_held = false;
    let Position { time, duration: Some(duration), is_stopped } = playhead.position else { return };
    playhead.is_watched = true;
    let mut time = playhead.wanted.unwrap_or(time);
    ui.horizontal(|ui| {
        let button = Button::new(if is_stopped { "Play" } else { "Pause" }).min_size(vec2(56.0, 0.0));
        playhead.is_toggled ^= ui.add(button).clicked();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(RichText::new(format!("/ {duration:.2} s")).monospace().color(theme::FAINT_TEXT));
            ui.label(RichText::new(format!("{time:.2}")).monospace());
        });
    });
    let bar = Slider::new(&mut time, 0.0..=duration).clamping(SliderClamping::Edits);
    let bar = ui.scope(|ui| {
        ui.spacing_mut().slider_width = ui.available_width() - 2.0;
        ui.add(bar.smart_aim(false).show_value(false))
    });
    playhead.is_held = bar.inner.is_pointer_button_down_on();
    if bar.inner.changed() {
        playhead.wanted = Some(time);
    }
    ui.separator();
}
