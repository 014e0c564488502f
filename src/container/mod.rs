//! Encodes a program as bytecode, deflates that into a PNG chunk, and reads it back. `format-spec/` describes every
//! byte.

mod arrange;
mod chunk;
mod credit;
mod deflate;
mod picture;
mod rate;
mod sources;
#[cfg(test)]
mod spec_test;
#[cfg(test)]
mod tests;
#[cfg(test)]
pub(crate) mod web_table;
mod wire;

#[cfg(any(feature = "compiler", feature = "footage"))]
pub use self::chunk::SIGNATURE;
pub use self::chunk::{Chunk, Png};
#[cfg(feature = "compiler")]
pub use self::chunk::{ORIGINAL, ORIGINAL_FLAT};
#[cfg(feature = "cli")]
pub use self::chunk::{Packer, is_png, packer};
#[cfg(feature = "compiler")]
pub use self::deflate::{deflate_after, inflate_after};
#[cfg(any(feature = "capture", feature = "compiler"))]
pub use self::picture::blank;
#[cfg(any(feature = "compiler", feature = "footage"))]
pub use self::picture::{Frames, orientation_only};
use crate::formats::with_article;
use crate::limits;
use crate::program::schema::Schema;
use crate::program::{Forms, Invalid, Program};

/// The first byte of the chunk.
pub const VERSION: u8 = 1;

/// Why a file gave no program.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file is of no format that we know.
    #[error("this is not a PNG")]
    NotPng,
    /// The file is a picture in the named format.
    #[error(
        "this is {}, not a PNG: it was probably converted on the way; ask for the original file",
        with_article(.0)
    )]
    Foreign(&'static str),
    /// The file is an ordinary PNG.
    #[error("there is no program inside this PNG: it was probably re-encoded; ask for the original file")]
    NoProgram,
    /// The file holds the original pngine's bytecode, which only the compiler opens.
    #[error("this PNG was made by the original pngine; convert it with `pngine pack old.png -o new.png`")]
    Original,
    /// The file uses a version, a key or a member that this release does not know.
    #[error("this file was made by a newer pngine ({0}); upgrade to open it")]
    Newer(String),
    /// The file is cut short or corrupt.
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    /// The program is well encoded, but breaks a rule or passes a limit.
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

impl Program {
    /// Reads and verifies the program in a packed PNG. The picture is never decoded.
    pub fn from_png(file: &[u8]) -> Result<Self, LoadError> {
        Png::parse(file)?.program()
    }

    /// Reads and verifies the data of a `pnGp` chunk. A PNG stores its [rate](Self::fps) in another chunk.
    pub fn from_chunk(data: &[u8]) -> Result<Self, LoadError> {
        let payload = match data.split_first() {
            Some((&VERSION, stream)) => deflate::inflate(stream)?,
            Some((&version, _)) if version > VERSION => {
                return Err(LoadError::Newer(format!("format version {version}")));
            }
            _ => return Err(LoadError::Damaged("the program has no version")),
        };
        let value = wire::decode(Forms::TYPE, &payload)?;
        drop(payload);
        Ok(Self::from_value(value)?)
    }

    /// The data of this program's `pnGp` chunk: the same bytes on any machine. It lacks the [rate](Self::fps).
    pub fn to_chunk(&self) -> Result<Vec<u8>, Invalid> {
        chunk_data(&arrange::blobs(self.forms()), Compression::Best)
    }

    /// The PNG `poster` with this program inside, and its credit and source if it has them. Only the poster's picture
    /// or animation is kept, since its metadata may be private.
    pub fn embed(&self, poster: &[u8]) -> Result<Vec<u8>, LoadError> {
        Ok(Png::parse(poster)?.stripped(picture::Frames::Keep, &self.png_chunks()?))
    }

    /// As [`Self::embed`], but with the program uncompressed. That is much quicker for one with large meshes, and suits
    /// a file that goes straight to a player.
    pub fn embed_uncompressed(&self, poster: &[u8]) -> Result<Vec<u8>, LoadError> {
        let chunks = self.png_chunks_with(&chunk_data(self.forms(), Compression::None)?);
        Ok(Png::parse(poster)?.stripped(picture::Frames::Keep, &chunks))
    }

    /// The chunks of the program, its rate, its credit and its source, in order, with their lengths and checksums.
    pub(crate) fn png_chunks(&self) -> Result<Vec<u8>, Invalid> {
        Ok(self.png_chunks_with(&self.to_chunk()?))
    }

    /// `program` is the data of the `pnGp` chunk.
    fn png_chunks_with(&self, program: &[u8]) -> Vec<u8> {
        let mut chunks = Vec::new();
        Chunk::new(chunk::PROGRAM, program).write(&mut chunks);
        rate::write(self, &mut chunks);
        credit::write(self.meta(), &mut chunks);
        sources::write(self, &mut chunks);
        chunks
    }
}

/// The bytecode of `forms`, uncompressed.
#[cfg(feature = "compiler")]
pub fn payload(forms: &Forms) -> Vec<u8> {
    wire::encode(Forms::TYPE, &forms.to_value())
}

enum Compression {
    None,
    Best,
}

fn chunk_data(forms: &Forms, compression: Compression) -> Result<Vec<u8>, Invalid> {
    let forms = &*rate::remove(forms);
    let value = forms.to_value();
    let payload = wire::encode(Forms::TYPE, &value);
    if payload.len() > limits::PAYLOAD_BYTES {
        return Err(too_large());
    }
    let stored = match compression {
        Compression::None => std::iter::once(0..payload.len()).collect(),
        Compression::Best => arrange::compressed_ranges(forms, &value),
    };
    let mut data = vec![VERSION];
    deflate::deflate(&payload, &stored, &mut data);
    Ok(data)
}

impl Png<'_> {
    /// Reads and verifies the program inside, with its rate, its credit and its source.
    pub fn program(&self) -> Result<Program, LoadError> {
        let program = Program::from_chunk(self.program_chunk()?)?;
        let program = rate::read(self, program)?.with_meta(credit::read(self));
        let sources = sources::read(self, program.forms());
        Ok(program.with_sources(sources))
    }
}

fn too_large() -> Invalid {
    Invalid::whole(format!("the program passes the limit of {} MiB of bytecode", limits::PAYLOAD_BYTES >> 20))
}

/// The bytes that a value takes in the bytecode, before it is deflated.
#[cfg(feature = "cli")]
pub fn encoded_size(ty: crate::program::schema::Type, value: &crate::program::schema::Value) -> usize {
    wire::size(ty, value)
}
