//! Why playing may end early.

use crate::engine::EngineError;

/// Why playing ended early.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The machine cannot show a window.
    #[error(transparent)]
    Display(#[from] DisplayError),
    /// The program could not be built or drawn.
    #[error(transparent)]
    Engine(#[from] EngineError),
}

/// A fault of the window system.
#[derive(Debug, thiserror::Error)]
pub enum DisplayError {
    /// There is no display, or no way to reach it.
    #[error("found no display to open a window on: {0}")]
    Missing(String),
    /// winit could not load a library of the system's.
    #[error("cannot open a window: a system library is missing")]
    Library,
    /// The display server has ended, or has closed the connection.
    #[error("cannot show the window: the connection to the display was lost")]
    Lost,
    /// The window could not be opened or drawn to.
    #[error("cannot show the window: {0}")]
    Window(String),
}

impl DisplayError {
    /// What the user can do about it.
    pub fn remedy(&self) -> Option<&'static str> {
        match self {
            Self::Missing(_) => Some(
                "run it on a desktop, where DISPLAY or WAYLAND_DISPLAY is set; `pngine render` needs no display",
            ),
            Self::Library => Some("on Debian or Ubuntu: apt install libxkbcommon-x11-0"),
            Self::Lost | Self::Window(_) => None,
        }
    }
}

/// winit's message, without the source location at its start.
pub(super) fn cause(error: &dyn std::error::Error) -> String {
    let message = error.to_string();
    let located = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    located.map_or(&*message, |(_, cause)| cause).trim_end_matches('.').into()
}
