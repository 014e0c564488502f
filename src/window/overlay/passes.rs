//! The panel's list of passes: their times, any of them on screen, and the numbers under the pointer.

use egui::{Align, Button, CollapsingHeader, Context, Layout, RichText, Ui};

use super::theme;
use crate::engine::inside::{Findings, Place, Request};

/// Shows the list, which starts closed. There is a `request` only while it is open.
pub fn show(ui: &mut Ui, request: &mut Option<Request>, findings: &Findings) {
    ui.add_space(4.0);
    let mut shown = request.take().and_then(|request| request.shown);
    let list = CollapsingHeader::new("Passes").show_unindented(ui, |ui| contents(ui, &mut shown, findings));
    if list.body_returned.is_some() {
        *request = Some(Request { shown, probe: pointer(ui.ctx()), times: true, ..Request::default() });
    }
}

fn contents(ui: &mut Ui, shown: &mut Option<String>, findings: &Findings) {
    let under_pointer = match &findings.texel {
        Some(texel) => {
            let numbers: Vec<_> = texel.numbers.iter().map(|number| number.brief()).collect();
            RichText::new(format!("{},{}:  {}", texel.at[0], texel.at[1], numbers.join("  ")))
        }
        None => RichText::new("Point at the picture to read it.").color(theme::FAINT_TEXT),
    };
    ui.add(egui::Label::new(under_pointer.small()).truncate());
    for pass in &findings.passes {
        let is_shown = shown.as_ref() == Some(&pass.name);
        if row(ui, &pass.name, pass.milliseconds, is_shown, pass.can_be_shown) {
            *shown = (!is_shown).then(|| pass.name.clone());
        }
    }
    if row(ui, "Whole frame", findings.milliseconds, shown.is_none(), true) {
        *shown = None;
    }
}

/// Returns whether the name was clicked.
fn row(ui: &mut Ui, name: &str, milliseconds: Option<f64>, is_shown: bool, can_be_shown: bool) -> bool {
    let time = milliseconds.map_or_else(String::new, |time| format!("{time:.2} ms"));
    let cells = |ui: &mut Ui| {
        ui.label(RichText::new(time).small().color(theme::FAINT_TEXT));
        let button = Button::selectable(is_shown, name).truncate();
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add_enabled(can_be_shown, button)).inner
    };
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), cells).inner).inner.clicked()
}

/// Where the pointer is on the picture, unless it is over the panel.
fn pointer(context: &Context) -> Option<Place> {
    let at = context.pointer_hover_pos().filter(|_| !context.is_pointer_over_area())?;
    let share = at.to_vec2() / context.content_rect().size();
    Some(Place::Share([share.x, share.y]))
}
