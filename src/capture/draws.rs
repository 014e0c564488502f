//! The thread that talks to the device: it keeps a few draws in flight, and hands over those that are kept.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::CaptureError;
use super::clip::Schedule;
use super::postprocess::{FrameSettings, PostProcessor};
use super::readback::{Mapped, Readback};
use crate::engine::{Checkpoint, Engine, EngineError, Gpu, scoped};
use crate::footage::Feeds;

/// How often a waiting thread checks for cancellation or a time-out.
pub const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// Draws that a GPU is given before the first of them is waited for.
const MAX_PENDING: usize = 4;
/// Frames that may be on their way from the GPU at once.
const MAX_READBACKS: u64 = 8;
/// Large frames get fewer readbacks, to stay within this many bytes, but always at least two.
const READBACK_BYTES: u64 = 256 << 20;

/// What the drawing thread and its watcher tell each other.
#[derive(Default)]
pub struct Status {
    /// One more than the number of the oldest unfinished draw, or 0 if there is none.
    oldest: AtomicU64,
    /// Draws that have finished.
    pub finished: AtomicU64,
    /// No more frames are wanted.
    pub is_cancelled: AtomicBool,
}

impl Status {
    /// The draw that the device is working on.
    pub fn oldest(&self) -> Option<u64> {
        self.oldest.load(Relaxed).checked_sub(1)
    }

    fn set_oldest(&self, draw: Option<u64>) {
        self.oldest.store(draw.map_or(0, |draw| draw + 1), Relaxed);
    }
}

/// Why a draw is made.
enum Purpose<'a> {
    /// It only advances the program's state. Its picture is not used.
    Advance,
    /// It is one sample of a frame's motion blur. The state is then restored from the checkpoint.
    Moment(&'a Checkpoint),
    /// It completes a frame.
    Frame(Readback),
}

/// A draw that has been submitted, and not yet waited for.
struct PendingDraw {
    draw: u64,
    submission: Option<wgpu::SubmissionIndex>,
    readback: Option<Readback>,
}

pub struct Draws {
    gpu: Gpu,
    engine: Engine,
    feeds: Feeds,
    post_processor: PostProcessor,
    settings: FrameSettings,
    status: Arc<Status>,
    frames: Sender<Mapped>,
    pending: VecDeque<PendingDraw>,
    max_pending: usize,
    /// How many more readbacks may be made. After those, a slow reader holds up the drawing.
    readbacks_left: u64,
    recycle: Sender<Readback>,
    recycled: Receiver<Readback>,
}

impl Draws {
    /// `max_readbacks` is how many fit in the budget of GPU memory.
    pub fn new(
        gpu: &Gpu,
        (engine, feeds): (Engine, Feeds),
        settings: FrameSettings,
        max_readbacks: u64,
        status: Arc<Status>,
        frames: Sender<Mapped>,
    ) -> Result<Self, EngineError> {
        let canvas = engine.create_canvas()?;
        let post_processor = scoped(&gpu.device, || PostProcessor::new(&gpu.device, canvas, settings));
        // A software adapter gains nothing from a queue, and one that blocks in a submit would hide which
        // of the draws before it never ended.
        let is_software = gpu.is_software();
        let wanted_readbacks =
            if is_software { 2 } else { (READBACK_BYTES / settings.bytes()).clamp(2, MAX_READBACKS) };
        let (recycle, recycled) = mpsc::channel();
        Ok(Self {
            gpu: gpu.clone(),
            engine,
            feeds,
            post_processor: post_processor.map_err(|_| EngineError::OutOfMemory)?,
            settings,
            status,
            frames,
            pending: VecDeque::new(),
            max_pending: if is_software { 1 } else { MAX_PENDING },
            readbacks_left: wanted_readbacks.min(max_readbacks),
            recycle,
            recycled,
        })
    }

    /// The texture that holds each frame in turn.
    pub fn picture(&self) -> wgpu::Texture {
        self.post_processor.picture().texture().clone()
    }

    /// Makes the draws of `schedule`. Unless it times out, it leaves the device idle.
    pub fn run(mut self, schedule: &Schedule) -> Result<(), CaptureError> {
        let submitted = self.submit_all(schedule);
        // A draw that is refused may follow one that never ends, and dropping the device would wait for that.
        while !self.pending.is_empty() {
            self.finish_oldest()?;
        }
        submitted
    }

