//! What the author wrote, as it travels beside the program in a `pnGs` chunk. `format-spec/source.md` has the bytes.
//!
//! The chunk holds the text of the document and of the text files that it read. Whatever the program already
//! holds is left out as a hole, and so is every path. `draft` cuts the holes, `wire` stores the result, and `restore`
//! fills the holes again.
//!
//! Reading the chunk needs only the program beside it, and never the compiler, so the text comes back in every later
//! release. `compare` then compiles it, only to tell the user whether it still gives that program.

mod comments;
mod compare;
mod copies;
mod draft;
mod edits;
mod outline;
mod paths;
mod reach;
mod readers;
mod repeats;
mod restore;
mod series;
mod settings;
mod template;
mod wire;

pub use self::comments::Comments;
pub use self::readers::paths_in;
pub use self::repeats::write_out as write_out_repeats;
use crate::compile::Source;
use crate::decompile::Unpacked;
use crate::program::Program;
use crate::{limits, workers};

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
    /// The text is valid, but it gives another program. A stranger's may have nothing to do with the file.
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
}

impl Program {
    /// The document [as it was written](Self::unpack_as_written) if the file holds that, and otherwise
    /// [expanded](Self::unpack_expanded). The names of its assets start with `stem`.
    pub fn unpack(&self, stem: &str) -> Unpacked {
        match self.unpack_as_written(stem) {
            Ok(written) => written,
            Err(SourceError::Absent) => self.unpack_expanded(stem),
            Err(error) => {
                Unpacked { warnings: vec![UnpackWarning::Expanded(error)], ..self.unpack_expanded(stem) }
            }
        }
    }

    /// The document that the author wrote, with new names for its files and its meshes as data. The values that
    /// were set when it was packed are written into it. It has a [warning](Unpacked::warnings) unless it compiles
    /// to this very program.
    pub fn unpack_as_written(&self, stem: &str) -> Result<Unpacked, SourceError> {
        let mut unpacked = self.unpack_unchecked(stem)?;
        let mismatch = workers::deep(|| compare::reconcile(self, &mut unpacked)).err();
        unpacked.warnings.extend(mismatch);
        Ok(unpacked)
    }

    /// The source that the file holds, without compiling it. It lacks the values that were set when it was packed.
    pub fn unpack_unchecked(&self, stem: &str) -> Result<Unpacked, SourceError> {
        let chunk = self.source_chunk().ok_or(SourceError::Absent)?;
        workers::deep(|| restore::read(self, chunk, stem))
    }

    /// This program with the text that it was compiled from, which [`Self::embed`] then stores beside it, so that
    /// [`Self::unpack`] can give back what the author wrote. The files that it read lose their paths.
    /// [`Self::minify`] drops it.
    pub fn try_with_source(&self, source: &Source, comments: Comments) -> Result<Self, SourceError> {
        let templates = workers::deep(|| draft::templates(self.forms(), source, comments))?;
        Ok(self.clone().with_source_chunk(Some(wire::encode(&templates, self.forms())?.into())))
    }

    /// As [`Self::try_with_source`], but a source that is too large is left out.
    #[must_use]
    pub fn with_source(&self, source: &Source, comments: Comments) -> Self {
        self.try_with_source(source, comments).unwrap_or_else(|_| self.clone().with_source_chunk(None))
    }

    /// This program with the source of `earlier`, which differs from it only in the contents of its files.
    #[cfg(feature = "cli")]
    pub(crate) fn with_source_of(&self, earlier: &Self) -> Result<Self, SourceError> {
        let Some(chunk) = earlier.source_chunk() else { return Ok(self.clone()) };
        let templates = wire::decode(chunk, earlier.forms())?;
        Ok(self.clone().with_source_chunk(Some(wire::encode(&templates, self.forms())?.into())))
    }
}
