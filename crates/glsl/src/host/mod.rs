//! The lower-level interface, for a player that declares the bindings itself. Most programs want
//! [`translate`](crate::translate) instead.
//!
//! [`compile`] gives WGSL that is **not a whole module**. It has no vertex stage, and the host must declare:
//!
//! - whatever the expressions of its [`Environment`] mention;
//! - the texture and the sampler of each bound channel, under their [`channel_names`];
//! - [`TABLES`], as a storage buffer of type `array<u32>`, if [`Wgsl::tables`] is not empty.
//!
//! In return, the host chooses its own inputs and binding numbers, and can compile Shadertoy's cube map and
//! sound shaders.
//!
//! [`compile`] and [`named_channels`] recurse up to [`GLSL_DEPTH`](crate::limits::GLSL_DEPTH) levels, so call
//! them on a thread with a large stack.

pub mod words;

pub use crate::channel::{channel_names, channel_number};
pub use crate::compile::{Compiled, compile, named_channels};
pub use crate::diagnostic::closest;
pub use crate::formula::{Formula, Quantity};
pub use crate::options::{Entry, Environment, Includes, Options, Text, resolve_path};
pub use crate::token::{channel_paths, include_paths};
pub use crate::write::{EmptyChannel, TABLES, Uniform, Wgsl};
