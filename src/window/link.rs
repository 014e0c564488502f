//! The messages from the player's thread to the window's, and the state that the two share.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use winit::event_loop::EventLoopProxy;

use super::controls::ControlValues;
use super::error::DisplayError;
use super::host::Problem;
use super::playhead::Playhead;
use super::pointer::Tracker;
use super::title::Title;
use super::wayland::FrameCallbacks;
use crate::engine::Keyboard;
use crate::engine::inside::{Findings, Request};

/// The input that the window's thread collects between draws, and that the player takes for each draw.
#[derive(Default)]
pub struct SharedInput {
    pub pointer: Tracker,
    pub keyboard: Keyboard,
    /// Whether the program reads the keyboard, and so gets the keys that are pressed without Ctrl.
    pub wants_keys: bool,
    pub controls: ControlValues,
    /// Whether a [`WindowMessage::Cued`] is on its way.
    pub is_panel_stale: bool,
    pub playhead: Playhead,
    /// What the panel wants to know of the passes, while it lists them.
    pub request: Option<Request>,
    /// The player's last answer to that.
    pub findings: Findings,
}

#[derive(Clone, Default)]
pub struct Shared(Arc<Mutex<SharedInput>>);

impl Shared {
    /// Neither thread holds this across a wait for the GPU or the disk.
    pub fn lock(&self) -> MutexGuard<'_, SharedInput> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub type Surface = (wgpu::Surface<'static>, FrameCallbacks);

/// What the player tells the window.
pub enum WindowMessage {
    Title(String),
    Problem(Option<Problem>),
    /// Another program is playing, so [`SharedInput::controls`] has other controls.
    Swapped,
    /// Another program has sent a value, so a control may have moved.
    Cued,
    /// The time has changed, and with it the scrub bar or a keyed control.
    Advanced,
    /// There are new [`SharedInput::findings`].
    Measured,
    /// Some systems make surfaces only on the window's thread.
    Surface(wgpu::Instance, Sender<Result<Surface, wgpu::CreateSurfaceError>>),
    Ended,
}

pub struct Link {
    proxy: EventLoopProxy<WindowMessage>,
    pub shared: Shared,
    /// What the window was last told.
    title: String,
    problem: Option<Problem>,
}

impl Link {
    pub fn new(proxy: EventLoopProxy<WindowMessage>, shared: Shared) -> Self {
        Self { proxy, shared, title: String::new(), problem: None }
    }

    /// If the window has closed, the player is about to be told to quit.
    pub fn send(&self, message: WindowMessage) {
        _ = self.proxy.send_event(message);
    }

    pub fn surface(&self, instance: &wgpu::Instance) -> Result<Surface, DisplayError> {
        let (reply, surface) = mpsc::channel();
        self.send(WindowMessage::Surface(instance.clone(), reply));
        let surface = surface.recv().map_err(|_| DisplayError::Window("it has been closed".into()))?;
        surface.map_err(|error| DisplayError::Window(error.to_string()))
    }

    pub fn set_title(&mut self, title: &Title<'_>) {
        let title = title.to_string();
        if title != self.title {
            self.title.clone_from(&title);
            self.send(WindowMessage::Title(title));
        }
    }

    pub fn set_problem(&mut self, problem: Option<&Problem>) {
        if problem != self.problem.as_ref() {
            self.problem = problem.cloned();
            self.send(WindowMessage::Problem(problem.cloned()));
        }
    }
}
