//! Text with holes in it, for what the program can supply.

use std::ops::Range;

use crate::program::{Blob, Data, Id};

/// The extensions that a text file keeps. Any other becomes `txt`, so a stranger cannot have a script unpacked.
pub const TEXT_EXTENSIONS: [&str; 4] = ["wgsl", "glsl", "frag", "fs"];

/// One file of text, with holes in it. The document is the first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// What `unpack` is to name it after: the form that reads it, a dot, and its extension.
    pub label: String,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Hole(Hole),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hole {
    /// These bytes of the code of the program's shaders, laid end to end.
    Shader(Range<usize>),
    /// The name that `unpack` gives to the template with this index.
    TextPath(usize),
    /// The name that it gives to a file with a blob's bytes. A blob that had several paths has as many copies.
    BlobPath(Id<Blob>, u32),
    /// A `data` form of numbers, as the decompiler prints it. A small mesh comes back in this way.
    Numbers(Id<Data>),
    /// The part of the program's credit with this index, as a string.
    Credit(usize),
}
