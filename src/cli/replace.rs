//! Decides what becomes of a file that is in the way of an output, so that no work is lost.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::receipt::{Digest, Receipt};
use crate::container::holds_program;
use crate::page;

/// What a command writes.
#[derive(Clone, Copy)]
pub enum Product<'a> {
    /// A still or a recording, with no program inside.
    Picture,
    /// A packed PNG.
    Piece,
    /// An exported page.
    Page,
    /// A document, or one of its assets, with these bytes.
    Editable(&'a [u8]),
}

/// What an output is, and what it is made from.
#[derive(Clone, Copy)]
pub struct Purpose<'a> {
    pub product: Product<'a>,
    /// The command's INPUT, which may be `-`. With none, the output gets no [`Receipt`].
    pub origin: Option<&'a Path>,
    /// Files that not even `--force` replaces.
    pub inputs: &'a [PathBuf],
    pub force: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Replace,
    /// It may be the only copy of a piece, so it is renamed rather than replaced.
    SetAside,
    /// The command stops. The text says why, to follow "is in the way".
    Refuse(&'static str),
}

/// What a file holds, as far as its start tells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Nothing,
    Piece,
    Page,
    Other,
}

impl Contents {
    fn of(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let start = String::from_utf8_lossy(file.fill_buf()?);
        Ok(if start.is_empty() {
            Self::Nothing
        } else if start.contains(page::MARK) {
            Self::Page
        } else if holds_program(&mut file) {
            Self::Piece
        } else {
            Self::Other
        })
    }
}

impl<'a> Purpose<'a> {
    /// For a still or a recording.
    pub fn picture(inputs: &'a [PathBuf], force: bool) -> Self {
        Self { product: Product::Picture, origin: None, inputs, force }
    }

    /// Whether the file at `path` is one of the inputs, or has been redirected to standard input.
    pub fn reads(&self, path: &Path) -> bool {
        let Ok(file) = same_file::Handle::from_path(path) else { return false };
        let named = self.inputs.iter().filter(|input| input.is_file()).map(same_file::Handle::from_path);
        named.chain([same_file::Handle::stdin()]).flatten().any(|input| input == file)
    }

    /// What becomes of the regular file at `path`. `is_named` says that the user gave that path.
    pub fn fate(&self, path: &Path, is_named: bool) -> Fate {
        if self.force || self.can_be_made_again(path, is_named) {
            return Fate::Replace;
        }
        let has_extension = |wanted: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        match (self.product, Contents::of(path).unwrap_or(Contents::Other)) {
            (_, Contents::Nothing) if is_named => Fate::Replace,
            (Product::Piece, Contents::Piece) | (Product::Page, Contents::Page) => Fate::SetAside,
            (_, Contents::Piece) => Fate::Refuse(", and has a program inside"),
            (_, Contents::Page) => Fate::Refuse(", and is an exported page"),
            (Product::Picture | Product::Piece, _)
                if is_named
                    && ["png", "apng", "gif", "mp4", "webm", "wav"].into_iter().any(has_extension) =>
            {
                Fate::Replace
            }
            (Product::Editable(_), _) => Fate::Refuse(", and differs from what would be written"),
            _ => Fate::Refuse(""),
        }
    }

    fn can_be_made_again(&self, path: &Path, is_named: bool) -> bool {
        if let Product::Editable(bytes) = self.product
            && path.metadata().is_ok_and(|old| old.len() == bytes.len() as u64)
            && fs::read(path).is_ok_and(|old| old == bytes)
        {
            return true;
        }
        self.origin.zip(Receipt::find(path)).is_some_and(|(origin, receipt)| {
            receipt.is_for(self.product.word())
                && (receipt.is_from(origin) || is_named && receipt.has_origin())
        })
    }
}

impl Product<'_> {
    /// What a [`Receipt`] calls it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Picture => "picture",
            Self::Piece => "piece",
            Self::Page => "page",
            Self::Editable(_) => "editable",
        }
    }
}

/// Keeps the file at `path` under the first free name of `art.old.png`, `art.old-2.png` and so on, and returns
/// that name. There is no need if `replacement` has the same bytes, and an earlier copy of them will do.
pub fn set_aside(path: &Path, replacement: &Path) -> io::Result<Option<PathBuf>> {
    let digest = Digest::of(path)?;
    let is_same = |other: &Path| other.is_file() && Digest::of(other).is_ok_and(|other| other == digest);
    if is_same(replacement) {
        return Ok(None);
    }
    let mut number = 1_u64;
    loop {
        let mark = if number == 1 { "old".into() } else { format!("old-{number}") };
        let copy = path.with_extension(mark).with_added_extension(path.extension().unwrap_or_default());
        if copy.symlink_metadata().is_err() {
            // A second name for the same bytes cannot be left half written. Some file systems have no links.
            fs::hard_link(path, &copy).or_else(|_| fs::rename(path, &copy))?;
            return Ok(Some(copy));
        }
        if is_same(&copy) {
            return Ok(Some(copy));
        }
        number += 1;
    }
}
