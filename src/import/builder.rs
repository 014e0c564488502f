//! Collects the result of an import: the document, its credit, its files and the warnings.

use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind;

use super::importer::Options;
use super::result::{ImportError, Imported, Missing};
use crate::files::Files;
use crate::limits::META_BYTES;
use crate::program::{Meta, RESERVED};
use crate::sjon::build::{Text, form};
use crate::sjon::{Document, Names};
use crate::text::file_stem;

/// An import in progress. All the text that it is given may come from the imported file, and is made safe here.
pub struct Builder<'a> {
    pub document: Document,
    /// For forms whose names come from the imported file.
    pub names: Names,
    pub warnings: Vec<String>,
    files: &'a dyn Files,
    stem: String,
    hides_stem: bool,
    credit: Meta,
    assets: Vec<(String, Vec<u8>)>,
    /// In lower case, since some file systems ignore case.
    asset_names: HashSet<String>,
    missing: BTreeSet<Missing>,
}

impl<'a> Builder<'a> {
    /// `default_stem` is used if the stem of the options has no letter or digit.
    pub fn new(options: Options<'a>, default_stem: &str) -> Self {
        let stem = file_stem(options.stem);
        Self {
            document: Document::default(),
            names: Names::new(&RESERVED),
            warnings: Vec::new(),
            files: options.files,
            stem: if stem.is_empty() { default_stem.into() } else { stem },
            hides_stem: options.hides_stem,
            credit: Meta::default(),
            assets: Vec::new(),
            asset_names: HashSet::new(),
            missing: BTreeSet::new(),
        }
    }

    /// Adds the `meta` form, as a paragraph. Each part is cut down to what a PNG's text can hold.
    pub fn credit(&mut self, mut credit: Meta) {
        for (.., text) in credit.parts_mut() {
            let allowed: String = text.replace('\t', " ").chars().filter(|c| Meta::allows(*c)).collect();
            *text = allowed[..allowed.floor_char_boundary(META_BYTES)].trim().into();
        }
        let Meta { title, author, url, license, description } = &credit;
        let parts = [
            ("title", title),
            ("author", author),
            ("url", url),
            ("license", license),
            ("description", description),
        ];
        let mut meta = form("meta");
        for (key, text) in parts.into_iter().filter(|(_, text)| !text.is_empty()) {
            meta = meta.new_line().key(key, Text(text.as_str()));
        }
        self.document.paragraph();
        self.document.add(meta);
        self.document.paragraph();
        self.credit = credit;
    }

    /// As [`Self::credit`], for a work whose title is only the name of its file.
    pub fn credit_by_file_name(&mut self, credit: Meta) {
        self.credit(if self.hides_stem { Meta { title: String::new(), ..credit } } else { credit });
    }

    /// A file that the work names, or `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, ImportError> {
        match self.files.read(path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => {
                Err(ImportError::Invalid(format!("cannot read {}: {error}", self.files.label(path))))
            }
        }
    }

    /// Records that the work needs a file which was not supplied. The import goes on, so that [`Self::finish`] can list
    /// all such files. `address` is where it can be downloaded, and may be empty.
    pub fn report_missing(&mut self, file: &str, address: &str) {
        self.missing.insert(Missing { file: file.into(), address: address.into() });
    }

    /// Adds a file beside the document, and returns its name: `STEM-part.extension`.
    pub fn add_asset(&mut self, part: &str, extension: &str, bytes: impl Into<Vec<u8>>) -> String {
        self.add_named(&self.stem.clone(), part, extension, bytes.into())
    }

    /// As [`Self::add_asset`], for a stock file that the documents in one folder can share: `media-part.extension`.
    pub fn add_shared_asset(&mut self, part: &str, extension: &str, bytes: Vec<u8>) -> String {
        self.add_named("media", part, extension, bytes)
    }

    fn add_named(&mut self, prefix: &str, part: &str, extension: &str, bytes: Vec<u8>) -> String {
        let mut name = format!("{prefix}-{}.{}", file_stem(part), file_stem(extension));
        while !self.asset_names.insert(name.to_lowercase()) {
            name.insert(0, '_');
        }
        self.assets.push((name.clone(), bytes));
        name
    }

    pub fn finish(self) -> Result<Imported, ImportError> {
        if !self.missing.is_empty() {
            return Err(ImportError::Missing(self.missing.into_iter().collect()));
        }
        let Self { document, assets, warnings, credit, .. } = self;
        Ok(Imported { document: document.print(), assets, warnings, credit })
    }
}