    fn submit_all(&mut self, schedule: &Schedule) -> Result<(), CaptureError> {
        let mut checkpoint = None;
        for kept in schedule.frames.clone().map(|frame| frame * schedule.every) {
            while self.engine.next_draw() <= kept {
                self.engine.skip_to(kept);
                if !self.feed(schedule.pace.time_of(self.engine.next_draw()))? {
                    return Ok(());
                }
                if self.engine.next_draw() < kept {
                    self.submit(schedule, 0.0, Purpose::Advance)?;
                    continue;
                }
                if self.settings.moments > 1 {
                    let saved = self.engine.checkpoint(checkpoint.take())?;
                    self.submit_later_moments(schedule, checkpoint.insert(saved))?;
                }
                self.wait_for_slot()?;
                let Some(readback) = self.readback()? else { return Ok(()) };
                self.submit(schedule, 0.0, Purpose::Frame(readback))?;
            }
        }
        Ok(())
    }

    /// Gives the inputs their frames for that time. Returns false if the frames are no longer wanted.
    fn feed(&mut self, time: f64) -> Result<bool, CaptureError> {
        while !self.status.is_cancelled.load(Relaxed) {
            if self.feeds.advance(time, self.patience())? {
                self.feeds.bind(&mut self.engine)?;
                return Ok(true);
            }
            self.finish_oldest()?;
        }
        Ok(false)
    }

    /// How long to wait for another thread. The pending draws must be finished before any wait, or the watcher would
    /// take a slow decoder or a slow reader for an endless draw.
    fn patience(&self) -> Duration {
        if self.pending.is_empty() { POLL_INTERVAL } else { Duration::ZERO }
    }

    /// Draws each moment of a blurred frame but the first, and undoes it. The first moment then follows as an
    /// ordinary draw, so a simulation runs exactly as it does with no blur.
    fn submit_later_moments(
        &mut self,
        schedule: &Schedule,
        checkpoint: &Checkpoint,
    ) -> Result<(), EngineError> {
        let draw = self.engine.next_draw();
        let half_frame = schedule.span(draw..draw + schedule.every) / 2.0;
        for moment in 1..self.settings.moments {
            let delay = half_frame * f64::from(moment) / f64::from(self.settings.moments);
            self.submit(schedule, delay, Purpose::Moment(checkpoint))?;
            self.engine.rewind(checkpoint);
        }
        Ok(())
    }

    fn wait_for_slot(&mut self) -> Result<(), EngineError> {
        if self.pending.len() == self.max_pending { self.finish_oldest() } else { Ok(()) }
    }

    /// Makes the next draw, `delay` seconds after its own time.
    fn submit(&mut self, schedule: &Schedule, delay: f64, purpose: Purpose<'_>) -> Result<(), EngineError> {
        self.wait_for_slot()?;
        let draw = self.engine.next_draw();
        if self.pending.is_empty() {
            self.status.set_oldest(Some(draw));
        }
        // The queue runs in order, so the next draw can have the same canvas.
        let canvas = self.post_processor.canvas.clone();
        let drawn =
            self.engine.draw_then(&canvas, &schedule.inputs(draw, delay), |commands| match &purpose {
                Purpose::Advance => {}
                Purpose::Moment(checkpoint) => {
                    self.post_processor.add_moment(commands.encoder());
                    checkpoint.restore(commands.encoder());
                }
                Purpose::Frame(readback) => {
                    self.post_processor.finish_frame(commands.encoder());
                    readback.copy(commands.encoder());
                }
            });
        let readback = match purpose {
            Purpose::Frame(readback) if drawn.is_ok() => Some(readback),
            _ => None,
        };
        // Even a draw that failed may have submitted a part of its work; `None` waits for all there is.
        self.pending.push_back(PendingDraw { draw, submission: drawn.clone().unwrap_or(None), readback });
        drawn.map(drop)
    }

    /// Waits for the oldest draw, and hands over its frame if it is kept.
    fn finish_oldest(&mut self) -> Result<(), EngineError> {
        let Some(PendingDraw { draw, submission, readback }) = self.pending.pop_front() else {
            return Ok(());
        };
        self.gpu.wait(submission, draw).inspect_err(|_| self.pending.clear())?;
        self.status.set_oldest(self.pending.front().map(|flight| flight.draw));
        self.status.finished.fetch_add(1, Relaxed);
        if let Some(readback) = readback {
            _ = self.frames.send(readback.into_mapped(self.recycle.clone())?);
        }
        Ok(())
    }

    /// A free readback, or `None` if the frames are no longer wanted.
    fn readback(&mut self) -> Result<Option<Readback>, EngineError> {
        if !self.settings.reads_back {
            return Ok(Some(Readback::default()));
        }
        if self.readbacks_left > 0 {
            self.readbacks_left -= 1;
            return Ok(Some(Readback::new(
                &self.gpu.device,
                self.post_processor.planes.iter().map(|plane| plane.texture()),
            )));
        }
        while !self.status.is_cancelled.load(Relaxed) {
            match self.recycled.recv_timeout(self.patience()) {
                Ok(readback) => return Ok(Some(readback.unmap())),
                Err(_) => self.finish_oldest()?,
            }
        }
        Ok(None)
    }
}
