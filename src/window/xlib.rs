//! Notices that the X server has gone.
//!
//! When Xlib loses its connection it calls C's `exit(1)`, from whichever thread was using it, and winit offers
//! no handler in place of that. But glibc's `exit` first runs that thread's thread-local destructors, which
//! lets the host report the error with no unsafe code.

use std::cell::RefCell;
use std::sync::Arc;

use super::error::DisplayError;
use super::host::Host;

struct ExitHook(RefCell<Option<Arc<dyn Host>>>);

impl Drop for ExitHook {
    fn drop(&mut self) {
        if let Some(host) = self.0.take() {
            host.exiting(DisplayError::Lost);
        }
    }
}

thread_local! {
    static EXIT_HOOK: ExitHook = const { ExitHook(RefCell::new(None)) };
}

/// While this lives, a call of `exit` on its thread is taken for Xlib's.
pub struct ExitWatch(());

impl ExitWatch {
    pub fn new(host: &Arc<dyn Host>) -> Self {
        // Elsewhere there is no Xlib, and macOS calls `exit` when the user quits from the menu.
        if cfg!(not(any(windows, target_os = "macos"))) {
            EXIT_HOOK.with(|hook| hook.0.replace(Some(Arc::clone(host))));
        }
        Self(())
    }
}

impl Drop for ExitWatch {
    fn drop(&mut self) {
        EXIT_HOOK.with(|hook| hook.0.take());
    }
}
