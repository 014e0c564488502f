//! Reads the files that a document names, and stores equal bytes once.

pub mod cache;
pub mod code;
pub mod geometry;
pub mod language;
pub mod memo;
pub mod pieces;
pub mod source;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use self::cache::Cache;
use self::code::Code;
use self::pieces::{Nesting, Tally};
use super::messages::place::Place;
use super::messages::sources::Sources;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::files::Files;
use crate::limits;
use crate::mesh::Model;
use crate::program::schema::Bytes;
use crate::program::{Blob, ByContents, Coding, Id, Size, Table};

/// An image file as it is stored.
#[derive(Clone, Copy)]
pub struct Prepared {
    pub blob: Id<Blob>,
    pub coding: Coding,
    pub size: Size,
}

pub struct Assets<'a> {
    files: &'a dyn Files,
    pub cache: &'a mut Cache,
    nesting: &'a mut Nesting,
    tally: Tally,
    pub sources: Sources,
    pub blobs: Table<Blob>,
    /// What each image file has been turned into.
    pub images: HashMap<Id<Blob>, Prepared>,
    /// Each model that has been opened, or why it could not be, by path.
    pub models: HashMap<String, Result<Arc<Model>, Diagnostic>>,
    /// Bytes of model files read so far. Only what is taken out of them is `spent`.
    model_bytes: usize,
    by_bytes: BTreeMap<ByContents<Bytes>, Id<Blob>>,
    by_path: HashMap<String, Id<Blob>>,
    /// Where each text file lies among the sources, by path.
    pub texts: HashMap<String, Span>,
    /// How often each of them has been asked for.
    pub readings: HashMap<String, usize>,
    /// The path of each of them, by its position among the sources.
    paths: HashMap<usize, String>,
    /// Bytes read or generated so far, repeats included, since they too cost time.
    spent: usize,
    /// The bytes that the GLSL compiler has handled so far.
    pub glsl_work: usize,
}

impl<'a> Assets<'a> {
    pub fn new(
        files: &'a dyn Files,
        sources: Sources,
        cache: &'a mut Cache,
        nesting: &'a mut Nesting,
    ) -> Self {
        Self {
            files,
            cache,
            nesting,
            tally: Tally::default(),
            sources,
            blobs: Table::default(),
            images: HashMap::new(),
            models: HashMap::new(),
            model_bytes: 0,
            by_bytes: BTreeMap::new(),
            by_path: HashMap::new(),
            texts: HashMap::new(),
            readings: HashMap::new(),
            paths: HashMap::new(),
            spent: 0,
            glsl_work: 0,
        }
    }

    /// Counts `bytes` against the budget for data. Call it before they are allocated.
    pub fn spend(&mut self, bytes: usize, span: Span) -> Result<(), Diagnostic> {
        self.spent = self.spent.saturating_add(bytes);
        self.check_budget(0, span)
    }

    /// Checks that `bytes` more would be within the budget, and spends nothing.
    pub fn check_budget(&self, bytes: usize, span: Span) -> Result<(), Diagnostic> {
        if self.spent.saturating_add(bytes) <= limits::PAYLOAD_BYTES {
            return Ok(());
        }
        let limit = limits::PAYLOAD_BYTES >> 20;
        Err(Diagnostic::error(
            span,
            format!("this takes the program past the limit of {limit} MiB of data and code"),
        )
        .code(ErrorCode::Limit))
    }

    pub fn intern(&mut self, bytes: Bytes) -> Id<Blob> {
        *self
            .by_bytes
            .entry(ByContents(bytes))
            .or_insert_with_key(|key| self.blobs.add(Blob::plain(key.0.clone())))
    }

    pub fn read(&mut self, path: &str, span: Span) -> Result<Bytes, Diagnostic> {
        let bytes = self.fetch(path, span)?;
        self.spend(bytes.len(), span)?;
        Ok(bytes)
    }

