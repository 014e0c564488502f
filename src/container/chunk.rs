//! A PNG as a list of chunks.

use super::LoadError;
use crate::formats::Format;
use crate::program::Size;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// Ancillary, private and safe to copy.
pub const PROGRAM: [u8; 4] = *b"pnGp";
/// Ancillary, private and safe to copy, as the program is.
pub const SOURCE: [u8; 4] = *b"pnGs";
/// The source of one layer. Ancillary, private and safe to copy.
pub const LAYER_SOURCE: [u8; 4] = *b"pnGl";
/// The draws a second, if they are not the default. Ancillary, private and safe to copy.
pub const RATE: [u8; 4] = *b"pnGr";
/// The chunk in which the original pngine stores its programs.
pub const ORIGINAL: [u8; 4] = *b"pNGb";
/// What the original's `--flat` writes in place of that.
pub const ORIGINAL_FLAT: [u8; 4] = *b"pNGf";
const CUT_SHORT: LoadError = LoadError::Damaged("it is cut short");

/// Whether `file` starts as a PNG does, even if it is cut short or its line endings were converted.
pub fn is_png(file: &[u8]) -> bool {
    !file.is_empty() && SIGNATURE.starts_with(&file[..file.len().min(4)])
}

/// What put a program in a PNG.
#[cfg(feature = "cli")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packer {
    This,
    Original,
}

/// What packed a file, if it is a PNG with a program's chunk in it, however damaged or long the rest of it is.
#[cfg(feature = "cli")]
pub fn packer(file: &mut (impl std::io::Read + std::io::Seek)) -> Option<Packer> {
    let mut head = [[0; 4]; 2];
    if file.read_exact(head.as_flattened_mut()).is_err() || head.as_flattened() != SIGNATURE {
        return None;
    }
    while file.read_exact(head.as_flattened_mut()).is_ok() {
        let [length, kind] = head;
        match kind {
            PROGRAM => return Some(Packer::This),
            ORIGINAL | ORIGINAL_FLAT => return Some(Packer::Original),
            _ => {}
        }
        if kind == *b"IEND" || file.seek_relative(i64::from(u32::from_be_bytes(length)) + 4).is_err() {
            break;
        }
    }
    None
}

/// One chunk of a PNG.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    /// Its type, such as `IDAT`.
    pub kind: [u8; 4],
    /// Its data, without length, type or checksum.
    pub data: &'a [u8],
    crc: u32,
}

impl<'a> Chunk<'a> {
    pub(crate) fn new(kind: [u8; 4], data: &'a [u8]) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&kind);
        hasher.update(data);
        Self { kind, data, crc: hasher.finalize() }
    }

    fn split_from(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        let (kind, rest) = rest.split_first_chunk()?;
        let (data, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        let (crc, rest) = rest.split_first_chunk()?;
        Some((Self { kind: *kind, data, crc: u32::from_be_bytes(*crc) }, rest))
    }

    pub(crate) fn is_intact(&self) -> bool {
        Self::new(self.kind, self.data).crc == self.crc
    }

    pub(crate) fn write(&self, file: &mut Vec<u8>) {
        file.extend((self.data.len() as u32).to_be_bytes());
        file.extend(self.kind);
        file.extend(self.data);
        file.extend(self.crc.to_be_bytes());
    }
}

/// A PNG whose chunks are all there. Bytes after its last chunk are ignored.
#[derive(Clone, Copy, Debug)]
pub struct Png<'a> {
    body: &'a [u8],
    size: Size,
}

impl<'a> Png<'a> {
    /// Finds the chunks of `file`, without decoding any.
    pub fn parse(file: &'a [u8]) -> Result<Self, LoadError> {
        let Some(body) = file.strip_prefix(SIGNATURE) else {
            return Err(match Format::of(file) {
                _ if SIGNATURE.starts_with(file) => CUT_SHORT,
                _ if is_png(file) => LoadError::Damaged("it was sent as text, which changed its bytes"),
                Some(format) if format.is_picture() => LoadError::Foreign(format.name),
                _ => LoadError::NotPng,
            });
        };
        let (mut chunk, mut rest) = Chunk::split_from(body).ok_or(CUT_SHORT)?;
        let (b"IHDR", [width, height, ..]) = (&chunk.kind, chunk.data.as_chunks().0) else {
            return Err(LoadError::Damaged("it has no header"));
        };
        let size = Size::new(u32::from_be_bytes(*width), u32::from_be_bytes(*height));
        while chunk.kind != *b"IEND" {
            (chunk, rest) = Chunk::split_from(rest).ok_or(CUT_SHORT)?;
        }
        Ok(Self { body: &body[..body.len() - rest.len()], size })
    }

    /// The size of the picture.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Its chunks, in order.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'a>> + use<'a> {
        let first = Chunk::split_from(self.body);
        std::iter::successors(first, |(_, rest)| Chunk::split_from(rest)).map(|(chunk, _)| chunk)
    }

    /// Whether it has a `pnGp` chunk, even a damaged one.
    pub fn has_program(&self) -> bool {
        self.chunks().any(|chunk| chunk.kind == PROGRAM)
    }

    /// Whether it has the original pngine's program, and none of ours.
    pub(crate) fn is_original(&self) -> bool {
        !self.has_program() && self.chunks().any(|chunk| matches!(chunk.kind, ORIGINAL | ORIGINAL_FLAT))
    }

    /// The data of its one `pnGp` chunk.
    pub(super) fn program_chunk(&self) -> Result<&'a [u8], LoadError> {
        let corrupt = LoadError::Damaged("a checksum is wrong");
        let mut programs = self.chunks().filter(|chunk| chunk.kind == PROGRAM);
        match (programs.next(), programs.next()) {
            (Some(chunk), None) if chunk.is_intact() => Ok(chunk.data),
            (Some(_), None) => Err(corrupt),
            (Some(_), Some(_)) => Err(LoadError::Damaged("it holds two programs")),
            // The damaged chunk may be the program's, with its type changed.
            _ if !self.chunks().all(|chunk| chunk.is_intact()) => Err(corrupt),
            _ if self.is_original() => Err(LoadError::Original),
            _ => Err(LoadError::NoProgram),
        }
    }
}
