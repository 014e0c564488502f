//! WGSL as tokens and names, in linear time and without naga: what the loader needs to bound a stranger's
//! shader, and the ground that `simplify` and `wgsl` build on.

pub mod depth;
pub mod names;
pub mod tokens;
