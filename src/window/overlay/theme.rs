//! The overlay's look: dark cards with one accent, which read well over any picture.

use egui::style::{HandleShape, ScrollStyle};
use egui::{Color32, CornerRadius, FontId, Frame, Shadow, Stroke, TextStyle, Theme, vec2};

pub const TEXT: Color32 = Color32::from_rgb(236, 238, 243);
pub const FAINT_TEXT: Color32 = Color32::from_rgb(160, 166, 180);
pub const ACCENT: Color32 = Color32::from_rgb(108, 170, 255);
pub const ERROR: Color32 = Color32::from_rgb(255, 128, 120);
/// The background of a slider's rail, a button and a point's square.
pub const WELL: Color32 = Color32::from_rgb(52, 56, 68);
pub const LINE: Color32 = Color32::from_rgb(70, 75, 90);

/// From the window's edge to a card, in points.
pub const GAP: f32 = 10.0;
/// From a card's edge to its contents, in points.
pub const PADDING: i8 = 12;

pub fn card() -> Frame {
    Frame::new()
        .fill(Color32::from_rgba_unmultiplied(20, 22, 28, 242))
        .stroke(Stroke::new(1.0_f32, Color32::from_white_alpha(22)))
        .corner_radius(10)
        .inner_margin(PADDING)
        .shadow(Shadow { offset: [0, 3], blur: 12, spread: 0, color: Color32::from_black_alpha(70) })
}

/// The width that is left for a card's contents when the card spans `room`.
pub fn widest_contents(room: egui::Rect) -> f32 {
    (room.width() - 2.0 * GAP - card().total_margin().sum().x).max(0.0)
}

pub fn apply(context: &egui::Context) {
    context.set_theme(Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // egui ignores a click that lasts over 0.8 s, and a busy machine can make a quick one seem that long.
        options.input_options.max_click_duration = f64::INFINITY;
    });
    context.style_mut_of(Theme::Dark, |style| {
        style.text_styles.extend([
            (TextStyle::Heading, FontId::proportional(15.0)),
            (TextStyle::Body, FontId::proportional(14.0)),
            (TextStyle::Button, FontId::proportional(14.0)),
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        style.drag_value_text_style = TextStyle::Monospace;
        style.interaction.selectable_labels = false;

        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(6.0, 4.0);
        spacing.button_padding = vec2(8.0, 2.0);
        spacing.slider_rail_height = 4.0;
        spacing.slider_width = 200.0;
        spacing.scroll = ScrollStyle { bar_width: 4.0, bar_inner_margin: 6.0, ..ScrollStyle::solid() };

        let visuals = &mut style.visuals;
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke.color = Color32::BLACK;
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = HandleShape::Circle;
        visuals.window_fill = Color32::from_rgb(30, 33, 41);
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.noninteractive.bg_stroke.color = WELL;
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.inactive, WELL),
            (&mut widgets.hovered, LINE),
            (&mut widgets.active, LINE),
            (&mut widgets.open, LINE),
        ] {
            widget.bg_fill = fill;
            widget.weak_bg_fill = fill;
            widget.bg_stroke = Stroke::NONE;
            widget.fg_stroke = Stroke::new(1.5_f32, TEXT);
            widget.corner_radius = CornerRadius::same(5);
            widget.expansion = 0.0;
        }
    });
}
