//! The thread that waits for saves, and compiles and builds while the old program plays on.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use super::player::{Command, receive};
use super::stage::{Builder, Stage};
use super::watch::Watch;
use super::{Host, Origin, Piece};

/// A save is over when its files have been still for this long.
const QUIET: Duration = Duration::from_millis(50);
/// Files that are never still are read this often.
const PATIENCE: Duration = Duration::from_secs(1);

pub enum Request {
    Changed(notify::Event),
    /// Play and watch this file instead.
    Open(PathBuf),
    /// Build this again, without reading anything.
    Restart(Piece),
    Quit,
}

pub struct Reloader {
    host: Arc<dyn Host>,
    builder: Builder,
    player: Sender<Command>,
    /// `None` if the system has no watcher to spare.
    watch: Option<Watch>,
    dropped: Option<PathBuf>,
    /// Whether the dropped file has yet to play. Its time starts anew when it does.
    is_new: bool,
    /// When the first and the latest change came, of those that have not been read.
    changes: Option<(Instant, Instant)>,
}

impl Reloader {
    /// Changes on disk are sent to `requests`, whose other end is for [`Self::run`].
    pub fn new(
        host: Arc<dyn Host>,
        builder: Builder,
        player: Sender<Command>,
        requests: Sender<Request>,
    ) -> Self {
        let watch = Watch::new(move |event: notify::Result<_>| {
            _ = event.map(|event| requests.send(Request::Changed(event)));
        });
        let watch = watch.inspect_err(|error| cannot_watch(&*host, error)).ok();
        Self { host, builder, player, watch, dropped: None, is_new: false, changes: None }
    }

    pub fn run(mut self, first: &Origin, requests: &Receiver<Request>) {
        self.follow(first);
        loop {
            let settled = self.changes.map(|(first, latest)| (latest + QUIET).min(first + PATIENCE));
            if settled.is_some_and(|moment| moment <= Instant::now()) {
                self.reload();
                continue;
            }
            match receive(requests, settled, Request::Quit) {
                Some(Request::Changed(event)) if self.watch.as_ref().is_some_and(|w| w.concerns(&event)) => {
                    self.note_change();
                }
                Some(Request::Changed(_)) | None => {}
                Some(Request::Open(path)) => {
                    (self.dropped, self.is_new) = (Some(path), true);
                    self.reload();
                }
                Some(Request::Restart(piece)) => {
                    if let Some(stage) = self.build(piece) {
                        _ = self.player.send(Command::Restarted(stage));
                    }
                }
                Some(Request::Quit) => return,
            }
        }
    }

    fn reload(&mut self) {
        self.changes = None;
        let (origin, piece) = self.host.load(self.dropped.as_deref());
        self.follow(&origin);
        let stage = piece.and_then(|piece| self.build(piece));
        let rewinds = stage.is_some() && std::mem::take(&mut self.is_new);
        _ = self.player.send(Command::Loaded { name: origin.name, stage, rewinds });
    }

    fn build(&mut self, piece: Piece) -> Option<Box<Stage>> {
        self.builder.build(piece).map(Box::new).map_err(|error| self.host.error(error)).ok()
    }

    fn follow(&mut self, origin: &Origin) {
        if let Some(Err(error)) = self.watch.as_mut().map(|watch| watch.follow(&origin.files)) {
            cannot_watch(&*self.host, &error);
        }
        // Which files matter is known only after reading them, so a save in between raised no event.
        let unwatched = origin.read_at..SystemTime::now();
        let mut saves = origin.files.iter().filter_map(|file| file.metadata().ok()?.modified().ok());
        if saves.any(|saved| unwatched.contains(&saved)) {
            self.note_change();
        }
    }

    fn note_change(&mut self) {
        let now = Instant::now();
        self.changes = Some((self.changes.map_or(now, |(first, _)| first), now));
    }
}

fn cannot_watch(host: &dyn Host, error: &notify::Error) {
    host.warning(&format!("cannot watch for changes, so a save may not reload: {error}"));
}
