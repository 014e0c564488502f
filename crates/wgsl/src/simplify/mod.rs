//! Rewrites WGSL into the part of the language that naga translates correctly. The [crate's page](crate#rewrites)
//! lists the rewrites, and why each exists.
//!
//! The module is [checked](crate::check) first. Then each pass reads the tree and the checker's tables, one item
//! at a time, and records edits. No pass sees what another has done: the edits are combined only when the new text
//! is printed, so the order of the passes does not matter.
//!
//! The checker and the printer recurse, so call these functions with a deep stack, on a tree that
//! [`depth`](crate::depth) has passed.

mod code;
mod cost;
mod edits;
mod names;
mod passes;
mod print;
mod rewriter;
#[cfg(test)]
mod tests;
mod text;
mod unit;

use std::ops::Range;

use self::names::Names;
use self::passes::Pass;
use self::rewriter::Rewriter;
pub use self::text::Text;
use self::unit::Unit;
use crate::check::{self, Binding};
use crate::cover::Triangle;
use crate::problem::Problem;
use crate::syntax::Tree;

/// A texture that a shader reads through a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sampling {
    /// Where the texture is bound.
    pub texture: Binding,
    /// Where the sampler is bound.
    pub sampler: Binding,
}

/// One stage of a pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    /// The entry point, as an index into [`Tree::items`].
    pub entry: usize,
    /// Values for overrides, by name.
    pub constants: &'a [(&'a str, f64)],
    /// What the pipeline's other stage samples. wgpu refuses an `auto` layout for a float texture that both
    /// stages use and only one samples, so this stage is made to sample it too, in code that never runs.
    pub samplings: &'a [Sampling],
    /// Whether constant arrays become private variables. In SPIR-V, naga copies a constant array each time
    /// that it is indexed, which makes a driver several times slower to compile it.
    pub has_private_tables: bool,
    /// Whether short counted loops are unrolled. A driver does not unroll a loop that naga has guarded against
    /// running for ever.
    pub unrolls_loops: bool,
    /// Whether other counted loops test their condition at the end, where a driver looks for it.
    pub rotates_loops: bool,
    /// Makes a compute stage of a fragment stage, if that draws the same. [`Simplified::resolve`] tells.
    pub compute: Option<Compute<'a>>,
}

impl Stage<'_> {
    /// The stage of an entry point, with its overrides at their defaults and no optional rewrite.
    pub fn new(entry: usize) -> Self {
        Self {
            entry,
            constants: &[],
            samplings: &[],
            has_private_tables: false,
            unrolls_loops: false,
            rotates_loops: false,
            compute: None,
        }
    }
}

/// How a fragment stage is to run as a compute stage.
///
/// Each workgroup shades a square of pixels, [`Compute::TILE`] on a side, and stores their colours in a buffer. One
/// dispatch shades a *band*: some whole rows of the target, of which the first is a multiple of `TILE`.
///
/// | Binding | Holds |
/// |---|---|
/// | 0 | A uniform `vec4u`: the target's width and height, the band's first row, and padding |
/// | 1 | A storage buffer with [`Resolve::pixel_bytes`] for each pixel of the band |
#[derive(Clone, Copy, Debug)]
pub struct Compute<'a> {
    /// What the vertex stage draws.
    pub triangle: &'a Triangle,
    /// The value of `@builtin(front_facing)`.
    pub is_front_facing: bool,
    /// The group of the two bindings. The stage itself must use only lower ones.
    pub group: u32,
    /// Whether the stage may use quad operations, which derivatives and implicit mip levels need.
    pub allows_quads: bool,
}

impl Compute<'_> {
    /// The side of the square of pixels that a workgroup shades.
    pub const TILE: u32 = 8;
}

/// The fragment stage that draws the colours which a [compute stage](Compute) has stored.
#[derive(Clone, Debug)]
pub struct Resolve {
    /// A module with only that stage. It has the compute stage's two bindings, in group 0.
    pub code: String,
    /// The bytes that each pixel takes in the buffer.
    pub pixel_bytes: u32,
}

/// A rewritten shader, and what was found out on the way.
#[derive(Debug, Default)]
pub struct Simplified {
    /// The new shader. It means the same as the old if every problem is [`Tolerable`](crate::ProblemKind::Tolerable).
    pub text: Text,
    /// What is wrong with the shader, in source order.
    pub problems: Vec<Problem>,
    /// Whether some browser needs the rewrite, though naga may accept the author's text: the shader has
    /// something that naga translates wrongly, or that is optional in WGSL.
    pub is_needed: bool,
    /// The bytes of each statement or block that starts with a `@diagnostic`, which `text` lacks, in order.
    pub filtered: Vec<Range<usize>>,
    /// Of [`to_check`]: text to insert at byte offsets of the source, in order, so that no index is out of range.
    pub clamps: Vec<(usize, String)>,
    /// Of a [`stage`]: the value of each override that it uses and leaves at its default.
    pub defaults: Vec<(String, f64)>,
    /// Of a [`stage`]: its `@workgroup_size`, if it has one.
    pub workgroup_size: Option<[u32; 3]>,
    /// Of a [`stage`]: what it samples.
    pub samplings: Vec<Sampling>,
    /// Of a [`stage`]: the float textures that it uses and does not sample.
    pub unsampled: Vec<Binding>,
    /// Of a [`stage`]: set if it has become a [compute stage](Stage::compute).
    pub resolve: Option<Resolve>,
}

/// A whole module, for naga to check and never to run. Its overrides stay, since their values are not known yet.
pub fn to_check(tree: &Tree) -> Simplified {
    run(tree, Target::Check, passes::all())
}

/// A whole module, with its overrides.
pub fn module(tree: &Tree) -> Simplified {
    run(tree, Target::Module, passes::all())
}

/// What one entry point needs of a module, with values in place of its overrides.
pub fn stage(tree: &Tree, stage: Stage<'_>) -> Simplified {
    run(tree, Target::Stage(stage), passes::all())
}

/// What the new text is for.
#[derive(Clone, Copy)]
enum Target<'a> {
    /// See [`to_check`]. The text keeps whatever naga should find fault with, even if it has no effect.
    Check,
    /// See [`module`].
    Module,
    /// See [`stage`].
    Stage(Stage<'a>),
}

impl<'a> Target<'a> {
    fn is_check(self) -> bool {
        matches!(self, Self::Check)
    }

    fn stage(self) -> Option<Stage<'a>> {
        match self {
            Self::Stage(stage) => Some(stage),
            Self::Check | Self::Module => None,
        }
    }
}

fn run(tree: &Tree, target: Target, mut passes: Vec<Box<dyn Pass>>) -> Simplified {
    let checked = match target {
        Target::Stage(stage) => check::entry_point(tree, stage.entry, stage.constants),
        Target::Check | Target::Module => check::module(tree),
    };
    let units = Unit::all(&checked, target);
    let predeclared: Vec<_> =
        passes.iter().flat_map(|pass| pass.predeclared_names(target)).copied().collect();
    let mut out = Rewriter::new(&checked, &units, Names::new(tree, &units, target, &predeclared));

    for unit in &units {
        passes.iter_mut().for_each(|pass| pass.rewrite(unit, &mut out));
        out.end_unit(unit);
    }
    while let Some(copy) = out.next_copy(&units) {
        passes.iter_mut().for_each(|pass| pass.rewrite(&copy, &mut out));
        out.end_unit(&copy);
    }
    passes.iter_mut().for_each(|pass| pass.finish(&mut out));
    out.finish()
}
