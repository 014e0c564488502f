//! Keeps a program's inputs supplied with the frame that is showing at each draw's time.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use super::error::FootageError;
use super::picture::Picture;
use super::reader::{self, Frame, Frames};
use super::upload::{Textures, upload};
use super::{Footage, Source};
use crate::engine::{Engine, EngineError, Gpu};

/// Seeking is quicker than decoding all of a gap that is longer than this many seconds.
const LONGEST_GAP: f64 = 3.0;

/// What follows the last frame of a video.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Hold,
    Loop,
}

/// The footage of one running program.
pub struct Feeds {
    ending: Ending,
    feeds: Vec<Feed>,
}

impl Feeds {
    pub fn new(ending: Ending) -> Self {
        Self { ending, feeds: Vec::new() }
    }

    /// Plays `given`, by the names of the inputs, from now on. Footage that is playing already carries on.
    pub fn set(&mut self, gpu: &Gpu, given: &[(String, Footage)]) {
        let mut old = std::mem::take(&mut self.feeds);
        for (input, footage) in given {
            let same = old.iter().position(|feed| feed.footage == *footage && feed.gpu.device == gpu.device);
            let feed = same.map_or_else(|| Feed::new(gpu, footage), |index| old.swap_remove(index));
            self.feeds.push(Feed { input: input.clone(), is_bound: false, ..feed });
        }
    }

    /// Uploads the frames that are showing at `time`, and returns whether they came within `patience`. If they did
    /// not, the latest that have come stand in for them.
    pub fn advance(&mut self, time: f64, patience: Duration) -> Result<bool, FootageError> {
        let (deadline, loops) = (Instant::now() + patience, self.ending == Ending::Loop);
        self.feeds
            .iter_mut()
            .try_fold(true, |is_ready, feed| Ok(feed.advance(time, loops, deadline)? && is_ready))
    }

    /// Gives `engine` the pictures that it has not seen.
    pub fn bind(&mut self, engine: &mut Engine) -> Result<(), EngineError> {
        for feed in &mut self.feeds {
            if let Some(textures) = &feed.textures
                && (!feed.is_bound || engine.next_draw() == 0)
            {
                engine.set_still_input(&feed.input, &textures.picture)?;
                feed.is_bound = true;
            }
        }
        Ok(())
    }
}

/// The footage of one input.
struct Feed {
    gpu: Gpu,
    input: String,
    footage: Footage,
    textures: Option<Textures>,
    /// Whether the engine has been given the picture that the textures hold.
    is_bound: bool,
    cursor: Option<Cursor>,
}

impl Feed {
    fn new(gpu: &Gpu, footage: &Footage) -> Self {
        let (gpu, footage) = (gpu.clone(), footage.clone());
        Self { gpu, input: String::new(), footage, textures: None, is_bound: false, cursor: None }
    }

    fn advance(&mut self, time: f64, loops: bool, deadline: Instant) -> Result<bool, FootageError> {
        let footage = self.footage.clone();
        let Some((pace, count)) = footage.frames() else {
            return match &*footage.source {
                Source::Still(picture) if self.textures.is_none() => self.show(picture).map(|()| true),
                Source::Camera(_) => self.show_latest(deadline),
                _ => Ok(true),
            };
        };
        let length = pace.time_of(count);
        // A time that is a whole number of loops may have been summed to a little less.
        let laps = if loops { ((time + 1e-7) / length).floor() } else { 0.0 };
        let within = pace.frame_at(time - laps * length).min(count - 1);
        let wanted = (laps as u64).saturating_mul(count).saturating_add(within);
        let longest_gap = (LONGEST_GAP * pace.rate()).ceil() as u64;
        let cursor = self.cursor.take().filter(|cursor| cursor.can_reach(wanted, longest_gap));
        let cursor = self.cursor.insert(cursor.unwrap_or_else(|| Cursor::new(&footage, wanted, loops)));
        let (picture, is_ready) = cursor.move_to(wanted, deadline)?;
        picture.iter().try_for_each(|picture| self.show(picture))?;
        Ok(is_ready)
    }

    /// Shows a camera's latest picture. Only the first is waited for.
    fn show_latest(&mut self, deadline: Instant) -> Result<bool, FootageError> {
        let frames = &self.cursor.get_or_insert_with(|| Cursor::new(&self.footage, 0, false)).frames;
        let patience = deadline.saturating_duration_since(Instant::now());
        let first = self.textures.is_none().then(|| frames.recv_timeout(patience).ok()).flatten();
        if let Some(frame) = frames.try_iter().last().or(first) {
            self.show(&frame?.picture)?;
        }
        Ok(self.textures.is_some())
    }

    fn show(&mut self, picture: &Picture) -> Result<(), FootageError> {
        self.is_bound = false;
        upload(&self.gpu, &self.footage.name, picture, &mut self.textures)
    }
}

/// A place in the frames that one reader gives. It only moves forwards.
struct Cursor {
    frames: Frames,
    /// The number of the frame that was asked for last.
    wanted: u64,
    /// The number of the frame that was taken last.
    taken: Option<u64>,
    /// A frame that has come before its time.
    early: Option<Frame>,
}

impl Cursor {
    fn new(footage: &Footage, first: u64, loops: bool) -> Self {
        Self { frames: reader::start(footage, first, loops), wanted: first, taken: None, early: None }
    }

    /// Whether going on is better than seeking. A seek that is under way is left to end, or a slow one never would.
    fn can_reach(&self, wanted: u64, longest_gap: u64) -> bool {
        wanted >= self.wanted && self.taken.is_none_or(|taken| wanted.saturating_sub(taken) <= longest_gap)
    }

    /// Takes the frames up to `wanted`. Returns the last of them, and whether there are no more to wait for.
    fn move_to(&mut self, wanted: u64, deadline: Instant) -> Result<(Option<Picture>, bool), FootageError> {
        self.wanted = wanted;
        let mut latest = None;
        while self.taken < Some(wanted) {
            let patience = deadline.saturating_duration_since(Instant::now());
            let frame =
                match self.early.take().map_or_else(|| self.frames.recv_timeout(patience), |it| Ok(Ok(it))) {
                    Ok(Ok(frame)) => frame,
                    Ok(Err(error)) => {
                        // This ends any seek, so that a window tries again further on rather than waiting for ever.
                        self.taken.get_or_insert(wanted);
                        return Err(error);
                    }
                    Err(error) => return Ok((latest, error == RecvTimeoutError::Disconnected)),
                };
            if frame.number > wanted && self.taken.is_some() {
                self.early = Some(frame);
                break;
            }
            self.taken = Some(frame.number);
            latest = Some(frame.picture);
        }
        Ok((latest, true))
    }
}
