//! Checks the types of WGSL, and rewrites it into the part of the language that naga translates rightly.
//!
//! naga's evaluator of constants lacks some built-in functions and gets others wrong, and its back ends
//! fail on some pointers. So naga is given a shader that means the same and needs neither:
//!
//! | The author's shader | What naga is given |
//! |---|---|
//! | A constant or override expression | Its value by the specification, as literals of a stated type |
//! | A pointer argument, unless it is to a whole `function` or `private` variable | A copy of the callee that takes the variable and the indices |
//! | An alias | The type that it stands for |
//! | An index into a buffer or a texture | The same, clamped as Chromium clamps it |
//! | An assignment to a swizzle | One assignment for each component |
//! | A `let` that holds a texture or a sampler | The name of that texture or sampler |
//! | A divisor, shift or index that only looks constant, such as a `let` | The same plus 0 |
//! | A function whose last statement is no `return` | One more, which is never reached |
//! | `--` between values; `const_assert`; `@diagnostic` on a statement | Nothing of the kind |
//!
//! The compiler and the native player both do this just before they call naga. A packed file holds the
//! author's text, unless a browser needs the same help.
//!
//! There is no syntax tree: one recursive descent over the tokens types each expression, evaluates it if
//! it is constant, and notes edits. Call it with a deep stack, on
//! text that [`depth`](crate::depth) has passed. The rules that need no types, and those of
//! declarations and entry points, are left to naga.

mod evaluate;
mod literal;
mod problem;
mod text;
mod type_names;
mod types;
mod unroll;
mod value;
mod walk;

use std::ops::Range;

pub use self::problem::{Kind, Problem};
pub use self::text::Text;
pub use self::unroll::unroll;
use crate::syntax::Tree;

/// The `@group` and the `@binding` of a variable.
pub type Binding = (u32, u32);

/// A texture that a shader reads through a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sampling {
    pub texture: Binding,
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
}

#[derive(Debug, Default)]
pub struct Simplified {
    /// Of use only if every problem is [`Kind::Tolerable`].
    pub text: Text,
    pub problems: Vec<Problem>,
    /// Whether the shader has something that naga accepts and translates wrongly, or that is optional in
    /// WGSL.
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
}

/// A whole module, to be checked and never run. Its overrides stay, since their values are not known yet.
pub fn to_check(source: &Tree) -> Simplified {
    walk::run(source, None, true)
}

/// A whole module, with its overrides.
pub fn module(source: &Tree) -> Simplified {
    walk::run(source, None, false)
}

/// What one entry point needs of a module, with values in place of its overrides.
pub fn stage(source: &Tree, stage: Stage<'_>) -> Simplified {
    walk::run(source, Some(stage), false)
}
