//! Names the kind of a file by its first bytes, so that a message can say what it was given instead.

use std::fmt;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    is_picture: bool,
}

impl Format {
    pub const PNG: Self = picture("PNG");
    pub const JPEG: Self = picture("JPEG");
    pub const WEBP: Self = picture("WebP");
    pub const RADIANCE: Self = picture("Radiance HDR image");
    pub const EXR: Self = picture("OpenEXR image");
    pub const GIF: Self = picture("GIF");
    pub const TIFF: Self = picture("TIFF");
    pub const AVIF: Self = picture("AVIF");
    pub const HEIC: Self = picture("HEIC");
    pub const HEIF: Self = picture("HEIF");
    pub const MP4: Self = other("MP4 or QuickTime file");
    pub const WEBM: Self = other("WebM or Matroska video");
    pub const WAV: Self = other("WAV sound");
    pub const AIFF: Self = other("AIFF sound");
    pub const FLAC: Self = other("FLAC sound");
    pub const MP3: Self = other("MP3 sound");
    pub const OGG: Self = other("Ogg file");
    pub const GLB: Self = other("glTF model");
    pub const PAGE: Self = other("web page");
    pub const UTF16: Self = other("UTF-16 text file");
    pub const BINARY: Self = other("binary file");

    /// Whether a site or an app may have converted a PNG into it.
    pub fn is_picture(self) -> bool {
        self.is_picture
    }

    /// Whether it holds moving pictures, which a piece can be given but cannot store.
    #[cfg(feature = "compiler")]
    pub fn is_footage(self) -> bool {
        matches!(self, Self::MP4 | Self::WEBM | Self::GIF)
    }

    /// Whether it is plain text in another encoding than UTF-8.
    #[cfg(feature = "compiler")]
    pub fn is_text(self) -> bool {
        self.name.starts_with("UTF-")
    }

    /// `None` for what may be text in UTF-8 or in an 8-bit encoding, of no kind that is known here.
    pub fn of(file: &[u8]) -> Option<Self> {
        let start = &file[..file.len().min(512)];
        by_signature(start).or_else(|| by_opening_words(start)).or_else(|| by_bytes(start))
    }
}

/// With its article, as in "a JPEG" or "an AVIF".
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_article(self.name))
    }
}

/// The name of a format after "a" or "an".
pub fn with_article(name: &str) -> String {
    let starts_with_vowel = ["A", "I", "O", "MP", "SVG", "STL", "FBX", "XML"];
    format!("{} {name}", if starts_with_vowel.iter().any(|it| name.starts_with(it)) { "an" } else { "a" })
}

const fn picture(name: &'static str) -> Format {
    Format { name, is_picture: true }
}

const fn other(name: &'static str) -> Format {
    Format { name, is_picture: false }
}

