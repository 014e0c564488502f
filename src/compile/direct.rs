//! Opens a file of another tool, such as an ISF shader, as if it were the document that importing it would write.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::messages::report::{Report, find_word};
use super::messages::sources::Sources;
use crate::diagnostic::{Cause, Diagnostic, ErrorCode, Remedy, Span};
use crate::files::Files;
use crate::import::{ImportError, Imported, Importer, file_name};
use crate::limits::DIAGNOSTICS;
use crate::sjon::{self, Node};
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
        Some(Self::by(Importer::direct_among(name, bytes, neighbours)?, name, bytes, neighbours))
    }

    /// Converts the file with `importer`, whether or not that would recognise it.
    pub fn by(
        importer: &Importer,
        name: &'a str,
        bytes: &'a [u8],
        neighbours: &'a dyn Files,
    ) -> Result<Self, Report> {
        match importer.convert_in_place(name, bytes, neighbours) {
            Ok(Imported { document, assets, warnings, .. }) => {
                Ok(Self { name, bytes, neighbours, document, assets: assets.into_iter().collect(), warnings })
            }
            Err(error) => Err(refusal(name, bytes, error)),
        }
    }

    /// The name under which its document is compiled. It is not that of a bare shader.
    pub fn document_name(&self) -> String {
        format!("{} (as a document)", self.name)
    }

    /// Whether the import wrote the text that messages call `label`, so that its author cannot open it.
    pub fn has_generated(&self, label: &str) -> bool {
        label == self.document_name() || self.assets.keys().any(|asset| self.label(asset) == label)
    }

    /// The report on its document, as a report on the file itself, with the import's warnings.
    pub fn explain(&self, report: Report) -> Report {
        let (mut diagnostics, mut sources) = report.into_parts();
        let own = span_of(self.name, self.bytes, &mut sources);
        // A file that is not text has no line to point at, so the generated one is the best there is.
        if !own.range().is_empty() && !diagnostics.is_empty() {
            let generated = sources.0.iter().map(|file| self.has_generated(&file.name)).collect();
            let forms = sjon::parse(&self.document).nodes;
            let origins = Origins { sources: &sources, own, generated, forms };
            diagnostics = diagnostics.into_iter().map(|diagnostic| origins.relocate(diagnostic)).collect();
        }
        let warning = |text: &String| {
            // A warning has no position, but it names its subject in backticks.
            let subject = text.split('`').nth(1);
            let found = find_name(sources.text(own), subject.as_slice()).unwrap_or_default();
            Diagnostic::warning(within(own, found), one_line(text)).code(ErrorCode::Import)
        };
        diagnostics.extend(self.warnings.iter().take(DIAGNOSTICS).map(warning));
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
        if path == file_name(self.name) {
            self.name.into()
        } else if self.assets.contains_key(path) {
            format!("{} (as {path})", self.name)
        } else {
            self.neighbours.label(path)
        }
    }
}

/// Finds where the text that an import has generated came from in the author's file.
struct Origins<'a> {
    sources: &'a Sources,
    /// All of the author's file.
    own: Span,
    /// Whether each of the sources is generated.
    generated: Vec<bool>,
    /// The forms of the document, which is the first of the sources.
    forms: Vec<Node>,
}

impl Origins<'_> {
    fn is_generated(&self, span: Span) -> bool {
        self.generated[self.sources.find(span)]
    }

    /// `diagnostic`, pointing only at what the author wrote.
    fn relocate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.labels.retain(|(span, _)| !self.is_generated(*span));
        let edits_generated =
            |remedy: &Remedy| matches!(remedy, Remedy::Replace { span, .. } if self.is_generated(*span));
        diagnostic.remedy.take_if(|remedy| edits_generated(remedy));
        if !self.is_generated(diagnostic.span) {
            return diagnostic;
        }
        // The hint about a form says how to edit the document. Only a limit may have to be raised some other way.
        if self.sources.find(diagnostic.span) == 0 && diagnostic.cause != Some(Cause::OverMemoryBudget) {
            let hint =
                "`pngine import` writes the document that this file stands for, which you can then edit";
            diagnostic.hint = diagnostic.is_error().then(|| hint.into());
        }
        let found = self.same_line(diagnostic.span).or_else(|| self.same_name(diagnostic.span));
        Diagnostic { span: within(self.own, found.unwrap_or_default()), remedy: None, ..diagnostic }
    }

    /// The same bytes in the author's file, if the import has copied their line from there.
    fn same_line(&self, span: Span) -> Option<Range<usize>> {
        let file = &self.sources.0[self.sources.find(span)];
        let (before, after) = file.text.split_at_checked(span.range().start - file.base)?;
        let [before, after] = [before.rsplit('\n').next()?.trim_start(), after.lines().next()?.trim_end()];
        let line = Some([before, after].concat()).filter(|line| !line.is_empty())?;
        let start = self.sources.text(self.own).find(&line)? + before.len();
        Some(start..start + span.range().len().min(after.len()))
    }

    /// Where the author's file has the name of the form at `span`, or else the word there.
    fn same_name(&self, span: Span) -> Option<Range<usize>> {
        let form = self.forms.iter().find(|form| form.span.touches(span.start)).and_then(Node::form);
        let names = [form.and_then(|form| form.value("name")?.symbol()), Some(self.sources.text(span))];
        let names: Vec<_> = names.into_iter().flatten().map(|name| name.trim_matches('"')).collect();
        find_name(self.sources.text(self.own), &names)
    }
}

/// Where `text` first has the first of `names` that it has at all. A name in quotes is preferred, since that is how a header
/// declares it.
fn find_name(text: &str, names: &[&str]) -> Option<Range<usize>> {
    let names = || names.iter().filter(|name| !name.is_empty());
    let quoted = names().find_map(|name| Some((text.find(&format!("\"{name}\""))? + 1, name)));
    let (start, name) = quoted.or_else(|| names().find_map(|name| Some((find_word(text, name)?, name))))?;
    Some(start..start + name.len())
}

/// The span of some bytes of `file`.
fn within(file: Span, bytes: Range<usize>) -> Span {
    let start = file.range().start;
    (start + bytes.start..start + bytes.end).into()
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
