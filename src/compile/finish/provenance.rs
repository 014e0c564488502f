//! Records which of the author's files a compilation used, and what each became.

use std::collections::HashMap;

use crate::compile::assets::Assets;
use crate::compile::assets::source::Source;
use crate::compile::document::Document;
use crate::compile::messages::place::Place;
use crate::compile::read::snippets::Snippets;

/// The text files that the program is made from, by path. One that only unused snippets read is not among them.
pub fn used_texts(assets: &Assets<'_>, snippets: &Snippets) -> HashMap<String, String> {
    let mut readings = assets.readings.clone();
    for path in snippets.unused_files() {
        readings.entry(path.into()).and_modify(|count| *count = count.saturating_sub(1));
    }
    let used = assets.texts.iter().filter(|(path, _)| readings.get(*path).is_some_and(|count| *count > 0));
    used.map(|(path, whole)| (path.clone(), assets.sources.text(*whole).into())).collect()
}

/// The source of a document that messages call `name`. `texts` are its [`used_texts`].
pub fn source(name: &str, document: &Document<'_>, texts: HashMap<String, String>) -> Source {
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
    Source {
        name: name.into(),
        document: sources.0.first().map(|file| file.text.clone()).unwrap_or_default(),
        texts,
        blobs,
        layers: document.pieces.iter().map(|piece| piece.file.clone()).collect(),
    }
}
