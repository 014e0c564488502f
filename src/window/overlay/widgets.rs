//! A widget for each kind of control.

use egui::{
    Align, Button, Color32, ComboBox, DragValue, Label, Layout, Pos2, RichText, Sense, Slider,
    SliderClamping, Stroke, Ui, lerp, vec2,
};

use super::theme;
use crate::program::{Control, Widget};
use crate::text::one_line;
use crate::window::controls::ControlState;

/// The height of a point's square, in points.
const SQUARE: f32 = 112.0;

pub fn show(ui: &mut Ui, state: &mut ControlState) {
    let mut editor = Editor {
        control: &state.control,
        value: state.value().to_vec(),
        is_moved: state.is_moved(),
        wants_keys: false,
    };
    let label = one_line(&state.control.label);
    match state.control.widget {
        Widget::Slider if editor.value.len() == 1 => editor.slider(ui, &label, 0),
        Widget::Slider => {
            for index in 0..editor.value.len() {
                editor.slider(ui, &format!("{label} {}", part_name(index, editor.value.len())), index);
            }
        }
        Widget::Color => {
            editor.row(ui, &label, 0..3, Editor::color);
            if editor.value.len() == 4 {
                editor.slider(ui, &format!("{label} alpha"), 3);
            }
        }
        Widget::Toggle => editor.row(ui, &label, 0..1, Editor::toggle),
        Widget::Choice => editor.row(ui, &label, 0..1, Editor::choice),
        Widget::Button => {
            if ui.add_sized(vec2(ui.available_width(), 22.0), Button::new(label).truncate()).clicked() {
                state.press();
            }
            return;
        }
        Widget::Point => {
            editor.row(ui, &label, 0..2, |editor, ui| {
                [1, 0].into_iter().for_each(|axis| editor.number(ui, axis))
            });
            editor.square(ui);
        }
    }
    let Editor { value, wants_keys, .. } = editor;
    if wants_keys {
        state.reset();
    } else if value != state.value() {
        state.set(value);
    }
}

fn part_name(index: usize, count: usize) -> String {
    if count <= 4 { ["x", "y", "z", "w"][index].into() } else { index.to_string() }
}

/// A control's numbers, while its widgets change them.
struct Editor<'a> {
    control: &'a Control,
    value: Vec<f64>,
    is_moved: bool,
    /// Whether a keyed control has been reset.
    wants_keys: bool,
}

