//! Diagnostics together with the files that they point into.

use std::fmt;
use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term;

use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::host::Text;

/// Errors and warnings. `Display` and `Debug` both show each with the lines that it points at.
#[derive(Clone)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    files: SimpleFiles<String, String>,
    /// The offset in spans of the start of each file.
    starts: Vec<usize>,
}

/// A place in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The path of the file.
    pub path: &'a str,
    /// The bytes in that file.
    pub bytes: Range<usize>,
    /// The line on which it starts, from 1.
    pub line: usize,
    /// The character of that line at which it starts, from 1.
    pub column: usize,
}

impl Report {
    /// `texts` has each file with its path, in the order of their starts.
    pub(super) fn new(diagnostics: Vec<Diagnostic>, texts: Vec<(String, Text)>) -> Self {
        let mut report = Self { diagnostics, files: SimpleFiles::new(), starts: Vec::new() };
        for (path, text) in texts {
            report.files.add(path, text.text.to_string());
            report.starts.push(text.start);
        }
        report
    }

    /// The errors and the warnings, in the order in which they were found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The file, the line and the column of a span in one of the diagnostics.
    pub fn locate(&self, span: Span) -> Location<'_> {
        let (file, bytes) = self.file_and_bytes(span);
        let path = self.files.get(file).map_or("", |file| file.name());
        let position = self.files.location(file, bytes.start);
        let (line, column) = position.map_or((1, 1), |at| (at.line_number, at.column_number));
        Location { path, bytes, line, column }
    }

    /// A span that runs on into a later file is cut off at the end of the first.
    fn file_and_bytes(&self, span: Span) -> (usize, Range<usize>) {
        let Range { start, end } = span.range();
        let file = self.starts.partition_point(|file_start| *file_start <= start) - 1;
        let source = self.files.source(file).unwrap_or_default();
        let within_file = |offset: usize| source.floor_char_boundary(offset - self.starts[file]);
        (file, within_file(start)..within_file(end.max(start)))
    }

    fn to_codespan(&self, diagnostic: &Diagnostic) -> codespan::Diagnostic<usize> {
        let mut converted = match diagnostic.severity {
            Severity::Error => codespan::Diagnostic::error(),
            Severity::Warning => codespan::Diagnostic::warning(),
        };
        converted.message.clone_from(&diagnostic.message);
        let (file, bytes) = self.file_and_bytes(diagnostic.span);
        converted.labels.push(Label::primary(file, bytes));
        for (span, text) in &diagnostic.labels {
            let (file, bytes) = self.file_and_bytes(*span);
            converted.labels.push(Label::secondary(file, bytes).with_message(text));
        }
        if let Some(hint) = &diagnostic.hint {
            converted.notes.push(format!("hint: {hint}"));
        }
        converted
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for diagnostic in &self.diagnostics {
            let text =
                term::emit_into_string(&term::Config::default(), &self.files, &self.to_codespan(diagnostic))
                    .map_err(|_| fmt::Error)?;
            // The quoted lines may hold escape sequences, which a terminal would obey.
            f.write_str(&text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Report {}
