//! Recording to APNG, side by side with `ffmpeg -f apng` encoding the same raw frames. Prints a table.
//!
//! `cargo bench --bench recording -- [DOCUMENT...]`. To run the built benchmark on another machine, name
//! the documents, and set `PNGINE` and `FFMPEG` to the two programs. `SIZE` (1280x720), `DURATION` (2
//! seconds, at 30 frames a second) and `RUNS` (3, of which the quickest counts) set how much is measured.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pngine::Size;
use pngine::capture::{self, Clip};

const FIXTURES: [&str; 4] = ["forest", "lit-cube", "thousand-cubes", "aurora"];
const FPS: f64 = 30.0;

struct Bench {
    pngine: String,
    ffmpeg: String,
    size: Size,
    duration: f64,
    runs: u32,
    scratch: tempfile::TempDir,
}

fn setting(name: &str, default: &str) -> String {
    env::var(name).unwrap_or_else(|_| default.into())
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status().with_context(|| format!("{command:?}"))?.success(), "{command:?} failed");
    Ok(())
}

/// The most memory that a command had resident, in MiB. Only Linux tells.
fn peak_memory(command: &mut Command) -> Result<f64> {
    let (mut child, mut peak) = (command.spawn()?, f64::NAN);
    loop {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let lines =
            status.lines().filter_map(|line| line.strip_prefix("VmHWM:").or(line.strip_prefix("VmRSS:")));
        peak = lines.filter_map(|line| line.trim_end_matches("kB").trim().parse().ok()).fold(peak, f64::max);
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?} failed");
            return Ok(peak / 1024.0);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

impl Bench {
    fn render(&self, document: &Path, duration: f64, output: &Path) -> Command {
        let mut command = Command::new(&self.pngine);
        command.arg("render").arg(document).arg("-o").arg(output);
        command.args(format!("-s {} --fps {FPS} --duration {duration}", self.size).split(' '));
        command
    }

    fn ffmpeg(&self, [before, after]: [&str; 2], input: &Path, output: &Path) -> Command {
        let mut command = Command::new(&self.ffmpeg);
        command.args(["-v", "error", "-nostdin"]).args(before.split(' ')).arg("-i").arg(input);
        command.args(after.split(' ')).arg(output);
        command
    }

    /// The seconds that the quickest run takes to make `output` afresh.
    fn time(&self, output: &Path, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        (0..self.runs).try_fold(f64::INFINITY, |least, _| {
            _ = fs::remove_file(output);
            let start = Instant::now();
            work().map(|()| least.min(start.elapsed().as_secs_f64()))
        })
    }

    fn row(&self, document: &Path) -> Result<String> {
        let scratch = tempfile::tempdir_in(&self.scratch)?;
        let [ours, theirs, alone, raw] =
            ["ours.apng", "theirs.apng", "alone.apng", "frames.rgb"].map(|name| scratch.path().join(name));
        let whole = self.time(&ours, || run(&mut self.render(document, self.duration, &ours)))?;

        // Both encoders get RGB. With an alpha channel ffmpeg tries more ways to store each frame, and is slower.
        run(&mut self.ffmpeg(["-f apng", "-f rawvideo -pix_fmt rgb24"], &ours, &raw))?;
        let input = format!("-f rawvideo -pix_fmt rgb24 -s {} -framerate {FPS}", self.size);
        let ffmpeg = self.time(&theirs, || run(&mut self.ffmpeg([&input, "-f apng"], &raw, &theirs)))?;

        let (frames, clip) = (fs::read(&raw)?, Clip::new(0.0, self.duration, FPS, 1)?);
        let encoder = self
            .time(&alone, || Ok(capture::encode_apng(&frames, self.size, &clip, File::create(&alone)?)?))?;
        ensure!(fs::read(&alone)? == fs::read(&ours)?, "the encoder alone should write the very same file");
        let (bytes, their_bytes) = (ours.metadata()?.len() as f64, theirs.metadata()?.len() as f64);

        let short = peak_memory(&mut self.render(document, self.duration, &alone))?;
        let long = peak_memory(&mut self.render(document, self.duration * 10.0, &alone))?;
        Ok(format!(
            "| {} | {ffmpeg:.2} s | {whole:.2} s, {:.1}× | {encoder:.2} s, {:.1}× | {:.0} KB, {:.2}× \
             | {short:.0} MiB | {long:.0} MiB, {:+.0}% |",
            document.file_stem().unwrap_or_default().display(),
            ffmpeg / whole,
            ffmpeg / encoder,
            bytes / clip.frame_count() as f64 / 1000.0,
            bytes / their_bytes,
            (long / short - 1.0) * 100.0,
        ))
    }
}

fn main() -> Result<()> {
    let bench = Bench {
        pngine: setting("PNGINE", env!("CARGO_BIN_EXE_pngine")),
        ffmpeg: setting("FFMPEG", "ffmpeg"),
        size: setting("SIZE", "1280x720").parse().map_err(anyhow::Error::msg)?,
        duration: setting("DURATION", "2").parse().context("DURATION")?,
        runs: setting("RUNS", "3").parse().context("RUNS")?,
        scratch: tempfile::tempdir()?,
    };
    let mut documents: Vec<_> =
        env::args_os().skip(1).filter(|arg| arg != "--bench").map(PathBuf::from).collect();
    if documents.is_empty() {
        documents.extend(
            FIXTURES.map(|name| format!("{}/fixtures/{name}.sjon", env!("CARGO_MANIFEST_DIR")).into()),
        );
    }
    let version = Command::new(&bench.ffmpeg).arg("-version").output().context("cannot run ffmpeg")?.stdout;
    println!(
        "{} s at {FPS} frames a second, {}, on {} cores, against {}\n",
        bench.duration,
        bench.size,
        std::thread::available_parallelism()?,
        String::from_utf8_lossy(&version).split(" Copyright").next().unwrap_or_default(),
    );
    println!(
        "| Scene | ffmpeg | Whole render | Encoder alone | Bytes a frame | Peak memory | At 10× the duration |\n\
         |---|---|---|---|---|---|---|"
    );
    documents.iter().try_for_each(|document| bench.row(document).map(|row| println!("{row}")))
}
