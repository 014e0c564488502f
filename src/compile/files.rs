//! The one way in which files reach the compiler.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::limits;

/// Supplies the files that a document names with `:file`.
pub trait Files: Sync {
    /// The bytes at `path`, which is as the document spells it.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The same bytes, to be shared. Files that are kept in memory can give them with no copy, and then a
    /// [`Compiler`](crate::Compiler) sees at once that one is unchanged.
    fn read_shared(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.read(path).map(Arc::from)
    }

    /// What to call that file in a message.
    fn label(&self, path: &str) -> String {
        path.into()
    }
}

/// Files in memory, by path.
impl Files for HashMap<String, Vec<u8>> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// Regular files on disk, none of them outside a root folder.
#[derive(Debug)]
pub struct Folder {
    base: PathBuf,
    root: PathBuf,
    /// What follows the refusal of a path outside the root.
    advice: &'static str,
    asked: Mutex<Vec<PathBuf>>,
}

impl Folder {
    /// Paths start from `base`, the document's folder, and may not leave it.
    pub fn new(base: impl Into<PathBuf>) -> Self {
        let base = base.into();
        Self { root: base.clone(), base, advice: "", asked: Mutex::default() }
    }

    /// Lets paths go anywhere inside `root` instead.
    #[must_use]
    pub fn with_root(self, root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), ..self }
    }

    /// Has the refusal of a path outside the root end with `advice`, which says how the host's user sets it.
    #[cfg(feature = "cli")]
    pub(crate) fn with_advice(self, advice: &'static str) -> Self {
        Self { advice, ..self }
    }

    /// Each path that has been asked for so far, whether or not it could be read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Files for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = self.base.join(path);
        let root = Path::new(".").join(&self.root).canonicalize()?;
        // Links are followed first. A missing file is judged by the nearest folder that exists, so that the
        // message does not tell a stranger's document which files exist outside.
        let here = Path::new(".").join(&path);
        let real = here.ancestors().find_map(|path| path.canonicalize().ok());
        if !real.is_some_and(|real| real.starts_with(&root)) {
            let message = format!("it lies outside the folder that the document may read{}", self.advice);
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
        }
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        // Opening a pipe would block, so ask first.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        read_at_most(std::fs::File::open(path)?, metadata.len(), limits::FILE_BYTES)
    }

    fn label(&self, path: &str) -> String {
        self.base.join(path).display().to_string()
    }
}

/// Reads all of `source`, which claims to have `length` bytes, unless it has more than `limit`.
pub fn read_at_most(source: impl Read, length: u64, limit: usize) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::new(io::ErrorKind::FileTooLarge, format!("it passes the limit of {} MiB", limit >> 20));
    let mut bytes =
        Vec::with_capacity(usize::try_from(length).ok().filter(|n| *n <= limit).ok_or_else(too_large)?);
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(too_large()) } else { Ok(bytes) }
}
