//! The window's own thread: it turns events into commands, and never waits for the GPU.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::{DeviceEvent, DeviceId, ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{Key, ModifiersState, NamedKey};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Fullscreen, Window, WindowId};

use super::error::{DisplayError, cause};
use super::host::Options;
use super::key_codes::key_code;
use super::keys::{self, Action};
use super::link::{Shared, WindowMessage};
use super::overlay::Overlay;
use super::player::{Command, Startup};
use super::title::Title;
use super::wayland::FrameCallbacks;
use crate::program::Size;

/// How often a minimised window asks whether it still is. X11 has no event for it.
const MINIMISED_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// The longest sleep on X11. The Vulkan driver shares the window's connection, and when it reads a reply on the player's
/// thread it also takes any events off the socket. They then lie in the connection's queue, and do not wake this thread.
const X11_LONGEST_SLEEP: Duration = Duration::from_millis(50);

pub struct App {
    options: Options,
    first_title: String,
    window: Option<Arc<Window>>,
    /// winit panics if it is asked about a window that is gone.
    is_destroyed: bool,
    player: Sender<Command>,
    shared: Shared,
    overlay: Overlay,
    modifiers: ModifiersState,
    /// In physical pixels, as the canvas and the pointer's positions are.
    size: Size,
    is_occluded: bool,
    /// While the window is minimised, when to ask again.
    next_poll: Option<Instant>,
    /// The last value that was sent in [`Command::View`].
    view: Option<Size>,
    /// Whether the next wheel event is the release of a wheel's button. Where an X11 wheel is a pair of buttons, as
    /// over VNC, winit reports both the press and the release as a turn.
    is_wheel_release: bool,
    /// Whether the player stopped before the window was closed.
    pub has_ended: bool,
    pub failure: Option<DisplayError>,
}

impl App {
    pub fn new(startup: &Startup, player: Sender<Command>, shared: Shared) -> Self {
        let name = startup.piece.title.as_ref().unwrap_or(&startup.origin.name);
        Self {
            options: startup.options,
            first_title: Title { name, paused_at: None, rate: None, is_broken: false }.to_string(),
            window: None,
            is_destroyed: false,
            player,
            overlay: Overlay::new(Arc::clone(&startup.host), shared.clone()),
            shared,
            modifiers: ModifiersState::empty(),
            size: startup.piece.size,
            is_occluded: false,
            next_poll: None,
            view: None,
            is_wheel_release: false,
            has_ended: false,
            failure: None,
        }
    }

    pub fn stop_player(&self) {
        self.send(Command::Quit);
    }

    /// If the player has stopped, [`WindowMessage::Ended`] is on its way.
    fn send(&self, command: Command) {
        _ = self.player.send(command);
    }

    fn window(&self) -> Option<Arc<Window>> {
        if self.is_destroyed { None } else { self.window.clone() }
    }

    fn first_size(&self, event_loop: &ActiveEventLoop) -> winit::dpi::Size {
        let Size { width, height } = self.size;
        if self.options.has_exact_size {
            return PhysicalSize::new(width, height).into();
        }
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let scale = monitor.map_or(1.0, |monitor| {
            magnification(self.size, monitor.size(), monitor.scale_factor()) / monitor.scale_factor()
        });
        LogicalSize::new(f64::from(width) * scale, f64::from(height) * scale).into()
    }

    /// Tells the player if the window's size or visibility has changed.
    fn update_view(&mut self) {
        let is_minimised = self.window().and_then(|window| window.is_minimized()).unwrap_or(false);
        self.next_poll = is_minimised.then(|| Instant::now() + MINIMISED_POLL_INTERVAL);
        let is_hidden = is_minimised || self.is_occluded || self.size.width == 0 || self.size.height == 0;
        let view = (!is_hidden).then_some(self.size);
        if view != self.view {
            self.view = view;
            self.send(Command::View(view));
        }
    }

    fn lay_out_overlay(&mut self, window: &Window) {
        if self.overlay.due().is_some_and(|due| due <= Instant::now()) {
            let layer = self.overlay.lay_out(window);
            self.send(Command::Overlay(layer));
        }
    }

    fn fraction(&self, at: PhysicalPosition<f64>) -> [f32; 2] {
        [(at.x, self.size.width), (at.y, self.size.height)]
            .map(|(at, side)| (at / f64::from(side.max(1))) as f32)
    }

    /// A synthetic press is of a key that was already down when the window got the focus.
    fn key(&mut self, event_loop: &ActiveEventLoop, window: &Window, event: &KeyEvent, is_synthetic: bool) {
        let is_down = event.state.is_pressed();
        let mut input = self.shared.lock();
        if event.logical_key == Key::Named(NamedKey::Space) {
            input.pointer.space(is_down);
        }
        let key = keys::as_latin(event.logical_key.as_ref(), event.physical_key);
        let action = keys::action(key, self.modifiers, event.repeat, input.wants_keys);
        let is_for_program = input.wants_keys && action.is_none() && !is_synthetic && !event.repeat;
        match key_code(event.physical_key) {
            Some(code) if !is_down => input.keyboard.release(code),
            Some(code) if is_for_program => input.keyboard.press(code),
            _ => {}
        }
        drop(input);
        if !is_down || is_synthetic {
            return;
        }
        match action {
            Some(Action::Playback(playback)) => self.send(Command::Playback(playback)),
            Some(Action::Panel) => self.overlay.toggle_panel(),
            Some(Action::Fullscreen) => {
                window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
            }
            Some(Action::Quit) => event_loop.exit(),
            None => {}
        }
    }

