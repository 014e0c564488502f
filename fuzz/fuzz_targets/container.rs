//! Any PNG, chunk or bytecode is refused or loads, and what loads can be checked, drawn and unpacked.

#![no_main]

use pngine::Program;
use pngine_fuzz::properties::{TARGET, recompile, run};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Mutations do not get past a checksum or deflate, so the bytes are also tried as bare bytecode.
    let wrapped = [&[1], &miniz_oxide::deflate::compress_to_vec(bytes, 0)[..]].concat();
    let loaded = [Program::from_png(bytes), Program::from_chunk(bytes), Program::from_chunk(&wrapped)];
    for program in loaded.into_iter().flatten() {
        // A stranger's program may be refused at any of these; none may panic.
        if program.check(&TARGET).is_empty() && program.required_limits() == Default::default() {
            _ = run(&program);
        }
        _ = recompile(&program);
    }
});
