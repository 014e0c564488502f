//! The thread that talks to the device: it keeps a few draws in flight, and hands over those that are kept.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::clip::Schedule;
use super::film::{Exposure, Film};
use super::readback::{Mapped, Readback};
use crate::engine::{Checkpoint, Engine, EngineError, Gpu, scoped};

/// How often a waiting thread looks up.
pub const TICK: Duration = Duration::from_millis(25);
/// Draws that a GPU is given before the first of them is waited for.
const IN_FLIGHT: usize = 4;
/// The most frames that are on their way from the GPU at once, and the memory that more than two may take.
const READBACKS: (u64, u64) = (8, 256 << 20);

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

/// What becomes of a draw's picture.
enum Use<'a> {
    Nothing,
    /// It is one of a frame's blurred moments, and is then taken back.
    Moment(&'a Checkpoint),
    /// It completes a frame.
    Frame(Readback),
}

struct Flight {
    draw: u64,
    submission: Option<wgpu::SubmissionIndex>,
    readback: Option<Readback>,
}

pub struct Draws {
    gpu: Gpu,
    engine: Engine,
    film: Film,
    moments: u32,
    status: Arc<Status>,
    frames: Sender<Mapped>,
    flights: VecDeque<Flight>,
    most_flights: usize,
    /// How many more readbacks may be made. After those, a slow reader holds up the drawing.
    unmade: u64,
    home: Sender<Readback>,
    returned: Receiver<Readback>,
}

impl Draws {
    /// The budget of GPU memory has `room` for that many readbacks.
    pub fn new(
        gpu: &Gpu,
        engine: Engine,
        exposure: Exposure,
        room: u64,
        status: Arc<Status>,
        frames: Sender<Mapped>,
    ) -> Result<Self, EngineError> {
        let canvas = engine.create_canvas()?;
        let film = scoped(&gpu.device, || Film::new(&gpu.device, canvas, exposure));
        let frame_bytes = u64::from(exposure.size.width) * u64::from(exposure.size.height) * 4;
        // A software adapter gains nothing from a queue, and one that blocks in a submit would hide which
        // of the draws before it never ended.
        let is_software = gpu.is_software();
        let (home, returned) = mpsc::channel();
        Ok(Self {
            gpu: gpu.clone(),
            engine,
            film: film.map_err(|_| EngineError::OutOfMemory)?,
            moments: exposure.moments,
            status,
            frames,
            flights: VecDeque::new(),
            most_flights: if is_software { 1 } else { IN_FLIGHT },
            unmade: room.min(if is_software { 2 } else { (READBACKS.1 / frame_bytes).clamp(2, READBACKS.0) }),
            home,
            returned,
        })
    }

    /// Makes the draws of `schedule`. Unless it times out, it leaves the device idle.
    pub fn run(mut self, schedule: &Schedule) -> Result<(), EngineError> {
        let submitted = self.submit_all(schedule);
        // A draw that is refused may follow one that never ends, and dropping the device would wait for that.
        while !self.flights.is_empty() {
            self.land()?;
        }
        submitted
    }

    fn submit_all(&mut self, schedule: &Schedule) -> Result<(), EngineError> {
        let mut checkpoint = None;
        for kept in schedule.frames.clone().map(|frame| frame * schedule.every) {
            while self.engine.next_draw() <= kept {
                if self.status.is_cancelled.load(Relaxed) {
                    return Ok(());
                }
                self.engine.skip_to(kept);
                if self.engine.next_draw() < kept {
                    self.submit(schedule, 0.0, Use::Nothing)?;
                    continue;
                }
                if self.moments > 1 {
                    let saved = self.engine.checkpoint(checkpoint.take())?;
                    self.submit_later_moments(schedule, checkpoint.insert(saved))?;
                }
                self.make_room()?;
                let Some(readback) = self.readback()? else { return Ok(()) };
                self.submit(schedule, 0.0, Use::Frame(readback))?;
            }
        }
        Ok(())
    }

    /// Draws each moment of a blurred frame but the first, and takes it back. The first moment then follows as an
    /// ordinary draw, so a simulation runs exactly as it does with no blur.
    fn submit_later_moments(
        &mut self,
        schedule: &Schedule,
        checkpoint: &Checkpoint,
    ) -> Result<(), EngineError> {
        let half_frame = schedule.every as f64 / schedule.fps / 2.0;
        for moment in 1..self.moments {
            let delay = half_frame * f64::from(moment) / f64::from(self.moments);
            self.submit(schedule, delay, Use::Moment(checkpoint))?;
            self.engine.rewind(checkpoint);
        }
        Ok(())
    }

    fn make_room(&mut self) -> Result<(), EngineError> {
        if self.flights.len() == self.most_flights { self.land() } else { Ok(()) }
    }

    /// Makes the next draw, `delay` seconds after its own time.
    fn submit(&mut self, schedule: &Schedule, delay: f64, purpose: Use<'_>) -> Result<(), EngineError> {
        self.make_room()?;
        let draw = self.engine.next_draw();
        if self.flights.is_empty() {
            self.status.set_oldest(Some(draw));
        }
        // The queue runs in order, so the next draw can have the same canvas.
        let canvas = self.film.canvas.clone();
        let drawn = self.engine.draw_then(&canvas, &schedule.inputs(draw, delay), |pending| match &purpose {
            Use::Nothing => {}
            Use::Moment(checkpoint) => {
                self.film.expose(pending.encoder());
                checkpoint.restore(pending.encoder());
            }
            Use::Frame(readback) => {
                self.film.develop(pending.encoder());
                readback.copy(pending.encoder());
            }
        });
        let readback = match purpose {
            Use::Frame(readback) if drawn.is_ok() => Some(readback),
            _ => None,
        };
        // Even a draw that failed may have submitted a part of its work; `None` waits for all there is.
        self.flights.push_back(Flight { draw, submission: drawn.clone().unwrap_or(None), readback });
        drawn.map(drop)
    }

    /// Waits for the oldest draw, and hands over its frame if it is kept.
    fn land(&mut self) -> Result<(), EngineError> {
        let Some(Flight { draw, submission, readback }) = self.flights.pop_front() else { return Ok(()) };
        self.gpu.wait(submission, draw).inspect_err(|_| self.flights.clear())?;
        self.status.set_oldest(self.flights.front().map(|flight| flight.draw));
        self.status.finished.fetch_add(1, Relaxed);
        if let Some(readback) = readback {
            _ = self.frames.send(readback.open(self.home.clone())?);
        }
        Ok(())
    }

    /// A free readback, or `None` if the frames are no longer wanted.
    fn readback(&mut self) -> Result<Option<Readback>, EngineError> {
        if self.unmade > 0 {
            self.unmade -= 1;
            return Ok(Some(Readback::new(
                &self.gpu.device,
                self.film.planes.iter().map(|plane| plane.texture()),
            )));
        }
        while !self.status.is_cancelled.load(Relaxed) {
            // Only an idle device may be left unwatched, or a slow reader would look like an endless draw.
            let patience = if self.flights.is_empty() { TICK } else { Default::default() };
            match self.returned.recv_timeout(patience) {
                Ok(readback) => return Ok(Some(readback.close())),
                Err(_) => self.land()?,
            }
        }
        Ok(None)
    }
}
