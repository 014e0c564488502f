//! Copies a JPEG segment by segment (ITU-T T.81, annex B), leaving out its metadata.
//!
//! It copies every scan, and stops at the end marker. Phones put previews, depth maps and whole videos after that
//! marker, each with metadata of its own. A file with no end marker has been cut short.

use super::{CUT_SHORT, Colors};
use crate::container::orientation_only;

const START_OF_IMAGE: u8 = 0xD8;
const END_OF_IMAGE: u8 = 0xD9;
const START_OF_SCAN: u8 = 0xDA;
const APP0: u8 = 0xE0;
const APP1: u8 = 0xE1;
const APP2: u8 = 0xE2;
const APP14: u8 = 0xEE;
const APP15: u8 = 0xEF;
const COMMENT: u8 = 0xFE;
pub const ICC: &[u8] = b"ICC_PROFILE\0";
const EXIF: &[u8] = b"Exif\0\0";

/// `colors` says whether the picture keeps its profile and its orientation.
pub fn stripped(file: &[u8], colors: Colors) -> Result<Vec<u8>, String> {
    let mut out = vec![0xFF, START_OF_IMAGE];
    let mut rest = file;
    let mut has_exif = false;
    loop {
        // Stray bytes between segments are skipped, as decoders skip them.
        let (marker, after) = match &rest[next_marker(rest).ok_or(CUT_SHORT)?..] {
            [_, marker, after @ ..] => (*marker, after),
            _ => return Err(CUT_SHORT.into()),
        };
        rest = after;
        match marker {
            START_OF_IMAGE => continue,
            END_OF_IMAGE => break,
            _ => {}
        }
        let length = usize::from(u16::from_be_bytes(*rest.first_chunk().ok_or(CUT_SHORT)?));
        let data = rest.get(2..length).ok_or(CUT_SHORT)?;
        rest = &rest[length..];
        require_decodable(marker, data)?;
        let kept = match marker {
            // JFIF says that the colours are YCbCr. Its last two bytes are the size of a thumbnail.
            APP0 if data.starts_with(b"JFIF\0") => data.get(..12).map(|header| [header, &[0, 0]].concat()),
            APP1 if colors == Colors::Ignore => None,
            APP2 if colors != Colors::Convert => None,
            APP1 if data.starts_with(EXIF) && !has_exif => {
                has_exif = true;
                orientation_only(&data[EXIF.len()..]).map(|exif| [EXIF, &exif].concat())
            }
            APP2 if data.starts_with(ICC) => Some(data.into()),
            // Adobe's segment says whether the colours are RGB, YCbCr or CMYK.
            APP14 if data.starts_with(b"Adobe") => data.get(..12).map(Into::into),
            APP0..=APP15 | COMMENT => None,
            _ => Some(data.into()),
        };
        if let Some(data) = kept {
            out.extend([0xFF, marker]);
            out.extend((data.len() as u16 + 2).to_be_bytes());
            out.extend(data);
        }
        if marker == START_OF_SCAN {
            let (coded, after) = rest.split_at(next_marker(rest).ok_or(CUT_SHORT)?);
            out.extend(coded);
            rest = after;
        }
    }
    out.extend([0xFF, END_OF_IMAGE]);
    Ok(out)
}

/// Where the next marker starts. Inside a scan, 0xFF is followed by a zero or by a restart marker.
fn next_marker(bytes: &[u8]) -> Option<usize> {
    bytes.windows(2).position(|pair| pair[0] == 0xFF && !matches!(pair[1], 0 | 1 | 0xD0..=0xD7 | 0xFF))
}

/// Refuses the kinds of frame that browsers do not decode.
fn require_decodable(marker: u8, data: &[u8]) -> Result<(), String> {
    let feature = match marker {
        0xC9..=0xCF => "arithmetic coding",
        0xC3 | 0xF7 => "lossless coding",
        0xC5..=0xC7 | 0xDE => "hierarchical coding",
        0xC0..=0xC2 if data.first().is_some_and(|bits| *bits != 8) => "more than 8 bits a sample",
        _ => return Ok(()),
    };
    Err(format!(
        "this JPEG uses {feature}, which browsers cannot decode; save it as an ordinary JPEG or a PNG"
    ))
}
