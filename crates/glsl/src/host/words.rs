//! The words that GLSL knows without a declaration, for an editor to offer.

use crate::channel::CHANNELS;
pub use crate::check::builtin_names;
use crate::dialect::{Dialect, Survey};
use crate::options::{Entry, Options};
use crate::parse::KEYWORDS;
use crate::types::Type;

/// The words that can never be names.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.into_iter()
}

/// The names of the built-in types.
pub fn type_names() -> impl Iterator<Item = String> {
    // Each prefix is tried with each suffix, and `Type::named` picks the real names.
    let prefixes = "void bool int uint float vec ivec uvec bvec mat mat2x mat3x mat4x sampler".split(' ');
    let spellings = prefixes.flat_map(|prefix| {
        ["", "2", "3", "4", "1D", "2D", "3D", "Cube"].map(|suffix| [prefix, suffix].concat())
    });
    spellings.filter(|name| Type::named(name).is_some())
}

/// The name of each input of an image shader, with its declaration.
pub fn input_names() -> impl Iterator<Item = (String, String)> {
    let channels = (0..CHANNELS).map(|index| (format!("iChannel{index}"), "sampler2D".into()));
    let others =
        Dialect::standard().all_inputs(Entry::Image).map(|input| (input.name.into(), input.ty().to_string()));
    others.chain(channels).map(|(name, ty): (String, String)| (name.clone(), format!("{ty} {name}")))
}

/// GLSL that declares what the host of a dialect gives to every shader.
pub fn declarations(dialect: &Dialect) -> String {
    let inputs = dialect.inputs.iter().map(|input| format!("uniform {} {};\n", input.ty(), input.name));
    let preamble = (dialect.preamble)(&Survey::new(&[], &[], &[], &Options::default()));
    inputs.chain([preamble]).collect()
}
