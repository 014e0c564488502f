//! The thread that decodes and synthesises ahead of the clock.

use std::time::{Duration, Instant};

use super::state::{DeviceStatus, Ready, Shared};
use crate::engine::Soundtrack;
use crate::program::sample_at;
use crate::window::host::Host;

/// Samples that are kept from before the clock's place, since the sound may lag it a little.
const BEHIND: i64 = 4096;
/// More are made when fewer than this are ready. A sound shader waits for draws, so it covers a slow one.
const AHEAD: i64 = 49_152;
/// The samples that are made after a jump, when the first are needed at once, and at other times.
const FIRST_BLOCK: usize = 24_576;
const BLOCK: usize = 32_768;

pub fn run(shared: &Shared, host: &dyn Host) {
    let mut soundtrack = None::<Soundtrack>;
    loop {
        let mut state = shared.lock();
        if state.is_closed {
            return;
        }
        if state.device == DeviceStatus::Missing {
            shared.wait(state, Duration::MAX);
            continue;
        }
        let is_new = state.replacement.take().map(|next| soundtrack = next).is_some();
        let timeline = state.timeline;
        let now = timeline.time_at(Instant::now()).map_or(timeline.time, |now| now.max(timeline.time));
        let wanted = sample_at(now) - BEHIND;
        let ready = &mut state.ready;
        // The clock may have been moved back a little to match the sound.
        let goes_on = !is_new && (ready.first - BEHIND / 2..=ready.end()).contains(&wanted);
        let Some(sound) = &mut soundtrack else {
            *ready = Ready::default();
            shared.wait(state, Duration::MAX);
            continue;
        };
        if goes_on && ready.end() >= wanted + AHEAD {
            let is_running = timeline.at.is_some();
            shared.wait(state, if is_running { Duration::from_millis(100) } else { Duration::MAX });
            continue;
        }
        let (first, count) = if goes_on { (ready.end(), BLOCK) } else { (wanted, FIRST_BLOCK) };
        drop(state);

        let mut samples = vec![[0.0; 2]; count];
        if let Err(error) = sound.read(first, &mut samples) {
            host.warning(&format!("playing on with no sound: {error}"));
            soundtrack = None;
            continue;
        }
        let ready = &mut shared.lock().ready;
        if goes_on {
            let played = (wanted - ready.first).max(0);
            ready.samples.drain(..played as usize);
            ready.first += played;
            ready.samples.extend(samples);
        } else {
            *ready = Ready { first, samples: samples.into() };
        }
    }
}
