//! Decides what becomes of a file that is in the way of an output, so that no work is lost.
//!
//! The decision rests on that file alone, so a command acts the same on every machine: an output replaces one of its
//! own kind, and all else needs `--force`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::stamp;
use crate::container::{Packer, packer};
use crate::page;

/// What a command writes.
#[derive(Clone, Copy)]
pub enum Product<'a> {
    /// A still, a recording or a sound, with no program inside. It gets a [`stamp`].
    Render,
    /// A packed PNG.
    Piece,
    /// An exported page.
    Page,
    /// A file with these bytes, which the user may edit or cannot make again: a document, an asset or a screenshot.
    Editable(&'a [u8]),
}

/// What an output is, and what it is made from.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    pub product: Product<'a>,
    /// Files that not even `--force` replaces.
    pub inputs: &'a [PathBuf],
    pub force: bool,
}

impl<'a> Purpose<'a> {
    /// For a still or a recording.
    pub fn picture(inputs: &'a [PathBuf], force: bool) -> Self {
        Self { product: Product::Render, inputs, force }
    }

    /// Whether the file at `path` is one of the inputs, or has been redirected to standard input.
    pub fn reads(&self, path: &Path) -> bool {
        let Ok(file) = same_file::Handle::from_path(path) else { return false };
        let named = self.inputs.iter().filter(|input| input.is_file()).map(same_file::Handle::from_path);
        named.chain([same_file::Handle::stdin()]).flatten().any(|input| input == file)
    }
}

/// Many inputs, sorted by their length and time, so that each of many outputs need not be compared with all of them.
pub struct Sources(HashMap<(u64, Option<SystemTime>), Vec<PathBuf>>);

impl Sources {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut sources = HashMap::<_, Vec<_>>::new();
        for (key, path) in paths.into_iter().filter_map(|path| Some((Self::key(path)?, path))) {
            sources.entry(key).or_default().push(path.clone());
        }
        Self(sources)
    }

    /// `purpose` with only those inputs that the file at `output` could be.
    pub fn guard<'a>(&'a self, output: &Path, purpose: Purpose<'a>) -> Purpose<'a> {
        let inputs = Self::key(output).and_then(|key| self.0.get(&key));
        Purpose { inputs: inputs.map_or(&[], Vec::as_slice), ..purpose }
    }

    fn key(path: &Path) -> Option<(u64, Option<SystemTime>)> {
        path.metadata().ok().map(|file| (file.len(), file.modified().ok()))
    }
}

/// What a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Nothing,
    /// A render of pngine's that has not been changed since.
    Render,
    Piece,
    /// A piece that the original pngine packed, which nothing here can make again.
    Original,
    Page,
    Other,
}

impl Contents {
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let start = String::from_utf8_lossy(file.fill_buf()?);
        Ok(if start.is_empty() {
            Self::Nothing
        } else if start.contains(page::MARK) {
            Self::Page
        } else if let Some(packer) = packer(&mut file) {
            if packer == Packer::Original { Self::Original } else { Self::Piece }
        } else if stamp::is_intact(file.get_mut())? {
            Self::Render
        } else {
            Self::Other
        })
    }
}

/// Why a file may not be replaced.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("is write-protected")]
    Protected,
    #[error("has a program inside")]
    Piece,
    #[error("was packed by the original pngine")]
    Original,
    #[error("is an exported page")]
    Page,
    #[error("differs from what would be written")]
    Different,
    #[error("may be your own work: it is not marked as pngine's, or has been edited since")]
    Foreign,
    #[error("is not what this command writes")]
    OtherKind,
}

/// How an existing file is replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replacement {
    Overwrite,
    /// It may be the only copy of a piece, whose document has gone.
    BackUpFirst,
}

/// Which files one output may replace.
#[derive(Clone, Copy)]
pub struct Policy {
    /// What the output will hold.
    pub contents: Contents,
    /// Whether the user gave its path.
    is_named: bool,
    force: bool,
}

impl Policy {
    pub fn new(purpose: Purpose<'_>, is_named: bool) -> Self {
        let contents = match purpose.product {
            Product::Render => Contents::Render,
            Product::Piece => Contents::Piece,
            Product::Page => Contents::Page,
            Product::Editable(_) => Contents::Other,
        };
        Self { contents, is_named, force: purpose.force }
    }

    /// What becomes of whatever is at `path`. `is_same` tells whether a file there has the output's very bytes.
    pub fn decide(self, path: &Path, is_same: impl FnOnce() -> bool) -> Result<Replacement, Obstacle> {
        if !path.is_file() {
            // The user may name a device or a pipe, which is written to and not replaced.
            let is_free = !path.exists() && (self.force || !path.is_symlink());
            return if is_free || self.is_named {
                Ok(Replacement::Overwrite)
            } else {
                Err(Obstacle::OtherKind)
            };
        }
        if self.force {
            return Ok(Replacement::Overwrite);
        }
        if is_write_protected(path) {
            return Err(Obstacle::Protected);
        }
        if is_same() {
            return Ok(Replacement::Overwrite);
        }
        match (self.contents, Contents::of(path).unwrap_or(Contents::Other)) {
            (Contents::Piece, Contents::Piece) | (Contents::Page, Contents::Page) => {
                Ok(Replacement::BackUpFirst)
            }
            (_, Contents::Nothing) | (Contents::Render | Contents::Piece, Contents::Render)
                if self.is_named =>
            {
                Ok(Replacement::Overwrite)
            }
            (_, Contents::Piece) => Err(Obstacle::Piece),
            (_, Contents::Original) => Err(Obstacle::Original),
            (_, Contents::Page) => Err(Obstacle::Page),
            (Contents::Other, _) => Err(Obstacle::Different),
            (_, Contents::Other) => Err(Obstacle::Foreign),
            (_, Contents::Nothing | Contents::Render) => Err(Obstacle::OtherKind),
        }
    }
}

/// Whether the file's owner or the system forbids writing to it.
///
/// An output is renamed into place, and for that the system asks only about the folder. Nor does it stop root from
/// opening any file, so the permissions are read too.
pub fn is_write_protected(path: &Path) -> bool {
    #[cfg(unix)]
    let is_marked = |permissions: fs::Permissions| {
        const OWNER_WRITES: u32 = 0o200;
        std::os::unix::fs::PermissionsExt::mode(&permissions) & OWNER_WRITES == 0
    };
    #[cfg(not(unix))]
    let is_marked = |permissions: fs::Permissions| permissions.readonly();

    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    path.metadata().is_ok_and(|file| is_marked(file.permissions()))
        || File::options().write(true).open(path).is_err_and(is_denied)
}

/// Whether the file at `path` holds just what `bytes` gives, of which there are `length`.
pub fn has_bytes(path: &Path, mut bytes: impl BufRead, length: u64) -> io::Result<bool> {
    let mut file = File::open(path)?;
    if file.metadata()?.len() != length {
        return Ok(false);
    }
    let mut found = Vec::new();
    while let wanted @ [_, ..] = bytes.fill_buf()? {
        found.resize(wanted.len(), 0);
        io::Read::read_exact(&mut file, &mut found)?;
        if found != wanted {
            return Ok(false);
        }
        bytes.consume(found.len());
    }
    Ok(true)
}
