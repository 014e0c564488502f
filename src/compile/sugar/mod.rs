//! Expands the forms that exist only in documents into the program's own, which players know.
//!
//! Each kind of sugar reads its form as a typed value, then adds forms to the [`Expansion`] with the builder
//! in [`crate::sjon::build`]. The pass graph goes last, since its passes may read what the others generate.

mod audio;
pub mod bare;
mod camera;
mod expansion;
mod graph;
mod init;
mod names;
mod pictures;
mod toy;

pub use self::camera::MEMBERS as CAMERA_MEMBERS;
pub use self::expansion::Expansion;
pub use self::graph::{ALL_FRAME_SOURCES, key_constants};
use super::read::Reader;
use super::read::top::Top;
use super::surface::Head;
use crate::limits::TRACKS;

pub fn expand(written: &[Top<'_>], reader: &mut Reader<'_>) -> Expansion {
    let mut out = Expansion::default();
    let mut sounds = Vec::new();
    let mut audio_forms = 0;
    for &Top { head, at } in written {
        match head {
            Head::Init => init::expand(at, reader, &mut out),
            Head::Camera => camera::expand(at, written, reader, &mut out),
            Head::ComputeToy => toy::expand(at, written, reader, &mut out),
            Head::Audio => {
                if audio_forms < TRACKS {
                    sounds.extend(audio::expand(at, reader, &mut out));
                } else {
                    audio::refuse(at, audio_forms, reader, &mut out);
                }
                audio_forms += 1;
            }
            _ => {}
        }
    }
    let pictures = pictures::declare(written, reader, &mut out);
    if let Some(graph) = written.iter().find(|top| top.head == Head::PassGraph) {
        graph::expand(graph.at, written, reader, &mut out);
    }
    sounds.into_iter().for_each(|sound| sound.finish(written, &mut out));
    pictures.finish(written, reader, &mut out);
    out.finish(written);
    out
}
