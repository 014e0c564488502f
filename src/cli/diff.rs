//! `pngine diff`

use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use image::{Rgba, RgbaImage};

use super::exit::Failure;
use super::input::Input;
use super::output::Output;
use super::replace::Purpose;
use super::terminal;
use crate::images::decode_file;
use crate::{Size, capture};

/// Compare two pictures; the exit code is 1 if they differ
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  pngine diff before.png after.png --tolerance 2 -o changes.png")]
pub struct Args {
    /// A PNG, JPEG or WebP
    a: PathBuf,
    /// Another, of the same size
    b: PathBuf,
    /// How far a channel may be off, from 0 to 255
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u8,
    /// Write a picture of the difference: red where pixels differ, brighter where they differ more
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a file that is in the way, even if it is not an earlier render
    #[arg(long, requires = "output")]
    force: bool,
}

fn read(path: &Path) -> anyhow::Result<RgbaImage> {
    let input = Input::read(path, None)?;
    decode_file(&input.bytes).map_err(|problem| anyhow!("{}: {problem}", input.name))
}

/// The greatest difference in any channel. A pixel that cannot be seen has no colour to compare.
fn distance(a: &Rgba<u8>, b: &Rgba<u8>) -> u8 {
    let channels = if a[3] == 0 || b[3] == 0 { 3..4 } else { 0..4 };
    channels.map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let inputs = [args.a.clone(), args.b.clone()];
    let purpose = Purpose::picture(&inputs, args.force);
    let output = args.output.as_ref().map(|path| Output::named(path, purpose)?.for_binary()).transpose()?;
    let mut a = read(&args.a)?;
    let b = read(&args.b)?;
    let [size, other] = [&a, &b].map(|image| Size::new(image.width(), image.height()));
    if size != other {
        bail!("the pictures differ in size: {size} and {other}");
    }
    let mut differing = 0_u64;
    let mut greatest = 0;
    for (pixel, other) in a.pixels_mut().zip(b.pixels()) {
        let distance = distance(pixel, other);
        let grey = pixel[1] / 4;
        *pixel = Rgba(if distance > args.tolerance {
            [128 + distance / 2, 0, 0, 255]
        } else {
            [grey, grey, grey, 255]
        });
        differing += u64::from(distance > args.tolerance);
        greatest = greatest.max(distance);
    }
    if let Some(output) = output {
        output.write(&capture::encode(&a))?;
    }
    if differing == 0 {
        return Ok(());
    }
    let share = 100.0 * differing as f64 / (f64::from(size.width) * f64::from(size.height));
    terminal::note(&format!(
        "{differing} pixels ({share:.2}%) differ by more than {}; the most is {greatest}",
        args.tolerance
    ));
    Err(Failure::Reported.into())
}
