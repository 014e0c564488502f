//! Files of each released format version, which must open for ever. They are never regenerated.
//!
//! A release that adds to the format adds files that use the new parts, packed as the folder's README says.

use crate::support::*;

const STILL: &str = "-t 1 --fps 5";

#[test]
fn each_version_1_file_draws_its_poster_and_unpacks_to_a_document_that_does() {
    let files = files("fixtures/v1", "png");
    assert_eq!(files.len(), 73, "a frozen file has gone");
    for path in files {
        let sandbox = Sandbox::new();
        sandbox.write("frozen.png", std::fs::read(&path).unwrap()).ok("unpack frozen.png -o again.sjon");
        let poster = sandbox.picture("frozen.png");
        for input in ["frozen.png", "again.sjon"] {
            sandbox.ok(&format!(
                "render {input} -s {}x{} {STILL} -o drawn.png",
                poster.width(),
                poster.height()
            ));
            let drawn = sandbox.picture("drawn.png");
            let differs =
                |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| (0..4).any(|c| a[c].abs_diff(b[c]) > 2);
            // Drivers may disagree on the pixels of an edge.
            let differing = poster.pixels().zip(drawn.pixels()).filter(differs).count();
            assert!(
                differing * 200 <= poster.pixels().len(),
                "{path:?} as {input}: {differing} pixels differ"
            );
        }
    }
}

#[test]
fn a_rate_is_read_from_its_chunk_or_from_the_bytecode() {
    for name in ["rate.png", "timeline.png"] {
        let path = files("fixtures/v1", "png").into_iter().find(|path| path.ends_with(name)).unwrap();
        assert_eq!(pngine::Program::from_png(&std::fs::read(path).unwrap()).unwrap().fps(), 5.0, "{name}");
    }
}
