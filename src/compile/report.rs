//! Diagnostics as people and tools read them.

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term;

use super::sources::Sources;
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::text::{is_unprintable, printable};

/// A line with more bytes than this is not quoted.
const LONGEST_LINE: usize = 600;

/// One error or warning, for a tool to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Whether it stopped the compilation.
    pub severity: Severity,
    /// What is wrong.
    pub text: String,
    /// The document, or a WGSL file that it names.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// What to write instead.
    pub hint: Option<String>,
}

/// All that the compiler had to say about a document. It prints as rustc's diagnostics do.
#[derive(Clone)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    /// Empty if there is nothing to say.
    sources: Sources,
}

impl Report {
    pub(crate) fn new(mut diagnostics: Vec<Diagnostic>, sources: Sources) -> Self {
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        let sources = if diagnostics.is_empty() { Sources::default() } else { sources };
        Self { diagnostics, sources }
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.diagnostics.is_empty()
    }

    /// The errors and warnings, in the order of the text.
    pub fn messages(&self) -> Vec<Message> {
        let files = self.files();
        let message = |diagnostic: &Diagnostic| {
            let (file, line, column) = self.position(&files, diagnostic.span);
            let Diagnostic { severity, message, hint, .. } = diagnostic.clone();
            Message { severity, text: message, file: file.into(), line, column, hint }
        };
        self.diagnostics.iter().map(message).collect()
    }

    /// The text for a terminal, with or without colour. Control characters from the files are replaced.
    pub fn render(&self, color: bool) -> String {
        let files = self.files();
        let mut out =
            if color { term::termcolor::Buffer::ansi() } else { term::termcolor::Buffer::no_color() };
        for diagnostic in &self.diagnostics {
            let styled = self.styled(&files, diagnostic);
            // Writing to memory cannot fail, and each span is inside its file.
            term::emit_to_write_style(&mut out, &term::Config::default(), &files, &styled).ok();
        }
        String::from_utf8_lossy(out.as_slice()).into_owned()
    }

    fn files(&self) -> SimpleFiles<String, String> {
        let mut files = SimpleFiles::new();
        for file in &self.sources.0 {
            files.add(printable(&file.name), defused(&file.text));
        }
        files
    }

    fn local(&self, span: Span) -> (usize, std::ops::Range<usize>) {
        let index = self.sources.find(span);
        let file = &self.sources.0[index];
        let clip = |offset: u32| file.text.floor_char_boundary(offset as usize - file.base);
        (index, clip(span.start)..clip(span.end.max(span.start)))
    }

    fn position(&self, files: &SimpleFiles<String, String>, span: Span) -> (&str, usize, usize) {
        let (file, range) = self.local(span);
        let (line, column) =
            files.location(file, range.start).map_or((1, 1), |at| (at.line_number, at.column_number));
        (&self.sources.0[file].name, line, column)
    }

    fn styled(
        &self,
        files: &SimpleFiles<String, String>,
        diagnostic: &Diagnostic,
    ) -> codespan::Diagnostic<usize> {
        // A label covers at most the rest of its first line, and none is drawn on a very long one.
        let quote = |span| {
            let (file, range) = self.local(span);
            let line = files.line_range(file, files.line_index(file, range.start).ok()?).ok()?;
            let end = line.start + files.source(file).ok()?[line.clone()].trim_end().len();
            (line.len() <= LONGEST_LINE).then(|| (file, range.start..range.end.min(end).max(range.start)))
        };
        let mut styled = match diagnostic.severity {
            Severity::Error => codespan::Diagnostic::error(),
            Severity::Warning => codespan::Diagnostic::warning(),
        };
        styled.message = printable(&diagnostic.message);
        match quote(diagnostic.span) {
            Some((file, range)) => styled.labels.push(Label::primary(file, range)),
            None => {
                let (file, line, column) = self.position(files, diagnostic.span);
                styled.notes.push(format!("at {}:{line}:{column}", printable(file)));
            }
        }
        for (span, text) in &diagnostic.labels {
            styled.labels.extend(
                quote(*span).map(|(file, range)| Label::secondary(file, range).with_message(printable(text))),
            );
        }
        styled.notes.extend(diagnostic.hint.iter().map(|hint| format!("hint: {}", printable(hint))));
        styled
    }
}

/// `text` with a harmless character of the same length for each that a terminal would obey, so that
/// spans and columns still hold.
fn defused(text: &str) -> String {
    let harmless = |c: char| match (c, c.len_utf8()) {
        ('\n' | '\t', _) => c,
        ('\r', _) => ' ',
        _ if !is_unprintable(c) => c,
        (_, 1) => '?',
        (_, 2) => '¿',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(harmless).collect()
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

/// The same as it displays, since `unwrap` would otherwise print every file whole.
impl std::fmt::Debug for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Report {}
