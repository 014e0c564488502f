//! Names the files that go beside an unpacked document.

use std::collections::{HashMap, HashSet};

use super::UnpackWarning;
use crate::container;
use crate::program::{Blob, Forms, Id, Program};
use crate::text::file_stem;

/// An editable document, and the files that it names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unpacked {
    /// SJON text.
    pub document: String,
    /// Each file's name, which has no folder in it, and its bytes. They belong beside the document.
    pub assets: Vec<(String, Vec<u8>)>,
    /// What the user should be told. With none, the document compiles to the program, unless it was
    /// [not checked](crate::Program::unpack_unchecked).
    pub warnings: Vec<UnpackWarning>,
}

pub struct Assets<'a> {
    forms: &'a Forms,
    stem: String,
    pub files: Vec<(String, Vec<u8>)>,
    /// The total size of the `files`.
    pub bytes: usize,
    named: HashMap<(Id<Blob>, u32), String>,
    /// The stems that are in use, in lower case, since some file systems ignore case.
    taken: HashSet<String>,
}

impl Blob {
    /// The extension for a file that holds it.
    pub fn extension(&self) -> &'static str {
        let bytes = self.unpacked();
        match image::guess_format(&bytes) {
            Ok(format) if format.reading_enabled() => format.extensions_str()[0],
            _ if bytes.starts_with(b"\0asm") => "wasm",
            _ => crate::sound::extension(&bytes).unwrap_or("bin"),
        }
    }
}

impl<'a> Assets<'a> {
    pub fn new(forms: &'a Forms, stem: &str) -> Self {
        let stem = file_stem(stem);
        let stem = if stem.is_empty() { "asset".into() } else { stem };
        Self { forms, stem, files: Vec::new(), bytes: 0, named: HashMap::new(), taken: HashSet::new() }
    }

    /// The file that holds `blob`, named after the first form that uses it. Each `instance` of a WASM
    /// module has its own, because calls share memory when they share a path.
    pub fn path(&mut self, blob: Id<Blob>, instance: u32, owner: &str) -> &str {
        if !self.named.contains_key(&(blob, instance)) {
            let name = self.fresh_name(owner, self.forms[blob].extension());
            self.add(blob, name.clone());
            self.named.insert((blob, instance), name);
        }
        &self.named[&(blob, instance)]
    }

    /// A new packed PNG that holds the piece of the layer called `owner`.
    pub fn piece_path(&mut self, piece: &Program, owner: &str) -> String {
        let name = self.fresh_name(owner, "png");
        self.add_piece(piece, name.clone());
        name
    }

    /// Adds a packed PNG that holds `piece`. Its poster did not travel, so it gets a blank one.
    pub fn add_piece(&mut self, piece: &Program, name: String) {
        // It is a part of a program that was encoded, so it is within the limit on bytecode too.
        self.add_file(name, piece.embed(&container::blank()).unwrap_or_default());
    }

    /// Adds a document and its files, which `unpack` makes for a stem. It may be asked for a second one, if the names
    /// of those files are in use. Returns its warnings.
    pub fn add_document(&mut self, name: String, unpack: impl Fn(&str) -> Unpacked) -> Vec<UnpackWarning> {
        let stem_of = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
        let mut unpacked = unpack(name.trim_end_matches(".sjon"));
        if unpacked.assets.iter().any(|(name, _)| self.taken.contains(&stem_of(name))) {
            unpacked = unpack(&format!("layer{}-{}", self.taken.len(), self.stem));
        }
        self.add_file(name, unpacked.document.into_bytes());
        for (name, bytes) in unpacked.assets {
            self.taken.insert(stem_of(&name));
            self.add_file(name, bytes);
        }
        unpacked.warnings
    }

    /// Adds a file that holds `blob`.
    pub fn add(&mut self, blob: Id<Blob>, name: String) {
        self.add_file(name, self.forms[blob].unpacked().into_owned());
    }

    fn add_file(&mut self, name: String, bytes: Vec<u8>) {
        self.bytes += bytes.len();
        self.files.push((name, bytes));
    }

    /// A name that no other file has.
    pub fn fresh_name(&mut self, owner: &str, extension: &str) -> String {
        format!("{}.{extension}", self.fresh_stem(owner))
    }

    /// The start of a name, up to its first dot, that no other file has.
    pub fn fresh_stem(&mut self, owner: &str) -> String {
        let mut stem = format!("{}-{}", self.stem, file_stem(owner));
        while !self.taken.insert(stem.to_lowercase()) {
            stem = format!("{stem}-{}", self.taken.len());
        }
        stem
    }
}
