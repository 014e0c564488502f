//! Recording to APNG, side by side with `ffmpeg -f apng` encoding the same raw frames.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Result, ensure};
use pngine::capture::{self, Clip};

use crate::rig::{Bench, FPS, peak_memory, run};

pub const COLUMNS: &str =
    "ffmpeg | Whole render | Encoder alone | Bytes a frame | Peak memory | At 10× the duration";

pub fn row(bench: &Bench, document: &Path) -> Result<String> {
    let scratch = tempfile::tempdir_in(&bench.scratch)?;
    let [ours, theirs, alone, raw] =
        ["ours.apng", "theirs.apng", "alone.apng", "frames.rgb"].map(|name| scratch.path().join(name));
    let whole = bench.time(&ours, || run(&mut bench.render(document, bench.size, bench.duration, &ours)))?;

    // Both encoders get RGB. With an alpha channel ffmpeg tries more ways to store each frame, and is slower.
    run(&mut bench.ffmpeg(["-f apng", "-f rawvideo -pix_fmt rgb24"], &ours, &raw))?;
    let input = format!("-f rawvideo -pix_fmt rgb24 -s {} -framerate {FPS}", bench.size);
    let ffmpeg = bench.time(&theirs, || run(&mut bench.ffmpeg([&input, "-f apng"], &raw, &theirs)))?;

    let (frames, clip) = (fs::read(&raw)?, Clip::new(0.0, bench.duration, FPS, 1)?);
    let encoder = bench
        .time(&alone, || Ok(capture::encode_apng(&frames, bench.size, &clip, File::create(&alone)?)?))?;
    ensure!(fs::read(&alone)? == fs::read(&ours)?, "the encoder alone should write the very same file");
    let (bytes, their_bytes) = (ours.metadata()?.len() as f64, theirs.metadata()?.len() as f64);

    let short = peak_memory(&mut bench.render(document, bench.size, bench.duration, &alone))?;
    let long = peak_memory(&mut bench.render(document, bench.size, bench.duration * 10.0, &alone))?;
    Ok(format!(
        "{ffmpeg:.2} s | {whole:.2} s, {:.1}× | {encoder:.2} s, {:.1}× | {:.0} KB, {:.2}× \
             | {short:.0} MiB | {long:.0} MiB, {:+.0}%",
        ffmpeg / whole,
        ffmpeg / encoder,
        bytes / clip.frame_count() as f64 / 1000.0,
        bytes / their_bytes,
        (long / short - 1.0) * 100.0,
    ))
}
