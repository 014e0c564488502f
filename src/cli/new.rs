//! `pngine new`

use std::path::PathBuf;

use super::input::is_standard;
use super::output::Output;
use super::replace::{Contents, Product, Purpose};
use super::terminal;

/// Write a starter document
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine new art                     write art.sjon
  pngine new spin --template mesh
  pngine new look --template effect  start an effect for photos and clips")]
pub struct Args {
    /// The document to write; `.sjon` is added
    name: PathBuf,
    /// What to start from
    #[arg(long, value_enum, default_value_t = Template::Shader)]
    template: Template,
    /// Replace the document if there is one
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    /// One fragment shader that fills the canvas
    Shader,
    /// An effect on a photo or a clip, which `--input` gives it
    Effect,
    /// A lit, turning mesh with a depth buffer
    Mesh,
    /// Particles that a compute shader moves, with each binding written out
    Simulation,
    /// Reaction and diffusion, with controls and a brush
    Reaction,
    /// A million particles, splatted with atomics
    Particles,
    /// A fluid, with repeated pressure steps
    Fluid,
    /// A path tracer, with an orbit camera and bloom
    PathTracer,
    /// A game on the arrow keys, with a score
    Game,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let text: &[u8] = match args.template {
        Template::Shader => include_bytes!("templates/shader.sjon"),
        Template::Effect => include_bytes!("templates/effect.sjon"),
        Template::Mesh => include_bytes!("templates/mesh.sjon"),
        Template::Simulation => include_bytes!("templates/simulation.sjon"),
        Template::Reaction => include_bytes!("../../fixtures/coral.sjon"),
        Template::Particles => include_bytes!("../../fixtures/silk.sjon"),
        Template::Fluid => include_bytes!("../../fixtures/ink.sjon"),
        Template::PathTracer => include_bytes!("../../fixtures/lanterns.sjon"),
        Template::Game => include_bytes!("../../fixtures/bricks.sjon"),
    };
    let mut path = args.name.clone();
    if !is_standard(&path) && path.extension().is_none_or(|extension| extension != "sjon") {
        path.add_extension("sjon");
    }
    let purpose = Purpose { product: Product::Editable(text), inputs: &[], force: args.force };
    let output = Output::implied(&path, purpose)?;
    output.write(text)?;
    let Some(path) = output.path() else { return Ok(()) };
    terminal::note(&format!("wrote {0}; see it with `pngine play {0}`", path.display()));
    let packed = path.with_extension("png");
    if packed.is_file() && Contents::of(&packed).is_ok_and(|contents| contents == Contents::Piece) {
        terminal::warning(&format!(
            "{} holds another piece, which packing this document will replace; rename it to keep it here",
            packed.display()
        ));
    }
    Ok(())
}
