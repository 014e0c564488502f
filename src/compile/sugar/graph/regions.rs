//! `:width` and `:height`, by which a GLSL pass uses only a region of its texture.
//!
//! Its own shader and those that read it evaluate the formulas, so the players know nothing of them. Whatever else could
//! read the texture would see all of it, and is refused.

use pngine_glsl::host::{Formula, Options};

use super::model::{Channel, Feed, Graph};
use crate::compile::messages::place::Place;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::program::AddressMode;

/// The formulas of the pass `at`, if it has any.
pub fn read(at: Place<'_>) -> Result<Option<[Formula; 2]>, Diagnostic> {
    let formula = |key: &str| {
        let value = at.value(key);
        let formula = value.0.string().map(str::parse).transpose();
        formula.map_err(|problem| {
            value.error(format!("this formula cannot be used: {problem}")).code(ErrorCode::InvalidValue)
        })
    };
    match (formula("width")?, formula("height")?) {
        (Some(width), Some(height)) => Ok(Some([width, height])),
        (None, None) => Ok(None),
        _ => {
            let error = at.error("this `pass` needs both `:width` and `:height`").code(ErrorCode::Missing);
            Err(error.hint("`\"$WIDTH\"` and `\"$HEIGHT\"` are the canvas's"))
        }
    }
}

/// Adds to `options` the region of the pass at `position`, and those of the passes that its `channels` read.
/// `is_for_glsl` if only GLSL reads that pass's own picture.
pub fn describe(
    graph: &Graph<'_>,
    position: usize,
    is_for_glsl: bool,
    channels: &[Channel],
    options: &mut Options,
) -> Result<(), Diagnostic> {
    let pass = &graph.passes[position];
    if pass.region.is_some() && !is_for_glsl {
        let error =
            Diagnostic::error(pass.at.key("width"), "only GLSL passes can read a picture that has `:width`");
        return Err(error
            .code(ErrorCode::Misplaced)
            .hint("to show it, or to give it to WGSL, copy it in another GLSL pass"));
    }
    options.region.clone_from(&pass.region);
    for channel in channels {
        let Feed::Pass { position, .. } = channel.feed else { continue };
        let other = &graph.passes[position];
        if other.region.is_some()
            && (channel.seen.has_mipmaps || channel.sampling.wrap != AddressMode::ClampToEdge)
        {
            let error = Diagnostic::error(
                other.at.key("width"),
                "a picture that has `:width` cannot repeat or have mipmaps",
            );
            let error =
                error.code(ErrorCode::Misplaced).label(pass.at.value("name").span(), "this pass reads it so");
            return Err(error.hint("give it only `:scale` or `:size`"));
        }
        options.channel_regions[channel.index].clone_from(&other.region);
    }
    Ok(())
}
