//! What the author wrote, as it travels beside the program in a `pnGs` chunk. `format-spec/source.md` has the bytes.
//!
//! The chunk holds the text of the document and of the text files that it read. Whatever the program already
//! holds is left out as a hole, and so is every path. `record` notes what a compilation read, `draft` cuts the holes,
//! and `wire` stores the result. `restore` fills the holes, compiles the result, and trusts it only if that gives the program.

mod comments;
mod copies;
mod draft;
mod edits;
mod includes;
mod outline;
mod paths;
mod readers;
mod record;
mod repeats;
mod restore;
mod settings;
mod template;
mod wire;

pub use self::comments::Comments;
pub use self::record::{Recorder, Source};
use crate::decompile::Unpacked;
use crate::program::Program;
use crate::workers;

/// Why a program's source cannot be given back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// The file was minified, or packed by an earlier release.
    #[error("the file holds no source")]
    Absent,
    /// The text says what is wrong with it.
    #[error("the source in the file cannot be used: {0}")]
    Unusable(&'static str),
}

impl Program {
    /// A document that compiles to this program: [as it was written](Self::unpack_as_written) if that can be had,
    /// and otherwise [expanded](Self::unpack_expanded). The names of its assets start with `stem`.
    pub fn unpack(&self, stem: &str) -> Unpacked {
        self.unpack_as_written(stem).unwrap_or_else(|_| self.unpack_expanded(stem))
    }

    /// The document that the author wrote, with new names for its files and its meshes as data. The source may be
    /// a stranger's, so it is given back only if it compiles to this very program.
    pub fn unpack_as_written(&self, stem: &str) -> Result<Unpacked, SourceError> {
        let unchecked = self.unpack_unchecked(stem)?;
        workers::deep(|| restore::check(self, unchecked)).map_err(SourceError::Unusable)
    }

    /// The source that the file holds, whatever it compiles to. An author can so recover their text when this release
    /// would compile it differently from the one that packed it. A stranger's may have nothing to do with the program.
    pub fn unpack_unchecked(&self, stem: &str) -> Result<Unpacked, SourceError> {
        let chunk = self.source_chunk().ok_or(SourceError::Absent)?;
        workers::deep(|| restore::read(self, chunk, stem)).map_err(SourceError::Unusable)
    }

    /// This program with the text that it was compiled from, which [`Self::embed`] then stores beside it, so that
    /// [`Self::unpack`] can give back what the author wrote. The text holds none of the author's paths.
    ///
    /// A source is left out if it passes [`SOURCE_BYTES`](crate::limits::SOURCE_BYTES), or reads a file in a way that `unpack` could not
    /// restore. [`Self::minify`] drops it.
    #[must_use]
    pub fn with_source(&self, source: &Source, comments: Comments) -> Self {
        let templates = workers::deep(|| draft::templates(self.forms(), source, comments));
        self.clone()
            .with_source_chunk(templates.map(|templates| wire::encode(&templates, self.forms()).into()))
    }
}
