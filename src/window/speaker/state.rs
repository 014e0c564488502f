//! What the player, the feeder and the device's thread share.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::footage::Mix;
use crate::window::clock::Timeline;

#[derive(Default)]
pub struct State {
    /// The picture's clock.
    pub timeline: Timeline,
    /// The sound's clock, while any is being played.
    pub heard: Timeline,
    /// How long it takes for a sample that the device has not yet asked for to be heard.
    pub delay: Duration,
    pub ready: Ready,
    /// For the feeder to take: another sound, or none.
    pub replacement: Option<Option<Mix>>,
    pub device: DeviceStatus,
    pub is_closed: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum DeviceStatus {
    /// The first attempt is under way.
    #[default]
    Opening,
    /// It has asked for samples.
    Playing,
    /// It has failed, and no device has asked for samples since.
    Missing,
}

impl State {
    /// Lets the picture's clock run by itself, and the feeder rest.
    pub fn lose_device(&mut self) {
        self.device = DeviceStatus::Missing;
        self.heard = Timeline::default();
        self.delay = Duration::ZERO;
    }
}

/// The samples that have been made and not yet played.
#[derive(Default)]
pub struct Ready {
    /// The number of the first.
    pub first: i64,
    pub samples: VecDeque<[f32; 2]>,
}

impl Ready {
    pub fn end(&self) -> i64 {
        self.first + self.samples.len() as i64
    }

    /// The samples from `first` on, if all are there.
    pub fn get<const N: usize>(&self, first: i64) -> Option<[[f32; 2]; N]> {
        let from = usize::try_from(first - self.first).ok().filter(|from| from + N <= self.samples.len())?;
        Some(std::array::from_fn(|index| self.samples[from + index]))
    }
}

#[derive(Clone, Default)]
pub struct Shared(Arc<(Mutex<State>, Condvar)>);

impl Shared {
    /// It is held only to copy samples, never to make them.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and wakes the feeder.
    pub fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.wake_feeder();
    }

    pub fn wake_feeder(&self) {
        self.0.1.notify_all();
    }

    /// Lets go of the state until it is changed, or for that long.
    pub fn wait(&self, state: MutexGuard<'_, State>, longest: Duration) {
        drop(self.0.1.wait_timeout(state, longest));
    }
}
