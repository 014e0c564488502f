//! Finds the stock files that a shader reads, and copies them beside its document.

use std::collections::HashMap;

use crate::images::{Volume, without_color_profile};
use crate::import::builder::Builder;
use crate::import::result::ImportError;

const SITE: &str = "https://www.shadertoy.com";
/// Stock files are named by a hash of this many digits, of which a copy keeps the first few.
const HASH_DIGITS: usize = 64;
const KEPT_DIGITS: usize = 8;

/// The name of the copy of each file that has been found, by its path on the site.
#[derive(Default)]
pub struct Media(HashMap<String, String>);

/// The name of the file at `source`, with no folder.
pub fn file_name(source: &str) -> &str {
    let path = source.split(['?', '#']).next().unwrap_or_default();
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

pub fn address(source: &str) -> String {
    if source.starts_with('/') { format!("{SITE}{source}") } else { source.into() }
}

impl Media {
    /// As [`Self::find`], for a file that the shader needs. If it is missing, the name is empty and the import will
    /// fail.
    pub fn require(&mut self, source: &str, builder: &mut Builder<'_>) -> Result<String, ImportError> {
        let name = self.find(source, builder)?;
        if name.is_none() {
            builder.report_missing(file_name(source), &address(source));
        }
        Ok(name.unwrap_or_default())
    }

    /// The name of the copy of the file at `source`, if that has been supplied.
    pub fn find(&mut self, source: &str, builder: &mut Builder<'_>) -> Result<Option<String>, ImportError> {
        if let Some(name) = self.0.get(source) {
            return Ok(Some(name.clone()));
        }
        let file = file_name(source);
        if file.trim_matches('.').is_empty() {
            return Err(ImportError::Invalid(format!("one of its inputs has `{source}` for a file")));
        }
        let Some(bytes) = builder.read(file)? else { return Ok(None) };
        let (stem, extension) = file.rsplit_once('.').unwrap_or((file, "bin"));
        let converted = match extension {
            "bin" => Volume::parse(&bytes).ok().and_then(|volume| volume.with_alpha()),
            // Shadertoy ignores colour profiles, where pngine would convert the picture to sRGB.
            _ => without_color_profile(&bytes),
        };
        let name = builder.add_shared_asset(&shorten_hash(stem), extension, converted.unwrap_or(bytes));
        self.0.insert(source.into(), name.clone());
        Ok(Some(name))
    }
}

fn shorten_hash(stem: &str) -> String {
    let is_hash = stem.bytes().take_while(u8::is_ascii_hexdigit).count() == HASH_DIGITS;
    if is_hash { [&stem[..KEPT_DIGITS], &stem[HASH_DIGITS..]].concat() } else { stem.into() }
}
