//! What supersampling and motion blur add to a recording, against the extra drawing by itself.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use pngine::{Engine, Folder, Gpu, Inputs, Program, Size, Target};

use crate::rig::{Bench, FPS, peak_memory, run};

const FACTOR: u32 = 4;
const MOMENTS: u32 = 32;

pub const COLUMNS: &str = "Plain | `--supersample 4`: added, extra drawing, memory | `--motion-blur 32`: added, extra drawing, memory";

pub fn row(bench: &Bench, document: &Path) -> Result<String> {
    let files = Folder::new(document.parent().context("a document is in a folder")?);
    let source = std::fs::read(document)?;
    let program = pngine::compile("bench.sjon", &source, &files, &Target::default())?.program;
    let (gpu, frames) = (Gpu::new(&program)?, (bench.duration * FPS) as u32);
    let drawing = |factor: u32, draws: u32| {
        draw(&gpu, &program, Size::new(bench.size.width * factor, bench.size.height * factor), draws)
    };

    let scratch = tempfile::tempdir_in(&bench.scratch)?;
    let output = scratch.path().join("a.apng");
    let record = |flags: &[String]| {
        let mut command = bench.render(document, bench.size, bench.duration, &output);
        command.args(flags);
        anyhow::Ok((bench.time(&output, || run(&mut command))?, peak_memory(&mut command)?))
    };
    let ((plain, plain_memory), plain_drawing) = (record(&[])?, drawing(1, frames)?);
    let cell = |flag: String, drawing: f64| {
        let (seconds, memory) = record(&[flag])?;
        let (added, extra) = (seconds - plain, drawing - plain_drawing);
        anyhow::Ok(format!("{added:.2} s, {extra:.2} s, {:.2}×", memory / plain_memory))
    };
    let supersampled = cell(format!("--supersample={FACTOR}"), drawing(FACTOR, frames)?)?;
    let blurred = cell(format!("--motion-blur={MOMENTS}"), drawing(1, frames * MOMENTS)?)?;
    Ok(format!("{plain:.2} s | {supersampled} | {blurred}"))
}

/// The seconds that so many draws take, after one to warm up.
fn draw(gpu: &Gpu, program: &Program, size: Size, draws: u32) -> Result<f64> {
    let mut engine = Engine::new(&gpu.device, &gpu.queue, program, size)?;
    let canvas = engine.create_canvas()?;
    gpu.wait(engine.draw(&canvas, &Inputs::at(0.0))?, 0)?;
    let start = Instant::now();
    let mut previous = None;
    for draw in 1..=draws {
        let submission = engine.draw(&canvas, &Inputs::at(f64::from(draw) / FPS))?;
        if let Some(previous) = previous.replace(submission) {
            gpu.wait(previous, draw.into())?;
        }
    }
    gpu.wait(previous.flatten(), draws.into())?;
    Ok(start.elapsed().as_secs_f64())
}
