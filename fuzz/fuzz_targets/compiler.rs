//! Any document is refused with a printable message, or survives a round trip.

#![no_main]

use pngine::Folder;
use pngine_fuzz::properties::{TARGET, assert_round_trip};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let files = Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/language"));
    let report = match pngine::compile("fuzz.sjon", source, &files, &TARGET) {
        Ok(compiled) => {
            assert_round_trip(&compiled.program);
            compiled.warnings
        }
        Err(report) => {
            assert!(!report.is_empty(), "refused in silence");
            report
        }
    };
    assert!(report.render(false).chars().all(|c| c == '\n' || !c.is_control()));
});
