//! What the stills of one program share when many are taken, as of a folder of photos.

use std::sync::{Condvar, Mutex, OnceLock, PoisonError};

use crate::engine::{BuildCache, Gpu};

/// Lets several threads take stills of one program on one device. Its pipelines are built once, and only a few stills
/// are on the GPU at a time. Each still starts from a fresh state.
pub struct Batch {
    /// Its time-out allows for a draw that waits behind those of the other lanes.
    pub(super) gpu: Gpu,
    pub(super) lanes: Allowance,
    pub(super) cache: OnceLock<BuildCache>,
}

impl Batch {
    /// For stills on `gpu`.
    pub fn new(gpu: &Gpu) -> Self {
        // While one still is drawn, the others fill or allocate their buffers. A software adapter needs the cores itself.
        let lanes = if gpu.is_software() { 1 } else { 4 };
        let mut gpu = gpu.clone();
        gpu.timeout = gpu.timeout.saturating_mul(lanes);
        Self { gpu, lanes: Allowance::new(lanes.into()), cache: OnceLock::new() }
    }
}

/// A counting semaphore, of which a thread takes as much as its job needs.
pub struct Allowance {
    total: u64,
    left: Mutex<u64>,
    returned: Condvar,
}

/// A part of an [`Allowance`], which goes back when this is dropped.
pub struct Share<'a>(&'a Allowance, u64);

impl Allowance {
    pub fn new(total: u64) -> Self {
        Self { total, left: Mutex::new(total), returned: Condvar::new() }
    }

    /// Waits until that much is free. A job that needs more than there is takes all of it.
    pub fn take(&self, amount: u64) -> Share<'_> {
        let amount = amount.min(self.total);
        let left = self.left.lock().unwrap_or_else(PoisonError::into_inner);
        *self.returned.wait_while(left, |left| *left < amount).unwrap_or_else(PoisonError::into_inner) -=
            amount;
        Share(self, amount)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.0.left.lock().unwrap_or_else(PoisonError::into_inner) += self.1;
        self.0.returned.notify_all();
    }
}
