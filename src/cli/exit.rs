//! Turns a command's result into its last message and its exit code.

use std::io;
use std::process::ExitCode;

use super::terminal;
use crate::capture::CaptureError;
use crate::container::LoadError;
use crate::footage::FootageError;
use crate::window::DisplayError;
use crate::{EngineError, Invalid, Report, text};

/// An error of the command's own, which decides its exit code.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The error has been printed already. The exit code is 1.
    #[error("refused")]
    Reported,
    /// The arguments are wrong. The exit code is 2.
    #[error("{0}")]
    Usage(String),
    /// The machine is the problem. The exit code is 3.
    #[error("{0}")]
    Machine(String),
    /// An error with a hint. The exit code is 1.
    #[error("{message}")]
    WithHint { message: String, hint: &'static str },
}

pub fn usage(error: &clap::Error) -> ! {
    // clap quotes the arguments, and a file's name may hold control characters.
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
    if error.downcast_ref().is_some_and(EngineError::is_timeout) {
        at_once(3);
    }
    let is_machine = error.downcast_ref().is_some_and(EngineError::is_machine_fault)
        || matches!(error.downcast_ref(), Some(CaptureError::NoFfmpeg(_)))
        || matches!(error.downcast_ref(), Some(FootageError::NoFfmpeg { .. } | FootageError::NoCamera(_)));
    ExitCode::from(match error.downcast_ref() {
        Some(Failure::Usage(_)) => 2,
        Some(Failure::Machine(_)) => 3,
        _ if is_machine || error.is::<DisplayError>() => 3,
        _ => 1,
    })
}

/// Ends the process without its exit handlers. A driver's may wait for a busy device, or unload code that
/// the device is still running.
pub fn at_once(code: i32) -> ! {
    signal_hook::low_level::exit(code)
}

/// wgpu reports a lost device by panicking, and naga panics on some shaders. Such a panic is caught and
/// reported as an error, so the panic hook must not print it too.
pub fn silence_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::workers::is_surviving() {
            report(panic);
        }
    }));
}

/// Unwraps a capture's error to the types that [`code`] and [`remedy`] look for.
pub fn from_capture(error: CaptureError) -> anyhow::Error {
    match error {
        CaptureError::Engine(error) => error.into(),
        CaptureError::Footage(error) => error.into(),
        CaptureError::Write(error) => error.into(),
        CaptureError::NoFit => {
            let hint = "make it smaller with `--size`, or shorter with `--duration`; an .mp4 is far smaller";
            Failure::WithHint { message: error.to_string(), hint }.into()
        }
        CaptureError::ShallowCanvas => {
            let hint = "`--depth 8` gives a PNG or a video of what a window shows";
            Failure::WithHint { message: error.to_string(), hint }.into()
        }
        CaptureError::Request(message) => Failure::Usage(message).into(),
        other => other.into(),
    }
}

/// Prints an error, with its remedy if it has one.
pub fn show(error: &anyhow::Error) {
    if let Some(report) = error.downcast_ref::<Report>() {
        terminal::report(report);
    } else if !matches!(error.downcast_ref(), Some(Failure::Reported)) {
        terminal::error(&format!("{error:#}"), remedy(error));
    }
}

/// The command's hint for a program that is [over its budget](Invalid::is_over_budget) of GPU memory.
pub const MORE_MEMORY: &str = "`--gpu-memory` raises the limit, if you trust the program";

pub fn remedy(error: &anyhow::Error) -> Option<&'static str> {
    if let Some(Failure::WithHint { hint, .. }) = error.downcast_ref() {
        return Some(hint);
    }
    match (error.downcast_ref::<Invalid>(), error.downcast_ref(), error.downcast_ref()) {
        (Some(invalid), ..)
        | (_, Some(EngineError::Invalid(invalid)), _)
        | (.., Some(LoadError::Invalid(invalid))) => {
            if invalid.is_over_budget() {
                Some(MORE_MEMORY)
            } else {
                invalid.remedy()
            }
        }
        (_, Some(error), _) if EngineError::is_timeout(error) => {
            Some("if it is only slow, `--timeout` gives it longer")
        }
        _ if matches!(error.downcast_ref(), Some(CaptureError::NoFfmpeg(_))) => Some(
            "install ffmpeg and put it on the PATH, or record to `.apng` or `f%04d.png`, which need none",
        ),
        _ if matches!(error.downcast_ref(), Some(FootageError::NoFfmpeg { .. })) => {
            Some("install ffmpeg, which includes ffprobe, and put both on the PATH")
        }
        _ => error.downcast_ref().and_then(DisplayError::remedy),
    }
}
