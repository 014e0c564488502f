//! Expands the forms that exist only in documents into the program's own, which players know.
//!
//! Each kind of sugar reads its form as a typed value, then adds forms to the [`Expansion`] with the builder
//! in [`build`]. The pass graph goes last, since its passes may read what the others generate.

pub mod build;
mod camera;
mod expansion;
mod graph;
mod init;

pub use self::expansion::Expansion;
pub use self::graph::key_constants;
use super::read::Reader;
use super::surface::Head;
use super::top::Top;

pub fn expand(written: &[Top<'_>], reader: &mut Reader<'_>) -> Expansion {
    let mut out = Expansion::default();
    for &Top { head, at } in written {
        match head {
            Head::Init => init::expand(at, reader, &mut out),
            Head::Camera => camera::expand(at, reader, &mut out),
            _ => {}
        }
    }
    if let Some(graph) = written.iter().find(|top| top.head == Head::PassGraph) {
        graph::expand(graph.at, written, reader, &mut out);
    }
    out.finish(written);
    out
}
