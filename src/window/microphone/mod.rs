//! Keeps the newest sound of the default recording device, for a draw to read in place of a track's.
//!
//! Nothing is queued: a draw takes the last samples that have arrived, so the picture cannot fall behind.

#[cfg(any(windows, target_os = "macos"))]
#[path = "cpal.rs"]
mod device;
#[cfg(not(any(windows, target_os = "macos")))]
#[path = "pulse.rs"]
mod device;
mod recent;

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use self::recent::{Recent, Recorder};
use crate::program::CopySamples;

/// The wait before a device that has been lost is opened again.
const RETRY_DELAY: Duration = Duration::from_millis(500);

/// The default recording device. It records until the last clone is dropped.
#[derive(Clone)]
pub struct Microphone(Arc<Recent>);

/// There is no recording device, or it cannot be opened.
#[derive(Debug, thiserror::Error)]
#[error("cannot open a recording device: {0}")]
pub struct NoMicrophone(String);

impl Microphone {
    /// Starts to record. If the device is lost later, `warn` is told, and there is silence until it is back.
    pub fn open(warn: impl Fn(&str) + Send + 'static) -> Result<Self, NoMicrophone> {
        let recent = Arc::default();
        let recorder = Recorder::new(&recent);
        let (report, first_attempt) = mpsc::channel();
        thread::spawn(move || {
            while recorder.is_wanted() {
                let mut has_started = false;
                let Err(reason) = device::record(recorder.clone(), || {
                    has_started = true;
                    _ = report.send(Ok(()));
                });
                if !has_started {
                    _ = report.send(Err(reason));
                } else if recorder.is_wanted() {
                    warn(&format!("the microphone is silent until it is back: {reason}"));
                }
                thread::sleep(RETRY_DELAY);
            }
        });
        first_attempt.recv().unwrap_or_else(|_| Err("its driver failed".into())).map_err(NoMicrophone)?;
        Ok(Self(recent))
    }

    /// The samples that lead up to this moment.
    pub(super) fn latest(&self) -> Box<[[f32; 2]; CopySamples::COUNT]> {
        let mut samples = Box::new([[0.0; 2]; CopySamples::COUNT]);
        self.0.read(&mut *samples, Instant::now());
        samples
    }
}

impl fmt::Debug for Microphone {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Microphone")
    }
}
