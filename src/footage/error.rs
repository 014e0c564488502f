//! Why footage cannot be played.

use std::fmt::Display;
use std::io;

use crate::engine::EngineError;
use crate::ffmpeg;

/// Why footage cannot be played. A message may hold control characters from a file's name or contents.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FootageError {
    /// The file is missing, damaged, too large, or not an image or a video.
    #[error("cannot read {name}: {problem}")]
    Unusable {
        /// The file's path.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// ffmpeg, or the ffprobe that comes with it, could not be started.
    #[error("cannot run {program}, which reads {name}: {cause}")]
    NoFfmpeg {
        /// `ffmpeg` or `ffprobe`.
        program: &'static str,
        /// What it was to read.
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// The machine has no camera, or it is in use.
    #[error("cannot open the camera: {0}")]
    NoCamera(String),
    /// The device or the program refused a picture.
    #[error(transparent)]
    Engine(#[from] EngineError),
}

impl FootageError {
    pub(super) fn unusable(name: &str, problem: impl Display) -> Self {
        Self::Unusable { name: name.into(), problem: problem.to_string() }
    }

    pub(super) fn cut_short(name: &str) -> Self {
        Self::unusable(name, "it is damaged: it is cut short")
    }

    /// `messages` are ffmpeg's.
    pub(super) fn damaged(name: &str, messages: &str) -> Self {
        Self::unusable(
            name,
            format!("it is damaged, or ffmpeg cannot decode it ({})", ffmpeg::cause(messages)),
        )
    }

    /// Makes the error for a `program` that could not be started.
    pub(super) fn not_started(program: &'static str, name: &str) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::NoFfmpeg { program, name: name.into(), cause }
    }
}
