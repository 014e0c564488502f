//! What the window shows over the picture: the panel of controls, and the first error of a broken save.
//!
//! egui lays these out on the window's thread, as a [`Layer`] of triangles. The player's thread paints that on
//! the window's surface and never on the canvas, so no screenshot has it. While there is nothing to show,
//! neither egui nor the painter exists.

mod banner;
mod painter;
mod panel;
mod passes;
mod scrubber;
mod theme;
mod widgets;

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::PhysicalPosition;
use winit::event::{DeviceId, TouchPhase, WindowEvent};
use winit::window::Window;

pub use self::painter::{Layer, Painter};
use self::panel::Panel;
use super::host::{Host, Problem};
use super::link::Shared;

/// The least time from one layout to the next, however fast the mouse reports.
const LAYOUT_INTERVAL: Duration = Duration::from_millis(12);
/// The same for a panel that only follows the clock or another program.
/// Each layout makes the player show its picture again.
const FOLLOWING_INTERVAL: Duration = Duration::from_millis(33);

pub struct Overlay {
    host: Arc<dyn Host>,
    shared: Shared,
    panel: Option<Panel>,
    problem: Option<Problem>,
    session: Option<Session>,
    cursor: Option<PhysicalPosition<f64>>,
    /// When to lay out again.
    due: Option<Instant>,
}

/// egui's state, for as long as something is shown.
struct Session {
    input: egui_winit::State,
    /// The glyphs that have been drawn so far.
    atlas: Arc<egui::ColorImage>,
    laid_out: Instant,
}

impl Overlay {
    pub fn new(host: Arc<dyn Host>, shared: Shared) -> Self {
        Self { host, shared, panel: None, problem: None, session: None, cursor: None, due: None }
    }

    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    pub fn toggle_panel(&mut self) {
        self.panel = self.panel.is_none().then(Panel::default);
        self.shared.lock().playhead.is_held = false;
        self.shared.lock().request = None;
        self.refresh();
    }

    pub fn set_problem(&mut self, problem: Option<Problem>) {
        self.problem = problem;
        self.refresh();
    }

    /// Schedules a layout for right now.
    pub fn refresh(&mut self) {
        self.due = Some(Instant::now());
    }

    /// Schedules a layout for soon, since the time has changed or another program has moved a control.
    pub fn refresh_soon(&mut self) {
        let soon = self.session.as_ref().map(|session| session.laid_out + FOLLOWING_INTERVAL);
        self.due = self.due.into_iter().chain(soon).min();
    }

    /// Returns whether the panel consumes `event`. It never consumes a release, so that the program is not left with a
    /// key or a button stuck down.
    pub fn take_event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        match event {
            WindowEvent::CursorMoved { position, .. } => self.cursor = Some(*position),
            WindowEvent::CursorLeft { .. } => self.cursor = None,
            _ => {}
        }
        let Some(session) = &mut self.session else { return false };
        let context = session.input.egui_ctx();
        let has_popup = egui::Popup::is_any_open(context);
        let is_typing = has_popup || context.wants_keyboard_input();
        let is_dragged = context.is_using_pointer();
        let program_has_pointer = self.shared.lock().pointer.is_down();
        let is_on_panel = |at: Option<PhysicalPosition<f64>>| {
            !program_has_pointer && (is_dragged || at.is_some_and(|at| covers(context, at)))
        };
        let is_consumed = match event {
            // Otherwise egui would take Tab to mean the next widget.
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() && !is_typing => {
                return false;
            }
            WindowEvent::KeyboardInput { event, .. } => event.state.is_pressed(),
            WindowEvent::MouseInput { state, .. } => {
                state.is_pressed() && (has_popup || is_on_panel(self.cursor))
            }
            WindowEvent::CursorMoved { .. } | WindowEvent::MouseWheel { .. } => is_on_panel(self.cursor),
            WindowEvent::Touch(touch) => {
                touch.phase == TouchPhase::Started && is_on_panel(Some(touch.location))
            }
            _ => false,
        };
        if session.input.on_window_event(window, event).repaint {
            // A slider misses a press and a release that reach it in one layout.
            let can_wait = matches!(event, WindowEvent::CursorMoved { .. } | WindowEvent::MouseWheel { .. });
            let due = if can_wait { session.laid_out + LAYOUT_INTERVAL } else { Instant::now() };
            self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
        }
        is_consumed
    }

    /// Handles the events since the last layout, and returns what to paint, if anything.
    pub fn lay_out(&mut self, window: &Window) -> Option<Layer> {
        if self.panel.is_none() && self.problem.is_none() {
            self.session = None;
            self.due = None;
            return None;
        }
        let session = self.session.get_or_insert_with(|| Session::new(window, self.cursor));
        let context = session.input.egui_ctx().clone();
        let output = context.run(session.input.take_egui_input(window), |context| {
            let panel = self.panel.as_mut().map(|panel| panel.show(context, &self.shared, &*self.host));
            if let Some(problem) = &self.problem {
                banner::show(context, problem, panel);
            }
        });
        session.input.handle_platform_output(window, output.platform_output);
        session.laid_out = Instant::now();
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|root| root.repaint_delay);
        self.due = delay.and_then(|delay| session.laid_out.checked_add(delay.max(LAYOUT_INTERVAL)));
        // The atlas is the only texture that is ever used.
        if !output.textures_delta.set.is_empty() {
            session.atlas = Arc::new(context.fonts(|fonts| fonts.image()));
        }
        Some(Layer {
            primitives: context.tessellate(output.shapes, output.pixels_per_point),
            atlas: Arc::clone(&session.atlas),
            pixels_per_point: output.pixels_per_point,
        })
    }
}

impl Session {
    fn new(window: &Window, cursor: Option<PhysicalPosition<f64>>) -> Self {
        let context = egui::Context::default();
        theme::apply(&context);
        let density = Some(window.scale_factor() as f32);
        let mut input = egui_winit::State::new(context, egui::ViewportId::ROOT, window, density, None, None);
        input.egui_input_mut().focused = window.has_focus();
        if let Some(position) = cursor {
            let moved = WindowEvent::CursorMoved { device_id: DeviceId::dummy(), position };
            _ = input.on_window_event(window, &moved);
        }
        Self { input, atlas: Arc::default(), laid_out: Instant::now() }
    }
}

/// Whether the panel, or one of its drop-down lists, lies at that place in the window.
fn covers(context: &egui::Context, at: PhysicalPosition<f64>) -> bool {
    let at = egui::pos2(at.x as f32, at.y as f32) / context.pixels_per_point();
    context.layer_id_at(at).is_some_and(|layer| layer.order != egui::Order::Background)
}
