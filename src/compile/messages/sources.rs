//! The text files of one compilation.

use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::formats::Format;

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

    /// The span of all of the file of that name.
    pub fn whole(&self, name: &str) -> Option<Span> {
        let file = self.0.iter().find(|file| file.name == name)?;
        Some((file.base..file.base + file.text.len()).into())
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
