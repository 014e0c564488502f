//! Plays through WASAPI on Windows and Core Audio on macOS.

use std::convert::Infallible;
use std::sync::mpsc;
use std::time::Instant;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::converter::Converter;
use super::fader::Fader;
use crate::window::cpal_errors::{failed, wait_for_end};

/// Plays for as long as it can, and then says why it cannot.
pub fn play(fader: Fader) -> Result<Infallible, String> {
    let device = cpal::default_host().default_output_device().ok_or("found no sound device")?;
    // On macOS, cpal meets a request for another rate by changing the device's own, for every program that uses it.
    let config = device.default_output_config().map_err(failed)?.config();
    if config.sample_rate == 0 {
        return Err("the sound device has no rate".into());
    }
    let mut converter = Converter::new(fader, config.sample_rate, config.channels.into());
    let fill = move |out: &mut [f32], info: &cpal::OutputCallbackInfo| {
        let cpal::OutputStreamTimestamp { callback, playback } = info.timestamp();
        converter.fill(out, Instant::now(), playback.saturating_duration_since(callback));
    };
    let (report, errors) = mpsc::channel();
    let stream = device
        .build_output_stream(config, fill, move |error| _ = report.send(error), None)
        .map_err(failed)?;
    stream.play().map_err(failed)?;
    Err(wait_for_end(errors))
}
