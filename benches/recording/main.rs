//! Finished pictures against their peers: a table for each of `apng`, `gif`, `poster`, `mp4`, `smooth` and `masters`.
//!
//! `cargo bench --bench recording -- [TABLE...] [DOCUMENT...]`. To run the built benchmark on another machine, name
//! the documents, and set `PNGINE` and `FFMPEG` to the two programs. `RUNS` (3, of which the quickest counts) sets
//! how much is measured; so do `SIZE` (1280x720) and `DURATION` (2 seconds, at 30 frames a second), for `apng`,
//! `smooth` and `masters`.

mod apng;
mod formats;
mod masters;
mod rig;
mod smooth;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::rig::{Bench, setting};

const FIXTURES: [&str; 4] = ["forest", "lit-cube", "thousand-cubes", "aurora"];

/// A table's name, its columns, and what measures the cells of one document's row.
type Table = (&'static str, &'static str, fn(&Bench, &Path) -> Result<String>);

const TABLES: [Table; 6] = [
    ("apng", apng::COLUMNS, apng::row),
    ("gif", formats::GIF_COLUMNS, formats::gif),
    ("poster", formats::POSTER_COLUMNS, formats::poster),
    ("mp4", formats::MP4_COLUMNS, formats::mp4),
    ("smooth", smooth::COLUMNS, smooth::row),
    ("masters", masters::COLUMNS, masters::row),
];

fn main() -> Result<()> {
    let bench = Bench {
        pngine: setting("PNGINE", env!("CARGO_BIN_EXE_pngine")),
        ffmpeg: setting("FFMPEG", "ffmpeg"),
        size: setting("SIZE", "1280x720").parse().map_err(anyhow::Error::msg)?,
        duration: setting("DURATION", "2").parse().context("DURATION")?,
        runs: setting("RUNS", "3").parse().context("RUNS")?,
        scratch: tempfile::tempdir()?,
    };
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (wanted, documents): (Vec<_>, Vec<_>) =
        arguments.partition(|argument| TABLES.iter().any(|(name, ..)| name == argument));
    let mut documents: Vec<_> = documents.into_iter().map(PathBuf::from).collect();
    if documents.is_empty() {
        documents.extend(
            FIXTURES.map(|name| format!("{}/fixtures/{name}.sjon", env!("CARGO_MANIFEST_DIR")).into()),
        );
    }
    let version = Command::new(&bench.ffmpeg).arg("-version").output().context("cannot run ffmpeg")?.stdout;
    let version = String::from_utf8_lossy(&version);
    let cores = std::thread::available_parallelism()?;
    println!("On {cores} cores, against {}", version.split(" Copyright").next().unwrap_or_default());
    for (name, columns, row) in TABLES {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n| {name} | {columns} |\n|{}", "---|".repeat(columns.split('|').count() + 1));
            for document in &documents {
                println!(
                    "| {} | {} |",
                    document.file_stem().unwrap_or_default().display(),
                    row(&bench, document)?
                );
            }
        }
    }
    Ok(())
}
