//! Makes editable documents of work that was made with other tools.
//!
//! Nothing here touches a disk or a network. The caller hands in bytes and [`Files`](crate::Files), and gets
//! back the text of each document and the files that belong beside it.
//!
//! ```
//! use std::collections::HashMap;
//! use pngine::import::{Importer, Options};
//!
//! let record = br#"{"info": {"name": "Red"}, "renderpass": [{"type": "image",
//!     "code": "void mainImage(out vec4 c, vec2 p) { c = vec4(1, 0, 0, 1); }"}]}"#;
//! let works = Importer::choose("red.json", record).open("red.json", record)?;
//! let imported = works[0].convert(Options::new("red", &HashMap::new()))?;
//! assert_eq!(imported.credit.title, "Red");
//! assert_eq!(imported.assets[0].0, "red-image.glsl");
//!
//! // A caller that knows the format can name it.
//! let toys = pngine::import::Shadertoy::parse(record)?;
//! assert_eq!(toys[0].import("red", &HashMap::new())?.document, imported.document);
//! # Ok::<(), pngine::import::ImportError>(())
//! ```

mod builder;
mod dialect;
mod glsl_file;
mod glsl_tokens;
mod importer;
mod isf;
mod license;
mod model;
mod original;
mod result;
mod shadertoy;
mod toy;
mod transition;

pub(crate) use self::importer::file_name;
pub use self::importer::{Importer, Listing, Options, Work};
pub use self::model::Model;
pub use self::result::{ImportError, Imported, Missing};
pub use self::shadertoy::Shadertoy;

/// Every importer. The command and the playground know of no other list.
const IMPORTERS: &[Importer] = &[
    original::IMPORTER,
    model::IMPORTER,
    shadertoy::IMPORTER,
    toy::IMPORTER,
    isf::IMPORTER,
    transition::IMPORTER,
    dialect::IMPORTER,
];

impl Importer {
    /// The importer of bare GLSL, in any dialect or in none.
    #[cfg(feature = "cli")]
    pub(crate) const GLSL: Self = dialect::IMPORTER;

    /// The importer that recognises a file's contents, or else the one that takes its extension.
    pub fn find(name: &str, bytes: &[u8]) -> Option<&'static Self> {
        let by_contents = IMPORTERS.iter().find(|importer| (importer.recognizes)(name, bytes));
        by_contents.or_else(|| IMPORTERS.iter().find(|importer| importer.takes_extension_of(name)))
    }

    /// The importer by which the compiler opens this file in place of a document, if there is one. Only the contents
    /// decide, except that a file named as a document is always a document.
    pub fn direct(name: &str, bytes: &[u8]) -> Option<&'static Self> {
        if name.to_ascii_lowercase().ends_with(".sjon") {
            return None;
        }
        IMPORTERS.iter().find(|importer| importer.opens_directly && (importer.recognizes)(name, bytes))
    }

    /// As [`Self::direct`], but a shader is also known by the record that compute.toys keeps, if that is one of its
    /// `neighbours`.
    pub fn direct_among(name: &str, bytes: &[u8], neighbours: &dyn crate::Files) -> Option<&'static Self> {
        Self::direct(name, bytes)
            .or_else(|| toy::has_record(name, bytes, neighbours).then_some(&toy::IMPORTER))
    }

    /// The importer for a file that the user has asked to import. Of the files that [`Self::find`] does not know, one
    /// that is named as GLSL is a standard shader. Any other, such as standard input, is read as a Shadertoy record; if it is not one, [`Self::open`] says what it is.
    pub fn choose(name: &str, bytes: &[u8]) -> &'static Self {
        Self::find(name, bytes).unwrap_or(if dialect::is_shader(name) {
            &dialect::IMPORTER
        } else {
            &shadertoy::IMPORTER
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Importer;

    #[test]
    fn the_contents_of_a_file_count_for_more_than_its_name() {
        let found = |name, text: &str| Importer::find(name, text.as_bytes()).map(|importer| importer.noun);
        assert_eq!(found("a.JSON", "{}"), Some("shader"));
        assert_eq!(found("a.json", r#"{"asset": {"version": "2.0"}}"#), Some("model"));
        assert_eq!(found("in.json/a.obj", ""), Some("model"));
        assert_eq!(found("a.txt", "{}"), None);
        assert_eq!(Importer::choose("a.txt", b"{}").noun, "shader");
    }
}
