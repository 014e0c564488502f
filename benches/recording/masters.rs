//! The time and the memory of a large print, and the time of a ProRes file.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use pngine::Size;

use crate::rig::{Bench, peak_memory, run};

const PRINT: Size = Size::new(12_000, 4000);

pub const COLUMNS: &str = "8-bit print: time, memory | 16-bit print: time, memory | `.mov`";

/// A print's memory is the whole process's peak, over the bytes of its RGB samples. On a software adapter that includes
/// the program's textures.
pub fn row(bench: &Bench, document: &Path) -> Result<String> {
    let scratch = tempfile::tempdir_in(&bench.scratch)?;
    let print = |depth: u32| {
        let mut command = Command::new(&bench.pngine);
        command.arg("render").arg(document).arg("-o").arg(scratch.path().join("a.png"));
        command.args(format!("-s {PRINT} -t 0 --depth {depth} --gpu-memory 8192").split(' '));
        let (start, memory) = (Instant::now(), peak_memory(&mut command)?);
        let own = f64::from(PRINT.width * PRINT.height * 3 * (depth / 8)) / f64::from(1 << 20);
        anyhow::Ok(format!("{:.1} s, {:.2}×", start.elapsed().as_secs_f64(), memory / own))
    };
    let video = scratch.path().join("a.mov");
    let prores =
        bench.time(&video, || run(&mut bench.render(document, bench.size, bench.duration, &video)))?;
    Ok(format!("{} | {} | {prores:.2} s", print(8)?, print(16)?))
}
