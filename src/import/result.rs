//! What an import gives, or why it cannot.

use crate::program::Meta;

/// An editable document, and the files that it names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Imported {
    /// SJON text.
    pub document: String,
    /// Each file's name, which has no folder in it, and its bytes. They belong beside the document.
    pub assets: Vec<(String, Vec<u8>)>,
    /// What had to be guessed, and what could not be imported. The document has a comment for each thing left out.
    pub warnings: Vec<String>,
    /// The title, author and licence, as the document's `meta` form states them.
    pub credit: Meta,
}

/// Why something cannot be imported. The messages may quote the imported file, so escape them before you show them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The input is not what it should be.
    #[error("{0}")]
    Invalid(String),
    /// As `Invalid`, for a mistake at one place in a text file.
    #[error("line {line}, column {column}: {problem}")]
    At {
        /// From 1.
        line: usize,
        /// From 1, in characters.
        column: usize,
        /// What is wrong there.
        problem: String,
    },
    /// The input names files that were not supplied.
    #[error("{} of the files that it uses {} missing", .0.len(), if .0.len() == 1 { "is" } else { "are" })]
    Missing(Vec<Missing>),
}

/// A file that an import needs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Missing {
    /// The name under which it was looked for.
    pub file: String,
    /// Where it can be downloaded. It is empty if that is not known.
    pub address: String,
}
