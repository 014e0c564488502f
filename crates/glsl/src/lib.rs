//! Translates a GLSL fragment shader to a whole WGSL module.
//!
// An ordinary build does not read the page, so an edit to it rebuilds nothing.
#![cfg_attr(any(doc, doctest), doc = include_str!("../README.md"))]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod builtins;
mod channel;
mod check;
mod compile;
mod diagnostic;
mod dialect;
mod formula;
pub mod host;
mod inputs;
pub mod limits;
mod linear;
mod module;
mod number;
mod options;
mod parse;
mod preamble;
mod preprocess;
mod read;
mod reserved;
mod token;
mod tree;
mod types;
mod uniforms;
mod write;

pub use self::channel::{CHANNELS, Channel, Dimension};
pub use self::diagnostic::{Diagnostic, DiagnosticKind, Misspelling, Severity, Span};
pub use self::dialect::{Dialect, setup};
pub use self::module::{
    Binding, Inputs, Location, Module, Options, ReadFile, Report, Resource, describe, translate,
    translate_dialect,
};
pub use self::uniforms::{SetUniformError, UniformField, Uniforms};
