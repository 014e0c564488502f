//! An editor that talks to `pngine lsp`.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    /// How often the server has published diagnostics.
    publications: usize,
}

impl Editor {
    pub fn start(mut pngine: Command) -> Self {
        let mut server = pngine.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut editor =
            Self { output: BufReader::new(server.stdout.take().unwrap()), server, publications: 0 };
        editor.request("initialize".into(), json!({"capabilities": {}}));
        editor
    }

    /// Opens a file, waits until it has been checked, and returns what the protocol calls it.
    pub fn open(&mut self, path: &Path) -> Value {
        let (uri, text) = (format!("file://{}", path.display()), std::fs::read_to_string(path).unwrap());
        let file = json!({"uri": uri, "languageId": "", "version": 0, "text": text});
        self.notify("didOpen", json!({"textDocument": file}));
        json!({"uri": uri, "version": 1})
    }

    /// Replaces a file's text, and waits until it has been checked.
    pub fn change(&mut self, file: &Value, text: &str) {
        self.notify("didChange", json!({"textDocument": file, "contentChanges": [{"text": text}]}));
    }

    /// The answer to a request about a place in a file.
    pub fn ask(&mut self, method: &str, file: &Value, position: &Value) -> Value {
        let context = json!({"triggerKind": 1, "includeDeclaration": true, "diagnostics": []});
        let range = json!({"start": position, "end": position});
        let params = json!({"textDocument": file, "position": position, "range": range, "context": context});
        self.request(format!("textDocument/{method}"), params)
    }

    fn notify(&mut self, method: &str, params: Value) {
        let before = self.publications;
        self.send(Notification::new(format!("textDocument/{method}"), &params));
        // The server checks what has changed before it answers this.
        self.ask("codeAction", &params["textDocument"], &json!({"line": 0, "character": 0}));
        assert!(self.publications > before, "`{method}` was not checked");
    }

    /// Waits for the answer. Any diagnostics that come before it must be empty.
    fn request(&mut self, method: String, params: Value) -> Value {
        self.send(Request::new(0.into(), method, params));
        loop {
            let mut message = json!(Message::read(&mut self.output).unwrap().unwrap());
            assert!(message["error"].is_null(), "{message}");
            if message["method"] == "textDocument/publishDiagnostics" {
                assert_eq!(message["params"]["diagnostics"], json!([]));
                self.publications += 1;
            }
            if message["method"].is_null() {
                return message["result"].take();
            }
        }
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.wait().unwrap();
    }
}
