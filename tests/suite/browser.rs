//! A browser that does jobs for a test, through a script in `web/test/`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

use crate::support::repository;

/// The script reads one job a line, as JSON, and answers each on a line. `ENGINE=firefox` chooses Firefox.
pub struct BrowserScript {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl BrowserScript {
    pub fn start(script: &str) -> Self {
        let mut command = Command::new("node");
        command.arg(repository("web/test").join(script)).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().expect("node is installed");
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// The script's answer to `job`. A string is an error.
    pub fn ask(&mut self, job: &Value) -> Result<Value, String> {
        writeln!(self.process.stdin.as_ref().unwrap(), "{job}").unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        match serde_json::from_str(&line).expect("the browser answers") {
            Value::String(error) => Err(error),
            answer => Ok(answer),
        }
    }
}

impl Drop for BrowserScript {
    /// Waiting closes the script's input, at which it closes the browser.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
