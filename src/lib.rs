//! A GPU program that travels as one picture.
//!
//! A [`Program`] comes from a packed PNG or from an SJON document, and an [`Engine`] runs it on a wgpu device.
//! The root has the names that most hosts need, and the modules have the rest.
//!
// An ordinary build does not read the page, so an edit to it rebuilds nothing.
#![cfg_attr(all(feature = "compiler", feature = "capture", any(doc, doctest)), doc = include_str!("../docs/library.md"))]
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
#[cfg(feature = "footage")]
mod compute;
mod container;
#[cfg(feature = "compiler")]
mod decompile;
#[cfg(feature = "compiler")]
mod diagnostic;
#[cfg(feature = "compiler")]
pub mod editor;
pub mod engine;
#[cfg(feature = "footage")]
mod ffmpeg;
#[cfg(feature = "compiler")]
mod files;
#[cfg(feature = "footage")]
pub mod footage;
mod formats;
mod images;
#[cfg(feature = "compiler")]
pub mod import;
pub mod limits;
#[cfg(feature = "sound")]
mod link;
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
#[cfg(feature = "compiler")]
mod toy;
mod webgpu;
#[cfg(feature = "compiler")]
mod wgsl;
#[cfg(feature = "window")]
pub mod window;
mod workers;

pub use wgpu;

pub use self::container::Png;
pub use self::engine::{CANVAS_FORMAT, Engine, EngineError, EngineOptions, Gpu, Inputs, Shading};
pub use self::program::{Invalid, Program, Size};
#[cfg(feature = "compiler")]
pub use self::{
    check::Target,
    compile::{Compiler, Report, compile},
    files::{Files, Folder},
    source::Comments,
};

// These were at the root in version 0.2, and code that imports them from there still compiles.
#[doc(hidden)]
#[cfg(feature = "compiler")]
pub use self::{
    compiler::{Compiled, Fix, Location, Message, Minified, Severity, Source},
    packed::{SourceError, Unpacked},
};
#[doc(hidden)]
pub use self::{
    engine::{Date, Keyboard, Pointer, Soundtrack},
    packed::{Chunk, LoadError, Meta},
    uniforms::{Control, Settable, UnknownUniform, Widget},
};

/// Compiles documents to programs, with no GPU.
///
/// [`compile()`] compiles one document for a [`Target`], and reads the files that it names from [`Files`]. A
/// [`Compiler`] does the same for one version after another, and redoes only what has changed. Errors and warnings come
/// as a [`Report`], which prints as the command does, or gives each [`Message`](compiler::Message) as data.
#[cfg(feature = "compiler")]
pub mod compiler {
    pub use crate::check::Target;
    pub use crate::compile::{Compiled, Compiler, Fix, Location, Message, Report, Source, compile};
    pub use crate::diagnostic::Severity;
    pub use crate::files::{Files, Folder};
    pub use crate::minify::Minified;
}

/// What a packed PNG holds beside its program, and why one may fail to load.
///
/// [`Program::from_png`] and [`Program::embed`] read and write packed files. [`Png`] gives a file's chunks, and
/// [`Meta`](packed::Meta) is its title and author. With the feature `compiler`, a file may also hold the author's
/// text, which `Program::unpack` gives back.
pub mod packed {
    pub use crate::container::{Chunk, LoadError, Png};
    pub use crate::program::Meta;
    #[cfg(feature = "compiler")]
    pub use crate::{
        decompile::{SourceError, UnpackWarning, Unpacked},
        source::Comments,
    };
}

/// The values that a host can set in a running program.
///
/// [`Program::uniforms`] lists each name that [`Engine::set_uniform`] takes. [`Program::controls`] lists those that the
/// author offers to viewers, each with a range and a [`Widget`](uniforms::Widget).
pub mod uniforms {
    pub use crate::program::{Control, Moved, Settable, UnknownUniform, Widget};
}

/// The pictures that a host can replace in a running program.
///
/// [`Program::inputs`] lists them, and [`Engine::set_input`] gives one a texture of the host's.
pub mod pictures {
    pub use crate::program::InputPicture;
}

/// What the parser's fuzz target needs.
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing {
    pub use crate::sjon::{Parsed, parse, print};
    pub use crate::workers::deep;
}
