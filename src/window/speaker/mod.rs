//! Plays a program's sound in step with its clock.
//!
//! A `feeder` thread keeps a second of samples ready, ahead of the clock. The device's thread takes them through a
//! `fader`, which smooths over every start, stop and jump. The device's clock and the machine's drift apart,
//! so the fader tells when its samples are heard, and the player moves the picture's clock to match.

#[cfg(any(windows, target_os = "macos", test))]
mod converter;
#[cfg(any(windows, target_os = "macos"))]
#[path = "cpal.rs"]
mod device;
#[cfg(not(any(windows, target_os = "macos")))]
#[path = "pulse.rs"]
mod device;
mod fader;
mod feeder;
mod state;

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use self::fader::{Fader, MAX_DRIFT};
use self::state::{DeviceStatus, Shared};
use super::clock::Timeline;
use super::host::Host;
use crate::footage::Mix;

/// The longest that the picture waits for its sound to start.
const MAX_DELAY: Duration = Duration::from_millis(400);
/// The wait before a device that has failed, or is missing, is opened again.
const RETRY_DELAY: Duration = Duration::from_millis(500);

pub struct Speaker {
    shared: Shared,
    feeder: Option<JoinHandle<()>>,
}

impl Speaker {
    /// Opens the sound device, on another thread. If there is none, `host` is told, and the speaker waits for one.
    pub fn open(host: &Arc<dyn Host>) -> Self {
        let shared = Shared::default();
        let (device_host, device_shared) = (Arc::clone(host), shared.clone());
        thread::spawn(move || keep_playing(&device_shared, &*device_host));
        let (host, feeder_shared) = (Arc::clone(host), shared.clone());
        Self { shared, feeder: Some(thread::spawn(move || feeder::run(&feeder_shared, &*host))) }
    }

    /// Plays this from now on, at the same place. The old sound goes on until the new is ready.
    pub fn load(&self, soundtrack: Option<Mix>) {
        self.shared.change(|state| state.replacement = Some(soundtrack));
    }

    pub fn follow(&self, timeline: Timeline) {
        if self.shared.lock().timeline != timeline {
            self.shared.change(|state| state.timeline = timeline);
        }
    }

    /// How long it takes for a sound to start.
    pub fn delay(&self) -> Duration {
        self.shared.lock().delay.min(MAX_DELAY)
    }

    /// The seconds by which the sound that is heard is ahead of `timeline`. It is 0 in silence, and after a jump.
    pub fn lead(&self, timeline: Timeline) -> f64 {
        let now = Instant::now();
        let heard = self.shared.lock().heard.time_at(now);
        let lead = heard.zip(timeline.time_at(now)).map(|(heard, shown)| heard - shown);
        lead.filter(|lead| lead.abs() <= MAX_DRIFT).unwrap_or(0.0)
    }
}

/// Opens the device again whenever it is lost, as when the sound server restarts or headphones are unplugged.
///
/// `host` is warned once for each time that there is no device to open.
fn keep_playing(shared: &Shared, host: &dyn Host) {
    let mut has_warned = false;
    while !shared.lock().is_closed {
        let Err(reason) = device::play(Fader::new(shared.clone()));
        let mut state = shared.lock();
        let has_played = state.device == DeviceStatus::Playing;
        state.lose_device();
        drop(state);
        if has_played {
            has_warned = false;
        } else if !has_warned {
            host.warning(&format!("playing with no sound: {reason}"));
            has_warned = true;
        }
        thread::sleep(RETRY_DELAY);
    }
}

impl Drop for Speaker {
    /// Waits for the feeder, since a driver may crash if the process ends while a sound shader runs.
    fn drop(&mut self) {
        self.shared.change(|state| state.is_closed = true);
        drop(self.feeder.take().map(JoinHandle::join));
    }
}
