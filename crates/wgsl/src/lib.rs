//! A front end for WGSL that needs no GPU and no other shader compiler.
//!
//! [`tokens`] splits text, [`syntax`] parses any text to a tree and resolves its names, [`depth`] refuses what
//! would stall a compiler, and [`simplify`] checks types, evaluates constants and rewrites the module.
#![forbid(unsafe_code)]

pub mod depth;
mod format;
pub mod limits;
pub mod simplify;
pub mod syntax;
pub mod tokens;

pub use self::format::format;
