//! The interface of an importer. An [`Importer`] opens a file, which holds one [`Work`] or several, and each of those
//! becomes a document.

use std::path::Path;

use super::result::{ImportError, Imported};
use crate::files::Files;

/// The works in one file, in order.
pub(super) type Works<'a> = Vec<Box<dyn Work + 'a>>;

/// Reads one format, or a family of them.
#[derive(Debug)]
pub struct Importer {
    /// What messages call one of its works, such as `model`.
    pub noun: &'static str,
    /// What one of its files is, as in "robot.glb is *a model*, not a document".
    pub description: &'static str,
    /// What to tell a user who gave one of its files in place of a document.
    pub hint: &'static str,
    /// Whether the compiler takes a file that it recognises in place of a document. The file is then converted in memory,
    /// with [`Options::path`] naming it, and the document is compiled.
    pub opens_directly: bool,
    /// It takes a file with one of these lower-case extensions, unless another importer recognises the contents.
    pub(super) extensions: &'static [&'static str],
    /// Whether the contents of a file show that it is of this format. This runs on files of every kind.
    pub(super) recognizes: fn(name: &str, bytes: &[u8]) -> bool,
    /// Lists the works in a file. There is at least one.
    pub(super) open: for<'a> fn(name: &'a str, bytes: &'a [u8]) -> Result<Works<'a>, ImportError>,
}

impl Importer {
    /// The works in the file called `name`, of which there is at least one. The name may have folders before it.
    pub fn open<'a>(&self, name: &'a str, bytes: &'a [u8]) -> Result<Vec<Box<dyn Work + 'a>>, ImportError> {
        (self.open)(name, bytes)
    }

    /// The document of a file that holds one work, for the folder that the file is in. It names the file itself, and
    /// `neighbours` are the files around that.
    pub fn convert_in_place(
        &self,
        name: &str,
        bytes: &[u8],
        neighbours: &dyn Files,
    ) -> Result<Imported, ImportError> {
        let path = file_name(name);
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        match &self.open(name, bytes)?[..] {
            [work] => work.convert(Options { stem, files: neighbours, path: Some(path), hides_stem: true }),
            works => Err(ImportError::Invalid(format!(
                "this file holds {} {}s; `pngine import` writes a document of each",
                works.len(),
                self.noun
            ))),
        }
    }

    pub(super) fn takes_extension_of(&self, name: &str) -> bool {
        let extension = Path::new(name).extension().unwrap_or_default();
        self.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
    }
}

/// `name` without its folders.
pub fn file_name(name: &str) -> &str {
    name.rsplit(std::path::is_separator).next().unwrap_or(name)
}

/// A shader, a model or the like, which becomes one document.
pub trait Work {
    /// Its id and title. A format that can hold several works in one file must give them.
    fn listing(&self) -> Option<Listing<'_>> {
        None
    }

    /// Makes its document, and the files that go beside that.
    fn convert(&self, options: Options<'_>) -> Result<Imported, ImportError>;
}

/// Identifies a work among the others in its file. Both parts are untrusted text, and either may be empty.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Listing<'a> {
    /// What a user selects it by.
    pub id: &'a str,
    /// What its author calls it.
    pub title: &'a str,
}

/// Where a work finds the files that it names, and what its own files are to be called.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The start of the name of each file that goes beside the document. It is made safe.
    pub stem: &'a str,
    /// The files that the work names, by their paths from the folder of its own file.
    pub files: &'a dyn Files,
    /// The path by which the document can name the imported file itself. With none, a document that reads that file
    /// gets a copy.
    pub path: Option<&'a str>,
    /// Whether no title or form is called after a file. A file's name may be private, and a document that is compiled
    /// in memory is packed without anyone having read it.
    pub hides_stem: bool,
}

impl<'a> Options<'a> {
    /// Options with no [`path`](Self::path).
    pub fn new(stem: &'a str, files: &'a dyn Files) -> Self {
        Self { stem, files, path: None, hides_stem: false }
    }
}
