//! Diagnostics as people and tools read them.

use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term;

use super::sources::Sources;
#[cfg(feature = "cli")]
use crate::diagnostic::Cause;
use crate::diagnostic::{Diagnostic, ErrorCode, Remedy, Severity, Span};
use crate::text::{is_unprintable, printable};

/// A line with more bytes than this is not quoted.
const LONGEST_LINE: usize = 600;

/// One error or warning, for a tool to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Whether it stopped the compilation.
    pub severity: Severity,
    /// The kind of mistake, such as `unknown-key`. `docs/diagnostics.md` lists the codes.
    pub code: &'static str,
    /// What is wrong.
    pub text: String,
    /// The document, or a shader file that it names.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The line on which the text in question ends.
    pub end_line: usize,
    /// The column just after it.
    pub end_column: usize,
    /// The same text as bytes of the file, not counting a byte-order mark.
    pub bytes: Range<usize>,
    /// What to write instead.
    pub hint: Option<String>,
    /// The hint as an edit, if a tool can safely apply it.
    pub fix: Option<Fix>,
    /// Other places that are involved, each with a label.
    pub related: Vec<(Location, String)>,
}

/// A range of text in a file. Its fields count as those of a [`Message`] do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The document, or a shader file that it names.
    pub file: String,
    /// The line on which it starts.
    pub line: usize,
    /// The column at which it starts.
    pub column: usize,
    /// The line on which it ends.
    pub end_line: usize,
    /// The column just after it.
    pub end_column: usize,
    /// The same range in bytes.
    pub bytes: Range<usize>,
}

/// An edit that fixes what a [`Message`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// The text to replace, which is empty for an insertion.
    pub at: Location,
    /// What to put there.
    pub text: String,
}

/// The compiler's errors and warnings about a document. It prints as rustc's diagnostics do.
#[derive(Clone)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    sources: Sources,
}

impl Report {
    pub(crate) fn new(mut diagnostics: Vec<Diagnostic>, sources: Sources) -> Self {
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        Self { diagnostics, sources }
    }

    pub(crate) fn into_parts(self) -> (Vec<Diagnostic>, Sources) {
        (self.diagnostics, self.sources)
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.diagnostics.is_empty()
    }

    /// This report with another hint for each error that a larger budget of GPU memory would fix.
    #[cfg(feature = "cli")]
    pub(crate) fn with_memory_hint(mut self, hint: &str) -> Self {
        for diagnostic in &mut self.diagnostics {
            if diagnostic.cause == Some(Cause::OverMemoryBudget) {
                diagnostic.hint = Some(hint.into());
            }
        }
        self
    }

    /// This report without the warning that nothing gives a value to the uniform that `setting` sets.
    #[cfg(feature = "cli")]
    pub(crate) fn with_uniform_set(mut self, setting: &str) -> Self {
        // A setting may name only a member or an element of the uniform, as `lamp.power` does of `lamp`.
        let is_set = |name: &str| {
            setting.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.diagnostics.retain(|it| !matches!(&it.cause, Some(Cause::UnsetUniform(name)) if is_set(name)));
        self
    }

    /// The errors and warnings, in the order of the text.
    pub fn messages(&self) -> Vec<Message> {
        let files = self.files();
        let message = |diagnostic: &Diagnostic| {
            let Location { file, line, column, end_line, end_column, bytes } =
                self.location(&files, diagnostic.span);
            let related = diagnostic.labels.iter().filter(|(span, _)| *span != Span::default());
            Message {
                severity: diagnostic.severity,
                code: code(diagnostic),
                text: diagnostic.message.clone(),
                file,
                line,
                column,
                end_line,
                end_column,
                bytes,
                hint: diagnostic.hint.clone(),
                fix: self.fix(&files, diagnostic),
                related: related.map(|(span, text)| (self.location(&files, *span), text.clone())).collect(),
            }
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
            files.add(printable(&file.name), without_control_characters(&file.text));
        }
        files
    }

    fn local(&self, span: Span) -> (usize, Range<usize>) {
        let index = self.sources.find(span);
        let file = &self.sources.0[index];
        let clip = |offset: u32| file.text.floor_char_boundary(offset as usize - file.base);
        (index, clip(span.start)..clip(span.end.max(span.start)))
    }

    fn location(&self, files: &SimpleFiles<String, String>, span: Span) -> Location {
        let (index, bytes) = self.local(span);
        let position =
            |offset| files.location(index, offset).map_or((1, 1), |at| (at.line_number, at.column_number));
        let (line, column) = position(bytes.start);
        let (end_line, end_column) = position(bytes.end);
        Location { file: self.sources.0[index].name.clone(), line, column, end_line, end_column, bytes }
    }

    fn fix(&self, files: &SimpleFiles<String, String>, diagnostic: &Diagnostic) -> Option<Fix> {
        let (span, text) = match diagnostic.remedy.as_deref()? {
            Remedy::Replace { span, text } => (*span, text),
            Remedy::Respell { written, meant } => {
                let found = find_word(self.sources.text(diagnostic.span), written)?;
                let start = diagnostic.span.range().start + found;
                (Span::from(start..start + written.len()), meant)
            }
        };
        let title = match (brief(self.sources.text(span)), brief(text)) {
            (None, None) => return None,
            (None, Some(new)) => format!("Insert {new}"),
            (Some(old), None) => format!("Remove {old}"),
            (Some(old), Some(new)) => format!("Replace {old} with {new}"),
        };
        Some(Fix { title, at: self.location(files, span), text: text.clone() })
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
        let file = &self.sources.0[self.sources.find(diagnostic.span)];
        match quote(diagnostic.span) {
            _ if diagnostic.code == Some(ErrorCode::Canvas) => {}
            // A binary file of another tool has no lines to point at.
            _ if diagnostic.code == Some(ErrorCode::Import)
                && (file.text.is_empty() || file.text.contains('\0')) =>
            {
                styled.notes.push(format!("in {}", printable(&file.name)));
            }
            Some((file, range)) => styled.labels.push(Label::primary(file, range)),
            None => {
                let Location { file, line, column, .. } = self.location(files, diagnostic.span);
                styled.notes.push(format!("at {}:{line}:{column}", printable(&file)));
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

fn code(diagnostic: &Diagnostic) -> &'static str {
    diagnostic.code.unwrap_or(ErrorCode::Program).word()
}

/// Where `word` first stands in `text`, other than as a part of a longer word.
pub fn find_word(text: &str, word: &str) -> Option<usize> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let mut starts = text.match_indices(word).map(|(start, _)| start);
    starts.find(|&start| {
        !text[..start].ends_with(is_letter) && !text[start + word.len()..].starts_with(is_letter)
    })
}

/// How the title of a fix refers to `text`, unless that is empty.
fn brief(text: &str) -> Option<String> {
    let shown = text.trim();
    match shown.len() {
        _ if text.is_empty() => None,
        0 if text == " " => Some("a space".into()),
        1..=40 if !shown.contains(is_unprintable) => Some(format!("`{shown}`")),
        _ => Some("this".into()),
    }
}

/// `text` with a harmless character of the same length for each that a terminal would interpret, so that
/// spans and columns still hold.
fn without_control_characters(text: &str) -> String {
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
