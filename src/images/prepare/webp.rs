//! Copies a WebP chunk by chunk (RFC 9649), leaving out its metadata and every frame but the first.

use super::CUT_SHORT;

/// The bits of `VP8X` that announce EXIF and XMP chunks.
const METADATA_FLAGS: u8 = 0b1100;
const PROFILE_FLAG: u8 = 0b10_0000;
/// The bytes of an `ANMF` chunk before its own chunks. The last holds its flags.
const FRAME_HEADER: usize = 16;
const DO_NOT_BLEND: u8 = 0b10;

/// `keeps_colors` keeps the picture's profile.
pub fn stripped(file: &[u8], keeps_colors: bool) -> Result<Vec<u8>, String> {
    let (_, riff, _) = split_chunk(file).ok_or(CUT_SHORT)?;
    let mut body = b"WEBP".to_vec();
    copy_chunks(riff.get(4..).ok_or(CUT_SHORT)?, true, keeps_colors, &mut body).ok_or(CUT_SHORT)?;
    let mut out = Vec::with_capacity(body.len() + 8);
    write_chunk(b"RIFF", &body, &mut out);
    Ok(out)
}

fn copy_chunks(
    mut chunks: &[u8],
    mut wants_frame: bool,
    keeps_colors: bool,
    out: &mut Vec<u8>,
) -> Option<()> {
    while !chunks.is_empty() {
        let (kind, data, rest) = split_chunk(chunks)?;
        chunks = rest;
        match kind {
            b"VP8 " | b"VP8L" | b"ALPH" => write_chunk(kind, data, out),
            b"ICCP" if keeps_colors => write_chunk(kind, data, out),
            b"VP8X" => {
                let (flags, canvas) = data.get(..10)?.split_first()?;
                let dropped = if keeps_colors { METADATA_FLAGS } else { METADATA_FLAGS | PROFILE_FLAG };
                write_chunk(kind, &[&[flags & !dropped], canvas].concat(), out);
            }
            // Browsers ignore the background colour, so it is made transparent for every decoder.
            b"ANIM" => write_chunk(kind, &[0; 6], out),
            b"ANMF" if wants_frame => {
                wants_frame = false;
                let (header, inner) = data.split_first_chunk::<FRAME_HEADER>()?;
                let mut frame = header.to_vec();
                frame[FRAME_HEADER - 1] = DO_NOT_BLEND;
                copy_chunks(inner, false, false, &mut frame)?;
                write_chunk(kind, &frame, out);
            }
            _ => {}
        }
    }
    Some(())
}

/// A chunk's type, its data, and what follows its padding.
fn split_chunk(bytes: &[u8]) -> Option<(&[u8; 4], &[u8], &[u8])> {
    let (kind, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (data, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((kind, data, rest.get(data.len() % 2..).unwrap_or_default()))
}

fn write_chunk(kind: &[u8; 4], data: &[u8], out: &mut Vec<u8>) {
    out.extend(kind);
    out.extend((data.len() as u32).to_le_bytes());
    out.extend(data);
    if data.len() % 2 == 1 {
        out.push(0);
    }
}
