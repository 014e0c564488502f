//! The text files of one compilation, and the way back from a shader's text to its place in them.

use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::formats::Format;
use crate::sjon;

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    /// Where its spans start.
    pub base: usize,
}

/// The document, then its WGSL files, laid end to end.
#[derive(Clone, Debug, Default)]
pub struct Sources(pub Vec<SourceFile>);

impl Sources {
    /// Adds a file, less any byte-order mark, and returns the span of all of it.
    pub fn add(&mut self, name: String, bytes: &[u8]) -> Result<Span, Diagnostic> {
        let base = self.0.last().map_or(0, |last| last.base + last.text.len() + 1);
        if let Some(format) = Format::of(bytes) {
            // With no text, the message cannot quote a line of it.
            self.0.push(SourceFile { name, text: String::new(), base });
            let hint = if format.is_text() { "save it as UTF-8" } else { "check the file's name" };
            let error =
                Diagnostic::error((base..base).into(), format!("this is {format}, not source text in UTF-8"));
            return Err(error.code(ErrorCode::Encoding).hint(hint));
        }
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        self.0.push(SourceFile { name, text: with_line_feeds(&String::from_utf8_lossy(bytes)), base });
        match std::str::from_utf8(bytes) {
            Ok(_) => Ok((base..base + bytes.len()).into()),
            Err(error) => {
                let at = base + error.valid_up_to();
                Err(Diagnostic::error((at..at).into(), "this file is not UTF-8 text")
                    .code(ErrorCode::Encoding)
                    .hint("it may have been saved as Latin-1; save it as UTF-8"))
            }
        }
    }

    /// The index of the file that holds `span`.
    pub fn find(&self, span: Span) -> usize {
        self.0.partition_point(|file| file.base <= span.start as usize).saturating_sub(1)
    }

    pub fn text(&self, span: Span) -> &str {
        let file = &self.0[self.find(span)];
        file.text.get(span.start as usize - file.base..span.end as usize - file.base).unwrap_or_default()
    }
}

/// `text` with a line feed for each carriage return that ends a line alone, as on old Macs. Every offset stays.
fn with_line_feeds(text: &str) -> String {
    let lines = text.split("\r\n").map(|lines| lines.replace('\r', "\n"));
    lines.collect::<Vec<_>>().join("\r\n")
}

/// WGSL, and where the author wrote it.
#[derive(Clone, Debug)]
pub struct Code {
    pub text: String,
    /// The string token or the whole file.
    written: Span,
    is_token: bool,
    /// How many bytes of `text` the author wrote.
    length: usize,
    /// The offset and length of each text that was inserted among the author's, as they were at the time.
    inserted: Vec<(usize, usize)>,
    /// Where to point for text that the author did not write.
    pub owner: Span,
}

impl Code {
    pub fn of_token(text: String, token: Span, owner: Span) -> Self {
        Self { length: text.len(), text, written: token, is_token: true, inserted: Vec::new(), owner }
    }

    pub fn of_file(text: String, file: Span, owner: Span) -> Self {
        Self { is_token: false, ..Self::of_token(text, file, owner) }
    }

    /// Inserts generated text among the author's.
    pub fn insert(&mut self, offset: usize, text: &str) {
        self.text.insert_str(offset, text);
        self.inserted.push((offset, text.len()));
    }

    /// Where a span of `text` is written; `None` for generated text.
    fn written(&self, sources: &Sources, span: Span) -> Option<Span> {
        let undo =
            |offset: usize, &(at, added): &(usize, usize)| offset.saturating_sub(added).max(at).min(offset);
        let unshift = |offset| self.inserted.iter().rev().fold(offset, undo);
        let (start, end) = (unshift(span.start as usize), unshift(span.end as usize).min(self.length));
        let place = |offset| {
            let offset =
                if self.is_token { sjon::string_offset(sources.text(self.written), offset) } else { offset };
            self.written.start as usize + offset
        };
        (start <= self.length && self.written.start < self.written.end)
            .then(|| (place(start)..place(end.max(start))).into())
    }

    pub fn locate(&self, sources: &Sources, span: Span) -> Span {
        self.written(sources, span).unwrap_or(self.owner)
    }

    /// Moves a diagnostic about `text` to the author's file.
    pub fn relocate(&self, sources: &Sources, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.span = self.locate(sources, diagnostic.span);
        diagnostic
            .labels
            .retain_mut(|(span, _)| self.written(sources, *span).map(|written| *span = written).is_some());
        diagnostic
    }
}
