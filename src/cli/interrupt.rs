//! Undoes unfinished work on Ctrl-C, or when the process is told to end.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::exit;

/// What an interrupt would undo.
pub struct Unfinished {
    next: u64,
    undos: BTreeMap<u64, Box<dyn Fn() + Send>>,
}

/// A place in [`Unfinished`], which is given up when this is dropped.
pub struct Undo(u64);

/// An interrupt waits while this is held, so work can be started and added as one step.
pub fn unfinished() -> MutexGuard<'static, Unfinished> {
    static HANDLERS: Once = Once::new();
    static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { next: 0, undos: BTreeMap::new() });

    // With no handlers, an interrupt still leaves the outputs themselves untouched.
    HANDLERS.call_once(|| {
        _ = ctrlc::set_handler(|| {
            // The lock is held to the end, so that nothing else can be started.
            let unfinished = unfinished();
            unfinished.undos.values().rev().for_each(|undo| undo());
            exit::at_once(130);
        });
        // Passing `ulimit -f` kills a process that has no handler. With one, the write fails as any may.
        #[cfg(unix)]
        drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default()));
    });
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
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
