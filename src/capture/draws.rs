//! The thread that talks to the device: it keeps a few draws in flight, and hands over those that are kept.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, Receiver, Sender};

use super::clip::Schedule;
use super::readback::{Mapped, Readback};
use crate::engine::{Engine, EngineError, Gpu, Inputs};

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

struct Flight {
    draw: u64,
    submission: Option<wgpu::SubmissionIndex>,
    readback: Option<Readback>,
}

pub struct Draws {
    gpu: Gpu,
    engine: Engine,
    canvas: wgpu::TextureView,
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
    pub fn new(
        gpu: &Gpu,
        engine: Engine,
        status: Arc<Status>,
        frames: Sender<Mapped>,
    ) -> Result<Self, EngineError> {
        let canvas = engine.create_canvas()?;
        let frame_bytes = u64::from(canvas.texture().width()) * u64::from(canvas.texture().height()) * 4;
        // A software adapter gains nothing from a queue, and one that blocks in a submit would hide which
        // of the draws before it never ended.
        let is_software = gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let (home, returned) = mpsc::channel();
        Ok(Self {
            gpu: gpu.clone(),
            engine,
            canvas,
            status,
            frames,
            flights: VecDeque::new(),
            most_flights: if is_software { 1 } else { IN_FLIGHT },
            unmade: if is_software { 2 } else { (READBACKS.1 / frame_bytes).clamp(2, READBACKS.0) },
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
        for kept in schedule.frames.clone().map(|frame| frame * schedule.every) {
            while self.engine.next_draw() <= kept {
                if self.status.is_cancelled.load(Relaxed) {
                    return Ok(());
                }
                if self.flights.len() == self.most_flights {
                    self.land()?;
                }
                self.engine.skip_to(kept);
                let draw = self.engine.next_draw();
                let readback = if draw == kept { self.readback()? } else { None };
                self.submit(draw, schedule.fps, readback)?;
            }
        }
        Ok(())
    }

    fn submit(&mut self, draw: u64, fps: f64, readback: Option<Readback>) -> Result<(), EngineError> {
        if self.flights.is_empty() {
            self.status.set_oldest(Some(draw));
        }
        let drawn =
            self.engine.draw(&self.canvas, &Inputs { delta: 1.0 / fps, ..Inputs::at(draw as f64 / fps) });
        // Even a draw that failed may have submitted a part of its work; `None` waits for all there is.
        let mut flight = Flight { draw, submission: drawn.clone().unwrap_or(None), readback: None };
        if let (Ok(_), Some(readback)) = (&drawn, readback) {
            // The queue runs in order, so the next draw can have the same canvas.
            let copy = readback.copy(&self.gpu.device, self.canvas.texture());
            flight = Flight { draw, submission: self.gpu.queue.submit([copy]), readback: Some(readback) };
        }
        self.flights.push_back(flight);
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
            return Ok(Some(Readback::new(&self.gpu.device, self.canvas.texture())));
        }
        while !self.status.is_cancelled.load(Relaxed) {
            // Only an idle device may be left unwatched, or a slow reader would look like an endless draw.
            let patience = if self.flights.is_empty() { super::renderer::TICK } else { Default::default() };
            match self.returned.recv_timeout(patience) {
                Ok(readback) => return Ok(Some(readback.close())),
                Err(_) => self.land()?,
            }
        }
        Ok(None)
    }
}
