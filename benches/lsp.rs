//! How long the language server takes over a keystroke in a document of 2,000 lines, beside one `validate` of
//! it.

#[expect(dead_code, reason = "the benchmarks share these, and this one starts no copy of itself")]
mod common;
#[path = "common/editor.rs"]
mod editor;

use std::cell::RefCell;
use std::process::Command;

use serde_json::json;

use self::common::{compare, seconds};
use self::editor::Editor;

const LINES: usize = 2000;
const RUNS: usize = 21;

/// Twenty lines that draw something of their own. `#` is the number of the part.
const PART: &str = r#"(buffer :name look# :size 16 :usage [uniform copy-dst])
(queue :name tick# (write-buffer :buffer look# :data pngine-inputs))
(shader-module :name code# :code """
  @group(0) @binding(0) var<uniform> look: vec4f;
  fn ring(p: vec2f) -> f32 { return abs(length(p) - 0.#); }
  @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
  }
  @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let p = at.xy / look.yz - 0.5;
    return vec4f(smoothstep(0.0, 0.01, ring(p)) * sin(look.x + vec3f(0, 1, 2)), 1);
  }""")
(render-pipeline :name pipeline# :layout auto
  (vertex :module code#)
  (fragment :module code# (target :format preferred-canvas-format)))
(bind-group :name group# :layout pipeline# (entry :binding 0 :buffer look#))
(render-pass :name pass# :pipeline pipeline# :bind-groups [group#]
  (color-attachment :view context-current-texture :load-op load :store-op store)
  (draw :vertex-count 3))

"#;

fn document() -> String {
    let each =
        |text: &str| String::from_iter((0..LINES / 20).map(|part| text.replace('#', &part.to_string())));
    format!("{}(frame :name main :perform [{}])", each(PART), each("tick# pass# "))
}

fn pngine() -> Command {
    Command::new(env!("CARGO_BIN_EXE_pngine"))
}

fn main() {
    let (folder, text) = (tempfile::tempdir().unwrap(), document());
    let path = folder.path().join("long.sjon");
    std::fs::write(&path, &text).unwrap();
    let validate = || seconds(|| assert!(pngine().arg("validate").arg(&path).status().unwrap().success()));

    let mut editor = Editor::start(pngine());
    let id = editor.open(&path);
    let (editor, typed) = (RefCell::new(editor), RefCell::new(text.clone()));

    println!("| In {} lines | Server | `validate` | Ratio |\n|---|---|---|---|", text.lines().count());
    let row = |what: &str, answer: &dyn Fn()| {
        let (ours, theirs) = compare(RUNS, || seconds(answer), validate);
        println!("| {what} | {:.1} ms | {:.1} ms | {:.2}× |", ours * 1e3, theirs * 1e3, ours / theirs);
    };
    // Each keystroke adds a digit to a number in a shader, so the whole document stays valid and is checked
    // in full.
    let digit = text.find("- 0.50)").unwrap() + "- 0.50".len();
    row("Keystroke to diagnostics", &|| {
        typed.borrow_mut().insert(digit, '1');
        editor.borrow_mut().change(&id, &typed.borrow());
    });
    let in_shader = json!({"line": 1010, "character": 41});
    for method in ["completion", "hover", "references", "semanticTokens/full"] {
        let ask = || assert!(!editor.borrow_mut().ask(method, &id, &in_shader).is_null());
        row(&format!("`{method}`"), &ask);
    }
}
