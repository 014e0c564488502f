//! An effect on footage, against the tools that do such a job without a GPU.
//!
//! `cargo bench --bench footage -- [video] [placebo] [photos] [growth]`. To run the built benchmark on another machine,
//! set `PNGINE` to the program; both sides use the `ffmpeg` on the `PATH`. `RUNS` (3, of which the quickest counts),
//! `DURATION` (10 seconds), `SIZE` (1920x1080), `PHOTOS` (200) and `PHOTO_SIZE` (4000x3000) set how much is measured.

#[path = "recording/rig.rs"]
#[expect(dead_code, reason = "it also serves the benchmark of recordings")]
mod rig;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use self::rig::{Bench, peak_memory, run, setting};

const NEGATE: &str = r#"(input :name footage)
(pass-graph (pass :name main :code """
  @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(1 - textureLoad(footage, vec2i(at.xy), 0).rgb, 1);
  }"""))"#;

/// The same for libplacebo.
const HOOK: &str =
    "//!HOOK MAIN\n//!BIND HOOKED\nvec4 hook() { return vec4(1.0 - HOOKED_tex(HOOKED_pos).rgb, 1.0); }\n";

/// The same for Pillow, at pngine's quality and resolution of colour.
const PILLOW: &str = "
import os
from PIL import Image, ImageOps
for name in os.listdir('photos'):
    ImageOps.invert(Image.open('photos/' + name)).save('out/' + name, quality=90, subsampling=0)
";

/// The encoder and the container that pngine uses.
const ENCODE: &str = "-c:v libx264 -crf 18 -c:a copy -movflags +faststart out.mp4";

/// A measurement's name, and what prints its rows.
type Table = (&'static str, fn(&Bench) -> Result<()>);

const TABLES: [Table; 4] = [("video", video), ("placebo", placebo), ("photos", photos), ("growth", growth)];

fn main() -> Result<()> {
    let bench = Bench {
        pngine: setting("PNGINE", env!("CARGO_BIN_EXE_pngine")),
        ffmpeg: "ffmpeg".into(),
        size: setting("SIZE", "1920x1080").parse().map_err(anyhow::Error::msg)?,
        duration: setting("DURATION", "10").parse().context("DURATION")?,
        runs: setting("RUNS", "3").parse().context("RUNS")?,
        scratch: tempfile::tempdir()?,
    };
    fs::write(path(&bench, "negate.sjon"), NEGATE)?;
    fs::write(path(&bench, "negate.hook"), HOOK)?;
    run(&mut pngine(&bench, "pack negate.sjon --poster none"))?;
    println!("On {} cores\n", std::thread::available_parallelism()?);
    println!("| Job | Measured | Against | Measured | Ratio | Target |\n|---|---|---|---|---|---|");
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let is_wanted = |name| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name);
    TABLES.into_iter().filter(|(name, _)| is_wanted(*name)).try_for_each(|(_, table)| table(&bench))
}

fn video(bench: &Bench) -> Result<()> {
    make_clip(bench, &bench.size.to_string(), bench.duration)?;
    let ours = time(bench, &mut negate_clip(bench))?;
    let theirs = time(bench, &mut ffmpeg(bench, &format!("-i clip.mp4 {ENCODE}")))?;
    let job = format!("{} s of {}, MP4 to MP4", bench.duration, bench.size);
    row(&job, "ffmpeg's plain transcode", [ours, theirs], "s", 1.15);
    Ok(())
}

/// The target is for two cores, so run this one under `taskset -c 0,1`.
fn placebo(bench: &Bench) -> Result<()> {
    make_clip(bench, "640x360", bench.duration)?;
    let ours = time(bench, &mut negate_clip(bench))?;
    let filters = "hwupload,libplacebo=custom_shader_path=negate.hook,hwdownload,format=yuv420p";
    let theirs = time(
        bench,
        &mut ffmpeg(bench, &format!("-init_hw_device vulkan -i clip.mp4 -vf {filters} {ENCODE}")),
    );
    peer_row(&format!("{} s of 640x360", bench.duration), "ffmpeg's libplacebo", ours, theirs, 1.0);
    Ok(())
}

