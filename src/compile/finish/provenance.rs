//! Records which of the author's files a compilation used, and what each became.

use std::collections::HashMap;

use crate::compile::assets::Assets;
use crate::compile::document::Document;
use crate::compile::messages::place::Place;
use crate::compile::read::snippets::Snippets;
use crate::program::schema::Bytes;

/// The text files that the program is made from, by path. One that only unused snippets read is not among them.
pub fn used_texts(assets: &Assets<'_>, snippets: &Snippets) -> HashMap<String, String> {
    let mut readings = assets.readings.clone();
    for path in snippets.unused_files() {
        readings.entry(path.into()).and_modify(|count| *count = count.saturating_sub(1));
    }
    let used = assets.texts.iter().filter(|(path, _)| readings.get(*path).is_some_and(|count| *count > 0));
    used.map(|(path, whole)| (path.clone(), assets.sources.text(*whole).into())).collect()
}

/// The text that a program was compiled from. [`Program::with_source`](crate::Program::with_source) makes it travel
/// with the program.
#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call the document, which tells whether it is a bare shader.
    pub(crate) name: String,
    pub(crate) document: String,
    /// The shaders that it read, by path.
    pub(crate) texts: HashMap<String, String>,
    /// The bytes that each other file became, by its path and the name of the form that reads it. One file can
    /// become different bytes in different forms. The name is empty for a generated form.
    blobs: HashMap<(String, String), Bytes>,
}

impl Source {
    pub(in crate::compile) fn new(
        name: &str,
        document: &Document<'_>,
        texts: HashMap<String, String>,
    ) -> Self {
        let Document { forms, sources, .. } = document;
        let mut blobs = HashMap::new();
        for id in forms.ids() {
            let Some(at) = document.at(id) else { continue };
            let path_of = |at: Place<'_>| at.value("file").0.string().map(String::from);
            let Some(path) = path_of(at).or_else(|| at.all_children().find_map(path_of)) else { continue };
            let Some(blob) = forms.blob_of(id) else { continue };
            let reader = if at.is_generated() { "" } else { forms.name(id) };
            let key = (path, reader.into());
            // Two channels may read one file as colours and as data. The data can be made again from the colours.
            let is_data = at.value("color-space-conversion").0.symbol() == Some("none");
            if !(is_data && blobs.contains_key(&key)) {
                blobs.insert(key, forms[blob].bytes.clone());
            }
        }
        Self {
            name: name.into(),
            document: sources.0.first().map(|file| file.text.clone()).unwrap_or_default(),
            texts,
            blobs,
        }
    }

    /// The bytes that the program holds for `path`, as it is written in the top-level form called `form`.
    pub(crate) fn blob(&self, path: &str, form: &str) -> Option<&Bytes> {
        [form, ""].into_iter().find_map(|reader| self.blobs.get(&(path.into(), reader.into())))
    }
}
