//! The files that are being edited. They stay here between requests, so a keystroke sends only one.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use pngine::editor::Project;
use pngine::{Compiled, Compiler, Files, Report, Target, limits};

#[derive(Default)]
pub struct Piece {
    /// The name of the document, or of the bare shader.
    pub main: String,
    pub files: HashMap<String, Arc<[u8]>>,
    compiler: Mutex<Compiler>,
}

impl Piece {
    pub fn text(&self, name: &str) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }

    fn bytes(&self, name: &str) -> &[u8] {
        self.files.get(name).map_or(&[], Arc::as_ref)
    }

    pub fn project(&self) -> Project<'_> {
        Project::new(&self.main, &self.text(&self.main), self)
    }

    pub fn compile(&self) -> Result<Compiled, Report> {
        let mut compiler = self.compiler.lock().unwrap_or_else(PoisonError::into_inner);
        compiler.compile(&self.main, self.bytes(&self.main), self, &Target::default())
    }
}

impl Files for Piece {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read_shared(path).map(|bytes| bytes.to_vec())
    }

    fn read_shared(&self, path: &str) -> io::Result<Arc<[u8]>> {
        let bytes = self.files.get(&self.label(path)).ok_or(io::ErrorKind::NotFound)?;
        if bytes.len() > limits::FILE_BYTES {
            let message = format!("it passes the limit of {} MiB", limits::FILE_BYTES >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(bytes.clone())
    }

    /// `path` with no `.`, and with no `..` but one that would leave the piece.
    fn label(&self, path: &str) -> String {
        let mut parts = Vec::new();
        for part in path.split('/').filter(|part| *part != ".") {
            if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
                parts.push(part);
            }
        }
        parts.join("/")
    }
}
