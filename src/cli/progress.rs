//! A progress bar with the time left. It is shown only on a terminal, and only once work has proved long.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::capture::Progress;

const DELAY: Duration = Duration::from_millis(500);

/// It is wiped from the terminal when it is dropped.
pub struct Bar {
    started: Instant,
    shown: OnceCell<ProgressBar>,
}

impl Bar {
    pub fn new() -> Self {
        Self { started: Instant::now(), shown: OnceCell::new() }
    }

    /// Wipes the bar while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        match self.shown.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn update(&self, Progress { done, total }: Progress) {
        if self.started.elapsed() < DELAY {
            return;
        }
        // indicatif draws on standard error, and not at all unless that is a terminal.
        let bar = self.shown.get_or_init(|| {
            let bar = ProgressBar::new(total).with_position(done).with_finish(ProgressFinish::AndClear);
            // Otherwise the draws so far would seem to have taken no time, and the estimate would be too short.
            bar.reset_eta();
            let style = ProgressStyle::with_template("rendering [{wide_bar}] {percent:>3}%, {eta} left");
            bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "))
        });
        bar.set_position(done);
    }
}
