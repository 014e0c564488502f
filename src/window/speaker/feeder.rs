//! The thread that decodes and synthesises ahead of the clock.

use std::time::{Duration, Instant};

use super::state::{DeviceStatus, Ready, Shared};
use crate::footage::Mix;
use crate::program::sample_at;
use crate::window::host::Host;

/// Samples that are kept from before the clock's place, since the sound may lag it a little.
const BEHIND: i64 = 4096;
/// More samples are made when fewer than this are ready. It is enough to outlast a slow draw, which a sound shader
/// has to wait for.
const AHEAD: i64 = 49_152;
/// The samples that are made after a jump. They are needed at once, so they are fewer than usual.
const FIRST_BLOCK: usize = 24_576;
/// The samples that are made at a time.
const BLOCK: usize = 32_768;

pub fn run(shared: &Shared, host: &dyn Host) {
    let mut soundtrack = None::<Mix>;
    loop {
        let mut state = shared.lock();
        if state.is_closed {
            return;
        }
        if state.device == DeviceStatus::Missing {
            shared.wait(state, Duration::MAX);
            continue;
        }
        let is_new = state.replacement.is_some();
        if let Some(replacement) = state.replacement.take() {
            soundtrack = replacement;
        }
        let timeline = state.timeline;
        let now = timeline.time_at(Instant::now()).map_or(timeline.time, |now| now.max(timeline.time));
        let wanted = sample_at(now) - BEHIND;
        let ready = &mut state.ready;
        // The clock may have been moved back a little to match the sound.
        let is_contiguous = !is_new && (ready.first - BEHIND / 2..=ready.end()).contains(&wanted);
        let Some(sound) = &mut soundtrack else {
            *ready = Ready::default();
            shared.wait(state, Duration::MAX);
            continue;
        };
        if is_contiguous && ready.end() >= wanted + AHEAD {
            let is_running = timeline.at.is_some();
            shared.wait(state, if is_running { Duration::from_millis(100) } else { Duration::MAX });
            continue;
        }
        let (first, count) = if is_contiguous { (ready.end(), BLOCK) } else { (wanted, FIRST_BLOCK) };
        drop(state);

        let mut samples = vec![[0.0; 2]; count];
        if let Err(error) = sound.read(first, &mut samples) {
            host.warning(&format!("playing on with no sound: {error}"));
            soundtrack = None;
            continue;
        }
        let ready = &mut shared.lock().ready;
        if is_contiguous {
            let played = (wanted - ready.first).max(0);
            ready.samples.drain(..played as usize);
            ready.first += played;
            ready.samples.extend(samples);
        } else {
            *ready = Ready { first, samples: samples.into() };
        }
    }
}
