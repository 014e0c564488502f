//! Readies an author's image file to travel in a program.
//!
//! Whatever does not change a pixel is left behind, since a photo's metadata tells where it was taken and by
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

/// What becomes of a file's orientation and of its description of its colours.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Colors {
    Heed,
    /// The picture is turned upright, but its samples are data and are not converted to sRGB.
    Unconverted,
    /// The samples are taken as they are stored, as glTF requires.
    Ignore,
}

/// The bytes to store for `file`, and how a player is to decode them.
pub fn prepare(file: &[u8], colors: Colors) -> Result<(Vec<u8>, Coding), String> {
    let keeps_colors = colors == Colors::Heed;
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

/// A PNG or a JPEG with no word on what its colours are, so that its numbers reach a texture as they are.
/// `None` if there is nothing to remove.
pub fn without_color_profile(file: &[u8]) -> Option<Vec<u8>> {
    const COLOR_CHUNKS: [&[u8; 4]; 4] = [b"iCCP", b"gAMA", b"cHRM", b"cICP"];
    if Format::of(file) == Some(Format::JPEG) {
        let has_profile = file.windows(jpeg::ICC.len()).any(|bytes| bytes == jpeg::ICC);
        return has_profile.then(|| jpeg::stripped(file, Colors::Ignore).ok())?;
    }
    let (colors, others): (Vec<_>, Vec<_>) =
        png(file).ok()?.chunks().partition(|chunk| COLOR_CHUNKS.contains(&&chunk.kind));
    let mut plain = SIGNATURE.to_vec();
    others.iter().for_each(|chunk| chunk.write(&mut plain));
    (!colors.is_empty()).then_some(plain)
}

/// The bytes that [`prepare`] will make, if they can be far more than the file has.
pub fn growth(file: &[u8]) -> Result<Option<usize>, String> {
    let size = (Format::of(file) == Some(Format::RADIANCE)).then(|| image_size(file)).transpose()?;
    Ok(size.map(|size| size.width as usize * size.height as usize * 4))
}

fn png(file: &[u8]) -> Result<Png<'_>, String> {
    Png::parse(file).map_err(|error| match error {
        LoadError::Damaged(how) => format!("the image is damaged: {how}"),
        other => other.to_string(),
    })
}
