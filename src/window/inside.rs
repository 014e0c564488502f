//! Looking inside the piece that is playing: what the panel asks for, and what the player reports back.

use std::time::{Duration, Instant};

use super::link::{Link, WindowMessage};
use super::stage::{Stage, is_fatal};
use crate::engine::EngineError;
use crate::engine::inside::Request;

/// The least time from one report to the next, unless the request changes. Faster figures could not be read.
const REPORT_INTERVAL: Duration = Duration::from_millis(250);

/// The player's side of the panel's list of passes.
#[derive(Default)]
pub struct Reporter {
    /// When the last report was made, and after how many draws. It is `None` if the request has changed since.
    reported: Option<(Instant, u64)>,
}

impl Reporter {
    /// Gives the stage the panel's request, and returns whether that is a new one.
    pub fn pass_on_request(&mut self, stage: &mut Stage, link: &Link) -> Result<bool, EngineError> {
        let mut request = link.shared.lock().request.clone();
        if request == stage.request {
            return Ok(false);
        }
        if stage.look_inside(request.clone()).is_err() {
            // A save has taken away the pass that was shown.
            let forget = |request: &mut Request| request.shown = None;
            link.shared.lock().request.iter_mut().chain(&mut request).for_each(forget);
            stage.look_inside(request)?;
        }
        self.reported = None;
        Ok(true)
    }

    /// Tells the panel what the last of so many `draws` has found, if that is news.
    pub fn report(
        &mut self,
        stage: &Stage,
        link: &Link,
        draws: u64,
        is_still: bool,
    ) -> Result<(), EngineError> {
        let is_stale =
            |(at, then): (Instant, u64)| then != draws && (is_still || at.elapsed() >= REPORT_INTERVAL);
        if stage.request.is_none() || !self.reported.is_none_or(is_stale) {
            return Ok(());
        }
        self.reported = Some((Instant::now(), draws));
        match stage.findings() {
            Ok(findings) => link.shared.lock().findings = findings,
            Err(error) if is_fatal(&error) => return Err(error),
            // The draw has failed, and the window says so already.
            Err(_) => {}
        }
        link.send(WindowMessage::Measured);
        Ok(())
    }
}
