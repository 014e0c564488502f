//! What a compilation read, for the source chunk.

use std::collections::HashMap;
use std::sync::Arc;

use crate::program::schema::Bytes;

/// The text that a program was compiled from. [`Program::with_source`](crate::Program::with_source) makes it travel
/// with the program.
#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call the document, which tells whether it is a bare shader.
    pub(crate) name: String,
    pub(crate) document: String,
    /// The shaders that it read, by path.
    pub(crate) texts: HashMap<String, String>,
    /// The bytes that each other file became, by its path and the name of the form that reads it. One file can
    /// become different bytes in different forms. The name is empty for a generated form.
    pub(in crate::compile) blobs: HashMap<(String, String), Bytes>,
    /// The file of each of its layers, in order.
    pub(crate) layers: Vec<LayerFile>,
}

/// The file that a layer was made of.
#[derive(Clone, Debug)]
pub struct LayerFile {
    /// The name of the form that reads it.
    pub name: String,
    pub path: String,
    /// `None` for a packed PNG.
    pub source: Option<Arc<Source>>,
}

impl Source {
    /// The bytes that the program holds for `path`, as it is written in the top-level form called `form`.
    pub(crate) fn blob(&self, path: &str, form: &str) -> Option<&Bytes> {
        [form, ""].into_iter().find_map(|reader| self.blobs.get(&(path.into(), reader.into())))
    }
}
