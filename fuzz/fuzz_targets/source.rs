//! Any source chunk is refused, or comes with a warning, or gives a document that compiles to the program beside it.

#![no_main]

use std::sync::LazyLock;

use pngine::{Folder, Program};
use pngine_fuzz::properties::{TARGET, recompile};

/// One black pixel.
const POSTER: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x01\0\0\0\x007n\xf9$\
    \0\0\0\nIDATx\x01c`\0\0\0\x02\0\x01su\x01\x18\0\0\0\0IEND\xaeB`\x82";

/// A packed file with shaders, blobs, numbers and credit for holes to refer to. Its document is among the seeds.
static PACKED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let files = Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/language"));
    let document = include_bytes!("../../fixtures/language/models.sjon");
    pngine::compile("fuzz.sjon", document, &files, &TARGET).unwrap().program.embed(POSTER).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Mutations do not get past deflate, so the bytes are also tried as the bare stream.
    let wrapped = [&[1], &miniz_oxide::deflate::compress_to_vec(bytes, 0)[..]].concat();
    for data in [bytes, &wrapped] {
        let chunk = [b"pnGs", data].concat();
        let (before, end) = PACKED.split_at(PACKED.len() - 12);
        let (length, crc) = ((data.len() as u32).to_be_bytes(), crc32fast::hash(&chunk).to_be_bytes());
        let program = Program::from_png(&[before, &length, &chunk, &crc, end].concat()).unwrap();
        if let Ok(unpacked) = program.unpack_as_written("again")
            && unpacked.warnings.is_empty()
        {
            assert!(unpacked.document.chars().all(|c| c.is_ascii_whitespace() || !c.is_control()));
            assert!(recompile(&program).unwrap().to_chunk().unwrap() == program.to_chunk().unwrap());
        }
    }
});
