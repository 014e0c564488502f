//! Tips for common mistakes on the command line: a misplaced argument, or the wrong kind of input.

use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use super::exit::Failure;
use crate::compile::Language;
use crate::import::Importer;

/// Gives a usage error a tip, where clap's own would be missing or misleading.
pub fn with_tip(mut error: clap::Error) -> clap::Error {
    let text = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let tip = match error.kind() {
        ErrorKind::InvalidSubcommand => verb_tip(&text(ContextKind::InvalidSubcommand)),
        ErrorKind::UnknownArgument => argument_tip(&text(ContextKind::InvalidArg)),
        _ => None,
    };
    if let Some(tip) = tip {
        error.remove(ContextKind::SuggestedSubcommand);
        error.remove(ContextKind::SuggestedArg);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

fn verb_tip(verb: &str) -> Option<&'static str> {
    Some(match verb {
        "run" | "view" | "show" | "open" | "watch" => "`pngine play FILE` runs it in a window",
        "compile" | "build" => "`pngine pack FILE` compiles it into a PNG",
        "check" | "lint" => "`pngine validate FILE` checks it",
        _ if verb.contains('.') => "say what to do with the file first, as in `pngine play FILE`",
        _ => return None,
    })
}

fn argument_tip(argument: &str) -> Option<&'static str> {
    Some(match argument {
        "--width" | "--height" => "the canvas size is one flag, as in `-s 1280x720`",
        _ if argument.starts_with('-') => return None,
        _ if argument.split(',').all(|part| part.parse::<f64>().is_ok()) => {
            "a flag's value has no spaces, as in `--set tint=1,0.5,0` or `-s 1280x720`"
        }
        _ if argument.contains('.') => {
            "to name an output, put `-o` before it; footage follows `--input`, and several photos go in a folder"
        }
        _ => return None,
    })
}

/// Why `path` cannot be read, if there is a better explanation than the system's.
pub fn unreadable(path: &Path) -> Option<Failure> {
    let (problem, hint) = if path.is_dir() {
        ("it is a folder", "name a document or a packed PNG inside it")
    } else if !path.exists() && path.with_added_extension("sjon").is_file() {
        ("there is no such file", "add `.sjon` to the name")
    } else {
        return None;
    };
    Some(Failure::WithHint { message: format!("cannot read {}: {problem}", path.display()), hint })
}

/// The error to show in place of syntax errors, if the name or the contents of a file show that it is no document.
pub fn not_a_document(path: &Path, bytes: &[u8]) -> Option<Failure> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (what, hint) = if extension == "vert" || extension == "hlsl" {
        ("a shader", "port it to WGSL, inside the document that `pngine new art` writes")
    } else {
        let name = path.to_string_lossy();
        // The compiler has opened such a file as what it is, so its own errors are the right ones.
        if Language::of_file(&name).is_some() || Importer::direct(&name, bytes).is_some() {
            return None;
        }
        let importer = Importer::find(&name, bytes)?;
        (importer.description, importer.hint)
    };
    Some(Failure::WithHint { message: format!("{} is {what}, not a document", path.display()), hint })
}
