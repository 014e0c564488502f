//! A template is text with placeholders, called holes, which are filled from the program.

use std::ops::Range;

use crate::compile::Language;
use crate::program::{Blob, Data, Id, Layer};

/// The extensions that a text file keeps. Any other becomes `txt`, so that a crafted file cannot make `unpack`
/// write a script.
const TEXT_EXTENSIONS: [&str; 6] = ["wgsl", "glsl", "frag", "fs", "vs", "vert"];

/// The extension that a text file with this path or label is given.
pub fn text_extension(path: &str) -> &'static str {
    let written = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let known = TEXT_EXTENSIONS.into_iter().find(|known| known.eq_ignore_ascii_case(written));
    // A name such as `art.glsl.txt` has its language before its end.
    known.or(Language::of_file(path).map(Language::extension)).unwrap_or("txt")
}

/// One file of text, with holes in it. The document is the first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// What `unpack` is to name it after: the form that reads it, a dot, and its extension.
    pub label: String,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Text(String),
    Hole(Hole),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hole {
    /// These bytes of the code of the program's shaders, laid end to end.
    Shader(Range<usize>),
    /// The name that `unpack` gives to a file.
    Path(File),
    /// The names that it gives to a series of files, as one path with the variables of a `repeat` in it.
    Series(Series),
    /// A `data` form of numbers, as the decompiler prints it. A small mesh comes back in this way.
    Numbers(Id<Data>),
    /// The part of the program's credit with this index, as a string.
    Credit(usize),
}

/// A file that `unpack` writes beside the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    /// The template with this index.
    Text(usize),
    /// A copy of a blob's bytes. A blob that had several paths has as many copies.
    Blob(Id<Blob>, u32),
    /// The piece of a layer, as a packed PNG or as the document that it was compiled from.
    Piece { layer: Id<Layer>, is_document: bool },
}

/// One use of files whose names differ only in their numbers, such as `tile0.png` and `tile1.png`.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// The same in every use of one series.
    pub id: usize,
    /// The variables that this use has in place of the numbers, such as `$i-$j`.
    pub variables: String,
    /// Each file with its numbers, such as `0-1`. Only the first use lists them.
    pub files: Vec<(String, File)>,
}

impl Series {
    /// Whether `text` can be the numbers in a file's name. They may be negative, or have fractions.
    pub fn are_numbers(text: &str) -> bool {
        text.len() <= 64 && text.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte))
    }
}
