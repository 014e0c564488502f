//! How long the language server takes over a keystroke in a document of 2,000 lines, beside one `validate` of
//! it.

#[expect(dead_code, reason = "the benchmarks share these, and this one starts no copy of itself")]
mod common;

use std::cell::RefCell;
use std::io::BufReader;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use self::common::{compare, seconds};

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

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Editor {
    /// Sends a message, and waits for the one that it causes.
    fn exchange(&mut self, message: impl Into<Message>) -> Value {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
        json!(Message::read(&mut self.output).unwrap().unwrap())
    }
}

fn main() {
    let (folder, text) = (tempfile::tempdir().unwrap(), document());
    let path = folder.path().join("long.sjon");
    std::fs::write(&path, &text).unwrap();
    let validate = || seconds(|| assert!(pngine().arg("validate").arg(&path).status().unwrap().success()));

    let mut server = pngine().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut editor = Editor { output: BufReader::new(server.stdout.take().unwrap()), server };
    let uri = format!("file://{}", path.display());
    let file = json!({"uri": uri, "languageId": "sjon", "version": 0, "text": text});
    editor.exchange(Request::new(0.into(), "initialize".into(), json!({"capabilities": {}})));
    editor.exchange(Notification::new("textDocument/didOpen".into(), json!({"textDocument": file})));
    let (editor, typed) = (RefCell::new(editor), RefCell::new(text.clone()));
    let id = json!({"uri": uri, "version": 1});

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
        let params = json!({"textDocument": id, "contentChanges": [{"text": *typed.borrow()}]});
        let answer = editor.borrow_mut().exchange(Notification::new("textDocument/didChange".into(), params));
        assert_eq!(answer["params"]["diagnostics"], json!([]));
    });
    let in_shader = json!({"line": 1010, "character": 41});
    let context = json!({"triggerKind": 1, "includeDeclaration": true});
    for method in ["completion", "hover", "references", "semanticTokens/full"] {
        let params = json!({"textDocument": id, "position": in_shader, "context": context});
        row(&format!("`{method}`"), &|| {
            let answer = editor.borrow_mut().exchange(Request::new(
                1.into(),
                format!("textDocument/{method}"),
                &params,
            ));
            assert!(!answer["result"].is_null());
        });
    }
    editor.into_inner().server.wait().unwrap();
}
