//! A GPU program that travels as one picture.

#![forbid(unsafe_code)]

#[cfg(feature = "compiler")]
mod compile;
#[cfg(feature = "compiler")]
mod diagnostic;
pub mod limits;
mod program;
#[cfg(feature = "compiler")]
mod sjon;
#[cfg(feature = "compiler")]
mod wgsl;
