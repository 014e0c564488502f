//! Finds the stock files that a shader reads, and names their copies.

use std::collections::{BTreeSet, HashMap};
use std::io::ErrorKind;

use crate::files::Files;
use crate::images::{Volume, without_color_profile};
use crate::import::result::{ImportError, Missing};
use crate::text::file_stem;

const SITE: &str = "https://www.shadertoy.com";
/// Stock files are named by a hash of this many digits, of which a copy keeps the first few.
const HASH_DIGITS: usize = 64;
const KEPT_DIGITS: usize = 8;

pub struct Media<'a> {
    files: &'a dyn Files,
    /// The name of the copy of each file that has been found, by its source.
    names: HashMap<String, String>,
    pub copies: Vec<(String, Vec<u8>)>,
    pub missing: BTreeSet<Missing>,
}

/// The name of the file at `source`, with no folder.
pub fn file_name(source: &str) -> &str {
    let path = source.split(['?', '#']).next().unwrap_or_default();
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

pub fn address(source: &str) -> String {
    if source.starts_with('/') { format!("{SITE}{source}") } else { source.into() }
}

impl<'a> Media<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, names: HashMap::new(), copies: Vec::new(), missing: BTreeSet::new() }
    }

    /// The name of the copy of a file that the shader cannot do without. If it is missing, that is noted.
    pub fn require(&mut self, source: &str) -> Result<String, ImportError> {
        let name = self.find(source)?;
        if name.is_none() {
            self.missing.insert(Missing { file: file_name(source).into(), address: address(source) });
        }
        Ok(name.unwrap_or_default())
    }

    /// The name of the copy of the file at `source`, if that has been supplied.
    pub fn find(&mut self, source: &str) -> Result<Option<String>, ImportError> {
        if let Some(name) = self.names.get(source) {
            return Ok(Some(name.clone()));
        }
        let file = file_name(source);
        if file.trim_matches('.').is_empty() {
            return Err(ImportError::Invalid(format!("one of its inputs has `{source}` for a file")));
        }
        let bytes = match self.files.read(file) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => {
                return Err(ImportError::Invalid(format!("cannot read {}: {error}", self.files.label(file))));
            }
        };
        let (stem, extension) = short_name(file);
        let mut name = format!("{stem}.{extension}");
        while self.copies.iter().any(|(taken, _)| taken.eq_ignore_ascii_case(&name)) {
            name.insert(0, '_');
        }
        let changed = match extension.as_str() {
            "bin" => Volume::parse(&bytes).ok().and_then(|volume| volume.with_alpha()),
            // Shadertoy gives a shader the file's own numbers, where pngine would convert them to sRGB.
            _ => without_color_profile(&bytes),
        };
        self.copies.push((name.clone(), changed.unwrap_or(bytes)));
        self.names.insert(source.into(), name.clone());
        Ok(Some(name))
    }
}

/// The stem and the extension for the copy of `file`.
fn short_name(file: &str) -> (String, String) {
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, "bin"));
    let is_hash = stem.bytes().take_while(u8::is_ascii_hexdigit).count() == HASH_DIGITS;
    let stem = if is_hash { [&stem[..KEPT_DIGITS], &stem[HASH_DIGITS..]].concat() } else { stem.into() };
    (format!("media-{}", file_stem(&stem)), file_stem(extension))
}
