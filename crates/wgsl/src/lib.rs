//! Parses, checks and rewrites WGSL.
//!
// An ordinary build does not read the page, so an edit to it rebuilds nothing.
#![cfg_attr(any(doc, doctest), doc = include_str!("../README.md"))]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod check;
pub mod cover;
pub mod depth;
mod evaluate;
mod format;
mod interface;
pub mod limits;
mod problem;
pub mod simplify;
pub mod syntax;
pub mod tokens;
pub mod types;
pub mod value;

pub use self::format::format;
pub use self::problem::{Problem, ProblemKind};
