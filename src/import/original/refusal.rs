//! Why a file of the original cannot be converted.

use crate::container::LoadError;
use crate::import::result::ImportError;
use crate::program::Invalid;

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "this file is in the original pngine's flat form, which records only one draw and is not read; \
         pack its `.sjon` document instead"
    )]
    Flat,
    #[error(
        "this file is from the original pngine before its release 3.0.0, whose bytecode is not read; \
         pack its `.sjon` document instead"
    )]
    Earlier,
    /// It is not in the format of 3.0.0, nor in an earlier one that is known.
    #[error("this file of the original pngine is damaged, or from a release other than 3.0.0: {0}")]
    Malformed(String),
    /// It is well formed, but does something that no document can.
    #[error("this file of the original pngine cannot become a document: {0}")]
    Unsupported(String),
    #[error("this file of the original pngine passes the limit of {0}")]
    TooLarge(String),
    #[error(transparent)]
    Png(#[from] LoadError),
}

pub fn malformed(problem: impl Into<String>) -> Refusal {
    Refusal::Malformed(problem.into())
}

pub fn unsupported(problem: impl Into<String>) -> Refusal {
    Refusal::Unsupported(problem.into())
}

impl From<Invalid> for Refusal {
    fn from(invalid: Invalid) -> Self {
        unsupported(invalid.to_string())
    }
}

impl From<Refusal> for ImportError {
    fn from(refusal: Refusal) -> Self {
        Self::Invalid(refusal.to_string())
    }
}
