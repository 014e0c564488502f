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

    /// As [`Self::read`], but if there is no such file, one whose path differs only in letter case will do. An OBJ
    /// model that was made on Windows or macOS often spells its textures' names in another case.
    fn read_ignoring_case(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read(path)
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

    fn read_ignoring_case(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read(&closest_spelling(path, self.keys().cloned()))
    }
}

/// The one of `names` that is `wanted`, or else the first that differs from it only in case, or else `wanted`.
fn closest_spelling(wanted: &str, names: impl Iterator<Item = String>) -> String {
    let lower_case = wanted.to_lowercase();
    let alike = names.filter(|name| name.to_lowercase() == lower_case);
    alike.min_by_key(|name| (name != wanted, name.clone())).unwrap_or_else(|| wanted.into())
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

    /// Where a document's `path` leads on disk, if that is inside the root.
    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        let refuse = |message: String| Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
        // Even to resolve `//host/share`, Windows connects to that host and signs in as the user.
        if has_windows_prefix(path) {
            return refuse("it names a network share or a device; write a relative path".into());
        }
        if cfg!(windows) && has_device_name(path) {
            return refuse("Windows reserves that name for a device".into());
        }
        let path = self.base.join(path);
        let root = Path::new(".").join(&self.root).canonicalize()?;
        // Links are followed first. A missing file is judged by the nearest folder that exists, so that the
        // message does not tell an untrusted document which files exist outside.
        let here = Path::new(".").join(&path);
        let real = here.ancestors().find_map(|path| path.canonicalize().ok());
        if !real.is_some_and(|real| real.starts_with(&root)) {
            return refuse(format!("it lies outside the folder that the document may read{}", self.advice));
        }
        Ok(path)
    }

    /// The names in a folder. There are none if it cannot be read, or lies outside the root.
    fn names_in(&self, folder: &str) -> impl Iterator<Item = String> + use<> {
        let entries = self.resolve(folder).and_then(|folder| Path::new(".").join(folder).read_dir());
        entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
    }
}

/// Whether Windows reads `path` as starting with a host or a device namespace: `\\host\share`, `\\?\`, `\\.\` or
/// `\??\`, with slashes either way. The answer is the same on every system, so a document is refused on all or none.
fn has_windows_prefix(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..] | [b'/' | b'\\', b'?', b'?', b'/' | b'\\', ..])
}

/// Whether a part of `path` is a name such as `NUL` or `com1.png`, which Windows opens as a device in any folder.
fn has_device_name(path: &str) -> bool {
    path.split(['/', '\\']).any(|name| {
        let stem = name.split(['.', ':']).next().unwrap_or(name).trim_end().to_ascii_uppercase();
        let port = stem.strip_suffix(|c| matches!(c, '1'..='9' | '¹' | '²' | '³'));
        matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
            || matches!(port, Some("COM" | "LPT"))
    })
}

impl Files for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = self.resolve(path)?;
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).push(path.clone());
        // Opening a pipe would block, so ask first.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        read_at_most(std::fs::File::open(path)?, metadata.len(), limits::FILE_BYTES)
    }

    fn read_ignoring_case(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && path.len() <= limits::PATH_BYTES => {}
            result => return result,
        }
        let mut steps = Vec::new();
        for step in path.split('/') {
            steps.push(closest_spelling(step, self.names_in(&steps.join("/"))));
        }
        self.read(&steps.join("/"))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_and_devices_are_refused_before_the_disk_is_touched() {
        // The first thing asked of the disk is this folder, so any path that gets that far is `NotFound`.
        let folder = Folder::new("there is no such folder");
        let kinds =
            |path| [folder.read(path), folder.read_ignoring_case(path)].map(|it| it.unwrap_err().kind());
        for path in [
            "//host/share/x",
            r"\\host\share\x",
            r"/\host/share",
            r"\/host@80\x",
            r"\\?\UNC\host\share\x",
            r"\??\UNC\host\share\x",
            "//./pipe/x",
        ] {
            assert_eq!(kinds(path), [io::ErrorKind::PermissionDenied; 2], "{path}");
        }
        for path in ["x", "a//b", "/a/b"] {
            assert_eq!(kinds(path), [io::ErrorKind::NotFound; 2], "{path}");
        }
        assert!(folder.paths().is_empty(), "nothing is left for `play` to watch");
    }

    #[test]
    fn the_names_of_windows_devices_are_told_from_those_of_files() {
        assert!(["NUL", "maps/com1.png", r"a\Aux .txt", "lpt²:"].into_iter().all(has_device_name));
        assert!(!["null.png", "com10", "icon.png", "a.con"].into_iter().any(has_device_name));
    }
}
