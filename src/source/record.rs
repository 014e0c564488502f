//! Notes what a compilation reads.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::{Mutex, PoisonError};

use crate::compile::{Files, Memory, Report};
use crate::limits;
use crate::program::ByContents;
use crate::program::schema::Bytes;

/// The text that a program was compiled from. [`Program::with_source`](crate::Program::with_source) makes it travel with the program.
#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call the document, which tells whether it is a bare shader.
    pub(super) name: String,
    /// `None` if it is too long to travel.
    pub(super) document: Option<String>,
    /// By path, as it was written.
    pub(super) files: HashMap<String, File>,
    /// The plain form of each prepared 16-bit PNG that needed one. It can take seconds to make again.
    pub(super) deep_images: BTreeMap<ByContents<Bytes>, Bytes>,
}

/// A file that the compiler read.
#[derive(Clone, Debug)]
pub enum File {
    Text(String),
    Bytes(Bytes),
}

/// Notes what the compiler reads.
pub struct Recorder<'a> {
    files: &'a dyn Files,
    read: Mutex<HashMap<String, Bytes>>,
}

impl Files for Recorder<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read_shared(path).map(|bytes| bytes.to_vec())
    }

    fn read_shared(&self, path: &str) -> io::Result<Bytes> {
        let bytes = self.files.read_shared(path)?;
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into(), bytes.clone());
        Ok(bytes)
    }

    fn label(&self, path: &str) -> String {
        self.files.label(path)
    }
}

impl<'a> Recorder<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, read: Mutex::default() }
    }

    /// Whether the file at `path` has been read.
    pub fn has_read(&self, path: &str) -> bool {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).contains_key(path)
    }

    /// The source of the compilation that gave `report`, and left `memory`.
    pub fn finish(self, name: &str, report: &Report, memory: &Memory) -> Source {
        let fits = report.texts().map(|(_, text)| text.len()).sum::<usize>() <= limits::SOURCE_BYTES;
        let mut texts = report.texts().filter(|_| fits);
        let document = texts.next().map(|(_, text)| text.into());
        let texts: HashMap<_, _> = texts.collect();
        let read = self.read.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter();
        let files = read.map(|(path, bytes)| {
            let text = texts.get(&*self.files.label(&path));
            (path, text.map_or(File::Bytes(bytes), |text| File::Text((*text).into())))
        });
        let deep_images =
            memory.deep_images.entries().map(|(file, plain)| (ByContents(file.0.clone()), plain.clone()));
        Source { name: name.into(), document, files: files.collect(), deep_images: deep_images.collect() }
    }
}
