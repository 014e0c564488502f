//! The player's way back to the window's thread.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use winit::event_loop::EventLoopProxy;

use super::error::DisplayError;
use super::host::Problem;
use super::pointer::Tracker;
use super::title::Title;
use super::tuning::Tuning;
use super::wayland::FrameCallbacks;
use crate::engine::Keyboard;

/// What the window's thread gathers between draws, and the player takes at each.
#[derive(Default)]
pub struct Gathered {
    pub pointer: Tracker,
    pub keyboard: Keyboard,
    /// Whether the program reads the keyboard, so that plain keys are its own.
    pub wants_keys: bool,
    pub tuning: Tuning,
}

#[derive(Clone, Default)]
pub struct Shared(Arc<Mutex<Gathered>>);

impl Shared {
    /// Neither thread holds this across a wait for the GPU or the disk.
    pub fn lock(&self) -> MutexGuard<'_, Gathered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub type Surface = (wgpu::Surface<'static>, FrameCallbacks);

/// What the player tells the window.
pub enum Notice {
    Title(String),
    Problem(Option<Problem>),
    /// Another program is playing, so [`Gathered::tuning`] has other controls.
    Swapped,
    /// Some systems make surfaces only on the window's thread.
    Surface(wgpu::Instance, Sender<Result<Surface, wgpu::CreateSurfaceError>>),
    Ended,
}

pub struct Link {
    proxy: EventLoopProxy<Notice>,
    pub shared: Shared,
    /// What the window was last told.
    title: String,
    problem: Option<Problem>,
}

impl Link {
    pub fn new(proxy: EventLoopProxy<Notice>, shared: Shared) -> Self {
        Self { proxy, shared, title: String::new(), problem: None }
    }

    /// If the window has closed, the player is about to be told to quit.
    pub fn send(&self, notice: Notice) {
        _ = self.proxy.send_event(notice);
    }

    pub fn surface(&self, instance: &wgpu::Instance) -> Result<Surface, DisplayError> {
        let (reply, surface) = mpsc::channel();
        self.send(Notice::Surface(instance.clone(), reply));
        let surface = surface.recv().map_err(|_| DisplayError::Window("it has been closed".into()))?;
        surface.map_err(|error| DisplayError::Window(error.to_string()))
    }

    pub fn set_title(&mut self, title: &Title<'_>) {
        let title = title.to_string();
        if title != self.title {
            self.title.clone_from(&title);
            self.send(Notice::Title(title));
        }
    }

    pub fn set_problem(&mut self, problem: Option<&Problem>) {
        if problem != self.problem.as_ref() {
            self.problem = problem.cloned();
            self.send(Notice::Problem(problem.cloned()));
        }
    }
}
