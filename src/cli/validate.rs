//! `pngine validate`

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::exit::{self, Failure};
use super::flags::Reading;
use super::input::Input;
use super::terminal;
use crate::{Report, Severity, Size, Target};

/// Check documents or packed PNGs, with no GPU
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine validate art.sjon
  pngine validate --strict --json *.sjon")]
pub struct Args {
    /// Documents or packed PNGs
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print one line of JSON for each input
    #[arg(long)]
    json: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// The canvas size to check for [default: a packed PNG's own, or 512x512]
    #[arg(short, long, value_name = "WxH")]
    size: Option<Size>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Verdict {
    file: String,
    ok: bool,
    diagnostics: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    severity: &'static str,
    message: String,
    /// The input, or a WGSL file that it names.
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    hint: Option<String>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut all_ok = true;
    for path in &args.inputs {
        let result = check(args, path);
        let ok = result
            .as_ref()
            .is_ok_and(|warnings| !args.strict || warnings.as_ref().is_none_or(Report::is_empty));
        all_ok &= ok;
        match (&result, args.json) {
            (_, true) => terminal::print_json(&Verdict {
                file: path.display().to_string(),
                ok,
                diagnostics: entries(&result),
            })?,
            (Ok(warnings), false) => warnings.iter().for_each(terminal::report),
            (Err(error), false) => exit::show(error),
        }
    }
    if all_ok { Ok(()) } else { Err(Failure::Reported.into()) }
}

/// The warnings of an input that has no errors.
fn check(args: &Args, path: &Path) -> anyhow::Result<Option<Report>> {
    let input = Input::read(path, args.reading.root.as_deref())?;
    let loaded = input.load(&args.reading, args.size, false)?;
    if input.is_picture() {
        let target =
            Target { size: loaded.size, memory_budget: args.reading.memory_budget(), needs_frame: false };
        if let Some(invalid) = loaded.program.check(&target).into_iter().next() {
            return Err(anyhow::Error::new(invalid).context(input.name));
        }
    }
    if loaded.program.forms().frames.is_empty() && !args.json {
        // Such a document is valid, so this is no warning, and `--strict` lets it pass.
        terminal::note(&format!(
            "note: {} has no `frame` or `pass-graph`, so it cannot be drawn",
            input.name
        ));
    }
    Ok(loaded.warnings)
}

fn entries(result: &anyhow::Result<Option<Report>>) -> Vec<Entry> {
    let report = match result {
        Ok(warnings) => warnings.as_ref(),
        Err(error) if error.is::<Report>() => error.downcast_ref(),
        Err(error) => {
            let (message, hint) = (format!("{error:#}"), exit::remedy(error).map(Into::into));
            return vec![Entry { severity: "error", message, file: None, line: None, column: None, hint }];
        }
    };
    let entries = report.into_iter().flat_map(Report::messages).map(|message| Entry {
        severity: if message.severity == Severity::Error { "error" } else { "warning" },
        message: message.text,
        file: Some(message.file),
        line: Some(message.line),
        column: Some(message.column),
        hint: message.hint,
    });
    entries.collect()
}
