//! `--minify` for commands that draw a picture anyway: the minified program must draw the same one.

use image::RgbaImage;

use super::job::Job;
use super::terminal;
use crate::Program;

/// The minified program of `job`, and the still of the program as it was written.
pub fn checked(job: &Job<'_>) -> anyhow::Result<(Program, RgbaImage)> {
    // A minified program needs nothing of a device that the written one does not.
    let gpu = job.running.gpu(job.program)?;
    let still = job.still_on(&gpu)?;
    let draws_the_same = |program: &Program| {
        let is_same = are_alike(&still, &Job { program, ..*job }.still_on(&gpu)?);
        // A program whose invocations race differs from itself, and then its picture proves nothing.
        anyhow::Ok(is_same || !are_alike(&still, &job.still_on(&gpu)?))
    };
    let minified = job.program.minify_checked(&job.target, draws_the_same)?;
    minified.warnings.iter().for_each(|warning| terminal::warning(warning));
    Ok((minified.program, still))
}

/// A driver may round equivalent shaders differently, and so move an edge across a few pixels.
fn are_alike(a: &RgbaImage, b: &RgbaImage) -> bool {
    const ROUNDING: u8 = 2;
    const PIXELS_FOR_ONE_THAT_DIFFERS: usize = 1000;

    let pairs = a.pixels().zip(b.pixels());
    let differing = pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > ROUNDING));
    differing.count() <= a.pixels().len() / PIXELS_FOR_ONE_THAT_DIFFERS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_are_alike_but_for_rounding_and_a_stray_pixel() {
        let picture = |count, red| {
            RgbaImage::from_fn(100, 20, |x, y| {
                image::Rgba([if x < count && y == 0 { red } else { 0 }, 0, 0, 255])
            })
        };
        let verdicts =
            [(100, 2), (2, 255), (3, 3)].map(|(count, red)| are_alike(&picture(0, 0), &picture(count, red)));
        assert_eq!(verdicts, [true, true, false]);
    }
}
