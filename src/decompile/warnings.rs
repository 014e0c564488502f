//! Why an unpacked document may differ from the one that its author wrote.

use crate::limits;

/// Why a program's source cannot be stored, or cannot be given back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// The file was minified, or packed by the first release.
    #[error("the file holds no source")]
    Absent,
    /// The text says what is wrong with it.
    #[error("the source in the file cannot be used: {0}")]
    Unusable(&'static str),
    /// It passes [`SOURCE_BYTES`](limits::SOURCE_BYTES) or [`SOURCE_HOLES`](limits::SOURCE_HOLES).
    #[error(
        "the source passes the limit of {} MiB of text, or of {} paths",
        limits::SOURCE_BYTES >> 20,
        limits::SOURCE_HOLES
    )]
    TooLarge,
}

/// What the user should know about an unpacked document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnpackWarning {
    /// The text is valid, but it gives another program. In a crafted file, it may have nothing to do with the program.
    #[error(
        "its source does not compile to the very program in the file; \
         another release of pngine packed it, or it has been altered"
    )]
    OtherProgram,
    /// The text does not compile.
    #[error("its source has errors; another release of pngine packed it, or it has been altered")]
    HasErrors,
    /// The text states another title, author or licence than the PNG does.
    #[error("the credit in its source is not the one in the file")]
    OtherCredit,
    /// The text has this character, which can make code look other than it is.
    #[error("its source holds U+{:04X}, a character that is invisible or reorders text", u32::from(*.0))]
    Invisible(char),
    /// The file has a source that cannot be read, so the document is the expanded forms.
    #[error("{0}; these are the expanded forms")]
    Expanded(SourceError),
    /// The same is so for the document of one of its layers.
    #[error("for one of its layers, {0}; that layer's document is the expanded forms")]
    LayerExpanded(SourceError),
}
