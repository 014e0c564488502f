//! Any GLSL is refused in its author's words, or becomes WGSL that is valid.

#![no_main]

use pngine::Folder;
use pngine_fuzz::properties::assert_glsl_is_judged;

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    assert_glsl_is_judged(source, &Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/glsl")));
});
