//! Holds the compiler to the verdicts and the diagnostics in `cases.txt`. `BLESS=1` writes the diagnostics again.

use std::fmt::Write as _;

use super::corpus::{CASES, all};
use crate::diagnostic::{Diagnostic, Span};
use crate::wgsl::analyze;

fn report(out: &mut String, code: &str, diagnostic: &Diagnostic) {
    let place = |span: Span| {
        let line = code[..span.start as usize].rsplit('\n').next().unwrap();
        format!("column {} «{}»", line.chars().count() + 1, code[span.range()].lines().next().unwrap())
    };
    let severity = if diagnostic.is_error() { "error" } else { "warning" };
    writeln!(out, "  {severity} at {}: {}", place(diagnostic.span), diagnostic.message).unwrap();
    for (span, text) in &diagnostic.labels {
        writeln!(out, "    {}: {text}", place(*span)).unwrap();
    }
    if let Some(hint) = &diagnostic.hint {
        writeln!(out, "    hint: {hint}").unwrap();
    }
}

#[test]
fn what_browsers_refuse_is_refused_and_the_rest_compiles_or_gets_a_rewrite() {
    for case in all() {
        match analyze(&case.shader()) {
            Ok(_) => assert!(case.is_valid, "{}", case.line),
            Err(errors) => {
                let is_ours = ["native compiler", "players do not offer"]
                    .iter()
                    .any(|it| errors[0].message.contains(it));
                assert!(!case.is_valid || is_ours && errors[0].hint.is_some(), "{}: {errors:?}", case.line);
            }
        }
    }
}

#[test]
fn diagnostics_are_as_recorded() {
    let mut actual = String::new();
    for case in all() {
        let code = case.shader();
        writeln!(actual, "{}", case.line).unwrap();
        let diagnostics = analyze(&code).map_or_else(|errors| errors, |module| module.warnings);
        diagnostics.iter().for_each(|diagnostic| report(&mut actual, &code, diagnostic));
    }
    if std::env::var_os("BLESS").is_some() {
        return std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/wgsl/tests/cases.txt"), actual)
            .unwrap();
    }
    actual.lines().zip(CASES.lines()).for_each(|(actual, recorded)| assert_eq!(actual, recorded));
    assert_eq!(actual.lines().count(), CASES.lines().count());
}

#[test]
fn nesting_stops_where_chromium_stops_it() {
    let branches = |count| format!("fn f(a: bool) {{ if a {{}} {} }}", "else if a { _ = 1; }".repeat(count));
    let parentheses = |count| format!("const a = {}1{};", "(".repeat(count), ")".repeat(count));
    let thread = std::thread::Builder::new().stack_size(crate::limits::STACK_BYTES);
    let verdicts = thread.spawn(move || {
        [branches(123), branches(124), parentheses(127), parentheses(128)].map(|code| analyze(&code).is_ok())
    });
    assert_eq!(verdicts.unwrap().join().unwrap(), [true, false, true, false]);
}

#[test]
fn a_sum_of_100_000_terms_is_refused_before_naga_sees_it() {
    let errors = analyze(&format!("const a = {}1;", "1+".repeat(100_000))).unwrap_err();
    assert_eq!(errors[0].message, "the shader nests or chains more than 512 levels deep");
}
