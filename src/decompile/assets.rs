//! Names the files that go beside an unpacked document.

use std::collections::{HashMap, HashSet};

use crate::program::{Blob, Forms, Id};
use crate::text::file_stem;

pub struct Assets<'a> {
    forms: &'a Forms,
    stem: String,
    pub files: Vec<(String, Vec<u8>)>,
    named: HashMap<(Id<Blob>, u32), String>,
    /// In lower case, since some file systems ignore it.
    taken: HashSet<String>,
}

fn extension(bytes: &[u8]) -> &'static str {
    match image::guess_format(bytes) {
        Ok(format) if format.reading_enabled() => format.extensions_str()[0],
        _ if bytes.starts_with(b"\0asm") => "wasm",
        _ => "bin",
    }
}

impl<'a> Assets<'a> {
    pub fn new(forms: &'a Forms, stem: &str) -> Self {
        let stem = Some(file_stem(stem)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "asset".into());
        Self { forms, stem, files: Vec::new(), named: HashMap::new(), taken: HashSet::new() }
    }

    /// The file that holds `blob`, named after the first form that uses it. Each `instance` of a WASM
    /// module has its own, because calls share memory when they share a path.
    pub fn path(&mut self, blob: Id<Blob>, instance: u32, owner: &str) -> &str {
        self.named.entry((blob, instance)).or_insert_with(|| {
            let bytes = self.forms[blob].unpacked().into_owned();
            let mut name = format!("{}-{}", self.stem, file_stem(owner));
            while !self.taken.insert(name.to_lowercase()) {
                name = format!("{name}-{}", self.files.len());
            }
            let name = format!("{name}.{}", extension(&bytes));
            self.files.push((name.clone(), bytes));
            name
        })
    }
}
