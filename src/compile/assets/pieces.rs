//! Opens the pieces that a document plays as layers: packed PNGs, and other documents.
//!
//! Each file is opened once however often it is named, and each use of it is counted before anything is linked. So
//! layers that double at every level are refused after only one compilation for each level.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use pngine_glsl::host::resolve_path;

use super::Assets;
use super::cache::Cache;
use super::language::Language;
use super::source::{LayerFile, Source};
use crate::compile::messages::report::Report;
use crate::compile::messages::sources::Sources;
use crate::container::{LoadError, Png};
use crate::diagnostic::{Diagnostic, ErrorCode, Severity, Span};
use crate::files::Files;
use crate::formats::Format;
use crate::import::Importer;
use crate::limits::{LAYER_DEPTH, LAYERS, PROGRAM_VALUES};
use crate::program::{Invalid, Program, budget};

/// How the message starts for an error in a layer's document.
const ERROR_INSIDE: &str = "this piece has an error";

/// A program with its source, unless the document has errors; and the messages.
pub type Outcome = (Option<(Program, Source)>, Report);

/// How to make a program of each kind of file. The stages provide these, since they lie above this module.
#[derive(Clone, Copy)]
pub struct Openers {
    /// Compiles the document with that name and text.
    pub compile: fn(&str, &[u8], &dyn Files, &mut Cache, &mut Nesting) -> Outcome,
    /// Removes from a packed program what must not be passed on.
    pub scrub: fn(Program) -> Program,
}

/// What the compilations of a document and of all its layers share. Paths start from the outermost document's folder.
pub struct Nesting {
    openers: Openers,
    /// The layers that are being compiled, outermost first.
    stack: Vec<String>,
    opened: HashMap<String, Result<Arc<Opened>, String>>,
    /// The last error in opening a piece. The documents around that piece repeat it, rather than describe it again.
    failure: Option<String>,
    /// The uniforms of the outermost piece that the caller will set.
    pub settings: Vec<String>,
}

struct Opened {
    program: Program,
    source: Option<Arc<Source>>,
    values: usize,
    bytes: u64,
}

/// A piece, ready to be linked.
#[derive(Clone)]
pub struct Piece {
    pub program: Program,
    pub file: LayerFile,
}

/// What a document's layers have counted against the limits so far.
#[derive(Default)]
pub struct Tally {
    layers: usize,
    values: usize,
}

impl Nesting {
    pub fn new(openers: Openers) -> Self {
        Self { openers, stack: Vec::new(), opened: HashMap::new(), failure: None, settings: Vec::new() }
    }

    /// For a reader that opens no pieces.
    pub fn unused() -> Self {
        Self::new(Openers {
            compile: |_, _, _, _, _| (None, Report::new(Vec::new(), Sources::default())),
            scrub: |program| program,
        })
    }
}

/// Whether `file` is a PNG with a program in it: ours, or the original pngine's.
pub fn is_packed(file: &[u8]) -> bool {
    Png::parse(file).is_ok_and(|png| png.has_program() || png.is_original())
}

/// Whether a file of that name is a document or a bare shader.
fn is_document(path: &str) -> bool {
    path.to_lowercase().ends_with(".sjon") || Language::of_file(path).is_some()
}

