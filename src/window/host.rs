//! What the window is given by its caller, and what it asks of it.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::error::DisplayError;
use super::microphone::Microphone;
use crate::engine::{EngineError, Gpu, Shading};
use crate::footage::{self, Footage, Pace};
use crate::limits;
use crate::program::{Moved, Program, Size};

/// How to play. Start from the default, and set the fields that should differ.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The time of the first draw, in seconds.
    pub start: f64,
    /// Draws a second, in place of each piece's [own rate](Program::fps) or that of its footage.
    pub fps: Option<f64>,
    /// Closes the window after this many draws.
    pub frames: Option<u64>,
    /// Whether the window starts by filling the screen.
    pub fullscreen: bool,
    /// Whether the window has exactly the first piece's size in physical pixels. If not, it grows with the
    /// screen's density.
    pub has_exact_size: bool,
    /// Whether to open no sound device.
    pub is_muted: bool,
    /// Replaces [`Gpu::timeout`].
    pub timeout: Option<Duration>,
    /// The most bytes of buffers and textures.
    pub memory_budget: u64,
    /// How passes that cover their target are run.
    pub shading: Shading,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            start: 0.0,
            fps: None,
            frames: None,
            fullscreen: false,
            has_exact_size: false,
            is_muted: false,
            timeout: None,
            memory_budget: limits::GPU_MEMORY,
            shading: Shading::default(),
        }
    }
}

impl Options {
    /// The rate at which `piece` is played.
    pub(super) fn fps_of(&self, piece: &Piece) -> f64 {
        let of_footage = footage::leading(&piece.footage).and_then(Footage::pace).map(Pace::rate);
        let of_footage = of_footage.map(|rate| rate.clamp(*limits::FPS.start(), *limits::FPS.end()));
        self.fps.or(of_footage).unwrap_or(piece.program.fps())
    }
}

/// A program that is ready to be built.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Piece {
    /// The program.
    pub program: Program,
    /// A canvas size at which it is known to run. The first piece's is the window's.
    pub size: Size,
    /// The title that its author gave it.
    pub title: Option<String>,
    /// The document that its controls can be saved into.
    pub document: Option<PathBuf>,
    /// The footage for each named input. A video loops, and the first one is heard.
    pub footage: Vec<(String, Footage)>,
    /// What its shaders read in place of its first `audio`. Neither is then played aloud.
    pub microphone: Option<Microphone>,
}

impl Piece {
    /// `program` at that size, with no title, no document, no footage and no microphone.
    pub fn new(program: Program, size: Size) -> Self {
        Self { program, size, title: None, document: None, footage: Vec::new(), microphone: None }
    }
}

/// Where a piece came from, or failed to.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The name of its file.
    pub name: String,
    /// Each file that was asked for, whether or not it exists.
    pub files: Vec<PathBuf>,
    /// When reading began. A file saved since then is read again.
    pub read_at: SystemTime,
}

/// An error, as the window shows it over the last good picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Such as `art.sjon:12:5`.
    pub place: Option<String>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

/// Access to files and to the terminal, which the caller of [`play`](super::play) provides.
pub trait Host: Send + Sync {
    /// Reads the file that was dropped on the window or, with none, the first input again. If that fails, the
    /// host reports all the errors itself, and returns the first.
    fn load(&self, dropped: Option<&Path>) -> (Origin, Result<Piece, Problem>);

    /// Offers a file that was dropped on the window as footage for the piece that is playing. If the host takes it,
    /// the next [`load`](Self::load) uses it. Otherwise the file is loaded as a piece.
    fn take_footage(&self, _dropped: &Path) -> bool {
        false
    }

    /// Saves `canvas`, which holds the draw with that number, as a picture named after `name`.
    fn screenshot(&self, name: &str, gpu: &Gpu, canvas: &wgpu::Texture, draw: u64)
    -> Result<(), EngineError>;

    /// Writes the numbers of `moved` into `document`, or says why it cannot.
    fn save_controls(&self, document: &Path, moved: &[Moved]) -> Result<(), String>;

    /// Reports a program that could not be built or drawn, and returns the error for the window to show.
    fn error(&self, error: EngineError) -> Problem;

    /// Reports something that the player has worked around.
    fn warning(&self, message: &str);

    /// Called when a system library is ending the process, so that [`play`](super::play) cannot return.
    /// It is the last chance to report `error` and to choose the exit code.
    fn exiting(&self, error: DisplayError);
}
