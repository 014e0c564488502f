//! Notes what a compilation reads.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use crate::compile::{Files, Report};
use crate::formats::Format;
use crate::limits;

/// The text that a program was compiled from. [`Program::with_source`](crate::Program::with_source) makes it travel with the program.
#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call the document, which tells whether it is a bare shader.
    pub(super) name: String,
    /// `None` if it is too long to travel.
    pub(super) document: Option<String>,
    /// By path, as it was written.
    pub(super) files: HashMap<String, File>,
}

/// A file that the compiler read.
#[derive(Clone, Debug)]
pub enum File {
    Text(String),
    Bytes(Digest),
    /// It is kept whole, since the program holds a changed form of it.
    Image(Vec<u8>),
}

/// A length and a checksum, by which a file is found among the blobs.
pub type Digest = (usize, u32);

pub fn digest(bytes: &[u8]) -> Digest {
    (bytes.len(), crc32fast::hash(bytes))
}

/// Notes what the compiler reads.
pub struct Recorder<'a> {
    files: &'a dyn Files,
    read: Mutex<HashMap<String, File>>,
}

impl Files for Recorder<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path)?;
        let is_image = Format::of(&bytes).is_some_and(Format::is_picture);
        let file = if is_image { File::Image(bytes.clone()) } else { File::Bytes(digest(&bytes)) };
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into(), file);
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

    /// The source of the compilation that gave `report`.
    pub fn finish(self, name: &str, report: &Report) -> Source {
        let fits = report.texts().map(|(_, text)| text.len()).sum::<usize>() <= limits::SOURCE_BYTES;
        let mut texts = report.texts().filter(|_| fits);
        let document = texts.next().map(|(_, text)| text.into());
        let texts: HashMap<_, _> = texts.collect();
        let read = self.read.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter();
        let files = read.map(|(path, file)| {
            let text = texts.get(&*self.files.label(&path));
            (path, text.map_or(file, |text| File::Text((*text).into())))
        });
        Source { name: name.into(), document, files: files.collect() }
    }
}
