//! Any text parses without a panic, and what parses prints to text that prints the same again.

#![no_main]

use pngine::fuzzing::{Parsed, deep, parse, print};

libfuzzer_sys::fuzz_target!(|text: &str| deep(|| {
    let Parsed { nodes, diagnostics, .. } = parse(text);
    assert!(diagnostics.iter().all(|diagnostic| text.get(diagnostic.span.range()).is_some()));
    if diagnostics.is_empty() {
        let printed = print(&nodes);
        let Parsed { nodes, diagnostics, .. } = parse(&printed);
        assert!(diagnostics.iter().all(|diagnostic| !diagnostic.is_error()), "{printed}");
        assert_eq!(print(&nodes), printed);
    }
}));
