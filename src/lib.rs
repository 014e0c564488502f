//! A GPU program that travels as one picture.
//!
//! A [`Program`] comes from a packed PNG or from an SJON document, and an [`Engine`] runs it on a wgpu device.
//!
#![cfg_attr(feature = "compiler", doc = include_str!("../docs/library.md"))]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "compiler")]
pub mod authoring;
#[cfg(test)]
#[path = "../tests/suite/bless.rs"]
mod bless;
#[cfg(feature = "capture")]
pub mod capture;
#[cfg(feature = "compiler")]
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "compiler")]
mod compile;
mod container;
#[cfg(feature = "compiler")]
mod decompile;
#[cfg(feature = "compiler")]
mod diagnostic;
#[cfg(feature = "compiler")]
pub mod editor;
mod engine;
#[cfg(feature = "compiler")]
mod files;
mod formats;
mod images;
#[cfg(feature = "compiler")]
pub mod import;
pub mod limits;
#[cfg(feature = "compiler")]
mod mesh;
#[cfg(feature = "compiler")]
mod minify;
#[cfg(feature = "compiler")]
pub mod page;
mod program;
#[cfg(feature = "compiler")]
mod sjon;
#[cfg(feature = "sound")]
mod sound;
#[cfg(feature = "compiler")]
mod source;
mod text;
mod webgpu;
#[cfg(feature = "compiler")]
mod wgsl;
#[cfg(feature = "window")]
pub mod window;
mod workers;

pub use wgpu;

pub use self::container::{Chunk, LoadError, Png};
pub use self::engine::{
    CANVAS_FORMAT, Date, Engine, EngineError, Gpu, Inputs, Keyboard, Pointer, Soundtrack,
};
pub use self::program::{Control, Invalid, Meta, Moved, Program, Settable, Size, UnknownUniform, Widget};
#[cfg(feature = "compiler")]
pub use self::{
    check::Target,
    compile::{Compiled, Compiler, Fix, Location, Message, Report, Source, compile},
    decompile::{SourceError, UnpackWarning, Unpacked},
    diagnostic::Severity,
    files::{Files, Folder},
    minify::Minified,
    source::Comments,
};

/// What the parser's fuzz target needs.
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::sjon::{Parsed, parse, print};
    pub use crate::workers::deep;
}
