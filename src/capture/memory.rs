//! The GPU memory that a still or a recording takes beside the program's own.

use super::postprocess::{FrameSettings, PixelFormat};
use crate::program::{Invalid, Program, Size};

/// How many frames may be on their way from the GPU at once, if all that is drawn is to stay within `budget`.
///
/// `canvas` is the size at which the program is drawn. It is an error if there is no room for one frame.
pub fn frames_within(
    budget: u64,
    program: &Program,
    canvas: Size,
    settings: FrameSettings,
) -> Result<u64, Invalid> {
    let FrameSettings { size, supersample, moments, format, .. } = settings;
    let pixels = u64::from(size.width) * u64::from(size.height);
    let frame = match format {
        PixelFormat::Canvas => pixels * 4,
        PixelFormat::Nv12 => (pixels * 3).div_ceil(2),
    };
    let mut needed = program.forms().gpu_memory(canvas) + frame;
    if format == PixelFormat::Nv12 {
        // The planes are textures before they are read back.
        needed += frame;
    }
    if supersample > 1 || moments > 1 {
        // The mean is in `rgba8unorm`.
        needed += pixels * 4;
    }
    if moments > 1 {
        // There are two sums in `rgba32float`, and a copy of the state from which each moment starts.
        needed += 2 * pixels * 16 + program.checkpoint_bytes(canvas);
    }
    match budget.checked_sub(needed) {
        Some(spare) => Ok(1 + spare / frame),
        None => Err(Invalid::canvas_over_budget(size, needed, budget)),
    }
}
