//! Expands a `pass-graph`: shaders that name what they read, for which the compiler makes all the rest.
//!
//! | Stage | Does |
//! |---|---|
//! | [`read`] | Reads the form as a typed [`Graph`](model::Graph), with each pass's whole source |
//! | [`schedule`] | Finds the order in which the passes run |
//! | [`glsl`] | Turns each GLSL pass into WGSL, with what its [`channels`] read |
//! | [`scope`] | Says what each undeclared name in a pass stands for: its [`Supply`](scope::Supply) |
//! | [`prelude`] | Declares those names, and compiles the shader |
//! | [`plan`] | Works out the textures and buffers from what the entry points really use |
//! | [`emit`] | Builds the forms, and gives the steps of each pass |
//! | [`frames`] | Lists those steps in a frame of the graph's own, or in the document's |

mod bind;
mod channels;
mod emit;
mod frames;
mod glsl;
mod hints;
mod keyboard;
mod model;
mod named;
mod params;
mod plan;
mod prelude;
mod read;
mod regions;
mod schedule;
mod scope;
mod screen;
mod slots;
mod textures;
mod unset;

use self::frames::GraphUses;
pub use self::keyboard::constants as key_constants;
use self::plan::Plan;
use self::schedule::Schedule;
pub use self::scope::ALL_FRAME_SOURCES;
use self::scope::Scope;
pub use self::screen::{Draw, Unwritten, clear, pipeline, show, vertex_stage};
pub use self::textures::Texture as ImageTexture;
use super::expansion::Expansion;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::top::Top;
use crate::wgsl::Class;

pub fn expand(at: Place<'_>, written: &[Top<'_>], reader: &mut Reader<'_>, out: &mut Expansion) {
    let mut storage = Vec::new();
    if try_expand(at, written, reader, out, &mut storage).is_none() {
        frames::poison_names(at, &storage, written, reader);
    }
}

/// Generates nothing if the graph has an error. Adds to `storage` the names of the buffers that it shares.
fn try_expand(
    at: Place<'_>,
    written: &[Top<'_>],
    reader: &mut Reader<'_>,
    out: &mut Expansion,
    storage: &mut Vec<String>,
) -> Option<()> {
    let before = reader.log.failures();
    let mut graph = read::graph(at, reader)?;
    graph.schedule = Schedule::new(&graph.positions, written);
    for pass in &mut graph.passes {
        let feeds_mipmaps =
            [pass.name.clone(), format!("prev_{}", pass.name)].iter().any(|it| out.mipmapped.contains(it));
        pass.picture.mipmaps |= feeds_mipmaps && pass.picture.shape().class == Some(Class::Float);
    }
    glsl::translate(&mut graph, written, reader, out);
    storage.extend(graph.storage_names().map(String::from));
    let scope = Scope::new(&graph, written, reader, out);
    let shaders: Vec<_> =
        (0..graph.passes.len()).map(|pass| prelude::complete(&scope, pass, reader)).collect();
    let shaders = shaders.into_iter().collect::<Option<Vec<_>>>()?;
    let uses = GraphUses::find(&graph, written);
    uses.check_sequences(&graph, reader);
    let plan = Plan::new(&scope, &shaders, &uses, reader);
    if reader.log.failures() > before {
        return None;
    }
    let steps = emit::graph(&scope, &plan, shaders, out);
    uses.apply(&graph, &steps, written, reader, out);
    Some(())
}
