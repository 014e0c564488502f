//! Stores what the author wrote in a `pnGs` chunk beside the program, and restores it. `format-spec/source.md` has
//! the bytes.
//!
//! The chunk holds the text of the document and of the text files that it read. Each is stored as a template: text with
//! placeholders, called holes, for every path and for whatever the program already holds, such as shader code. `draft`
//! makes the templates, `wire` encodes them, and `restore` fills the holes again.
//!
//! Reading the chunk needs only the program beside it, and never the compiler, so the text comes back in every later
//! release. `compare` then compiles it, only to tell the user whether it still gives that program.

mod comments;
mod compare;
mod draft;
mod edits;
mod matches;
mod outline;
mod paths;
mod queries;
mod reach;
mod repeats;
mod restore;
mod series;
mod settings;
mod template;
mod wire;

pub use self::comments::Comments;
pub use self::queries::paths_in;
pub use self::repeats::write_out as write_out_repeats;
use self::wire::DAMAGED;
use crate::compile::Source;
use crate::decompile::{SourceError, UnpackWarning, Unpacked};
use crate::program::Program;
use crate::workers;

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
        workers::deep(|| restore::read(self, stem))
    }

    /// This program with the text that it was compiled from, which [`Self::embed`] then stores beside it, so that
    /// [`Self::unpack`] can give back what the author wrote. The files that it read lose their paths.
    /// [`Self::minify`] drops it.
    pub fn try_with_source(&self, source: &Source, comments: Comments) -> Result<Self, SourceError> {
        let mut parts = self.unlink().map_err(|_| DAMAGED)?;
        let templates = workers::deep(|| draft::templates(parts.own.forms(), source, comments))?;
        let chunk = wire::encode(&templates, parts.own.forms())?;
        parts.own = parts.own.with_source_chunk(chunk.into());
        // A piece that came from a packed PNG has its source already.
        for (piece, file) in parts.pieces.iter_mut().zip(&source.layers) {
            if let Some(source) = &file.source {
                *piece = piece.try_with_source(source, comments)?;
            }
        }
        Ok(self.clone().with_sources(parts.link().map_err(|_| DAMAGED)?.sources().clone()))
    }

    /// As [`Self::try_with_source`], but a source that is too large is left out.
    #[must_use]
    pub fn with_source(&self, source: &Source, comments: Comments) -> Self {
        self.try_with_source(source, comments).unwrap_or_else(|_| self.clone().without_source())
    }

    /// This program with the source of `earlier`, which differs from it only in the contents of its files.
    #[cfg(feature = "cli")]
    pub(crate) fn with_source_of(&self, earlier: &Self) -> Result<Self, SourceError> {
        let Some(chunk) = earlier.source_chunk() else { return Ok(self.clone()) };
        let own = |program: &Self| program.unlink().map(|parts| parts.own).map_err(|_| DAMAGED);
        let templates = wire::decode(chunk, own(earlier)?.forms())?;
        let chunk = wire::encode(&templates, own(self)?.forms())?;
        Ok(self.clone().with_sources(earlier.sources().clone()).with_source_chunk(chunk.into()))
    }
}