fn photos(bench: &Bench) -> Result<()> {
    let (count, size) = (setting("PHOTOS", "200"), setting("PHOTO_SIZE", "4000x3000"));
    fs::create_dir(path(bench, "photos"))?;
    run(&mut ffmpeg(bench, &format!("{} -frames:v {count} -q:v 3 photos/%04d.jpg", source(&size))))?;
    let ours = time(bench, &mut pngine(bench, "render negate.png --input photos -o out/%s.jpg"))?;
    let mut mogrify =
        command(bench, "mogrify", "-path out -negate -quality 90 -sampling-factor 1x1 photos/*.jpg");
    let mut pillow = command(bench, "python3", "-c");
    for (name, peer) in [("mogrify -negate", &mut mogrify), ("Pillow", pillow.arg(PILLOW))] {
        peer_row(&format!("{count} photos of {size}, JPEG to JPEG"), name, ours, time(bench, peer), 0.25);
    }
    Ok(())
}

fn growth(bench: &Bench) -> Result<()> {
    let measure = |duration| {
        make_clip(bench, &bench.size.to_string(), duration)?;
        anyhow::Ok((time(bench, &mut negate_clip(bench))?, peak_memory(&mut negate_clip(bench))?))
    };
    let (short, long) = (measure(bench.duration)?, measure(bench.duration * 10.0)?);
    let [job, against] = [10.0, 1.0].map(|times| format!("{} s of {}", bench.duration * times, bench.size));
    row(&job, &against, [long.0, short.0], "s", 12.0);
    row(&job, &against, [long.1, short.1], "MiB", 1.1);
    Ok(())
}

fn row(job: &str, against: &str, [ours, theirs]: [f64; 2], unit: &str, target: f64) {
    println!(
        "| {job} | {ours:.2} {unit} | {against} | {theirs:.2} {unit} | {:.2}× | {target}× |",
        ours / theirs
    );
}

/// The row for a peer that may not be installed.
fn peer_row(job: &str, against: &str, ours: f64, theirs: Result<f64>, target: f64) {
    match theirs {
        Ok(theirs) => row(job, against, [ours, theirs], "s", target),
        Err(_) => println!("| {job} | {ours:.2} s | {against} | does not run here | | {target}× |"),
    }
}

/// ffmpeg's input of moving pictures with grain, which cost an encoder about as much as a camera's do.
fn source(size: &str) -> String {
    format!("-f lavfi -i testsrc2=s={size}:r=30,noise=c0s=6:c0f=t")
}

fn make_clip(bench: &Bench, size: &str, duration: f64) -> Result<()> {
    let options = "-f lavfi -i sine=r=48000 -preset veryfast -colorspace bt709";
    run(&mut ffmpeg(bench, &format!("{} {options} -t {duration} clip.mp4", source(size))))
}

/// The seconds that `command` takes, with nothing in the way of its output.
fn time(bench: &Bench, command: &mut Command) -> Result<f64> {
    let once = |command: &mut Command| {
        _ = fs::remove_dir_all(path(bench, "out"));
        fs::create_dir(path(bench, "out"))?;
        _ = fs::remove_file(path(bench, "out.mp4"));
        let start = std::time::Instant::now();
        run(command).map(|()| start.elapsed().as_secs_f64())
    };
    (0..bench.runs).try_fold(f64::INFINITY, |least, _| Ok(least.min(once(command)?)))
}

fn negate_clip(bench: &Bench) -> Command {
    pngine(bench, "render negate.png --input clip.mp4 -o out.mp4")
}

fn pngine(bench: &Bench, arguments: &str) -> Command {
    command(bench, &bench.pngine, arguments)
}

fn ffmpeg(bench: &Bench, arguments: &str) -> Command {
    command(bench, &bench.ffmpeg, &format!("-v error -y {arguments}"))
}

/// `program` in the scratch folder, so a path to it must be absolute.
fn command(bench: &Bench, program: &str, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(bench.scratch.path()).args(arguments.split(' ')).stdin(Stdio::null());
    command
}

fn path(bench: &Bench, name: &str) -> PathBuf {
    bench.scratch.path().join(name)
}
