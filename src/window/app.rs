//! The window's own thread: it turns events into commands, and never waits for the GPU.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{
    DeviceEvent, DeviceId, ElementState, KeyEvent, MouseScrollDelta, StartCause, WindowEvent,
};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::keyboard::{Key, ModifiersState, NamedKey};
use winit::window::{Fullscreen, Window, WindowAttributes, WindowId};

use super::keys::{self, Action};
use super::player::{Command, Plan, Player};
use super::pointer::Tracker;
use super::title::Title;
use super::watchdog::Watchdog;
use super::{DisplayError, Error, Host, Options, Origin, Piece};
use crate::engine::Pointer;
use crate::program::Size;

/// How long a closed window waits for a draw or a build that is under way.
const GRACE: Duration = Duration::from_secs(2);
/// How often a minimised window asks whether it still is. X11 has no event for it.
const WHILE_MINIMISED: Duration = Duration::from_millis(500);

/// Plays `piece` until the window is closed. Call it once, on the main thread.
pub fn play(origin: Origin, piece: Piece, options: Options, host: Arc<dyn Host>) -> Result<(), Error> {
    // winit panics when a library that it loads is not installed.
    let event_loop = catch_unwind(|| EventLoop::with_user_event().build())
        .map_err(|_| DisplayError::Library)?
        .map_err(|error| DisplayError::Missing(cause(&error)))?;
    let title = Title { name: &origin.name, paused_at: None, rate: None, is_broken: false }.to_string();
    let attributes = Window::default_attributes()
        .with_title(&title)
        .with_inner_size(PhysicalSize::new(piece.size.width, piece.size.height))
        .with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(None)));
    let (commands, inbox) = mpsc::channel();
    let mut app = App {
        attributes,
        window: None,
        player: commands.clone(),
        pointer: Arc::default(),
        modifiers: ModifiersState::empty(),
        size: piece.size,
        is_occluded: false,
        view: None,
        is_wheel_release: false,
        has_ended: false,
        failure: None,
    };
    let proxy = event_loop.create_proxy();
    let (plan, (finish, outcome)) = (Plan { origin, piece, options, host }, mpsc::channel());
    let end = move |result| {
        _ = finish.send(result);
        _ = proxy.send_event(Notice::Ended);
    };
    let give_up = end.clone();
    let watchdog = Watchdog::new(move |error| give_up(Ok(Err(error.into()))));
    let link = Link { proxy: event_loop.create_proxy(), pointer: Arc::clone(&app.pointer), title, watchdog };
    // The driver loads while the window opens.
    thread::spawn(move || {
        end(catch_unwind(AssertUnwindSafe(|| Player::new(plan, link, commands)?.run(&inbox))))
    });
    let ran = event_loop.run_app(&mut app);
    app.send(Command::Quit);
    let outcome = outcome.recv_timeout(GRACE);
    ran.map_err(|error| DisplayError::Window(cause(&error)))?;
    match (app.failure, outcome) {
        (Some(failure), _) => Err(failure.into()),
        (None, Ok(Err(panic))) => resume_unwind(panic),
        (None, Ok(Ok(result))) if app.has_ended => result,
        // The user closed the window, so what became of the last draw does not matter.
        (None, _) => Ok(()),
    }
}

/// winit's message, less the place in its source that it starts with.
fn cause(error: &dyn std::error::Error) -> String {
    let message = error.to_string();
    let located = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    located.map_or(&*message, |(_, cause)| cause).trim_end_matches('.').into()
}

enum Notice {
    Title(String),
    /// Some systems make surfaces only on the window's thread.
    Surface(wgpu::Instance, Sender<Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError>>),
    Ended,
}

/// The player's way to the window.
pub struct Link {
    proxy: EventLoopProxy<Notice>,
    pointer: Arc<Mutex<Tracker>>,
    title: String,
    pub watchdog: Watchdog,
}

impl Link {
    pub fn surface(&self, instance: &wgpu::Instance) -> Result<wgpu::Surface<'static>, DisplayError> {
        let (reply, surface) = mpsc::channel();
        _ = self.proxy.send_event(Notice::Surface(instance.clone(), reply));
        let surface = surface.recv().map_err(|_| DisplayError::Window("it has been closed".into()))?;
        surface.map_err(|error| DisplayError::Window(error.to_string()))
    }

    pub fn take_pointer(&self) -> Pointer {
        lock(&self.pointer).take()
    }

    pub fn set_title(&mut self, title: &Title<'_>) {
        let title = title.to_string();
        if title != self.title {
            self.title.clone_from(&title);
            _ = self.proxy.send_event(Notice::Title(title));
        }
    }
}

fn lock(pointer: &Mutex<Tracker>) -> MutexGuard<'_, Tracker> {
    pointer.lock().unwrap_or_else(PoisonError::into_inner)
}

