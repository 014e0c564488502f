//! Why a stream of WASAPI or Core Audio has ended.

use cpal::{Error, ErrorKind};

pub fn failed(error: Error) -> String {
    format!("the sound device failed: {error}")
}

/// Waits for the first of a stream's `errors` that ends it.
pub fn wait_for_end(errors: impl IntoIterator<Item = Error>) -> String {
    // The stream goes on after these errors. Any other, such as `StreamInvalidated`, has ended it.
    let is_transient =
        |kind| matches!(kind, ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied);
    let error = errors.into_iter().find(|error| !is_transient(error.kind()));
    error.map_or_else(|| "the sound device stopped".into(), failed)
}
