//! The thread that decodes moving footage a few frames ahead of the draws.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread;

use super::error::FootageError;
use super::picture::{Coding, Layout, Picture};
use super::{Footage, Source, decoder, read_image};

/// The most frames that wait to be drawn. They cover the time that ffmpeg takes to start again when footage loops.
const MOST_AHEAD: usize = 8;
/// Large frames are fewer, to stay within this many bytes.
const AHEAD_BYTES: usize = 256 << 20;

pub struct Frame {
    /// Counted from the start, and on through each loop.
    pub number: u64,
    pub picture: Picture,
}

pub type Frames = Receiver<Result<Frame, FootageError>>;

/// Decodes `footage` from the frame numbered `first`. The thread ends when the result is dropped.
pub fn start(footage: &Footage, first: u64, loops: bool) -> Frames {
    let bytes = Layout { size: footage.size(), coding: Coding::Rgba8 }.bytes();
    let ahead = (AHEAD_BYTES / bytes).clamp(1, MOST_AHEAD);
    let (sender, frames) = mpsc::sync_channel(ahead);
    let footage = footage.clone();
    thread::spawn(move || {
        if let Err(error) = read(&footage, first, loops, ahead, &sender) {
            _ = sender.send(Err(error));
        }
    });
    frames
}

fn read(
    footage: &Footage,
    first: u64,
    loops: bool,
    ahead: usize,
    sender: &SyncSender<Result<Frame, FootageError>>,
) -> Result<(), FootageError> {
    let count = footage.frames().map_or(1, |(_, count)| count);
    let (mut lap, mut first) = (first - first % count, first % count);
    let mut is_wanted = true;
    while is_wanted {
        let deliver = |number: u64, picture| {
            is_wanted = sender.send(Ok(Frame { number: lap.saturating_add(number), picture })).is_ok();
            is_wanted
        };
        match &*footage.source {
            Source::Still(_) => return Ok(()),
            Source::Video(video) => decoder::decode(video, first, deliver)?,
            Source::Frames { files, .. } => decode_files(files, first, ahead, deliver)?,
            // A camera does not wait, so a picture for which there is no room is dropped.
            Source::Camera(camera) => {
                let send = |picture| sender.try_send(Ok(Frame { number: 0, picture }));
                return camera.film(|picture| !matches!(send(picture), Err(TrySendError::Disconnected(_))));
            }
        }
        is_wanted &= loops;
        (lap, first) = (lap.saturating_add(count), 0);
    }
    Ok(())
}

/// Decodes `at_once` files at a time, and gives them to `deliver` in order, until that returns false.
fn decode_files(
    files: &[PathBuf],
    first: u64,
    at_once: usize,
    mut deliver: impl FnMut(u64, Picture) -> bool,
) -> Result<(), FootageError> {
    thread::scope(|scope| {
        let decode = |path: &PathBuf| Picture::decode(&path.display().to_string(), &read_image(path)?);
        let mut jobs = files.iter().skip(first as usize).map(|path| scope.spawn(move || decode(path)));
        let mut started: VecDeque<_> = jobs.by_ref().take(at_once).collect();
        for number in first.. {
            let Some(job) = started.pop_front() else { break };
            if !deliver(number, job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?) {
                break;
            }
            started.extend(jobs.next());
        }
        Ok(())
    })
}
