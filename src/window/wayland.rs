//! Tells whether a Wayland window can be seen.
//!
//! Wayland has no event for that. But a compositor answers each picture with a frame callback, and withholds
//! the answer while the window is hidden. winit holds back `RedrawRequested` until the callback comes.
//! Presenting again before then may block in the driver for as long as the window stays hidden.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

/// A window whose picture has had no answer for this long is taken to be hidden.
const HIDDEN_AFTER: Duration = Duration::from_millis(250);

/// On any other window system this does nothing, and never waits.
#[derive(Clone, Default)]
pub struct FrameCallbacks {
    window: Option<Arc<Window>>,
    /// When the picture that has had no answer was presented.
    presented: Option<Instant>,
}

impl FrameCallbacks {
    /// Call it on the window's thread.
    pub fn new(window: &Arc<Window>) -> Self {
        let handle = window.window_handle().map(|handle| handle.as_raw());
        let is_wayland = matches!(handle, Ok(RawWindowHandle::Wayland(_)));
        Self { window: is_wayland.then(|| Arc::clone(window)), presented: None }
    }

    /// Asks for an answer to the picture that is about to be presented.
    pub fn ask(&mut self) {
        if let Some(window) = &self.window {
            window.pre_present_notify();
            window.request_redraw();
            self.presented = Some(Instant::now());
        }
    }

    /// Stops waiting, and returns whether an answer was awaited.
    pub fn stop_waiting(&mut self) -> bool {
        self.presented.take().is_some()
    }

    pub fn is_waiting(&self) -> bool {
        self.presented.is_some()
    }

    pub fn is_hidden(&self) -> bool {
        self.presented.is_some_and(|moment| moment.elapsed() > HIDDEN_AFTER)
    }
}