/// How files begin. A `?` stands for any byte, and the first row that fits decides.
const SIGNATURES: &[(&[u8], Format)] = &[
    (b"\x89PNG", Format::PNG),
    (b"\xFF\xD8\xFF", Format::JPEG),
    (b"RIFF????WEBP", Format::WEBP),
    (b"#?RADIANCE", Format::RADIANCE),
    (b"#?RGBE", Format::RADIANCE),
    (b"GIF8?a", Format::GIF),
    (b"BM????\0\0\0\0", picture("BMP")),
    (b"II*\0", Format::TIFF),
    (b"II+\0", Format::TIFF),
    (b"MM\0*", Format::TIFF),
    (b"MM\0+", Format::TIFF),
    (b"\0???ftypavi", Format::AVIF),
    (b"\0???ftyphe", Format::HEIC),
    (b"\0???ftypm?f1", Format::HEIF),
    (b"\0???ftyp", Format::MP4),
    (b"\xFF\x0A", picture("JPEG XL")),
    (b"\0\0\0\x0CJXL ", picture("JPEG XL")),
    (b"\0\0\0\x0CjP  ", picture("JPEG 2000")),
    (b"\x76\x2F\x31\x01", Format::EXR),
    (b"8BPS\0", picture("Photoshop document")),
    (b"gimp xcf ", picture("GIMP document")),
    (b"qoif\0", picture("QOI image")),
    (b"DDS |\0", picture("DDS texture")),
    (b"\xABKTX ", picture("KTX texture")),
    (b"\0\0\x01\0?\0", picture("ICO")),
    (b"glTF?\0\0\0", Format::GLB),
    (b"Kaydara FBX", other("FBX model")),
    (b"BLENDER?v", other("Blender file")),
    (b"ply\nformat", other("PLY model")),
    (b"ply\r\nformat", other("PLY model")),
    (b"PK\x03\x04", other("zip archive")),
    (b"PK\x05\x06", other("zip archive")),
    (b"\x1F\x8B", other("gzip archive")),
    (b"7z\xBC\xAF", other("7-Zip archive")),
    (b"Rar!\x1A", other("RAR archive")),
    (b"%PDF-", other("PDF")),
    (b"\0asm", other("WebAssembly module")),
    (b"\x1A\x45\xDF\xA3", Format::WEBM),
    (b"RIFF????AVI ", other("AVI video")),
    (b"FLV\x01", other("Flash video")),
    (b"\0\0\x01\xBA", other("MPEG video")),
    (b"\x47\x40\0\x10\0", other("MPEG transport stream")),
    (b"\x47\x40\x11\x10\0", other("MPEG transport stream")),
    (b"\x30\x26\xB2\x75", other("Windows Media file")),
    (b"RIFF????WAVE", Format::WAV),
    (b"RIFX????WAVE", Format::WAV),
    (b"RF64????WAVE", Format::WAV),
    (b"BW64????WAVE", Format::WAV),
    (b"FORM????AIFF", Format::AIFF),
    (b"FORM????AIFC", Format::AIFF),
    (b"OggS\0???????????????????????Speex", other("Speex sound")),
    (b"OggS\0", Format::OGG),
    (b"fLaC?\0", Format::FLAC),
    (b"ID3?\0", Format::MP3),
    (b"riff\x2E\x91\xCF\x11", other("Wave64 sound")),
    (b"caff\0\x01", other("Core Audio (CAF) sound")),
    (b".snd\0", other("AU sound")),
    (b"wvpk???\0", other("WavPack sound")),
    (b"\x0B\x77", other("Dolby Digital (AC-3) sound")),
    (b"MThd\0", other("MIDI file")),
    (b"{\\rtf", other("rich text file")),
    (b"version https://git-lfs", other("Git LFS pointer")),
    (b"\xFF\xFE\0\0", other("UTF-32 text file")),
    (b"\0\0\xFE\xFF", other("UTF-32 text file")),
    (b"\xFF\xFE", Format::UTF16),
    (b"\xFE\xFF", Format::UTF16),
];

fn by_signature(start: &[u8]) -> Option<Format> {
    let fits = |signature: &[u8]| {
        signature.len() <= start.len() && signature.iter().zip(start).all(|(a, b)| a == b || *a == b'?')
    };
    SIGNATURES.iter().find(|(signature, _)| fits(signature)).map(|(_, format)| *format)
}

fn by_opening_words(start: &[u8]) -> Option<Format> {
    let text = String::from_utf8_lossy(start).to_ascii_lowercase();
    let text = text.trim_start_matches('\u{FEFF}').trim_start();
    let is_markup = text.starts_with('<');
    if is_markup && ["<!doctype html", "<html", "<head", "<body"].iter().any(|tag| text.contains(tag)) {
        Some(Format::PAGE)
    } else if is_markup && text.contains("<svg") {
        Some(picture("SVG drawing"))
    } else if text.starts_with("<?xml") {
        Some(other("XML file"))
    } else if text.starts_with("solid") && text.contains("facet normal") {
        Some(other("STL model"))
    } else {
        None
    }
}

fn by_bytes(start: &[u8]) -> Option<Format> {
    // With no byte-order mark, UTF-16 shows as ASCII with a zero beside each letter.
    let units = &start.as_chunks::<2>().0[..(start.len() / 2).min(4)];
    let is_wide = |zero: usize| units.iter().all(|unit| unit[zero] == 0 && matches!(unit[1 - zero], 9..=126));
    if units.len() > 1 && (is_wide(0) || is_wide(1)) {
        return Some(Format::UTF16);
    }
    // The sample may end in the middle of a character, which is no fault.
    let is_utf8 = std::str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none());
    let has_controls = start.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    (start.contains(&0) || has_controls && !is_utf8).then_some(Format::BINARY)
}
