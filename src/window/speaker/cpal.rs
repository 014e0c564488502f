//! Plays through WASAPI on Windows and Core Audio on macOS, each of which converts to the device's own format.

use std::sync::mpsc;
use std::time::Instant;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::fader::Fader;
use crate::program::SAMPLE_RATE;

/// Plays until the process ends, or says why it cannot.
pub fn play(mut fader: Fader) -> Result<(), String> {
    let device = cpal::default_host().default_output_device().ok_or("found no sound device")?;
    let config =
        cpal::StreamConfig { channels: 2, sample_rate: SAMPLE_RATE, buffer_size: cpal::BufferSize::Default };
    let fill = move |out: &mut [f32], info: &cpal::OutputCallbackInfo| {
        let cpal::OutputStreamTimestamp { callback, playback } = info.timestamp();
        fader.fill(out.as_chunks_mut().0, Instant::now(), playback.saturating_duration_since(callback));
    };
    let (report, errors) = mpsc::channel();
    let failed = |error: cpal::Error| format!("the sound device failed: {error}");
    let stream = device
        .build_output_stream(config, fill, move |error| _ = report.send(error), None)
        .map_err(failed)?;
    stream.play().map_err(failed)?;
    // The stream plays for as long as it lives.
    let is_passing =
        |kind| matches!(kind, ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied);
    errors.iter().find(|error| !is_passing(error.kind())).map_or(Ok(()), |error| Err(failed(error)))
}
