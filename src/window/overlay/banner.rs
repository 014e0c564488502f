//! The card that shows the first error of a broken save.

use egui::{Align2, Area, Context, Id, Order, Rect, RichText};

use super::theme;
use crate::text::one_line;
use crate::window::host::Problem;

/// The characters of a text that are shown. The terminal has the rest.
const MAX_CHARACTERS: usize = 400;

/// The least width, in points, that is worth having beside the panel.
const MIN_WIDTH: f32 = 240.0;

/// The card sits at the bottom, beside `panel` if there is room, and always leaves the top half of the picture in
/// view. The pointer goes through it.
pub fn show(context: &Context, problem: &Problem, panel: Option<Rect>) {
    let window = context.content_rect();
    let right = panel.map(|panel| panel.left()).filter(|left| *left >= MIN_WIDTH).unwrap_or(window.right());
    let room = window.with_min_y(window.center().y).with_max_x(right);
    let area = Area::new(Id::new("error")).anchor(Align2::CENTER_BOTTOM, [0.0, -theme::GAP]);
    area.order(Order::Tooltip).constrain_to(room).interactable(false).fade_in(false).show(context, |ui| {
        ui.set_clip_rect(room);
        theme::card().stroke((1.0, theme::ERROR)).show(ui, |ui| {
            ui.set_width(theme::widest_contents(room).min(720.0));
            let heading = problem.place.as_ref().map_or("error".into(), |place| format!("error at {place}"));
            ui.label(shown(&heading).monospace().color(theme::ERROR));
            ui.label(shown(&problem.message));
            if let Some(hint) = &problem.hint {
                ui.label(shown(&format!("hint: {hint}")).color(theme::FAINT_TEXT));
            }
        });
    });
}

fn shown(text: &str) -> RichText {
    let mut text = one_line(text);
    if let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    RichText::new(text)
}
