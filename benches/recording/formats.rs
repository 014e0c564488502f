//! GIF, posters and MP4. Our time is the whole process's, and the peer is given ready frames.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use pngine::Size;

use crate::rig::{Bench, FPS, run};

const FULL_HD: Size = Size::new(1920, 1080);

pub const GIF_COLUMNS: &str = "Ours | ffmpeg | Speed | Our file | ffmpeg's | ffmpeg's with no dithering";

/// Four seconds at 640x360, against `palettegen` and `paletteuse`.
pub fn gif(bench: &Bench, document: &Path) -> Result<String> {
    let (size, scratch) = (Size::new(640, 360), tempfile::tempdir_in(&bench.scratch)?);
    let [lossless, raw, decoded, gif] =
        ["a.apng", "a.rgb", "b.rgb", "a.gif"].map(|name| scratch.path().join(name));
    let decode = |file: &Path, raw: &Path| {
        run(&mut bench.ffmpeg(["-y", "-vsync passthrough -f rawvideo -pix_fmt rgb24"], file, raw))?;
        anyhow::Ok(fs::read(raw)?)
    };
    run(&mut bench.render(document, size, 4.0, &lossless))?;
    let frames = decode(&lossless, &raw)?;
    let quality = || {
        let errors = frames.iter().zip(decode(&gif, &decoded)?).map(|(a, b)| u64::from(a.abs_diff(b)).pow(2));
        let psnr = 10.0 * (255.0 * 255.0 * frames.len() as f64 / errors.sum::<u64>() as f64).log10();
        anyhow::Ok(format!("{} KB, {psnr:.1} dB", gif.metadata()?.len() / 1000))
    };
    let input = format!("-y -f rawvideo -pix_fmt rgb24 -s {size} -framerate {FPS}");
    let peer = |options: &str| {
        let filters = format!("-vf split[a][b];[a]palettegen[p];[b][p]paletteuse{options}");
        run(&mut bench.ffmpeg([&input, &filters], &raw, &gif))
    };
    let (ours, our_file) =
        (bench.time(&gif, || run(&mut bench.render(document, size, 4.0, &gif)))?, quality()?);
    let (theirs, their_file) = (bench.time(&gif, || peer(""))?, quality()?);
    let plain_file = peer("=dither=none").and_then(|()| quality())?;
    Ok(format!(
        "{ours:.2} s | {theirs:.2} s | {:.1}× | {our_file} | {their_file} | {plain_file}",
        theirs / ours
    ))
}

pub const POSTER_COLUMNS: &str = "`pack` | `oxipng -o2` alone | Bytes";

/// `pack` with a 1080p poster, and that file's size against what `oxipng -o2` makes of it.
pub fn poster(bench: &Bench, document: &Path) -> Result<String> {
    let scratch = tempfile::tempdir_in(&bench.scratch)?;
    let [packed, optimised] = ["a.png", "b.png"].map(|name| scratch.path().join(name));
    let mut pack = Command::new(&bench.pngine);
    pack.arg("pack").arg(document).args(["-s", &FULL_HD.to_string(), "-o"]).arg(&packed);
    let ours = bench.time(&packed, || run(&mut pack))?;
    let (file, options) =
        (fs::read(&packed)?, oxipng::Options { force: true, ..oxipng::Options::from_preset(2) });
    let theirs = bench
        .time(&optimised, || Ok(fs::write(&optimised, oxipng::optimize_from_memory(&file, &options)?)?))?;
    Ok(format!(
        "{ours:.2} s | {theirs:.2} s | {:.3}×",
        file.len() as f64 / optimised.metadata()?.len() as f64
    ))
}

pub const MP4_COLUMNS: &str = "Ours | x264 alone | Time";

/// Ten seconds at 1080p, against x264 on the same frames in its own pixel format.
pub fn mp4(bench: &Bench, document: &Path) -> Result<String> {
    let scratch = tempfile::tempdir_in(&bench.scratch)?;
    let [lossless, raw, video] = ["a.apng", "a.yuv", "a.mp4"].map(|name| scratch.path().join(name));
    run(&mut bench.render(document, FULL_HD, 10.0, &lossless))?;
    let convert = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd -f rawvideo -pix_fmt yuv420p";
    run(&mut bench.ffmpeg(["-f apng", convert], &lossless, &raw))?;
    let ours = bench.time(&video, || run(&mut bench.render(document, FULL_HD, 10.0, &video)))?;
    let input = format!("-f rawvideo -pix_fmt yuv420p -s {FULL_HD} -framerate {FPS}");
    let theirs =
        bench.time(&video, || run(&mut bench.ffmpeg([&input, "-c:v libx264 -crf 18"], &raw, &video)))?;
    Ok(format!("{ours:.2} s | {theirs:.2} s | {:.2}×", ours / theirs))
}
