//! The files that are being edited. They stay here between requests, so a keystroke sends only one.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pngine::authoring::DeclaredInput;
use pngine::compiler::Compiled;
use pngine::editor::Project;
use pngine::import::{ImportError, Imported, Importer};
use pngine::{Compiler, Files, Report, Target, authoring, editor, limits};

/// A clone shares the files' bytes and what the compiler remembers.
#[derive(Clone, Default)]
pub struct Piece {
    /// The name of the document, or of the bare shader.
    pub main: String,
    pub files: HashMap<String, Arc<[u8]>>,
    compiler: Arc<Mutex<Compiler>>,
}

impl Piece {
    pub fn text(&self, name: &str) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }

    fn bytes(&self, name: &str) -> &[u8] {
        self.files.get(name).map_or(&[], Arc::as_ref)
    }

    /// Asks the editor about `file`, as a part of the first document that reads it: the main one, or else a layer's.
    /// A file that none reads stands alone.
    pub fn ask<T>(&self, file: &str, question: impl FnOnce(&Project<'_>) -> T) -> T {
        let others = self.files.keys().filter(|name| is_document(name) && **name != self.main);
        let others: BTreeSet<_> = others.map(String::as_str).collect();
        for document in std::iter::once(&*self.main).chain(others) {
            let files = Beside { piece: self, document };
            let project = Project::new(document, &self.text(document), &files);
            if project.texts().any(|(name, _)| name == file) {
                return question(&project);
            }
        }
        question(&Project::new(file, &self.text(file), &Beside { piece: self, document: file }))
    }

    pub fn first_input(&self) -> Option<DeclaredInput> {
        match self.converted() {
            Some(converted) => authoring::first_input(&converted.ok()?.document),
            None if self.is_bare() => None,
            None => authoring::first_input(&self.text(&self.main)),
        }
    }

    /// The document that the main file stands for, if that is another tool's shader.
    pub fn converted(&self) -> Option<Result<Imported, ImportError>> {
        let bytes = self.bytes(&self.main);
        Some(Importer::direct_among(&self.main, bytes, self)?.convert_in_place(&self.main, bytes, self))
    }

    pub fn compile(&self) -> Result<Compiled, Report> {
        self.compile_with(self)
    }

    fn compile_with(&self, files: &dyn Files) -> Result<Compiled, Report> {
        let mut compiler = locked(&self.compiler);
        compiler.compile(&self.main, self.bytes(&self.main), files, &Target::default())
    }

    pub fn is_bare(&self) -> bool {
        editor::is_shader(&self.main)
    }

    /// The paths that the piece names and has no file for.
    pub fn missing_paths(&self) -> Vec<String> {
        // The compiler finds those in `#include` lines and in models, but may stop before it has read them all.
        let files = Recording::new(self);
        _ = self.compile_with(&files);
        let named = if self.is_bare() { Vec::new() } else { authoring::paths(&self.text(&self.main)) };
        let paths = files.missed().into_iter().chain(named).map(|path| self.label(&path));
        let paths: BTreeSet<_> = paths.filter(|path| !self.files.contains_key(path)).collect();
        // A piece has no place for a path that leaves its folder.
        paths.into_iter().filter(|path| !path.starts_with('/') && !path.starts_with("../")).collect()
    }
}

/// A panic ends the whole module, so no lock is ever found poisoned.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the editor opens a file of that name as text. GLSL may `#include` a header, and ISF has vertex shaders.
pub fn is_text(name: &str) -> bool {
    is_source(name) || [".h", ".inc", ".glslinc", ".vs", ".vert"].iter().any(|ending| name.ends_with(ending))
}

/// Whether a file of that name can be a piece's main one.
pub fn is_source(name: &str) -> bool {
    is_document(name) || editor::is_shader(name)
}

pub fn is_document(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(".sjon")
}

/// The files as one document names them, by paths that start from its own folder.
struct Beside<'a> {
    piece: &'a Piece,
    document: &'a str,
}

impl Files for Beside<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.piece.read(&self.label(path))
    }

    fn label(&self, path: &str) -> String {
        let folder = &self.document[..self.document.rfind('/').map_or(0, |slash| slash + 1)];
        self.piece.label(&format!("{folder}{path}"))
    }
}

/// Files that note each path that was asked for in vain.
pub struct Recording<'a> {
    files: &'a dyn Files,
    missed: Mutex<BTreeSet<String>>,
}

impl<'a> Recording<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, missed: Mutex::default() }
    }

    pub fn missed(self) -> BTreeSet<String> {
        self.missed.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Recording<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read_shared(path).map(|bytes| bytes.to_vec())
    }

    fn read_shared(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.files.read_shared(path).inspect_err(|error| {
            if error.kind() == io::ErrorKind::NotFound {
                locked(&self.missed).insert(path.into());
            }
        })
    }

    fn label(&self, path: &str) -> String {
        self.files.label(path)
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
