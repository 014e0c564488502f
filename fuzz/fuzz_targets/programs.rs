//! Every generated document compiles, draws on the no-op device, and survives a round trip.

#![no_main]

use pngine_fuzz::document::generate;
use pngine_fuzz::properties::{TARGET, assert_round_trip, run};

libfuzzer_sys::fuzz_target!(|entropy: &[u8]| {
    let (text, files) = generate(entropy);
    let compiled = pngine::compile("generated.sjon", text.as_bytes(), &files, &TARGET);
    let program = compiled.unwrap_or_else(|report| panic!("{report}")).program;
    run(&program).unwrap();
    assert_round_trip(&program);
});
