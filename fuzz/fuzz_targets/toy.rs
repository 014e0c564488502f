//! Any shader for compute.toys is refused in printable words, or becomes a program. Nothing panics.

#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    pngine_fuzz::properties::assert_toy_is_judged(source);
});
