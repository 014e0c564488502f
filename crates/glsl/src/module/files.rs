//! The files of one shader, laid end to end.

use std::collections::HashMap;

use super::ReadFile;
use super::report::Report;
use crate::diagnostic::{Diagnostic, Span};
use crate::host::{Includes, Text, resolve_path};

pub struct Files<'a> {
    read_file: Option<&'a ReadFile<'a>>,
    /// Each text with its path, in the order of their starts.
    texts: Vec<(String, Text)>,
    /// The files that have been included, by their paths.
    included: HashMap<String, Text>,
}

impl<'a> Files<'a> {
    pub fn new(read_file: Option<&'a ReadFile<'a>>) -> Self {
        Self { read_file, texts: Vec::new(), included: HashMap::new() }
    }

    pub fn add(&mut self, path: &str, source: &str) -> Text {
        let start = self.texts.last().map_or(0, |(_, last)| last.start + last.text.len() + 1);
        let text = Text { text: source.into(), start };
        self.texts.push((path.into(), text.clone()));
        text
    }

    pub fn into_report(self, diagnostics: Vec<Diagnostic>) -> Report {
        Report::new(diagnostics, self.texts)
    }
}

impl Includes for Files<'_> {
    fn include(&mut self, path: &str, at: Span) -> Result<Text, String> {
        let read_file =
            self.read_file.ok_or("`#include` is not available, because `Options::read_file` is not set")?;
        let includer = self.texts.partition_point(|(_, text)| text.start <= at.range().start) - 1;
        let path = resolve_path(&self.texts[includer].0, path);
        if let Some(text) = self.included.get(&path) {
            return Ok(text.clone());
        }
        let source = read_file(&path).map_err(|error| format!("cannot read `{path}`: {error}"))?;
        let text = self.add(&path, &source);
        self.included.insert(path, text.clone());
        Ok(text)
    }
}
