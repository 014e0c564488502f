//! Files that were dropped on the page together, and which of them a path means.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, Mutex};

use pngine::{Files, Png};

use crate::piece::locked;

/// A file's name, which has folders only if it came out of a zip, and its bytes.
pub type File = (String, Arc<[u8]>);

pub struct Dropped(pub Vec<File>);

/// Whether this pngine packed `file`. An importer recognises what the original packed.
pub fn is_packed(file: &[u8]) -> bool {
    Png::parse(file).is_ok_and(|png| png.chunks().any(|chunk| chunk.kind == *b"pnGp"))
}

pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether `path` is `end`, perhaps after some folders.
pub fn ends_in(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|folders| folders.is_empty() || folders.ends_with('/'))
}

/// The stem and the extension of a file's name.
pub fn split_name(path: &str) -> (&str, &str) {
    base_name(path).rsplit_once('.').unwrap_or((base_name(path), ""))
}

/// Whether `name` may be what a browser called its download of `wanted`. For a second `a.jpg`, Chrome writes
/// `a (1).jpg`, Firefox `a(1).jpg` and Safari `a-2.jpg`, and a JPEG may get any of its extensions.
fn is_download_of(name: &str, wanted: &str) -> bool {
    let name = name.to_lowercase();
    let wanted = wanted.to_lowercase();
    let ((stem, extension), (wanted_stem, wanted_extension)) = (split_name(&name), split_name(&wanted));
    let is_jpeg = |extension| matches!(extension, "jpg" | "jpeg" | "jfif");
    let Some(rest) = stem.strip_prefix(wanted_stem) else { return false };
    let number =
        rest.trim_start().strip_prefix('(').and_then(|it| it.strip_suffix(')')).or(rest.strip_prefix('-'));
    (rest.is_empty() || number.is_some_and(|number| number.parse::<u8>().is_ok()))
        && (extension == wanted_extension || is_jpeg(extension) && is_jpeg(wanted_extension))
}

impl Dropped {
    /// The position of the file that best fits `path`. A browser does not say which folder a file came from.
    pub fn find(&self, path: &str) -> Option<usize> {
        let position = |fits: &dyn Fn(&str) -> bool| self.0.iter().position(|(name, _)| fits(name));
        position(&|name| name == path)
            .or_else(|| position(&|name| ends_in(name, path)))
            .or_else(|| position(&|name| base_name(name) == base_name(path)))
            .or_else(|| position(&|name| is_download_of(name, path)))
    }
}

/// Dropped files as an import reads them. One that is asked for by its own name, as a model may ask for `a-1.png`, is
/// not then taken for a second download of another.
pub struct Offer<'a> {
    dropped: &'a Dropped,
    /// The positions of the files that were read under their own names.
    named: Mutex<BTreeSet<usize>>,
    /// The positions of those that were taken for second downloads.
    guessed: Mutex<BTreeSet<usize>>,
}

impl<'a> Offer<'a> {
    pub fn new(dropped: &'a Dropped) -> Self {
        Self { dropped, named: Mutex::default(), guessed: Mutex::default() }
    }

    /// Whether a file was taken for another before its own name came up. Reading again does not repeat that.
    pub fn has_guessed_wrongly(&self) -> bool {
        !locked(&self.named).is_disjoint(&locked(&self.guessed))
    }
}

impl Files for Offer<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let position = self.dropped.find(path).ok_or(io::ErrorKind::NotFound)?;
        let (name, bytes) = &self.dropped.0[position];
        if base_name(name).to_lowercase() == base_name(path).to_lowercase() {
            locked(&self.named).insert(position);
        } else if locked(&self.named).contains(&position) {
            return Err(io::ErrorKind::NotFound.into());
        } else {
            locked(&self.guessed).insert(position);
        }
        Ok(bytes.to_vec())
    }
}