impl Assets<'_> {
    /// Whether the caller will set the uniform `name` of the piece that is being compiled.
    pub fn will_be_set(&self, name: &str) -> bool {
        self.nesting.stack.is_empty() && self.nesting.settings.iter().any(|set| set == name)
    }

    /// Whether the file at `path` is a piece, rather than an image.
    pub fn holds_piece(&mut self, path: &str, span: Span) -> Result<bool, Diagnostic> {
        if is_document(path) {
            return Ok(true);
        }
        let file = self.fetch(path, span)?;
        if Format::of(&file).is_some_and(Format::is_footage) {
            let error = Diagnostic::error(span, "footage cannot be stored in a piece").code(ErrorCode::File);
            return Err(error.hint("remove `:file`, and give it with `--input` to `play` or `render`"));
        }
        Ok(is_packed(&file) || Importer::direct(path, &file).is_some())
    }

    /// The piece at `path`, counted as one more layer, which is called `name`.
    pub fn piece(&mut self, name: &str, path: &str, span: Span) -> Result<Piece, Diagnostic> {
        let whole_path = resolve_path(self.nesting.stack.last().map_or("", String::as_str), path);
        let opened = match self.nesting.opened.get(&whole_path) {
            Some(opened) => opened.clone(),
            None => {
                let file = self.fetch(path, span)?;
                let opened = self.open(path, &whole_path, &file).map(Arc::new);
                self.nesting.opened.insert(whole_path, opened.clone());
                opened
            }
        };
        let counted = opened.map_err(|problem| (problem, ErrorCode::File)).and_then(|opened| {
            self.count(&opened).map(|()| opened).map_err(|problem| (problem, ErrorCode::Limit))
        });
        let opened = counted.map_err(|(problem, code)| {
            self.nesting.failure = Some(problem.clone());
            let is_inside = problem.starts_with(ERROR_INSIDE);
            let error = Diagnostic::error(span, problem).code(code);
            if is_inside {
                error.hint("run `pngine validate` on that file to see all its messages")
            } else {
                error
            }
        })?;
        self.spend(opened.bytes.try_into().unwrap_or(usize::MAX), span)?;
        let file = LayerFile { name: name.into(), path: path.into(), source: opened.source.clone() };
        Ok(Piece { program: opened.program.clone(), file })
    }

    fn count(&mut self, opened: &Opened) -> Result<(), String> {
        let forms = opened.program.forms();
        self.tally.layers += 1 + forms.layers.len();
        self.tally.values += opened.values;
        let depth = forms.layers.ids().map(|id| 1 + forms.layers_around(id.into()).count()).max();
        if self.tally.layers > LAYERS {
            Err(too_many())
        } else if depth >= Some(LAYER_DEPTH) {
            Err(too_deep())
        } else if self.tally.values > PROGRAM_VALUES {
            Err(Invalid::too_many_values().message)
        } else {
            Ok(())
        }
    }

    fn open(&mut self, path: &str, whole_path: &str, file: &[u8]) -> Result<Opened, String> {
        if self.nesting.stack.iter().any(|outer| outer == whole_path) {
            return Err(format!("`{whole_path}` includes itself as a layer"));
        }
        if self.nesting.stack.len() == LAYER_DEPTH {
            return Err(too_deep());
        }
        if self.nesting.opened.len() + self.nesting.stack.len() >= LAYERS || self.tally.layers > LAYERS {
            return Err(too_many());
        }
        let (program, source) = match Format::of(file) {
            _ if file.is_empty() => return Err(format!("`{whole_path}` is empty")),
            Some(format) if !format.is_text() && Importer::direct(path, file).is_none() => {
                (self.load(whole_path, file)?, None)
            }
            _ => self
                .compile(path, whole_path, file)
                .map(|(program, source)| (program, Some(source.into())))?,
        };
        if !program.has_frame() {
            return Err(format!("`{whole_path}` has no frame, so it draws nothing"));
        }
        let forms = program.forms();
        let bytes = budget::bytes(forms).map(|(_, bytes)| bytes).sum();
        Ok(Opened { values: forms.value_count(), bytes, source, program })
    }

    fn load(&self, path: &str, file: &[u8]) -> Result<Program, String> {
        match Program::from_png(file) {
            Ok(program) => Ok((self.nesting.openers.scrub)(program)),
            Err(LoadError::NoProgram | LoadError::Foreign(_))
                if image::guess_format(file).is_ok_and(|it| it.reading_enabled()) =>
            {
                Err(format!(
                    "`{path}` is a picture with no program in it; for a plain picture, use an `input` or an `image-bitmap`"
                ))
            }
            Err(LoadError::NotPng | LoadError::Foreign(_)) => {
                Err(format!("`{path}` is neither a packed PNG nor a document"))
            }
            Err(error) => Err(format!("cannot use `{path}`: {error}")),
        }
    }

    fn compile(&mut self, path: &str, whole_path: &str, file: &[u8]) -> Result<(Program, Source), String> {
        let files = Beside { files: self.files, document: path };
        self.nesting.failure = None;
        self.nesting.stack.push(whole_path.into());
        let (compiled, report) =
            (self.nesting.openers.compile)(&self.files.label(path), file, &files, self.cache, self.nesting);
        self.nesting.stack.pop();
        compiled.ok_or_else(|| {
            let first = report.messages().into_iter().find(|message| message.severity == Severity::Error);
            let located = first.map(|it| format!("{}:{}:{}: {}", it.file, it.line, it.column, it.text));
            let own = || format!("{ERROR_INSIDE}, at {}", located.unwrap_or_default());
            self.nesting.failure.take().unwrap_or_else(own)
        })
    }
}

fn too_many() -> String {
    format!("the document passes the limit of {LAYERS} layers, with those inside other layers")
}

fn too_deep() -> String {
    format!("the document passes the limit of {LAYER_DEPTH} levels of layers")
}

/// The files of a layer's document, whose paths start from its own folder.
struct Beside<'a> {
    files: &'a dyn Files,
    document: &'a str,
}

impl Files for Beside<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.read(&resolve_path(self.document, path))
    }

    fn read_shared(&self, path: &str) -> io::Result<Arc<[u8]>> {
        self.files.read_shared(&resolve_path(self.document, path))
    }

    fn read_ignoring_case(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.read_ignoring_case(&resolve_path(self.document, path))
    }

    fn label(&self, path: &str) -> String {
        self.files.label(&resolve_path(self.document, path))
    }
}
