//! Notices a draw that never returns.
//!
//! Waiting for the GPU has a time-out of its own. But a frame that writes between its passes submits more
//! than once, and a driver may block in a submit that is queued behind a shader which never ends.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::engine::EngineError;

/// Lets the wait's own time-out come first.
const SLACK: Duration = Duration::from_secs(1);

/// Its thread is sent the number and the time limit of each draw as it starts, and `None` as it ends.
pub struct Watchdog(Sender<Option<(u64, Duration)>>);

impl Watchdog {
    /// `give_up` is called on another thread, once a draw is overdue.
    pub fn new(give_up: impl FnOnce(EngineError) + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel::<Option<(u64, Duration)>>();
        std::thread::spawn(move || {
            for (draw, limit) in receiver.iter().flatten() {
                if receiver.recv_timeout(limit + SLACK) == Err(RecvTimeoutError::Timeout) {
                    return give_up(EngineError::Timeout { draw, limit });
                }
            }
        });
        Self(sender)
    }

    pub fn watch<T>(&self, draw: u64, limit: Duration, work: impl FnOnce() -> T) -> T {
        _ = self.0.send(Some((draw, limit)));
        let result = work();
        _ = self.0.send(None);
        result
    }
}
