//! What an editor does for a document and its shaders: diagnostics, completion, hover, navigation and
//! renaming.
//!
//! There is no protocol here. `pngine lsp` and the playground both translate for this one library.
//!
//! ```
//! use std::collections::HashMap;
//!
//! let text = "(buffer :name cells :usage [sto";
//! let files = HashMap::new();
//! let project = pngine::editor::Project::new("art.sjon", text, &files);
//! let completions = project.complete("art.sjon", text.len());
//! assert!(completions.items.iter().any(|item| item.label == "storage"));
//! ```
//!
//! A place is a file and a byte offset in it, not counting a byte-order mark; [`Lines`] converts to lines and
//! columns. The document goes by the name that it was given, and any other file by its [`Files::label`].
//!
//! Every feature works on half-typed text, so only [`diagnose`] and a rename run the compiler. They walk the parser's
//! tree together with the schema, and read WGSL as a syntax tree and GLSL as tokens. What they say in words comes from
//! the schema's doc comments.

mod built_ins;
mod complete;
mod describe;
mod diagnose;
mod document;
mod equivalence;
mod highlight;
mod hover;
mod index;
mod lines;
mod outline;
mod provided;
#[cfg(test)]
mod reference;
mod rename;
mod shader;
mod walk;

use std::ops::Range;

pub use self::complete::{Completion, Completions};
pub use self::diagnose::diagnose;
use self::document::Document;
pub use self::hover::Hover;
pub use self::lines::{Lines, Position};
pub use self::outline::Symbol;
pub use self::rename::CannotRename;
use crate::Files;
use crate::workers::deep;

/// What a word is, for an editor to choose an icon or a colour by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The head of a form.
    Form,
    /// A key of a form.
    Key,
    /// A member of an enum.
    Member,
    /// The name of a form.
    Name,
    /// A constant, or a GLSL macro.
    Constant,
    /// A function of an expression or of a shader.
    Function,
    /// A variable or a parameter.
    Variable,
    /// A member of a struct.
    Field,
    /// A type in a shader.
    Type,
    /// A keyword in a shader, or a boolean.
    Keyword,
    /// A WGSL attribute, or a GLSL directive.
    Attribute,
    /// A number.
    Number,
    /// A string that is not a shader.
    String,
    /// A comment.
    Comment,
}

/// A range of bytes in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The document's name, or the label of a file that it names.
    pub file: String,
    /// Where in that file.
    pub bytes: Range<usize>,
}

/// A document or a bare shader, with the shader files that it names. Make a new one after each edit.
pub struct Project<'a> {
    document: Document,
    files: &'a dyn Files,
}

impl<'a> Project<'a> {
    /// Parses `text`, and reads its shader files. The extension of `name` tells a bare shader from a
    /// document. Another tool's shader, such as an ISF file, is told by its text, and sees the names that its tool provides.
    pub fn new(name: &str, text: &str, files: &'a dyn Files) -> Self {
        Self { document: deep(|| Document::new(name, text, files)), files }
    }

    /// The name and text of the document, then of each shader file.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.document.written_files().map(|file| (file.name.as_str(), file.text.as_str()))
    }

    /// What may be written at `offset`. The editor filters the list by what has been typed.
    pub fn complete(&self, file: &str, offset: usize) -> Completions {
        let cursor = self.document.cursor(file, offset);
        cursor.and_then(|cursor| deep(|| complete::complete(&self.document, cursor))).unwrap_or_default()
    }

    /// An explanation of the word at `offset`.
    pub fn hover(&self, file: &str, offset: usize) -> Option<Hover> {
        let cursor = self.document.cursor(file, offset)?;
        deep(|| hover::hover(&self.document, cursor))
    }

    /// Where the name at `offset` is declared; or, for the path of a shader file, the start of that file.
    pub fn definitions(&self, file: &str, offset: usize) -> Vec<Excerpt> {
        let cursor = self.document.cursor(file, offset);
        let spans = cursor.map(|cursor| deep(|| index::Index::new(&self.document).definitions(cursor)));
        self.document
            .as_written(spans.into_iter().flatten())
            .into_iter()
            .map(|span| self.document.excerpt(span))
            .collect()
    }

    /// Each place that spells the name at `offset` and means the same thing by it, in order.
    pub fn references(&self, file: &str, offset: usize, with_declarations: bool) -> Vec<Excerpt> {
        let Some(cursor) = self.document.cursor(file, offset) else { return Vec::new() };
        let linked = deep(|| index::Index::new(&self.document).linked_at(cursor));
        let wanted =
            linked.mentions.iter().filter(|span| with_declarations || !linked.declarations.contains(span));
        self.document
            .as_written(wanted.copied())
            .into_iter()
            .map(|span| self.document.excerpt(span))
            .collect()
    }

    /// The replacements that rename what is at `offset` to `name`, and keep the program's meaning.
    pub fn rename(
        &self,
        file: &str,
        offset: usize,
        name: &str,
    ) -> Result<Vec<(Excerpt, String)>, CannotRename> {
        Self::rename_in_all(std::slice::from_ref(self), file, offset, name)
    }

    /// As [`Self::rename`], for projects that share files. The name is followed through those from one project into
    /// another, and each keeps its meaning. One file must have one name in all of them.
    pub fn rename_in_all(
        projects: &[Self],
        file: &str,
        offset: usize,
        name: &str,
    ) -> Result<Vec<(Excerpt, String)>, CannotRename> {
        deep(|| rename::rename(projects, file, offset, name))
    }

    /// The forms of the document, or the declarations of a shader file, as a tree.
    pub fn outline(&self, file: &str) -> Vec<Symbol> {
        let Some(file) = self.document.sources.whole(file) else { return Vec::new() };
        deep(|| outline::outline(&self.document, file))
    }

    /// The ranges of `file` to colour, in order. None overlap.
    pub fn highlights(&self, file: &str) -> Vec<(Range<usize>, Kind)> {
        let Some(file) = self.document.sources.whole(file) else { return Vec::new() };
        let spans = deep(|| highlight::highlight(&self.document, file));
        spans.into_iter().map(|(span, kind)| (self.document.bytes(span), kind)).collect()
    }
}

/// Whether the extension of `name` is that of a WGSL or GLSL file.
pub fn is_shader(name: &str) -> bool {
    shader::Language::of_file(name).is_some()
}
