//! Opens a file of another tool, such as an ISF shader, as if it were the document that importing it would write.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use super::messages::report::Report;
use super::messages::sources::Sources;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::files::Files;
use crate::import::{ImportError, Imported, Importer, Options};
use crate::text::one_line;

/// A file that has been converted in memory. As [`Files`], it has what its document reads: the file itself, the
/// import's assets, and then the files around it.
pub struct Converted<'a> {
    /// What messages call the file.
    name: &'a str,
    bytes: &'a [u8],
    neighbours: &'a dyn Files,
    pub document: String,
    assets: HashMap<String, Vec<u8>>,
    warnings: Vec<String>,
}

impl<'a> Converted<'a> {
    /// `None` unless the file is of a format that is opened directly.
    pub fn open(name: &'a str, bytes: &'a [u8], neighbours: &'a dyn Files) -> Option<Result<Self, Report>> {
        let importer = Importer::direct(name, bytes)?;
        Some(match convert(importer, name, bytes, neighbours) {
            Ok(Imported { document, assets, warnings, .. }) => {
                Ok(Self { name, bytes, neighbours, document, assets: assets.into_iter().collect(), warnings })
            }
            Err(error) => Err(refusal(name, bytes, error)),
        })
    }

    /// The name under which its document is compiled. It is not that of a bare shader.
    pub fn document_name(&self) -> String {
        format!("{} (as a document)", self.name)
    }

    /// The report on its document, with the import's warnings added.
    pub fn explain(&self, report: Report) -> Report {
        let (mut diagnostics, mut sources) = report.into_parts();
        let start = Span::at(span_of(self.name, self.bytes, &mut sources).start);
        let warning = |text: &String| Diagnostic::warning(start, one_line(text)).code(ErrorCode::Import);
        diagnostics.extend(self.warnings.iter().map(warning));
        Report::new(diagnostics, sources)
    }

    /// The bytes at `path`, if that is the file itself or one of the assets.
    fn own(&self, path: &str) -> Option<&[u8]> {
        if path == file_name(self.name) { Some(self.bytes) } else { self.assets.get(path).map(Vec::as_slice) }
    }
}

impl Files for Converted<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.own(path).map_or_else(|| self.neighbours.read(path), |bytes| Ok(bytes.into()))
    }

    fn read_shared(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.own(path).map_or_else(|| self.neighbours.read_shared(path), |bytes| Ok(bytes.into()))
    }

    fn read_ignoring_case(&self, path: &str) -> io::Result<Vec<u8>> {
        self.own(path).map_or_else(|| self.neighbours.read_ignoring_case(path), |bytes| Ok(bytes.into()))
    }

    fn label(&self, path: &str) -> String {
        if path == file_name(self.name) { self.name.into() } else { self.neighbours.label(path) }
    }
}

fn convert(
    importer: &Importer,
    name: &str,
    bytes: &[u8],
    neighbours: &dyn Files,
) -> Result<Imported, ImportError> {
    let path = file_name(name);
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    match &importer.open(name, bytes)?[..] {
        [work] => work.convert(Options { stem, files: neighbours, path: Some(path) }),
        works => Err(ImportError::Invalid(format!(
            "this file holds {} {}s; `pngine import` writes a document of each",
            works.len(),
            importer.noun
        ))),
    }
}

/// `name` without its folders.
fn file_name(name: &str) -> &str {
    name.rsplit(std::path::is_separator).next().unwrap_or(name)
}

/// Where the file lies among `sources`. It is added if no shader has read it.
fn span_of(name: &str, bytes: &[u8], sources: &mut Sources) -> Span {
    if sources.whole(name).is_none() {
        // A file that is not text is added too, with no text.
        _ = sources.add(name.into(), bytes);
    }
    sources.whole(name).unwrap_or_default()
}

/// The report on a file that cannot be converted.
fn refusal(name: &str, bytes: &[u8], error: ImportError) -> Report {
    let mut sources = Sources::default();
    let whole = span_of(name, bytes, &mut sources);
    let at = |offset: usize, problem: &str| Diagnostic::error((offset..offset).into(), one_line(problem));
    let diagnostics = match error {
        ImportError::Invalid(problem) => vec![at(0, &problem).code(ErrorCode::Import)],
        ImportError::At { line, column, problem } => {
            vec![at(offset_of(sources.text(whole), line, column), &problem).code(ErrorCode::Import)]
        }
        ImportError::Missing(files) => Vec::from_iter(files.iter().map(|missing| {
            let offset = sources.text(whole).find(&missing.file).unwrap_or_default();
            let hint = match missing.address.as_str() {
                "" => "put it beside this file".into(),
                address => format!("download it from {}, and put it beside this file", one_line(address)),
            };
            at(offset, &format!("there is no file `{}`", missing.file)).code(ErrorCode::File).hint(hint)
        })),
    };
    Report::new(diagnostics, sources)
}

/// The offset of a line and a column, which count from 1. One that lies past the end of its line stays on that line.
fn offset_of(text: &str, line: usize, column: usize) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let rest = text[start..].lines().next().unwrap_or_default();
    start + rest.chars().take(column.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
}
