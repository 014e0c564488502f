//! Any file of the original pngine is refused, or gives a document that parses.

#![no_main]

use std::collections::HashMap;

use pngine::import::{Importer, Options};
use pngine_fuzz::encoder::Operand::{Data, Raw, V};
use pngine_fuzz::pieces::{feedback, teal, three_frames, wasm};
use pngine_fuzz::properties::TARGET;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(bytes);
    // Random bytes seldom make a whole payload, so they are also added to sound ones, and written over those.
    let [choice, opcode, rest @ ..] = bytes else { return };
    let mut file = match choice % 4 {
        0 => teal(),
        1 => teal().op(0x26, &[V(0), Data(&wasm())]).clone(),
        2 => feedback(),
        _ => three_frames().timeline(Some(3000), 0, &[("green", 0, 1000), ("blue", 500, 2000)]).clone(),
    };
    let mut payload = file.payload();
    for [low, high, byte] in rest.as_chunks::<3>().0 {
        let place = usize::from(u16::from_le_bytes([*low, *high])) % payload.len();
        payload[place] = *byte;
    }
    check(&payload);
    check(&file.clone().op(*opcode, &[Raw(rest)]).payload());
    check(&file.op(*opcode, &[V((choice / 4).into()), Data(rest)]).payload());
});

fn check(file: &[u8]) {
    let Ok(works) = Importer::choose("fuzz.pngb", file).open("fuzz.pngb", file) else { return };
    let Ok(imported) = works[0].convert(Options::new("fuzz", &HashMap::new())) else { return };
    let files: HashMap<_, _> = imported.assets.into_iter().collect();
    // It may still break one of WebGPU's rules.
    if let Err(report) = pngine::compile("fuzz.sjon", imported.document.as_bytes(), &files, &TARGET) {
        let is_garbled =
            |code| matches!(code, "unclosed" | "unmatched-bracket" | "unknown-form" | "unknown-key");
        assert!(!report.messages().iter().any(|it| is_garbled(it.code)), "{}", report.render(false));
    }
}
