//! `pngine lsp` as an editor sees it. What the features answer is tested in `editor.rs`, and with a real
//! editor by `make editors`.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{Sandbox, shader};

struct Session {
    sandbox: Sandbox,
    /// How this editor writes a path as a URI.
    spell: fn(&str) -> String,
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Session {
    fn new() -> Self {
        Self::with_spelling(|path| format!("file://{}", path.replace(' ', "%20")))
    }

    fn with_spelling(spell: fn(&str) -> String) -> Self {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command("lsp");
        // With no backend, any use of a GPU would fail.
        command
            .env("WGPU_BACKEND", "none")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = command.spawn().unwrap();
        let mut session =
            Self { sandbox, spell, output: BufReader::new(server.stdout.take().unwrap()), server };
        let root = session.uri("[wip] café");
        let folders = json!([{"uri": root, "name": "art"}]);
        session
            .ask("initialize", json!({"capabilities": {}, "rootUri": root, "workspaceFolders": folders}))
            .unwrap();
        session.tell("initialized", json!({}));
        session
    }

    fn uri(&self, name: &str) -> String {
        (self.spell)(self.sandbox.path(name).to_str().unwrap())
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    fn wait_for<T>(&mut self, wanted: impl Fn(Message) -> Option<T>) -> T {
        std::iter::from_fn(|| Message::read(&mut self.output).unwrap())
            .find_map(wanted)
            .expect("the server exited")
    }

    /// The result, or the code of the error.
    fn ask(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        self.send(Request::new(1.into(), method.into(), params));
        self.wait_for(|message| match message {
            Message::Response(response) => Some(response.response_result.map_err(|error| error.code)),
            _ => None,
        })
    }

    fn open(&mut self, name: &str, text: &str) {
        let language = if name.ends_with(".vert") { "glsl" } else { "" };
        let file = json!({"uri": self.uri(name), "languageId": language, "version": 1, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": file}));
    }

    fn change(&mut self, name: &str, change: Value) {
        let file = json!({"uri": self.uri(name), "version": 2});
        self.tell("textDocument/didChange", json!({"textDocument": file, "contentChanges": [change]}));
    }

    /// The next diagnostics that are published for a file.
    fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        self.wait_for(|message| match message {
            Message::Notification(it) if it.params["uri"] == uri => {
                it.params["diagnostics"].as_array().cloned()
            }
            _ => None,
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Waiting closes its input, at which it must exit.
        self.server.wait().unwrap();
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn a_diagnostic_and_its_fix_are_placed_after_emoji_and_crlf() {
    let mut session = Session::new();
    session.open("my art.sjon", "\u{feff}; 🎨\r\n#| 🎨é |# (bufer :name b :size 4 :usage [vertex])\r\n");
    let found = session.diagnostics("my art.sjon");
    assert_eq!(
        (found.len(), &found[0]["range"], &found[0]["code"]),
        (1, &range(1, 11, 16), &json!("unknown-form"))
    );

    let uri = session.uri("my art.sjon");
    let params =
        json!({"textDocument": {"uri": uri}, "range": range(1, 12, 12), "context": {"diagnostics": []}});
    let actions = session.ask("textDocument/codeAction", params).unwrap();
    assert_eq!(
        actions[0]["edit"]["changes"][&uri],
        json!([{"range": range(1, 11, 16), "newText": "buffer"}])
    );
    session.change("my art.sjon", json!({"range": range(1, 11, 16), "text": "buffer"}));
    assert!(session.diagnostics("my art.sjon").is_empty());
}

#[test]
fn each_editor_is_answered_in_its_own_spelling_of_a_uri() {
    let spellings: [fn(&str) -> String; 4] = [
        |path| format!("file://{path}"),
        |path| format!("file:{}", path.replace(' ', "%20")),
        |path| format!("file://localhost{}", path.replace('é', "%c3%a9")),
        |path| format!("file://{}", path.replace(' ', "%20").replace('[', "%5B").replace(']', "%5D")),
    ];
    for spell in spellings {
        let mut session = Session::with_spelling(spell);
        let (document, closed) = ("[wip] café/my é[1].sjon", "[wip] café/lib/a.wgsl");
        session.sandbox.write(closed, "@compute @workgroup_size(1) fn cs() { _ = nothing; }");
        session.open(
            document,
            "(define :name N :value 4) (shader-module :name s :file \"lib/a.wgsl\")\n(bufer :size N)",
        );
        assert_eq!(session.diagnostics(closed).len(), 1);
        assert_eq!(session.diagnostics(document)[0]["code"], "unknown-form");

        let uri = session.uri(document);
        let at = json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": 14}});
        assert_eq!(session.ask("textDocument/definition", at).unwrap()[0]["uri"], uri);
        session.tell("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
        assert!(session.diagnostics(document).is_empty());
    }
}

#[test]
fn a_shader_is_checked_unsaved_as_a_part_of_the_document_that_names_it() {
    let mut session = Session::new();
    let code = "@compute @workgroup_size(1) fn cs() { _ = 1; }";
    session.sandbox.write("art.sjon", "(shader-module :name s :file \"shaders/../shaders/a.wgsl\")");
    session.sandbox.write("shaders/a.wgsl", code);
    // A bare shader would have `pngine`, and a module has not.
    session.open("shaders/a.wgsl", &code.replace("= 1", "= pngine"));
    assert_eq!(session.diagnostics("shaders/a.wgsl")[0]["range"], range(0, 42, 48));
    session.tell("textDocument/didClose", json!({"textDocument": {"uri": session.uri("shaders/a.wgsl")}}));
    assert!(session.diagnostics("shaders/a.wgsl").is_empty());

    session.open("alone.wgsl", "@fragment fn fs() -> @location(0) vec4f { return vec4f(pngine.time); }");
    assert!(session.diagnostics("alone.wgsl").is_empty());
    session.open("foreign.vert", "void main() { gl_Position = vec4(0); }");
    assert!(session.diagnostics("foreign.vert").is_empty());
}

#[test]
fn a_shader_that_a_repeat_names_is_a_part_of_its_document() {
    let mut session = Session::new();
    let code = "@fragment fn fs() -> @location(0) vec4f { return vec4f(LEVEL); }";
    session.sandbox.write("pass0.wgsl", code).write("pass1.wgsl", code).write(
        "art.sjon",
        r#"(snippet :name level :code "const LEVEL = 1.0;")
        (pass-graph (repeat :index i :count 2 (pass :name p$i :code-file "pass$i.wgsl" :include [level])))"#,
    );
    session.open("pass1.wgsl", code);
    assert!(session.diagnostics("pass1.wgsl").is_empty());
    let position = json!({"line": 0, "character": code.find("LEVEL")});
    let at = json!({"textDocument": {"uri": session.uri("pass1.wgsl")}, "position": position});
    assert_eq!(session.ask("textDocument/definition", at).unwrap()[0]["uri"], session.uri("art.sjon"));
}

#[test]
fn a_document_may_name_an_open_shader_in_another_letter_case() {
    let mut session = Session::new();
    let code = "@compute @workgroup_size(1) fn cs() { _ = 1; }";
    session.sandbox.write("a.wgsl", code);
    // Where case matters, a second name for the file stands in for a file system that ignores it.
    if !session.sandbox.path("A.wgsl").exists() {
        std::fs::hard_link(session.sandbox.path("a.wgsl"), session.sandbox.path("A.wgsl")).unwrap();
    }
    session.open("art.sjon", "(shader-module :name s :file \"A.wgsl\")");
    session.diagnostics("art.sjon");
    session.open("a.wgsl", &code.replace("= 1", "= pngine"));
    assert_eq!(session.diagnostics("a.wgsl")[0]["range"], range(0, 42, 48));
}

#[test]
fn a_document_is_checked_again_when_a_file_that_it_names_appears() {
    let mut session = Session::new();
    session.open("art.sjon", "(data :name d :file \"numbers.bin\")");
    assert_eq!(session.diagnostics("art.sjon")[0]["code"], "file");
    session.sandbox.write("numbers.bin", [0; 4]);
    session.tell(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": session.uri("numbers.bin"), "type": 1}]}),
    );
    assert!(session.diagnostics("art.sjon").is_empty());
}

#[test]
fn a_rename_reaches_the_closed_files_that_share_a_shader_or_is_refused() {
    let user = |include: &str, body: &str| {
        format!("#include \"{include}\"\nvoid main() {{ {body} gl_FragColor.r = glow(); }}")
    };
    let document = |file: &str| format!("(pass-graph (pass :name main :glsl-file \"{file}\"))");
    let mut session = Session::new();
    session.sandbox.write("a/b/c/lib.glsl", "float glow() { return 1.; }");
    session.sandbox.write("a/b/c/bare.frag", user("lib.glsl", ""));
    session
        .sandbox
        .write("far.sjon", document("far.glsl"))
        .write("far.glsl", user("a/b/c/lib.glsl", "float shine;"));
    session.sandbox.write("a/b/c/unrelated.frag", "float glow() { return 0.; } void main() {}");
    session
        .sandbox
        .write("a/b/c/art.sjon", document("art.glsl"))
        .write("a/b/c/art.glsl", user("lib.glsl", ""));
    session.open("a/b/c/art.glsl", &user("lib.glsl", ""));

    let mut rename = |name: &str| {
        let (file, position) =
            (json!({"uri": session.uri("a/b/c/art.glsl")}), range(1, 32, 32)["start"].take());
        session
            .ask("textDocument/rename", json!({"textDocument": file, "position": position, "newName": name}))
    };
    // The name is taken in one of the closed files.
    assert_eq!(rename("shine"), Err(-32803));
    let changes = rename("light").unwrap()["changes"].take();
    let edit = |line, start| json!([{"range": range(line, start, start + 4), "newText": "light"}]);
    let wanted = json!({
        session.uri("a/b/c/art.glsl"): edit(1, 32),
        session.uri("a/b/c/bare.frag"): edit(1, 32),
        session.uri("a/b/c/lib.glsl"): edit(0, 6),
        session.uri("far.glsl"): edit(1, 44),
    });
    assert_eq!(changes, wanted);
}

#[test]
fn a_document_cannot_read_an_open_file_outside_its_folder() {
    let mut session = Session::new();
    session.sandbox.write("inner/art.sjon", "");
    session.open("secret.wgsl", "const secret = 1;");
    session.open("inner/art.sjon", "(shader-module :name s :file \"../secret.wgsl\")");
    assert!(session.diagnostics("inner/art.sjon")[0]["message"].as_str().unwrap().contains("outside"));
}

#[test]
fn bad_text_and_bad_messages_do_not_end_the_session() {
    let mut session = Session::new();
    session.open("art.sjon", "");
    let at =
        json!({"textDocument": {"uri": session.uri("art.sjon")}, "position": {"line": 0, "character": 9999}});
    for text in ["(".repeat(9999), "\0\"\"\"🎨".into(), shader(&"(".repeat(9999)), "(a :b ".repeat(999)] {
        session.change("art.sjon", json!({"text": text}));
        for method in ["completion", "hover", "definition", "documentSymbol", "semanticTokens/full"] {
            assert!(session.ask(&format!("textDocument/{method}"), at.clone()).is_ok(), "{method}");
        }
    }
    let half_a_character = br#"{"method": "textDocument/didChange", "params": "\ud83c"}"#;
    let input = session.server.stdin.as_mut().unwrap();
    write!(input, "Content-Length: {}\r\n\r\n", half_a_character.len()).unwrap();
    input.write_all(half_a_character).unwrap();
    session.tell("textDocument/didOpen", json!(7));
    assert_eq!(session.ask("textDocument/hover", json!(7)), Err(-32602));
    assert_eq!(session.ask("no/such", json!({})), Err(-32601));

    assert_eq!(session.ask("shutdown", Value::Null), Ok(Value::Null));
    session.tell("exit", Value::Null);
    assert!(session.server.wait().unwrap().success());
}
