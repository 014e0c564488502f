//! Runs and times pngine and ffmpeg.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use pngine::Size;

pub const FPS: f64 = 30.0;

pub struct Bench {
    pub pngine: String,
    pub ffmpeg: String,
    pub size: Size,
    pub duration: f64,
    pub runs: u32,
    pub scratch: tempfile::TempDir,
}

pub fn setting(name: &str, default: &str) -> String {
    env::var(name).unwrap_or_else(|_| default.into())
}

pub fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status().with_context(|| format!("{command:?}"))?.success(), "{command:?} failed");
    Ok(())
}

/// The most memory that a command had resident, in MiB. Only Linux tells.
pub fn peak_memory(command: &mut Command) -> Result<f64> {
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
    pub fn render(&self, document: &Path, size: Size, duration: f64, output: &Path) -> Command {
        let mut command = Command::new(&self.pngine);
        command.arg("render").arg(document).arg("-o").arg(output);
        command.args(format!("-s {size} --fps {FPS} --duration {duration}").split(' '));
        command
    }

    pub fn ffmpeg(&self, [before, after]: [&str; 2], input: &Path, output: &Path) -> Command {
        let mut command = Command::new(&self.ffmpeg);
        command.args(["-v", "error", "-nostdin"]).args(before.split(' ')).arg("-i").arg(input);
        command.args(after.split(' ')).arg(output);
        command
    }

    /// The seconds that the quickest run takes to make `output` afresh.
    pub fn time(&self, output: &Path, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        (0..self.runs).try_fold(f64::INFINITY, |least, _| {
            _ = fs::remove_file(output);
            let start = Instant::now();
            work().map(|()| least.min(start.elapsed().as_secs_f64()))
        })
    }
}
