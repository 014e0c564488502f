//! Records through WASAPI on Windows and Core Audio on macOS.

use std::convert::Infallible;
use std::sync::mpsc;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::recent::Recorder;
use crate::limits;
use crate::window::cpal_errors::{failed, wait_for_end};

/// Calls `started` once the device is open. Records for as long as it can, and then says why it cannot.
pub fn record(recorder: Recorder, started: impl FnOnce()) -> Result<Infallible, String> {
    let device = cpal::default_host().default_input_device().ok_or("found none")?;
    let config = device.default_input_config().map_err(failed)?.config();
    let (channels, rate) = (usize::from(config.channels), config.sample_rate);
    if !limits::SOUND_RATES.contains(&rate) {
        return Err(format!("its rate of {rate} Hz is not supported"));
    }
    // `None` says that the recording is no longer wanted.
    let (report, errors) = mpsc::channel();
    let stop = report.clone();
    let take = move |numbers: &[f32], _: &cpal::InputCallbackInfo| {
        recorder.add(numbers, channels, rate);
        if !recorder.is_wanted() {
            _ = stop.send(None);
        }
    };
    let stream = device
        .build_input_stream(config, take, move |error| _ = report.send(Some(error)), None)
        .map_err(failed)?;
    stream.play().map_err(failed)?;
    started();
    Err(wait_for_end(errors.iter().map_while(|error| error)))
}
