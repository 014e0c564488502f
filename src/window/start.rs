//! Starts the window and the player, and turns the way that they end into a result.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use winit::event_loop::EventLoop;

use super::app::App;
use super::controls::ControlValues;
use super::error::{DisplayError, Error, cause};
use super::host::{Host, Options, Origin, Piece};
use super::link::{Link, Shared, WindowMessage};
use super::player::{Command, Player, Startup};
use super::remote::Remote;
use super::watchdog::Watchdog;
use super::xlib::ExitWatch;

/// How long a closed window waits for a draw or a build that is under way.
const GRACE: Duration = Duration::from_secs(2);

/// Plays `piece` until the window is closed. Call it once, on the main thread.
pub fn play(origin: Origin, piece: Piece, options: Options, host: Arc<dyn Host>) -> Result<(), Error> {
    play_with_remote(origin, piece, options, host, drop)
}

/// As [`play`], and gives `connect` a [`Remote`] before the window opens.
pub fn play_with_remote(
    origin: Origin,
    piece: Piece,
    options: Options,
    host: Arc<dyn Host>,
    connect: impl FnOnce(Remote),
) -> Result<(), Error> {
    let _watch = ExitWatch::new(&host);
    // winit panics when a library that it loads is not installed.
    let event_loop = catch_unwind(|| EventLoop::with_user_event().build())
        .map_err(|_| DisplayError::Library)?
        .map_err(|error| DisplayError::Missing(cause(&error)))?;
    let startup = Startup { origin, piece, options, host };
    let shared = Shared::default();
    shared.lock().controls = ControlValues::default().carried_over_to(&startup.piece);
    let (commands, inbox) = mpsc::channel();
    let (player, window) = (commands.clone(), Mutex::new(event_loop.create_proxy()));
    connect(Remote::new(
        shared.clone(),
        move || _ = player.send(Command::Cued),
        move || _ = window.lock().map(|window| window.send_event(WindowMessage::Cued)),
    ));
    // The app holds the window until the player has let go of it. On macOS a window that is dropped on another
    // thread waits for the event loop, which has ended by then.
    let mut app = App::new(&startup, commands.clone(), shared.clone());

    let proxy = event_loop.create_proxy();
    let (finish, outcome) = mpsc::channel();
    let end = move |result| {
        _ = finish.send(result);
        _ = proxy.send_event(WindowMessage::Ended);
    };
    let give_up = end.clone();
    let watchdog = Watchdog::new(move |error| give_up(Ok(Err(error.into()))));
    let link = Link::new(event_loop.create_proxy(), shared);
    // The driver loads while the window opens.
    thread::spawn(move || {
        let _watch = ExitWatch::new(&startup.host);
        end(catch_unwind(AssertUnwindSafe(|| Player::new(startup, link, watchdog, commands)?.run(&inbox))));
    });

    let ran = event_loop.run_app(&mut app);
    app.stop_player();
    let outcome = outcome.recv_timeout(GRACE);
    // The loop fails only when its connection does, and its error holds only an exit code.
    ran.map_err(|_| DisplayError::Lost)?;
    match (app.failure.take(), outcome) {
        (Some(failure), _) => Err(failure.into()),
        (None, Ok(Err(panic))) => resume_unwind(panic),
        (None, Ok(Ok(result))) if app.has_ended => result,
        // The user closed the window, so what became of the last draw does not matter.
        (None, _) => Ok(()),
    }
}
