//! Plays a program in a window, and reloads it when its files are saved.
//!
//! Three threads share the work, so that none waits on another's slow job: the caller's handles the window
//! (`app`), one draws (`player`), and one watches, compiles and builds (`reload`).

mod app;
mod clock;
mod keys;
mod player;
mod pointer;
mod reload;
mod screen;
mod stage;
mod title;
mod watch;
mod watchdog;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use self::app::play;
pub use self::keys::KEYS;
use crate::engine::{EngineError, Gpu};
use crate::program::{Program, Size};

/// How to play.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The time of the first draw, in seconds.
    pub start: f64,
    /// Draws a second.
    pub fps: f64,
    /// Closes the window after this many draws.
    pub frames: Option<u64>,
    /// Whether the window starts by filling the screen.
    pub fullscreen: bool,
    /// Replaces [`Gpu::timeout`].
    pub timeout: Option<Duration>,
    /// The most bytes of buffers and textures.
    pub memory_budget: u64,
}

/// A program that is ready to be built.
#[derive(Clone, Debug)]
pub struct Piece {
    /// The program.
    pub program: Program,
    /// A canvas size at which it is known to run. The first piece's is the window's.
    pub size: Size,
}

/// Where a piece came from, or failed to.
#[derive(Clone, Debug)]
pub struct Origin {
    /// What the title calls it.
    pub name: String,
    /// Each file that was asked for, whether or not it exists.
    pub files: Vec<PathBuf>,
    /// When reading began. A file saved since then is read again.
    pub read_at: SystemTime,
}

/// The files and the terminal, which the window leaves to its caller.
pub trait Host: Send + Sync {
    /// Reads the file that was dropped on the window or, with none, the first input again. If that gives no
    /// piece, the host has said why.
    fn load(&self, dropped: Option<&Path>) -> (Origin, Option<Piece>);

    /// Saves `canvas`, which holds the draw with that number, as a picture named after `name`.
    fn screenshot(&self, name: &str, gpu: &Gpu, canvas: &wgpu::Texture, draw: u64)
    -> Result<(), EngineError>;

    /// Tells of a program that could not be built or drawn. The window stays open.
    fn error(&self, error: EngineError);

    /// Tells of something that the player has worked around.
    fn warning(&self, message: &str);
}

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
            Self::Window(_) => None,
        }
    }
}
