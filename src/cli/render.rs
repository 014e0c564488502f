//! `pngine render`

use std::path::PathBuf;

use super::flags::{Reading, Running};
use super::input::Input;
use super::output::Output;
use crate::capture;

/// Render a picture, with no program inside
#[derive(clap::Args)]
pub struct Args {
    /// A document or a packed PNG
    input: PathBuf,
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let input = Input::read(&args.input, args.reading.root.as_deref())?;
    let loaded = input.load_to_draw(&args.reading, args.running.size)?;
    let output = Output::named(&args.output, &input.files())?.for_binary()?;
    let (fps, gpu) = (args.running.fps(), args.running.gpu(&loaded.program)?);
    let last = (args.running.time.unwrap_or(1.0) * fps).round() as u64;
    output.write(&capture::still(
        &gpu,
        &loaded.program,
        loaded.size,
        args.reading.memory_budget(),
        last,
        fps,
    )?)
}
