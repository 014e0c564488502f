//! The documents in `tests/errors/`, each with its expected messages beside the lines that they point at.
//!
//! A line of `;;;` starts another document. A line that starts with `;~` is generated: it gives the column
//! and text of a message about the line above it. `make bless` rewrites those.

use std::collections::HashMap;

use pngine::{Folder, Message, Severity, Target};

use crate::bless::expect_file;
use crate::support::*;

fn messages(text: &str) -> Vec<Message> {
    let target = Target { needs_frame: false, ..Target::default() };
    match pngine::compile("case.sjon", text.as_bytes(), &Folder::new(repository("tests/errors")), &target) {
        Ok(compiled) => compiled.warnings.messages(),
        Err(report) => report.messages(),
    }
}

fn annotate(case: &str) -> String {
    let lines: Vec<_> = case.lines().filter(|line| !line.starts_with(";~")).collect();
    let messages = messages(&lines.join("\n"));
    assert!(!messages.is_empty(), "nothing is wrong with:\n{case}");
    let mut annotated = String::new();
    for (number, line) in (1..).zip(&lines) {
        annotated += &format!("{line}\n");
        for message in &messages {
            let is_elsewhere = message.file != "case.sjon";
            if if is_elsewhere { number == lines.len() } else { message.line == number } {
                let severity = if message.severity == Severity::Error { "error" } else { "warning" };
                let name = message.file.rsplit(['/', '\\']).next().unwrap();
                let file = if is_elsewhere { format!("{name}:{}:", message.line) } else { String::new() };
                annotated += &format!(";~ {file}{} {severity}: {}\n", message.column, message.text);
                annotated.extend(message.hint.iter().map(|hint| format!(";~   hint: {hint}\n")));
            }
        }
    }
    annotated
}

#[test]
fn each_document_gets_the_messages_written_beside_it() {
    for path in files("tests/errors", "sjon") {
        let cases: Vec<_> = std::fs::read_to_string(&path).unwrap().split(";;;\n").map(annotate).collect();
        expect_file(path, &cases.join(";;;\n"));
    }
}

#[test]
fn a_report_quotes_both_parties_to_a_conflict() {
    let text = "\
(shader-module :name code :code \"@group(0) @binding(0) var<storage> cells: array<u32>;
@compute @workgroup_size(1) fn cs() { _ = cells[0]; }\")
(compute-pipeline :name sim :layout auto (compute :module code))
(sampler :name soft)
(bind-group :name group :layout sim (entry :binding 0 :sampler soft))";
    let report =
        pngine::compile("life.sjon", text.as_bytes(), &HashMap::new(), &Target::default()).unwrap_err();
    expect_file("tests/errors/report.txt", &report.render(false));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let text: String =
        (0..5000).map(|index| format!("(buffer :name b{index} :data missing :usage [vertex])\n")).collect();
    assert_eq!(messages(&text).len(), 100);
    // The forms that follow are left unread, and must not be taken for sound ones.
    let rest =
        "(texture-view :name v :texture t) (image-bitmap :name i :data d) (init :name n) (pass-graph (pass))";
    assert_eq!(messages(&("(unknown)\n".repeat(100) + rest)).len(), 100);
}
