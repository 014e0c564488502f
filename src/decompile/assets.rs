//! Names the files that go beside an unpacked document.

use std::collections::{HashMap, HashSet};

use crate::program::{Blob, Forms, Id};
use crate::text::file_stem;

/// An editable document, and the files that it names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unpacked {
    /// SJON text.
    pub document: String,
    /// Each file's name, which has no folder in it, and its bytes. They belong beside the document.
    pub assets: Vec<(String, Vec<u8>)>,
}

pub struct Assets<'a> {
    forms: &'a Forms,
    stem: String,
    pub files: Vec<(String, Vec<u8>)>,
    /// The bytes in all of them.
    pub bytes: usize,
    named: HashMap<(Id<Blob>, u32), String>,
    /// In lower case, since some file systems ignore it.
    taken: HashSet<String>,
}

fn extension(bytes: &[u8]) -> &'static str {
    match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => format.extensions_str()[0],
        _ if bytes.starts_with(b"\0asm") => "wasm",
        _ => crate::sound::extension(bytes).unwrap_or("bin"),
    }
}

impl<'a> Assets<'a> {
    pub fn new(forms: &'a Forms, stem: &str) -> Self {
        let stem = Some(file_stem(stem)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "asset".into());
        Self { forms, stem, files: Vec::new(), bytes: 0, named: HashMap::new(), taken: HashSet::new() }
    }

    /// The file that holds `blob`, named after the first form that uses it. Each `instance` of a WASM
    /// module has its own, because calls share memory when they share a path.
    pub fn path(&mut self, blob: Id<Blob>, instance: u32, owner: &str) -> &str {
        if !self.named.contains_key(&(blob, instance)) {
            let bytes = self.forms[blob].unpacked().into_owned();
            let name = self.fresh_name(owner, extension(&bytes));
            self.bytes += bytes.len();
            self.files.push((name.clone(), bytes));
            self.named.insert((blob, instance), name);
        }
        &self.named[&(blob, instance)]
    }

    /// A name that no other file has.
    pub fn fresh_name(&mut self, owner: &str, extension: &str) -> String {
        let mut name = format!("{}-{}", self.stem, file_stem(owner));
        while !self.taken.insert(name.to_lowercase()) {
            name = format!("{name}-{}", self.taken.len());
        }
        format!("{name}.{extension}")
    }
}
