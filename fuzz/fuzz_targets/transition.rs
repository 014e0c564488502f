//! Any transition is refused, or becomes a document that compiles or has errors of the author's own.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    pngine_fuzz::properties::assert_import_is_judged("a.glsl", source);
});
