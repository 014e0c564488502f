//! Marks a render as pngine's own, so that the next render may replace it.
//!
//! Nothing else tells a rendered WAV from somebody's recording. The stamp is a few words at the end of the file, in a
//! part that each format has for readers to skip. It holds a checksum of all that comes before it, because editors
//! keep such parts, and a render that has been painted over or cut can no longer be made again.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use crate::container::Chunk;
use crate::formats::Format;

/// The formats that are rendered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Png,
    Jpeg,
    WebP,
    Exr,
    Gif,
    Wav,
    Mp4,
    WebM,
}

impl Container {
    fn of(start: &[u8]) -> Option<Self> {
        match Format::of(start) {
            Some(Format::PNG) => Some(Self::Png),
            Some(Format::JPEG) => Some(Self::Jpeg),
            Some(Format::WEBP) => Some(Self::WebP),
            Some(Format::EXR) => Some(Self::Exr),
            Some(Format::GIF) => Some(Self::Gif),
            Some(Format::WAV) => Some(Self::Wav),
            Some(Format::MP4) => Some(Self::Mp4),
            Some(Format::WEBM) => Some(Self::WebM),
            _ => None,
        }
    }

    /// Where the header gives the length of the file's contents, and what it must say for a file of `length` bytes.
    /// `None` if it cannot say that, as for the longest WAV.
    fn length_field(self, start: &[u8], length: u64) -> Option<(u64, Vec<u8>)> {
        match self {
            Self::Wav | Self::WebP => Some((4, u32::try_from(length - 8).ok()?.to_le_bytes().into())),
            Self::WebM => {
                // ffmpeg gives the size of the Segment in 8 bytes, for which EBML's marker is a first byte of 1.
                let at = start.windows(5).position(|id| id == b"\x18\x53\x80\x67\x01")? as u64 + 4;
                Some((at, ((1 << 56) | (length - at - 8)).to_be_bytes().into()))
            }
            Self::Png | Self::Jpeg | Self::Exr | Self::Gif | Self::Mp4 => Some((0, Vec::new())),
        }
    }

    /// What the format requires to come last: PNG's `IEND` chunk, JPEG's `EOI` marker, and GIF's trailer.
    fn terminator(self) -> &'static [u8] {
        match self {
            Self::Png => b"\0\0\0\0IEND\xAE\x42\x60\x82",
            Self::Jpeg => b"\xFF\xD9",
            Self::Gif => b";",
            Self::WebP | Self::Exr | Self::Wav | Self::Mp4 | Self::WebM => b"",
        }
    }

    /// The stamp and the terminator. Their length does not depend on `checksum`.
    fn ending(self, checksum: u32) -> Vec<u8> {
        // The length is even, so that RIFF needs no padding, and below 127, so that it fits one byte of EBML.
        let words = format!("pngine (CRC-32 {checksum:08x})").into_bytes();
        let length = words.len() as u8;
        let mut ending = Vec::new();
        match self {
            Self::Png => Chunk::new(*b"tEXt", &[b"Software\0", &words[..]].concat()).write(&mut ending),
            // A comment segment, whose length counts itself.
            Self::Jpeg => ending = [&[0xFF, 0xFE, 0, length + 2], &words[..]].concat(),
            // A comment extension, of one block.
            Self::Gif => ending = [&[0x21, 0xFE, length], &words[..], &[0]].concat(),
            // A reader finds each block by its offset, and never looks past the last.
            Self::Exr => ending = words,
            Self::Wav | Self::WebP => {
                ending = [b"JUNK", &u32::from(length).to_le_bytes(), &words[..]].concat()
            }
            // The size of a box counts its header.
            Self::Mp4 => ending = [&(u32::from(length) + 8).to_be_bytes(), b"free", &words[..]].concat(),
            // A Void element.
            Self::WebM => ending = [&[0xEC, 0x80 | length], &words[..]].concat(),
        }
        ending.extend(self.terminator());
        ending
    }
}

/// The most bytes that a stamp adds to a file.
pub fn most_bytes() -> u64 {
    (Container::Png.ending(0).len() - Container::Png.terminator().len()) as u64
}

/// Stamps a finished render, which is open for reading and writing.
pub fn add(file: &mut File) -> io::Result<()> {
    let start = start_of(file)?;
    let Some(container) = Container::of(&start) else { return Ok(()) };
    let body = file.metadata()?.len().saturating_sub(container.terminator().len() as u64);
    let length = body + container.ending(0).len() as u64;
    let Some((at, field)) = container.length_field(&start, length) else { return Ok(()) };
    file.seek(SeekFrom::Start(at))?;
    file.write_all(&field)?;
    let ending = container.ending(checksum(file, body)?);
    file.seek(SeekFrom::Start(body))?;
    file.write_all(&ending)
}

/// Whether `file` has a stamp, and has not changed since it got that.
pub fn is_intact(file: &mut File) -> io::Result<bool> {
    let Some(container) = Container::of(&start_of(file)?) else { return Ok(false) };
    let mut ending = container.ending(0);
    let Some(body) = file.metadata()?.len().checked_sub(ending.len() as u64) else { return Ok(false) };
    file.seek(SeekFrom::Start(body))?;
    file.read_exact(&mut ending)?;
    // Look for the stamp first, to avoid computing the checksum of a long video that has none.
    let has_stamp = ending.windows(6).any(|word| word == b"pngine");
    Ok(has_stamp && ending == container.ending(checksum(file, body)?))
}

/// Enough of the file to hold its header.
fn start_of(file: &mut File) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.rewind()?;
    file.take(128).read_to_end(&mut start)?;
    Ok(start)
}

/// The CRC-32 of the file's first `length` bytes.
fn checksum(file: &mut File, length: u64) -> io::Result<u32> {
    file.rewind()?;
    let mut bytes = BufReader::with_capacity(1 << 16, file.take(length));
    let mut hasher = crc32fast::Hasher::new();
    while let block @ [_, ..] = bytes.fill_buf()? {
        hasher.update(block);
        let read = block.len();
        bytes.consume(read);
    }
    Ok(hasher.finalize())
}