impl Editor<'_> {
    /// Sets a number, snapped to the control's range and step.
    fn set(&mut self, index: usize, number: f64) {
        if !number.is_nan() {
            self.value[index] = snap(number, self.control.range, self.control.step);
        }
    }

    /// How far along the range a number lies, from 0 to 1.
    fn fraction(&self, index: usize) -> f32 {
        let [low, high] = self.control.range;
        ((self.value[index] - low) / (high - low)) as f32
    }

    /// Sets a number from a position along its range, rounded to the few digits that a pointer can pick.
    fn set_fraction(&mut self, index: usize, fraction: f32) {
        let [low, high] = self.control.range;
        let unit = 10_f64.powf((high - low).log10().floor() - 3.0);
        self.set(index, (lerp(low..=high, f64::from(fraction)) / unit).round() * unit);
    }

    /// A row with the label at the left, and `widgets` laid out from the right edge. If any of `numbers` has been
    /// moved, a button beside the widgets resets them. A keyed control is overridden as a whole, and so is reset as one.
    fn row(
        &mut self,
        ui: &mut Ui,
        label: &str,
        numbers: std::ops::Range<usize>,
        widgets: impl FnOnce(&mut Self, &mut Ui),
    ) {
        let line = vec2(ui.available_width(), 22.0);
        ui.allocate_ui_with_layout(line, Layout::right_to_left(Align::Center), |ui| {
            widgets(self, ui);
            let start = &self.control.value[numbers.clone()];
            let (is_moved, hint) = match self.control.keyed {
                true => (self.is_moved, "Follow its keys again"),
                false => (self.value[numbers.clone()] != *start, "Reset"),
            };
            let reset = Button::new(RichText::new("⟲").color(theme::ACCENT)).frame(false);
            // It is there even when unseen, so that the widgets after it keep their ids during a drag.
            if ui.add_visible(is_moved, reset).on_hover_text(hint).clicked() {
                self.wants_keys = self.control.keyed;
                self.value[numbers].copy_from_slice(start);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(label).truncate()));
        });
    }

    fn slider(&mut self, ui: &mut Ui, label: &str, index: usize) {
        self.row(ui, label, index..index + 1, |editor, ui| editor.number(ui, index));
        let ([low, high], mut number) = (self.control.range, self.value[index]);
        let slider = Slider::new(&mut number, low..=high).clamping(SliderClamping::Edits).show_value(false);
        let response = ui.scope(|ui| {
            ui.spacing_mut().slider_width = ui.available_width() - 2.0;
            ui.add(slider)
        });
        if response.inner.changed() {
            self.set(index, number);
        }
    }

    /// The number itself, which can be dragged, or clicked and typed.
    fn number(&mut self, ui: &mut Ui, index: usize) {
        let ([low, high], mut number) = (self.control.range, self.value[index]);
        let field = DragValue::new(&mut number)
            .range(low..=high)
            .speed((high - low) / 300.0)
            .update_while_editing(false)
            .custom_formatter(|number, _| shown(number));
        if ui.add(field).changed() {
            self.set(index, number);
        }
    }

    fn color(&mut self, ui: &mut Ui) {
        let mut bytes = [0, 1, 2].map(|channel| (self.fraction(channel) * 255.0).round() as u8);
        ui.spacing_mut().interact_size.x = 56.0;
        if ui.color_edit_button_srgb(&mut bytes).changed() {
            (0..3).for_each(|channel| self.set_fraction(channel, f32::from(bytes[channel]) / 255.0));
        }
    }

    fn toggle(&mut self, ui: &mut Ui) {
        let (track, response) = ui.allocate_exact_size(vec2(34.0, 18.0), Sense::click());
        if response.clicked() {
            self.value[0] = 1.0 - self.value[0];
        }
        let (is_on, radius) = (self.value[0] == 1.0, track.height() / 2.0);
        let x =
            lerp(track.left() + radius..=track.right() - radius, ui.ctx().animate_bool(response.id, is_on));
        ui.painter().rect_filled(track, radius, if is_on { theme::ACCENT } else { theme::LINE });
        ui.painter().circle_filled(Pos2::new(x, track.center().y), radius - 2.5, Color32::WHITE);
    }

    fn choice(&mut self, ui: &mut Ui) {
        let Control { options, values, .. } = self.control;
        let shown = self.control.option_nearest(self.value[0]);
        let mut chosen = shown;
        let width = ui.available_width() * 0.55;
        ui.allocate_ui(vec2(width, ui.available_height()), |ui| {
            let list = ComboBox::from_id_salt("options").width(width).truncate();
            list.show_index(ui, &mut chosen, options.len(), |index| one_line(&options[index]))
        });
        if chosen != shown {
            self.value[0] = values[chosen];
        }
    }

    fn square(&mut self, ui: &mut Ui) {
        let (square, response) = ui.allocate_exact_size(vec2(ui.available_width(), SQUARE), Sense::drag());
        let field = square.shrink(7.0);
        if let Some(at) = response.interact_pointer_pos() {
            let fractions = (at - field.min) / field.size();
            (0..2).for_each(|axis| self.set_fraction(axis, fractions[axis]));
        }
        let (painter, line) = (ui.painter(), Stroke::new(1.0_f32, theme::LINE));
        let at = field.min + field.size() * vec2(self.fraction(0), self.fraction(1));
        painter.rect_filled(square, 6, theme::WELL.gamma_multiply(0.6));
        painter.hline(square.x_range(), at.y, line);
        painter.vline(at.x, square.y_range(), line);
        painter.circle(at, 5.5, theme::ACCENT, Stroke::new(1.5_f32, theme::TEXT));
    }
}

/// A number with the precision of an `f32`. A whole number keeps all its digits, since it may be for an integer.
fn shown(number: f64) -> String {
    if number.fract() == 0.0 { number.to_string() } else { (number as f32).to_string() }
}

/// The value nearest to `number` that is in the range, and a whole number of steps from its low end.
fn snap(number: f64, [low, high]: [f64; 2], step: Option<f64>) -> f64 {
    let number = number.clamp(low, high);
    let stop = step.map_or(number, |step| {
        // The epsilon counts a last step that falls short only by rounding, as 0.3 / 0.1 does.
        let last = ((high - low) / step + 1e-9).floor();
        low + ((number - low) / step).round().min(last) * step
    });
    // Rounding to twelve digits hides floating-point error, which would otherwise be saved into the document.
    let decimals = (12.0 - low.abs().max(high.abs()).log10()).clamp(0.0, 60.0) as usize;
    // Adding 0 turns -0 into 0.
    format!("{stop:.decimals$}").parse().unwrap_or(stop).clamp(low, high) + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_is_shown_exactly() {
        assert_eq!([20_270_101.0, 0.1 + 0.2].map(shown), ["20270101", "0.3"]);
    }

    #[test]
    fn stops_are_tidy_numbers_inside_the_range() {
        assert_eq!(snap(0.31, [0.0, 1.0], Some(0.1)), 0.3);
        assert_eq!(snap(0.01, [-0.3, 0.3], Some(0.1)).to_string(), "0");
        assert_eq!(snap(9.0, [0.0, 0.3], Some(0.1)), 0.3);
        assert_eq!(snap(1.0, [0.0, 1.0], Some(0.4)), 0.8);
        assert_eq!(snap(0.123_456, [0.0, 1.0], None), 0.123_456);
    }
}
