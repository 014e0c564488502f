//! `pngine validate`

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::exit::{self, Failure};
use super::flags::Reading;
use super::input::{Input, Loaded};
use super::terminal;
use crate::compile::Fix;
use crate::diagnostic::{ErrorCode, Severity};
use crate::{Report, Size};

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
    code: &'static str,
    message: String,
    #[serde(flatten)]
    at: Place,
    hint: Option<String>,
    fix: Option<Edit>,
}

/// A range of text. Each field is null for a message that is not about text.
#[derive(Default, Serialize)]
struct Place {
    /// The input, or a shader file that it names.
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    end_line: Option<usize>,
    end_column: Option<usize>,
}

impl Place {
    fn new(file: String, start: (usize, usize), end: (usize, usize)) -> Self {
        let [line, column, end_line, end_column] = [start.0, start.1, end.0, end.1].map(Some);
        Self { file: Some(file), line, column, end_line, end_column }
    }
}

#[derive(Serialize)]
struct Edit {
    title: String,
    #[serde(flatten)]
    at: Place,
    text: String,
}

impl From<Fix> for Edit {
    fn from(Fix { title, at, text }: Fix) -> Self {
        Self { title, at: Place::new(at.file, (at.line, at.column), (at.end_line, at.end_column)), text }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut all_ok = true;
    for path in &args.inputs {
        let result = check(args, path);
        let is_quiet = |loaded: &Loaded| {
            loaded.notes.is_empty() && loaded.warnings.as_ref().is_none_or(Report::is_empty)
        };
        let ok = result.as_ref().is_ok_and(|loaded| !args.strict || is_quiet(loaded));
        all_ok &= ok;
        match (&result, args.json) {
            (_, true) => terminal::print_json(&Verdict {
                file: path.display().to_string(),
                ok,
                diagnostics: entries(&result),
            })?,
            (Ok(loaded), false) => loaded.print_warnings(),
            (Err(error), false) => exit::show(error),
        }
    }
    if all_ok { Ok(()) } else { Err(Failure::Reported.into()) }
}

fn check(args: &Args, path: &Path) -> anyhow::Result<Loaded> {
    let input = Input::read(path, args.reading.root.as_deref())?;
    let loaded = input.load(&args.reading, args.size, false)?;
    if !loaded.program.has_frame() && !args.json {
        // Such a document is valid, so this is no warning, and `--strict` lets it pass.
        terminal::note(&format!(
            "note: {} has no `frame` or `pass-graph`, so it cannot be drawn",
            input.name
        ));
    }
    // A document is checked as it is compiled.
    let errors = if input.is_picture() { loaded.program.check(&loaded.target) } else { Vec::new() };
    match errors.into_iter().next() {
        Some(invalid) => Err(anyhow::Error::new(invalid).context(input.name)),
        None => Ok(loaded),
    }
}

fn entries(result: &anyhow::Result<Loaded>) -> Vec<Entry> {
    let code = ErrorCode::Input.word();
    let unplaced =
        |severity, message, hint| Entry { severity, code, message, at: Place::default(), hint, fix: None };
    let (report, notes) = match result {
        Ok(loaded) => (loaded.warnings.as_ref(), &loaded.notes[..]),
        Err(error) if error.is::<Report>() => (error.downcast_ref(), &[][..]),
        Err(error) => {
            return vec![unplaced("error", format!("{error:#}"), exit::remedy(error).map(Into::into))];
        }
    };
    let entries = report.into_iter().flat_map(Report::messages).map(|message| Entry {
        severity: if message.severity == Severity::Error { "error" } else { "warning" },
        code: message.code,
        message: message.text,
        at: Place::new(message.file, (message.line, message.column), (message.end_line, message.end_column)),
        hint: message.hint,
        fix: message.fix.map(Edit::from),
    });
    entries.chain(notes.iter().map(|note| unplaced("warning", note.clone(), None))).collect()
}