struct App {
    attributes: WindowAttributes,
    window: Option<Arc<Window>>,
    player: Sender<Command>,
    pointer: Arc<Mutex<Tracker>>,
    modifiers: ModifiersState,
    /// In physical pixels, as the canvas and the pointer's positions are.
    size: Size,
    is_occluded: bool,
    /// What the player was last told.
    view: Option<Size>,
    /// Whether the next wheel event is the release of a wheel's button. Where an X11 wheel is a pair of buttons, as
    /// over VNC, winit reports both the press and the release as a turn.
    is_wheel_release: bool,
    /// Whether the player stopped before the window was closed.
    has_ended: bool,
    failure: Option<DisplayError>,
}

impl App {
    /// If the player has stopped, [`Notice::Ended`] is on its way.
    fn send(&self, command: Command) {
        _ = self.player.send(command);
    }

    /// Tells the player if the window's size or visibility has changed.
    fn update_view(&mut self, event_loop: &ActiveEventLoop) {
        let is_minimised = self.window.as_ref().and_then(|window| window.is_minimized()).unwrap_or(false);
        let flow = if is_minimised { ControlFlow::wait_duration(WHILE_MINIMISED) } else { ControlFlow::Wait };
        event_loop.set_control_flow(flow);
        let is_hidden = is_minimised || self.is_occluded || self.size.width == 0 || self.size.height == 0;
        let view = (!is_hidden).then_some(self.size);
        if std::mem::replace(&mut self.view, view) != view {
            self.send(Command::View(view));
        }
    }

    fn fraction(&self, at: PhysicalPosition<f64>) -> [f32; 2] {
        [(at.x, self.size.width), (at.y, self.size.height)]
            .map(|(at, side)| (at / f64::from(side.max(1))) as f32)
    }

    /// A synthetic press is of a key that was already down when the window got the focus.
    fn key(&self, event_loop: &ActiveEventLoop, event: &KeyEvent, is_synthetic: bool) {
        let (key, is_down) = (event.logical_key.as_ref(), event.state.is_pressed());
        if key == Key::Named(NamedKey::Space) {
            lock(&self.pointer).space(is_down);
        }
        match keys::action(key, self.modifiers, event.repeat).filter(|_| is_down && !is_synthetic) {
            Some(Action::Control(control)) => self.send(Command::Control(control)),
            Some(Action::Fullscreen) => {
                if let Some(window) = &self.window {
                    window.set_fullscreen(
                        window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                    );
                }
            }
            Some(Action::Quit) => event_loop.exit(),
            None => {}
        }
    }
}

impl ApplicationHandler<Notice> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() {
            return;
        }
        match event_loop.create_window(self.attributes.clone()) {
            Ok(window) => {
                let size = window.inner_size();
                (self.window, self.size) = (Some(Arc::new(window)), Size::new(size.width, size.height));
                self.update_view(event_loop);
            }
            Err(error) => {
                self.failure = Some(DisplayError::Window(cause(&error)));
                event_loop.exit();
            }
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            self.update_view(event_loop);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, notice: Notice) {
        match (notice, &self.window) {
            (Notice::Title(title), Some(window)) => {
                window.set_title(&title);
                self.update_view(event_loop);
            }
            (Notice::Surface(instance, reply), Some(window)) => {
                _ = reply.send(instance.create_surface(Arc::clone(window)));
            }
            (Notice::Ended, _) => {
                self.has_ended = !event_loop.exiting();
                event_loop.exit();
            }
            (_, None) => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.is_wheel_release = cfg!(not(any(windows, target_os = "macos")))
            && matches!(event, DeviceEvent::Button { button: 4..=7, state: ElementState::Released });
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Destroyed => {
                // winit panics if it is asked about a window that is gone.
                self.window = None;
                event_loop.exit();
            }
            WindowEvent::RedrawRequested => self.send(Command::Expose),
            WindowEvent::DroppedFile(path) => self.send(Command::Open(path)),
            WindowEvent::Resized(size) => {
                self.size = Size::new(size.width, size.height);
                self.update_view(event_loop);
            }
            WindowEvent::Occluded(is_occluded) => {
                self.is_occluded = is_occluded;
                self.update_view(event_loop);
            }
            WindowEvent::Focused(has_focus) => {
                if !has_focus {
                    lock(&self.pointer).cancel();
                }
                self.update_view(event_loop);
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.key(event_loop, &event, is_synthetic)
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                lock(&self.pointer).modifiers(self.modifiers);
            }
            WindowEvent::CursorMoved { position, .. } => {
                lock(&self.pointer).mouse_moved(self.fraction(position))
            }
            WindowEvent::MouseInput { button, state, .. } => {
                lock(&self.pointer).mouse_button(button, state.is_pressed());
            }
            WindowEvent::MouseWheel { .. } if self.is_wheel_release => self.is_wheel_release = false,
            // winit gives the way that the content moves, which is against the scroll.
            WindowEvent::MouseWheel { delta, .. } => lock(&self.pointer).wheel(match delta {
                MouseScrollDelta::LineDelta(x, y) => [-f64::from(x), -f64::from(y)],
                MouseScrollDelta::PixelDelta(by) => [-by.x, -by.y],
            }),
            WindowEvent::Touch(touch) => {
                let force = touch.force.map(|force| force.normalized() as f32);
                lock(&self.pointer).touch(touch.id, touch.phase, self.fraction(touch.location), force);
            }
            _ => {}
        }
    }
}
