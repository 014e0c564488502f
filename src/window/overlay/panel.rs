//! The card that holds a piece's controls, with buttons to reset and to save them.

use egui::{Align, Align2, Area, Button, Context, Id, Layout, RichText, ScrollArea, Ui};

use super::{passes, scrubber, theme, widgets};
use crate::text::one_line;
use crate::window::controls::{ControlState, ControlValues};
use crate::window::host::Host;
use crate::window::link::{Shared, SharedInput};

/// The width of the card's contents, in points.
const WIDTH: f32 = 232.0;

#[derive(Default)]
pub struct Panel {
    /// The result of the last press of Save. It is shown until a control moves.
    saved: Option<Result<(), String>>,
}

impl Panel {
    /// Returns the place that the card takes.
    pub fn show(&mut self, context: &Context, shared: &Shared, host: &dyn Host) -> egui::Rect {
        let area = Area::new(Id::new("panel")).anchor(Align2::RIGHT_TOP, [-theme::GAP, theme::GAP]);
        let card = area
            .order(egui::Order::Foreground)
            .fade_in(false)
            .show(context, |ui| theme::card().show(ui, |ui| self.contents(ui, &mut shared.lock())).inner);
        if card.inner {
            let input = shared.lock();
            let (document, moved) = (input.controls.document.clone(), input.controls.moved());
            drop(input);
            self.saved = document.map(|document| host.save_controls(&document, &moved));
            context.request_repaint();
        }
        card.response.rect
    }

    /// Returns whether Save was pressed.
    fn contents(&mut self, ui: &mut Ui, input: &mut SharedInput) -> bool {
        let SharedInput { controls, playhead, request, findings, .. } = input;
        let window = ui.ctx().content_rect();
        let bottom = window.bottom() - theme::GAP - f32::from(theme::PADDING);
        ui.set_width(WIDTH.min(theme::widest_contents(window)));
        scrubber::show(ui, playhead);
        playhead.is_watched |= controls.states.iter().any(|state| state.control.keyed);
        let before = controls.moved();
        let wants_saving = if controls.states.is_empty() {
            ui.heading("No controls");
            let advice = "Give a uniform a :range or a :widget, and it appears here.";
            ui.label(RichText::new(advice).color(theme::FAINT_TEXT));
            false
        } else {
            ui.horizontal(|ui| header(ui, controls)).inner
        };
        match &self.saved {
            Some(Ok(())) => {
                _ = ui.label(RichText::new("Saved into the document.").small().color(theme::ACCENT))
            }
            Some(Err(reason)) => _ = ui.label(RichText::new(one_line(reason)).small().color(theme::ERROR)),
            None => {}
        }
        ui.separator();
        let room = (bottom - ui.cursor().top()).max(0.0);
        // An area offers its contents only the height that they had last time, unless they ask for more.
        ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, |ui| {
            for state in &mut controls.states {
                ui.add_space(4.0);
                ui.push_id(state.control.name.clone(), |ui| widgets::show(ui, state));
            }
            passes::show(ui, request, findings);
        });
        if controls.moved() != before {
            self.saved = None;
        }
        wants_saving
    }
}

/// Returns whether Save was pressed.
fn header(ui: &mut Ui, controls: &mut ControlValues) -> bool {
    ui.heading("Controls");
    let is_moved = controls.states.iter().any(ControlState::is_moved);
    let can_save = controls.document.is_some() && !controls.moved().is_empty();
    let buttons = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let save = ui.add_enabled(can_save, Button::new("Save"));
        let save = match controls.document {
            Some(_) if is_moved && !can_save => {
                save.on_disabled_hover_text("A control that has keys is not saved")
            }
            Some(_) => save.on_hover_text("Write these values into the document"),
            None => save.on_disabled_hover_text("Only a document on disk can take the values"),
        };
        if ui.add_enabled(is_moved, Button::new("Reset")).clicked() {
            controls.states.iter_mut().for_each(ControlState::reset);
        }
        save.clicked()
    });
    buttons.inner
}