    /// The text of a file, if it can be read. This does not count as a use of it.
    pub fn peek(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.files.read_shared(path).ok()?).into_owned())
    }

    /// Reads a model's file, or one that it names.
    pub fn read_model(&mut self, path: &str, span: Span) -> Result<Bytes, Diagnostic> {
        if self.model_bytes <= limits::MODEL_BYTES {
            let bytes = self.fetch(path, span)?;
            self.model_bytes += bytes.len();
            if self.model_bytes <= limits::MODEL_BYTES {
                return Ok(bytes);
            }
        }
        let message = format!("the document's models pass the limit of {} MiB", limits::MODEL_BYTES >> 20);
        Err(Diagnostic::error(span, message).code(ErrorCode::Limit))
    }

    /// Whether those files of a model are all unchanged. If so, they count as read.
    pub fn reread_model(&mut self, files: &[(String, Bytes)], span: Span) -> bool {
        let before = self.model_bytes;
        let mut is_same = |(path, bytes): &(String, _)| {
            self.read_model(path, span).is_ok_and(|now| Arc::ptr_eq(&now, bytes))
        };
        let are_same = files.iter().all(&mut is_same);
        if !are_same {
            self.model_bytes = before;
        }
        are_same
    }

    fn fetch(&mut self, path: &str, span: Span) -> Result<Bytes, Diagnostic> {
        if path.is_empty() || path.contains(['\n', '\r']) {
            let error =
                Diagnostic::error(span, "a path cannot be empty or hold a line break").code(ErrorCode::File);
            return Err(error.hint("separate folders with `/`; in a string, `\\n` is a line break"));
        }
        if path.len() > limits::PATH_BYTES {
            return Err(Diagnostic::error(
                span,
                format!("this path passes the limit of {} bytes", limits::PATH_BYTES),
            )
            .code(ErrorCode::Limit));
        }
        self.check_budget(0, span)?;
        let bytes = self.files.read_shared(path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Diagnostic::error(span, format!("there is no file `{path}`"))
                .hint("paths start from the document's own folder, and separate folders with `/`"),
            _ => Diagnostic::error(span, format!("cannot read `{path}`: {error}")),
        });
        Ok(self.cache.reuse_if_unchanged(path, bytes.map_err(|error| error.code(ErrorCode::File))?))
    }

    pub fn blob(&mut self, path: &str, span: Span) -> Result<Id<Blob>, Diagnostic> {
        if let Some(blob) = self.by_path.get(path) {
            return Ok(*blob);
        }
        let bytes = self.read(path, span)?;
        let blob = self.intern(bytes);
        self.by_path.insert(path.into(), blob);
        Ok(blob)
    }

    /// Makes `path` stand for the text that is being compiled, which is a bare shader.
    pub fn name_own_text(&mut self, path: &str) {
        let length = self.sources.0.first().map_or(0, |file| file.text.len());
        self.texts.insert(path.into(), (0..length).into());
    }

    /// The text of a file. It is added to the sources only once, so an error in it is reported once.
    pub fn text_file(&mut self, path: &str, span: Span) -> Result<Code, Diagnostic> {
        let whole = match self.texts.get(path) {
            Some(&whole) => self.spend(whole.range().len(), span).map(|()| whole)?,
            None => {
                let bytes = self.read(path, span)?;
                let whole = self.sources.add(self.files.label(path), &bytes)?;
                self.paths.insert(self.sources.find(whole), path.into());
                whole
            }
        };
        self.texts.insert(path.into(), whole);
        *self.readings.entry(path.into()).or_default() += 1;
        Ok(Code::of_file(self.sources.text(whole).into(), whole, span))
    }

    /// The path of the text file that holds `span`. It is empty for the text that is being compiled.
    pub fn path_of(&self, span: Span) -> &str {
        self.paths.get(&self.sources.find(span)).map_or("", String::as_str)
    }

    /// The code of a form that takes it from exactly one of `:code`, `file_key`, `:glsl` and `:glsl-file`.
    pub fn code(&mut self, form: Place<'_>, file_key: &str) -> Result<Code, Diagnostic> {
        let keys = ["code", file_key, "glsl", "glsl-file"].into_iter();
        let mut given =
            keys.filter_map(|key| Some((key, form.value(key).0.string()?, form.value(key).0.span)));
        match (given.next(), given.next()) {
            (Some(("code" | "glsl", text, span)), None) => Ok(Code::of_token(text.into(), span, form.span())),
            (Some((key, path, span)), None) => {
                let mut code = self.text_file(path, span)?;
                if form.head() == "pass" {
                    language::check_text(form, key, &code.text)?;
                }
                code.owner = form.span();
                Ok(code)
            }
            (None, _) => Err(form
                .error(format!("this `{}` has no code", form.head()))
                .code(ErrorCode::Missing)
                .hint(format!("add `:code \"\"\"…\"\"\"`, or `:{file_key} \"shader.wgsl\"`"))),
            (Some((first, ..)), Some((second, ..))) => {
                Err(Diagnostic::error(form.key(second), format!("give `:{first}` or `:{second}`, not both"))
                    .code(ErrorCode::Repeated))
            }
        }
    }
}