    fn pointer_event(&self, window: &Window, event: &WindowEvent) {
        let pointer = &mut self.shared.lock().pointer;
        match *event {
            WindowEvent::CursorEntered { .. } | WindowEvent::CursorLeft { .. } => pointer.mouse_crossed(),
            WindowEvent::CursorMoved { position, .. } => pointer.mouse_moved(self.fraction(position)),
            WindowEvent::MouseInput { button, state, .. } => pointer.mouse_button(button, state.is_pressed()),
            WindowEvent::MouseWheel { delta, .. } => pointer.wheel(delta, window.scale_factor()),
            WindowEvent::Touch(touch) => {
                let force = touch.force.map(|force| force.normalized() as f32);
                pointer.touch(touch.id, touch.phase, self.fraction(touch.location), force);
            }
            _ => {}
        }
    }
}

/// The factor from a piece's default size to physical pixels. It is the screen's density, or less if the window would
/// then not fit the screen, but never less than 1.
fn magnification(size: Size, screen: PhysicalSize<u32>, density: f64) -> f64 {
    /// Leaves room for the window's frame and the desktop's bars.
    const MOST_OF_THE_SCREEN: f64 = 0.9;
    let room = |screen: u32, side: u32| f64::from(screen) * MOST_OF_THE_SCREEN / f64::from(side);
    density.min(room(screen.width, size.width)).min(room(screen.height, size.height)).max(1.0)
}

impl ApplicationHandler<WindowMessage> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() {
            return;
        }
        let attributes = Window::default_attributes()
            .with_title(&self.first_title)
            .with_inner_size(self.first_size(event_loop))
            .with_fullscreen(self.options.fullscreen.then_some(Fullscreen::Borderless(None)));
        match event_loop.create_window(attributes) {
            Ok(window) => {
                let size = window.inner_size();
                self.size = Size::new(size.width, size.height);
                self.window = Some(Arc::new(window));
                self.update_view();
            }
            Err(error) => {
                self.failure = Some(DisplayError::Window(cause(&error)));
                event_loop.exit();
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(window) = self.window() else { return };
        if self.next_poll.is_some_and(|moment| moment <= Instant::now()) {
            self.update_view();
        }
        self.lay_out_overlay(&window);
        let is_x11 = matches!(window.window_handle().map(|it| it.as_raw()), Ok(RawWindowHandle::Xlib(_)));
        let queue_check = is_x11.then(|| Instant::now() + X11_LONGEST_SLEEP);
        let wake = [self.next_poll, self.overlay.due(), queue_check].into_iter().flatten().min();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: WindowMessage) {
        match (message, self.window()) {
            (WindowMessage::Title(title), Some(window)) => {
                window.set_title(&title);
                self.update_view();
            }
            (WindowMessage::Problem(problem), _) => self.overlay.set_problem(problem),
            (WindowMessage::Swapped | WindowMessage::Measured, _) => self.overlay.refresh(),
            (WindowMessage::Cued, _) => {
                self.shared.lock().is_panel_stale = false;
                self.overlay.refresh_soon();
            }
            (WindowMessage::Advanced, _) => self.overlay.refresh_soon(),
            (WindowMessage::Surface(instance, reply), Some(window)) => {
                let callbacks = FrameCallbacks::new(&window);
                _ = reply.send(instance.create_surface(window).map(|surface| (surface, callbacks)));
            }
            (WindowMessage::Ended, _) => {
                self.has_ended = !event_loop.exiting();
                event_loop.exit();
            }
            (WindowMessage::Title(_) | WindowMessage::Surface(..), None) => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.is_wheel_release = cfg!(not(any(windows, target_os = "macos")))
            && matches!(event, DeviceEvent::Button { button: 4..=7, state: ElementState::Released });
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window() else { return };
        match event {
            WindowEvent::RedrawRequested => return self.send(Command::Expose),
            WindowEvent::Destroyed => {
                self.is_destroyed = true;
                return event_loop.exit();
            }
            WindowEvent::MouseWheel { .. } if std::mem::take(&mut self.is_wheel_release) => return,
            _ => {}
        }
        let is_consumed = self.overlay.take_event(&window, &event);
        self.lay_out_overlay(&window);
        match event {
            // To the program, the panel lies outside the window.
            WindowEvent::CursorMoved { position, .. } if is_consumed => {
                self.shared.lock().pointer.mouse_covered(self.fraction(position));
            }
            _ if is_consumed => {}
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::DroppedFile(path) => self.send(Command::Open(path)),
            WindowEvent::Resized(size) => {
                self.size = Size::new(size.width, size.height);
                self.update_view();
            }
            WindowEvent::Occluded(is_occluded) => {
                self.is_occluded = is_occluded;
                self.update_view();
            }
            WindowEvent::Focused(has_focus) => {
                if !has_focus {
                    let mut input = self.shared.lock();
                    input.pointer.cancel();
                    input.keyboard.release_all();
                }
                self.update_view();
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.key(event_loop, &window, &event, is_synthetic);
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                self.shared.lock().pointer.modifiers(self.modifiers);
            }
            other => self.pointer_event(&window, &other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_size_follows_the_density_as_far_as_the_screen_allows() {
        let screen = PhysicalSize::new(3000, 2000);
        assert_eq!(magnification(Size::new(512, 512), screen, 2.0), 2.0);
        assert_eq!(magnification(Size::new(1800, 900), screen, 2.0), 1.5);
        assert_eq!(magnification(Size::new(4000, 4000), screen, 2.0), 1.0);
    }
}
