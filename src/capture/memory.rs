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
    let FrameSettings { size, moments, format, reads_back, .. } = settings;
    let area = |size: Size| u64::from(size.width) * u64::from(size.height);
    let (pixels, frame, texel) =
        (area(size), settings.bytes(), u64::from(format.texture_format().texel_size()));
    // The program counts four bytes for each pixel of its canvas.
    let mut needed = program.forms().gpu_memory(canvas) + area(canvas) * (texel - 4);
    if reads_back {
        needed += frame;
    }
    if format == PixelFormat::Nv12 {
        // The planes are textures before they are read back.
        needed += frame;
    }
    if settings.is_averaged() {
        needed += pixels * texel;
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
