//! Reads and encodes frames on every core, and writes the results in order, in constant memory.

use std::io;
use std::panic::resume_unwind;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use super::CaptureError;
use super::pixels::{Layout, Pixels, UnreadFrame};

/// Bytes of frames that may be in memory at once. Very large frames get fewer threads than there are cores.
const FRAME_MEMORY: usize = 1 << 30;

/// A frame that is ready to encode.
pub struct Frame {
    /// From 0, in this recording.
    pub index: u64,
    pub pixels: Arc<Pixels>,
    previous: Receiver<Arc<Pixels>>,
    turn: Turn,
}

/// The channels by which frames take turns in [`Frame::in_order`].
struct Turn {
    /// From the previous frame.
    wait: Receiver<()>,
    /// To the next frame.
    pass: Sender<()>,
}

impl Frame {
    /// The frame before this one, once another thread has read it.
    pub fn previous(&self) -> Option<Arc<Pixels>> {
        self.previous.recv().ok()
    }

    /// Does `work` once the frame before this one has done its own. Every frame must call it equally often, and a
    /// frame's second call waits only for the second call of the one before.
    pub fn in_order<T>(&self, work: impl FnOnce() -> T) -> T {
        _ = self.turn.wait.recv();
        let result = work();
        _ = self.turn.pass.send(());
        result
    }
}

struct Job<S, R> {
    index: u64,
    source: S,
    pixels: Pixels,
    previous: Receiver<Arc<Pixels>>,
    next: Sender<Arc<Pixels>>,
    turn: Turn,
    result: Sender<R>,
}

/// Passes each of `sources` through `encode`, which has a `State` for each thread, and then to `write`.
/// It stops at the first error.
pub fn run<S: UnreadFrame, State: Default, R: Send>(
    layout: Layout,
    sources: impl Iterator<Item = Result<S, CaptureError>>,
    encode: impl Fn(&mut State, Frame) -> R + Sync,
    mut write: impl FnMut(u64, R) -> io::Result<()> + Send,
) -> Result<(), CaptureError> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let workers = cores.min(FRAME_MEMORY / 2 / layout.bytes()).max(1);
    let (jobs, queue) = mpsc::channel::<Job<S, R>>();
    let queue = Mutex::new(queue);
    let work = || {
        let mut state = State::default();
        // Jobs are taken in order, so the frame that a job waits for is already being read.
        while let Some(job) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
            let Job { index, source, mut pixels, previous, next, turn, result } = job;
            pixels.bytes.resize(layout.bytes(), 0);
            source.read(layout, &mut pixels.bytes);
            let pixels = Arc::new(pixels);
            _ = next.send(Arc::clone(&pixels));
            drop(next);
            _ = result.send(encode(&mut state, Frame { index, pixels, previous, turn }));
        }
    };
    thread::scope(|scope| {
        let (results, awaited) = mpsc::sync_channel::<Receiver<R>>(2 * workers);
        let writer = scope.spawn(move || {
            let results = awaited.into_iter().map_while(|result| result.recv().ok());
            (0..).zip(results).try_for_each(|(index, result)| write(index, result))
        });
        // A frame for each worker, the one before those, and two that are ready for whoever is free first.
        let (recycle, free) = mpsc::channel();
        for _ in 0..workers + 3 {
            _ = recycle.send(Vec::new());
        }
        // The first frame waits for no other, so these channels start closed.
        let mut previous = mpsc::channel().1;
        let mut wait = mpsc::channel().1;
        let mut outcome = Ok(());
        for (index, source) in (0..).zip(sources) {
            let source = match source {
                Ok(source) => source,
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            };
            if index < workers as u64 {
                scope.spawn(work);
            }
            let (result, awaited) = mpsc::channel();
            let (Ok(()), Ok(bytes)) = (results.send(awaited), free.recv()) else { break };
            let pixels = Pixels { bytes, recycle: recycle.clone() };
            let (next, following) = mpsc::channel();
            let previous = std::mem::replace(&mut previous, following);
            let (pass, following) = mpsc::channel();
            let turn = Turn { wait: std::mem::replace(&mut wait, following), pass };
            _ = jobs.send(Job { index, source, pixels, previous, next, turn, result });
        }
        drop((jobs, results));
        let written = writer.join().unwrap_or_else(|panic| resume_unwind(panic));
        outcome?;
        Ok(written?)
    })
}
