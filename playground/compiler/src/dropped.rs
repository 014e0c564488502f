//! Files that were dropped on the page together, and which of them a path means.

use std::io;
use std::sync::Arc;

use pngine::Files;

/// A file's name, which has folders only if it came out of a zip, and its bytes.
pub type File = (String, Arc<[u8]>);

pub struct Dropped(pub Vec<File>);

pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The stem and the extension of a file's name.
pub fn split_name(path: &str) -> (&str, &str) {
    base_name(path).rsplit_once('.').unwrap_or((base_name(path), ""))
}

/// Whether `name` may be what a browser called its download of `wanted`. For a second `a.jpg`, Chrome writes
/// `a (1).jpg`, Firefox `a(1).jpg` and Safari `a-2.jpg`, and a JPEG may get any of its extensions.
fn is_download_of(name: &str, wanted: &str) -> bool {
    let (name, wanted) = (name.to_lowercase(), wanted.to_lowercase());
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
            .or_else(|| position(&|name| name.strip_suffix(path).is_some_and(|rest| rest.ends_with('/'))))
            .or_else(|| position(&|name| base_name(name) == base_name(path)))
            .or_else(|| position(&|name| is_download_of(name, path)))
    }
}

impl Files for Dropped {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        Ok(self.0[self.find(path).ok_or(io::ErrorKind::NotFound)?].1.to_vec())
    }
}
