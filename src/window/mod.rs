//! Plays a program in a window, and reloads it when its files are saved.
//!
//! Three threads share the work, so that none waits on another's slow job:
//!
//! | Thread | Module | Job |
//! |---|---|---|
//! | The caller's | `app` | Handles the window's events, and lays out the `overlay` |
//! | The player's | `player` | Keeps the clock, draws, and shows the picture |
//! | The reloader's | `reload` | Watches files, compiles them, and builds pipelines |
//!
//! Each imports only those below it in the table. The player answers the window through a `link`, and the
//! reloader answers the player through a function that it is given. A program with sound also gets the threads of a
//! `speaker`, and a `microphone` has its own. The caller's other threads set uniforms through a `remote`.

mod app;
mod clock;
mod controls;
#[cfg(any(windows, target_os = "macos"))]
mod cpal_errors;
mod cues;
mod error;
mod host;
mod inside;
mod key_codes;
mod keys;
mod link;
mod microphone;
mod overlay;
mod player;
mod playhead;
mod pointer;
#[cfg(not(any(windows, target_os = "macos")))]
mod pulse;
mod reload;
mod remote;
mod screen;
mod speaker;
mod stage;
mod start;
mod title;
mod watch;
mod watchdog;
mod wayland;
mod xlib;

pub use self::error::{DisplayError, Error};
pub use self::host::{Host, Options, Origin, Piece, Problem};
pub use self::keys::KEYS;
pub use self::microphone::{Microphone, NoMicrophone};
pub use self::remote::Remote;
pub use self::start::{play, play_with_remote};
pub use crate::program::Moved;
