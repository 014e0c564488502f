//! Receives frames from the drawing thread, and acts as its watchdog.
//!
//! A time-out on waiting for the device is not enough. Lavapipe blocks in a submit until the one before it
//! has run, with wgpu's locks held, so behind an endless shader any call at all may never return. So this
//! thread makes no call to wgpu, and abandons the drawing thread if that is stuck.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::clip::Schedule;
use super::draws::{Draws, POLL_INTERVAL, Status};
use super::postprocess::FrameSettings;
use super::readback::Mapped;
use super::{CaptureError, Progress};
use crate::engine::{Engine, EngineError, Gpu};
use crate::footage::Feeds;

pub struct Renderer<'a> {
    /// `None` once it has ended or been abandoned. It owns a handle to the device, so that while it is stuck
    /// nobody else runs the device's destructor.
    thread: Option<JoinHandle<Result<(), CaptureError>>>,
    status: Arc<Status>,
    frames: Receiver<Mapped>,
    picture: wgpu::Texture,
    timeout: Duration,
    total: u64,
    on_progress: &'a dyn Fn(Progress),
}

impl<'a> Renderer<'a> {
    pub fn start(
        gpu: &Gpu,
        (engine, feeds): (Engine, Feeds),
        settings: FrameSettings,
        max_readbacks: u64,
        schedule: Schedule,
        on_progress: &'a dyn Fn(Progress),
    ) -> Result<Self, EngineError> {
        let Schedule { frames: kept, every, .. } = &schedule;
        let frames = kept.end - kept.start;
        let steps = if engine.is_stateful() { (kept.end - 1) * every + 1 } else { frames };
        let total = steps + frames * u64::from(settings.moments - 1);
        let status = Arc::<Status>::default();
        let (sender, frames) = mpsc::channel();
        let draws = Draws::new(gpu, (engine, feeds), settings, max_readbacks, Arc::clone(&status), sender)?;
        let picture = draws.picture();
        let thread = Some(thread::spawn(move || draws.run(&schedule)));
        Ok(Self { thread, status, frames, picture, timeout: gpu.timeout, total, on_progress })
    }

    /// The next frame. It is an error if there is none.
    pub fn next_frame(mut self) -> Result<Mapped, CaptureError> {
        self.next().unwrap_or_else(|| Err(EngineError::DeviceLost("it gave no picture".into()).into()))
    }

    /// Waits for all the draws, and returns the texture that holds the last frame.
    pub fn last_picture(mut self) -> Result<wgpu::Texture, CaptureError> {
        self.try_for_each(|frame| frame.map(drop))?;
        Ok(self.picture.clone())
    }
}

impl Iterator for Renderer<'_> {
    type Item = Result<Mapped, CaptureError>;

    fn next(&mut self) -> Option<Self::Item> {
        // Polls are counted, rather than a clock read, so that a process that was suspended does not time out.
        let mut waited = Duration::ZERO;
        let mut watched = (None, 0);
        while self.thread.is_some() {
            let done = self.status.finished.load(Relaxed).min(self.total);
            (self.on_progress)(Progress { done, total: self.total });
            match self.frames.recv_timeout(POLL_INTERVAL) {
                Ok(frame) => return Some(Ok(frame)),
                Err(RecvTimeoutError::Disconnected) => {
                    let result = self.thread.take()?.join().unwrap_or_else(|panic| resume_unwind(panic));
                    return result.err().map(Err);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            // The moments of one frame share a draw's number, so the count of finished draws is watched too.
            let (oldest, finished) = (self.status.oldest(), self.status.finished.load(Relaxed));
            waited = if (oldest, finished) == watched { waited + POLL_INTERVAL } else { Duration::ZERO };
            watched = (oldest, finished);
            if let Some(draw) = oldest
                && waited >= self.timeout
            {
                self.status.is_cancelled.store(true, Relaxed);
                self.thread = None;
                return Some(Err(EngineError::Timeout { draw, limit: self.timeout }.into()));
            }
        }
        None
    }
}

/// Lets the draws in flight finish, with the same time-out.
impl Drop for Renderer<'_> {
    fn drop(&mut self) {
        self.status.is_cancelled.store(true, Relaxed);
        self.for_each(drop);
    }
}
