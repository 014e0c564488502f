//! Turns a command's result into its last message and its exit code.

use std::io;
use std::process::ExitCode;

use super::terminal;
use crate::{EngineError, Invalid, LoadError, Report, text};

/// A failure whose exit code is not told by its cause.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// All has been said; the code is 1.
    #[error("refused")]
    Reported,
    #[error("{0}")]
    Usage(String),
}

pub fn usage(error: &clap::Error) -> ! {
    // clap quotes the arguments, which may be the names of a stranger's files.
    let plain = error.render().to_string();
    if plain.chars().any(|c| c != '\n' && text::is_unprintable(c)) {
        terminal::note(plain.trim_end());
        std::process::exit(error.exit_code());
    }
    error.exit()
}

pub fn code(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    let closed = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if error.chain().filter_map(|cause| cause.downcast_ref()).any(closed) {
        return ExitCode::SUCCESS;
    }
    show(&error);
    let is_machine = error.downcast_ref().is_some_and(EngineError::is_machine_fault);
    ExitCode::from(match error.downcast_ref() {
        Some(Failure::Usage(_)) => 2,
        _ if is_machine => 3,
        _ => 1,
    })
}

/// Prints an error, with its remedy if it has one.
pub fn show(error: &anyhow::Error) {
    if let Some(report) = error.downcast_ref::<Report>() {
        terminal::report(report);
    } else if !matches!(error.downcast_ref(), Some(Failure::Reported)) {
        terminal::error(&format!("{error:#}"), remedy(error));
    }
}

pub fn remedy(error: &anyhow::Error) -> Option<&'static str> {
    match (error.downcast_ref::<Invalid>(), error.downcast_ref(), error.downcast_ref()) {
        (Some(invalid), ..)
        | (_, Some(EngineError::Invalid(invalid)), _)
        | (.., Some(LoadError::Invalid(invalid))) => invalid.remedy(),
        (_, Some(EngineError::Timeout { .. }), _) => Some("if it is only slow, `--timeout` gives it longer"),
        _ => None,
    }
}
