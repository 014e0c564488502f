//! Turns byte ranges in the workspace's files into the protocol's locations and diagnostics.

use std::collections::HashMap;
use std::ops;

use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Location,
};

use super::convert::range;
use super::workspace::Workspace;
use crate::compile::Message;
use crate::diagnostic::{ErrorCode, Severity};
use crate::editor::Lines;

/// The lines of several files, by name.
pub struct Places<'a> {
    workspace: &'a Workspace,
    lines: HashMap<&'a str, Lines<'a>>,
}

impl<'a> Places<'a> {
    pub fn new(workspace: &'a Workspace, texts: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        Self { workspace, lines: texts.map(|(name, text)| (name, Lines::new(text))).collect() }
    }

    pub fn location(&self, file: &str, bytes: &ops::Range<usize>) -> Option<Location> {
        Some(Location::new(self.workspace.uri(file), range(self.lines.get(file)?, bytes)))
    }

    pub fn diagnostic(&self, message: &Message) -> Diagnostic {
        let related = message.related.iter().filter_map(|(at, message)| {
            Some(DiagnosticRelatedInformation {
                location: self.location(&at.file, &at.bytes)?,
                message: message.clone(),
            })
        });
        let related: Vec<_> = related.collect();
        let hint = message.hint.as_ref().map(|hint| format!("\nhint: {hint}"));
        Diagnostic {
            range: self.location(&message.file, &message.bytes).map(|at| at.range).unwrap_or_default(),
            severity: Some(match message.severity {
                Severity::Error => DiagnosticSeverity::Error,
                Severity::Warning => DiagnosticSeverity::Warning,
            }),
            code: Some(Code::String(message.code.into())),
            source: Some("pngine".into()),
            message: (message.text.clone() + &hint.unwrap_or_default()).into(),
            related_information: if related.is_empty() { None } else { Some(related) },
            tags: (message.code == ErrorCode::Unused.word()).then(|| vec![DiagnosticTag::Unnecessary]),
            ..Diagnostic::default()
        }
    }
}
