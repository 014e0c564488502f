//! Tells images and sounds from a piece's other files.

use std::path::Path;

use super::EditError;
use crate::formats::Format;
use crate::images::{self, Colors};
use crate::{limits, sound};

/// These include kinds that pngine cannot read, so that such a file is refused by name and never taken for plain data.
const IMAGE_EXTENSIONS: &str = "avif bmp dng exr gif hdr heic heif jfif jpeg jpg jxl png tif tiff webp";
const SOUND_EXTENSIONS: &str = "aac aif aiff flac m4a mov mp3 mp4 oga ogg opus wav";

/// A kind of file that has metadata beside what it shows or plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Media {
    /// A picture.
    Image,
    /// A sound, or a video for its sound.
    Sound,
}

impl Media {
    /// What the file at `path` is, by its bytes or else by its extension.
    pub fn of(path: &str, bytes: &[u8]) -> Option<Self> {
        let extension = Path::new(path).extension().unwrap_or_default().to_ascii_lowercase();
        let is_among = |list: &str| list.split(' ').any(|known| extension == known);
        match Format::of(bytes) {
            Some(Format::PNG | Format::JPEG | Format::WEBP | Format::RADIANCE) => Some(Self::Image),
            // Cameras and phones write these under many extensions, and say in them where they were.
            Some(Format::TIFF | Format::AVIF | Format::HEIC | Format::HEIF) => Some(Self::Image),
            Some(Format::MP4 | Format::WEBM) => Some(Self::Sound),
            _ if is_among(IMAGE_EXTENSIONS) => Some(Self::Image),
            _ if is_among(SOUND_EXTENSIONS) => Some(Self::Sound),
            // A decoder can find what looks like a packet of MP3 in any data.
            None | Some(Format::BINARY) => None,
            Some(_) => sound::strip(&bytes.into()).is_ok().then_some(Self::Sound),
        }
    }

    /// The file at `path` as a packed PNG would carry it: the same picture or sound, with no metadata.
    pub fn strip(self, path: &str, bytes: &[u8]) -> Result<Vec<u8>, EditError> {
        let stripped = match self {
            Self::Image => strip_image(bytes),
            Self::Sound => sound::strip(&bytes.into()).map(|it| it.bytes.to_vec()),
        };
        stripped.map_err(|problem| EditError::File { path: path.into(), problem })
    }
}

fn strip_image(file: &[u8]) -> Result<Vec<u8>, String> {
    if images::growth(file)? > Some(limits::PAYLOAD_BYTES) {
        return Err(format!("its pixels pass the limit of {} MiB", limits::PAYLOAD_BYTES >> 20));
    }
    Ok(images::prepare(file, Colors::Convert)?.0)
}
