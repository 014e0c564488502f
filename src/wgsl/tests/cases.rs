//! Runs `cases.txt`: small shaders, each with Chromium's verdict and with what we say about it.
//!
//! A case is one line: `accepts` or `refuses`; `fragment`, `compute` or `module`; and the code. The
//! first two kinds go into the body of the `.wgsl` file of that name, with whatever precedes ` ## `
//! put at its top. Our diagnostics follow, indented. `BLESS=1` writes them again.

use std::fmt::Write as _;

use crate::diagnostic::{Diagnostic, Span};
use crate::wgsl::analyze;

const CASES: &str = include_str!("cases.txt");

pub struct Case {
    line: &'static str,
    pub is_valid: bool,
    kind: &'static str,
    code: &'static str,
}

pub fn all() -> Vec<Case> {
    let lines = CASES.lines().filter(|line| !line.is_empty() && !line.starts_with(' '));
    let cases = lines.map(|line| {
        let (verdict, rest) = line.split_once(' ').unwrap();
        let (kind, code) = rest.split_once(": ").unwrap();
        assert!(matches!(verdict, "accepts" | "refuses"), "{line}");
        Case { line, is_valid: verdict == "accepts", kind, code }
    });
    cases.collect()
}

impl Case {
    pub fn shader(&self) -> String {
        let frame = match self.kind {
            "fragment" => include_str!("fragment.wgsl"),
            "compute" => include_str!("compute.wgsl"),
            _ => return self.code.into(),
        };
        let (top, body) = self.code.split_once(" ## ").unwrap_or(("", self.code));
        format!("{top}\n{}", frame.replace("// body", body))
    }
}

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
