//! Prepares an author's image file to be stored in a program.
//!
//! Whatever does not change a pixel is removed, since a photo's metadata tells where it was taken and by
//! whom. So is whatever decoders disagree on, such as the frames of an animation. Preparing a file that has
//! been prepared changes nothing, so an unpacked program packs to the same bytes.

mod deep;
mod jpeg;
mod webp;

pub use self::deep::{is_png16, plain_png16};
use super::{image_size, unreadable};
use crate::container::{Frames, LoadError, Png, SIGNATURE};
use crate::formats::Format;
use crate::program::Coding;

const CUT_SHORT: &str = "the image is damaged: it is cut short";

/// Whether a file's orientation and colour space are applied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Colors {
    /// The picture is turned upright, and converted to sRGB.
    Convert,
    /// The picture is turned upright, but its samples are data and are not converted to sRGB.
    Unconverted,
    /// The samples are taken as they are stored, as glTF requires.
    Ignore,
}

/// The bytes to store for `file`, and how a player is to decode them.
pub fn prepare(file: &[u8], colors: Colors) -> Result<(Vec<u8>, Coding), String> {
    let keeps_colors = colors == Colors::Convert;
    Ok(match Format::of(file) {
        Some(Format::PNG) if colors == Colors::Ignore => (png(file)?.samples_only(), Coding::Common),
        Some(Format::PNG) => {
            let stripped = png(file)?.stripped(Frames::Drop, &[]);
            let untagged = if keeps_colors { None } else { without_color_profile(&stripped) };
            (untagged.unwrap_or(stripped), Coding::Common)
        }
        Some(Format::JPEG) => (jpeg::stripped(file, colors)?, Coding::Common),
        Some(Format::WEBP) => (webp::stripped(file, keeps_colors)?, Coding::Common),
        Some(Format::RADIANCE) => (deep::flat_radiance(file)?, Coding::Rgbe),
        _ => return Err(unreadable(file)),
    })
}

/// A PNG or a JPEG without its colour space, so that its samples reach a texture unconverted.
/// `None` if there is nothing to remove.
pub fn without_color_profile(file: &[u8]) -> Option<Vec<u8>> {
    const COLOR_CHUNKS: [&[u8; 4]; 4] = [b"iCCP", b"gAMA", b"cHRM", b"cICP"];
    if Format::of(file) == Some(Format::JPEG) {
        let has_profile = file.windows(jpeg::ICC.len()).any(|bytes| bytes == jpeg::ICC);
        return if has_profile { jpeg::stripped(file, Colors::Unconverted).ok() } else { None };
    }
    let (colors, others): (Vec<_>, Vec<_>) =
        png(file).ok()?.chunks().partition(|chunk| COLOR_CHUNKS.contains(&&chunk.kind));
    let mut plain = SIGNATURE.to_vec();
    others.iter().for_each(|chunk| chunk.write(&mut plain));
    (!colors.is_empty()).then_some(plain)
}

/// About how large the result of [`prepare`] will be, if that can be far larger than the file.
pub fn growth(file: &[u8]) -> Result<Option<usize>, String> {
    if Format::of(file) != Some(Format::RADIANCE) {
        return Ok(None);
    }
    let size = image_size(file)?;
    Ok(Some(size.width as usize * size.height as usize * 4))
}

fn png(file: &[u8]) -> Result<Png<'_>, String> {
    Png::parse(file).map_err(|error| match error {
        LoadError::Damaged(how) => format!("the image is damaged: {how}"),
        other => other.to_string(),
    })
}
