//! The manual's examples compile.

use std::collections::HashMap;
use std::path::Path;

use crate::{Target, compile};

/// The pictures, meshes and shaders that examples name are left to the reader, so those are fenced as
/// `sjon-fragment`.
#[test]
fn every_example_compiles() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = [root.to_path_buf(), root.join("docs")].into_iter().flat_map(|at| at.read_dir().unwrap());
    let pages =
        pages.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("md".as_ref()));
    let target = Target::default().without_frame();
    let mut count = 0;
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        for (start, fence) in text.match_indices("```sjon\n") {
            let (example, _) = text[start + fence.len()..].split_once("```").unwrap();
            // Blank lines before it make a message's line number the page's.
            let source = "\n".repeat(text[..start].matches('\n').count() + 1) + example;
            if let Err(report) = compile(&page.to_string_lossy(), source.as_bytes(), &HashMap::new(), &target)
            {
                panic!("{}", report.render(false));
            }
            count += 1;
        }
    }
    assert!(count >= 8, "only {count} examples were found");
}
