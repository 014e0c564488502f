//! The documents in `tests/errors/`, each with its expected messages beside the lines that they point at.
//!
//! A line of `;;;` starts another document. A line that starts with `;~` is generated: it gives the column
//! and text of a message about the line above it. `make bless` rewrites those.

use std::collections::HashMap;

use pngine::compiler::{Message, Severity};
use pngine::{Folder, Target};

use crate::bless::expect_file;
use crate::support::*;

fn messages(text: &str) -> Vec<Message> {
    let target = Target::default().without_frame();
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

/// `text` with the fix of `message` made.
fn mended(text: &str, message: &Message) -> String {
    let fix = message.fix.as_ref().unwrap_or_else(|| panic!("`{}` has no fix", message.text));
    [&text[..fix.at.bytes.start], &fix.text, &text[fix.at.bytes.end..]].concat()
}

#[test]
fn a_half_typed_document_gets_one_message_for_each_mistake() {
    let text = "\
(buffer :name cells :size 64 :usage [storage
(data :name é :float32 [1])
(data :name photo :file \"pho
(image-bitmap :name picture :data photo)
(buffer name: other :size 4 :usage [vertex])
(texture :name t :size [4 4] :format rgba8unrom :usage [copy-dst])
(queue :name q (copy-buffer-to-buffer :source cells :destination other :size 4))
(frame :name main :perform [q drawing]";
    let found: Vec<_> = messages(text).iter().map(|message| (message.line, message.code)).collect();
    let wanted = [
        (1, "unclosed"),
        (2, "stray-character"),
        (3, "unclosed"),
        (5, "stray-character"),
        (6, "invalid-value"),
        (8, "unclosed"),
    ];
    assert_eq!(found, wanted);
}

#[test]
fn any_one_bracket_that_is_left_out_gives_one_message() {
    let text = counting("vec4f(f32(count), inputs.xyz)");
    let outside_wgsl = |(at, _): &(usize, &str)| text[..*at].matches("\"\"\"").count().is_multiple_of(2);
    for (at, _) in text.match_indices(['(', ')', '[', ']']).filter(outside_wgsl) {
        let broken = [&text[..at], " ", &text[at + 1..]].concat();
        assert_eq!(messages(&broken).len(), 1, "{:#?}", messages(&broken));
    }
}

#[test]
fn a_fix_makes_the_edit_that_its_hint_describes() {
    for (written, meant) in [
        ("(bufer :name b :size 4 :usage [vertex])", "(buffer :name b :size 4 :usage [vertex])"),
        ("(buffer :name b :sise 4 :usage [vertex])", "(buffer :name b :size 4 :usage [vertex])"),
        ("(buffer :name b :size 4kb :usage [vertex])", "(buffer :name b :size (* 4 1024) :usage [vertex])"),
        ("(buffer :name b :size 4 :usage vertex)", "(buffer :name b :size 4 :usage [vertex])"),
        (
            "(buffer :name b :size 4 :usage [GPUBufferUsage.VERTEX])",
            "(buffer :name b :size 4 :usage [vertex])",
        ),
        (
            "(buffer :name b :size 4 :usage [vertex\n(canvas )",
            "(buffer :name b :size 4 :usage [vertex])\n(canvas )",
        ),
        ("(data :name d :float32 [1,2])", "(data :name d :float32 [1 2])"),
        ("(data :name d :float32 [.5])", "(data :name d :float32 [0.5])"),
        ("(data :name d :file “broken.wgsl”)", "(data :name d :file \"broken.wgsl\")"),
        ("(canvas :alpha-mode \"opaque\")", "(canvas :alpha-mode opaque)"),
        ("(canvas :alpha-mode :opaque)", "(canvas :alpha-mode opaque)"),
        (&shader("return vec4f(pngien.time);"), &shader("return vec4f(pngine.time);")),
        (&shader("let a = at return a;"), &shader("let a = at; return a;")),
        (&shader("return frac(at);"), &shader("return fract(at);")),
        (&shader("let a: u32 = at.x; return at;"), &shader("let a: u32 = u32(at.x); return at;")),
        (&shader("/* 🎨 */ return vec4f(lenght(at));"), &shader("/* 🎨 */ return vec4f(length(at));")),
    ] {
        assert_eq!(mended(written, &messages(written)[0]), meant);
        assert_eq!(messages(meant), []);
    }
}
