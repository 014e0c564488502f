//! Gives each `track` the bytes that will be packed, and the length of its file.

use crate::compile::assets::Assets;
use crate::compile::assets::memo::Identity;
use crate::compile::messages::place::Place;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::limits::TRACKS;
use crate::program::{Forms, Id, Track};
use crate::sound;

/// Returns a warning if the file is damaged.
pub fn lower(
    forms: &mut Forms,
    id: Id<Track>,
    at: Place<'_>,
    assets: &mut Assets<'_>,
) -> Result<Option<Diagnostic>, Diagnostic> {
    // Only the first track past the limit is reported, and none of their files is decoded.
    if id.index() >= TRACKS {
        return if id.index() == TRACKS { Err(past_the_limit(at)) } else { Ok(None) };
    }
    let track = &mut forms.tracks[id];
    match (track.file, track.pipeline) {
        (Some(file), None) => {
            let file = &assets.blobs[file].bytes;
            let stripped = assets.cache.sounds.get_or_make(Identity::of(file), || sound::strip(file));
            let stripped =
                stripped.map_err(|problem| at.value("file").error(problem).code(ErrorCode::File))?;
            stripped.fill(track, assets.intern(stripped.bytes.clone()));
            Ok(stripped.is_damaged.then(|| {
                let warning =
                    at.value("file").warning("this sound file is damaged, and a part of its sound is lost");
                warning
                    .code(ErrorCode::File)
                    .hint("use a good copy; or listen to it, and save it again with an editor")
            }))
        }
        (None, Some(_)) if at.has("samples") => Ok(None),
        (None, Some(_)) => {
            let error = at.error("this `track` needs `:samples`").code(ErrorCode::Missing);
            Err(error.hint("give its length, at 44,100 samples a second"))
        }
        _ => {
            let error = at.error("a `track` takes either `:file` or `:pipeline`");
            Err(error.hint("for a sound shader, write `(audio :name … :code \"…\")`"))
        }
    }
}

pub fn past_the_limit(at: Place<'_>) -> Diagnostic {
    let error = at.error(format!("this passes the limit of {TRACKS} sounds")).code(ErrorCode::Limit);
    error.hint("mix some of them into one file, or add them up in one sound shader")
}
