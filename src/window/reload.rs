//! The thread that waits for saves, and compiles and builds while the old program plays on.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use super::host::{Host, Origin, Piece, Problem};
use super::stage::{Builder, Stage};
use super::watch::{Change, Watch};

/// If the system does not report the end of a save, the files are read once they have not changed for this long.
const DEBOUNCE: Duration = Duration::from_millis(50);
/// Files that never stop changing are read this often.
const MAX_DEBOUNCE: Duration = Duration::from_secs(1);

/// Why a stage replaces another. Each variant keeps less of the old stage than the variant before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SwapKind {
    /// A file was saved. The time, the buffers and textures, and the moved controls are kept.
    Reload,
    /// Only the moved controls are kept.
    Restart,
    /// Another file was opened. Nothing is kept.
    Open,
}

/// What the reloader has made for the player.
pub enum Built {
    /// A file was read.
    Loaded {
        name: String,
        stage: Result<Box<Stage>, Problem>,
        kind: SwapKind,
    },
    Restarted(Box<Stage>),
}

enum Request {
    Changed(notify::Event),
    Open(PathBuf),
    Restart(Piece),
    Quit,
}

/// The player's handle on the thread.
pub struct Reloader {
    requests: Sender<Request>,
    thread: JoinHandle<()>,
}

impl Reloader {
    /// Starts to watch the files of `first`. `deliver` is called on the new thread.
    pub fn start(
        host: Arc<dyn Host>,
        builder: Builder,
        first: Origin,
        deliver: impl Fn(Built) + Send + 'static,
    ) -> Self {
        let (requests, inbox) = mpsc::channel();
        let changes = requests.clone();
        let watch = Watch::new(move |event: notify::Result<_>| {
            if let Ok(event) = event {
                _ = changes.send(Request::Changed(event));
            }
        });
        let watch = watch.inspect_err(|error| cannot_watch(&*host, error)).ok();
        let deliver = Box::new(deliver);
        let worker =
            Worker { host, builder, deliver, watch, dropped: None, kind: SwapKind::Reload, unread: None };
        Self { requests, thread: thread::spawn(move || worker.run(&first, &inbox)) }
    }

    /// Plays and watches this file instead, or gives it to an input if it is footage.
    pub fn open(&self, path: PathBuf) {
        _ = self.requests.send(Request::Open(path));
    }

    /// Builds this again, without reading anything.
    pub fn restart(&self, piece: Piece) {
        _ = self.requests.send(Request::Restart(piece));
    }

    /// Waits for a build that is under way. A driver may crash if the process ends in the middle of one.
    pub fn stop(self) {
        _ = self.requests.send(Request::Quit);
        _ = self.thread.join();
    }
}

/// Changes that have not been read.
#[derive(Clone, Copy)]
struct Unread {
    /// When the first of them came.
    since: Instant,
    /// When to read them, unless more come.
    due: Instant,
}

struct Worker {
    host: Arc<dyn Host>,
    builder: Builder,
    deliver: Box<dyn Fn(Built) + Send>,
    /// `None` if the system has no watcher to spare.
    watch: Option<Watch>,
    dropped: Option<PathBuf>,
    /// How the next stage takes over. It is more than a reload while a dropped file has yet to play.
    kind: SwapKind,
    unread: Option<Unread>,
}

impl Worker {
    fn run(mut self, first: &Origin, requests: &Receiver<Request>) {
        self.follow(first);
        loop {
            let now = Instant::now();
            let wait = self.unread.map_or(Duration::MAX, |unread| unread.due.saturating_duration_since(now));
            match requests.recv_timeout(wait) {
                Ok(Request::Changed(event)) => {
                    if let Some(change) = self.watch.as_ref().and_then(|watch| watch.change(&event)) {
                        self.schedule_reload(change);
                    }
                    if self.unread.is_some_and(|unread| unread.since.elapsed() >= MAX_DEBOUNCE) {
                        self.reload();
                    }
                }
                Ok(Request::Open(path)) => {
                    if self.host.take_footage(&path) {
                        self.kind = self.kind.max(SwapKind::Restart);
                    } else {
                        self.dropped = Some(path);
                        self.kind = SwapKind::Open;
                    }
                    self.reload();
                }
                Ok(Request::Restart(piece)) => {
                    if let Ok(stage) = self.build(piece) {
                        (self.deliver)(Built::Restarted(stage));
                    }
                }
                Err(RecvTimeoutError::Timeout) => self.reload(),
                Ok(Request::Quit) | Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn reload(&mut self) {
        self.unread = None;
        let (origin, piece) = self.host.load(self.dropped.as_deref());
        self.follow(&origin);
        let stage = piece.and_then(|piece| self.build(piece));
        let kind =
            if stage.is_ok() { std::mem::replace(&mut self.kind, SwapKind::Reload) } else { self.kind };
        (self.deliver)(Built::Loaded { name: origin.name, stage, kind });
    }

    fn build(&mut self, piece: Piece) -> Result<Box<Stage>, Problem> {
        self.builder.build(piece).map(Box::new).map_err(|error| self.host.error(error))
    }

    fn follow(&mut self, origin: &Origin) {
        if let Some(Err(error)) = self.watch.as_mut().map(|watch| watch.follow(&origin.files)) {
            cannot_watch(&*self.host, &error);
        }
        // Which files matter is known only after reading them, so a save in between raised no event.
        let unwatched = origin.read_at..SystemTime::now();
        let mut saves = origin.files.iter().filter_map(|file| file.metadata().ok()?.modified().ok());
        if saves.any(|saved| unwatched.contains(&saved)) {
            self.schedule_reload(Change::UnderWay);
        }
    }

    fn schedule_reload(&mut self, change: Change) {
        let now = Instant::now();
        let due = match change {
            Change::UnderWay => now + DEBOUNCE,
            Change::Finished => now,
        };
        self.unread = Some(Unread { since: self.unread.map_or(now, |unread| unread.since), due });
    }
}

fn cannot_watch(host: &dyn Host, error: &notify::Error) {
    host.warning(&format!("cannot watch for changes, so a save may not reload: {error}"));
}
