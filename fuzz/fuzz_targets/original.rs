//! Any payload of the original pngine is refused, or gives a document that parses.

#![no_main]

use std::collections::HashMap;

use pngine::import::{Importer, Options};
use pngine_fuzz::properties::TARGET;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Mutations do not get past a checksum or deflate, so the seeds are bare payloads.
    let Ok(works) = Importer::choose("fuzz.pngb", bytes).open("fuzz.pngb", bytes) else { return };
    let Ok(imported) = works[0].convert(Options::new("fuzz", &HashMap::new())) else { return };
    let files: HashMap<_, _> = imported.assets.into_iter().collect();
    // It may break a rule of WebGPU's.
    if let Err(report) = pngine::compile("fuzz.sjon", imported.document.as_bytes(), &files, &TARGET) {
        assert!(report.messages().iter().all(|message| message.code != "syntax"), "{}", report.render(false));
    }
});
