//! Undoes unfinished work on Ctrl-C, or when the process is told to end.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::exit;

/// What an interrupt would undo.
pub struct Unfinished {
    next: u64,
    undos: BTreeMap<u64, Box<dyn Fn() + Send>>,
}

/// An entry in [`Unfinished`], which is removed when this is dropped.
pub struct Undo(u64);

/// An interrupt waits while this is held, so work can be started and added as one step.
pub fn unfinished() -> MutexGuard<'static, Unfinished> {
    static HANDLERS: Once = Once::new();
    static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { next: 0, undos: BTreeMap::new() });

    // With no handlers, an interrupt still leaves the outputs themselves untouched.
    HANDLERS.call_once(|| {
        _ = on_interrupt(|| abandon(130));
        // Passing `ulimit -f` kills a process that has no handler. With one, the write fails as any may.
        #[cfg(unix)]
        drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default()));
    });
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Undoes all unfinished work, and ends the process without waiting for any thread.
pub fn abandon(code: i32) -> ! {
    // The lock is held to the end, so that nothing else can be started.
    let unfinished = unfinished();
    unfinished.undos.values().rev().for_each(|undo| undo());
    exit::at_once(code)
}

#[cfg(unix)]
fn on_interrupt(handler: fn()) -> anyhow::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // `nohup` works by ignoring SIGHUP, which a handler would undo. Only Linux tells, without `unsafe`, whether a
    // signal is ignored; elsewhere SIGHUP is left alone, and at worst a temporary file stays.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let can_handle_hangup = ignored.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 0);
    let hangup = can_handle_hangup.then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| handler()))?;
    Ok(())
}

#[cfg(not(unix))]
fn on_interrupt(handler: fn()) -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(handler)?)
}

impl Unfinished {
    /// The latest is undone first.
    pub fn add(&mut self, undo: impl Fn() + Send + 'static) -> Undo {
        self.next += 1;
        self.undos.insert(self.next, Box::new(undo));
        Undo(self.next)
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        unfinished().undos.remove(&self.0);
    }
}
