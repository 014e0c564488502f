//! Replaces each path that the compiler read with a hole that refers to the file.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use pngine_glsl::host::{channel_paths, include_paths, resolve_path};

use super::edits::{Edit, literal};
use super::queries::{name, path_tokens};
use super::series::{FileUse, Index, PathTarget};
use super::template::{File, Hole, Segment, Series};
use crate::compile::surface::takes_code;
use crate::compile::{Language, Source};
use crate::program::{Blob, ByContents, Forms, Id};
use crate::sjon::{self, Node};

/// A text file that some path names.
#[derive(Clone)]
pub struct TextFile<'a> {
    pub path: &'a str,
    /// The name of the form that reads it.
    pub owner: String,
    pub text: &'a str,
}

pub struct Paths<'a> {
    source: &'a Source,
    /// The files of a series are taken out of it on its first use.
    index: Index,
    /// Whether each series that has been used has any file that was read.
    series_are_read: HashMap<usize, bool>,
    by_contents: BTreeMap<ByContents<Cow<'a, [u8]>>, Id<Blob>>,
    /// The file for each path so far. The key also has the blob that the path became, unless it is a text file.
    files: HashMap<(String, Option<Id<Blob>>), File>,
    /// How many paths each blob has had.
    copies: HashMap<Id<Blob>, u32>,
    /// The text files so far, in order. The first is template 1.
    pub texts: Vec<TextFile<'a>>,
}

impl<'a> Paths<'a> {
    pub fn new(forms: &'a Forms, source: &'a Source, index: Index) -> Self {
        Self {
            source,
            index,
            series_are_read: HashMap::new(),
            by_contents: forms.blobs.entries().map(|(id, blob)| (ByContents(blob.unpacked()), id)).collect(),
            files: HashMap::new(),
            copies: HashMap::new(),
            texts: Vec::new(),
        }
    }

    /// Adds an edit for each path in `node` and its children, which are written in `document`. `owner` is the name of
    /// the nearest form that has one.
    pub fn replace(&mut self, document: &str, node: &Node, owner: &str, edits: &mut Vec<Edit>) {
        let Some(form) = node.form() else { return };
        // In a `repeat`, a name such as `tile$i` is cut before its variables.
        let owner = match name(node).split('$').next() {
            Some("") | None => owner,
            Some(name) => name,
        };
        // Keys for WGSL are searched too, since the `:code` of a snippet may be GLSL.
        for value in form.pairs().filter(|pair| takes_code(&pair.key)).map(|pair| &pair.value) {
            let Some(code) = value.string() else { continue };
            let token = value.span.range();
            let place = |offset| token.start + sjon::string_offset(&document[token.clone()], offset);
            let includes = self.includes(code, "", owner).into_iter();
            edits.extend(
                includes.map(|(Range { start, end }, segments)| (place(start)..place(end), segments)),
            );
        }
        for token in path_tokens(form) {
            let path = self.hole(token, owner).map_or_else(|| unread(token), Segment::Hole);
            edits.push((token.span.range(), vec![literal("\""), path, literal("\"")]));
        }
        form.children().for_each(|child| self.replace(document, child, owner, edits));
    }

    /// The edits for the `#include` lines of `code`, which is the file at `including`. A line whose file was never
    /// read, because an `#if` skips it, stays as it is written.
    ///
    /// The path of an `#iChannel0` line is dropped, since the document has a `channel` in its stead.
    pub fn includes(&mut self, code: &str, including: &str, owner: &str) -> Vec<Edit> {
        let edit = |range: Range<usize>| {
            let joined = code[range.clone()].replace("\\\r\n", "").replace("\\\n", "");
            let file = self.text_file(&resolve_path(including, &joined), owner)?;
            Some((range, vec![Segment::Hole(Hole::Path(file))]))
        };
        let mut edits: Vec<_> = include_paths(code).into_iter().filter_map(edit).collect();
        edits.extend(channel_paths(code).into_iter().map(|range| (range, vec![literal("unused")])));
        edits.sort_by_key(|(range, _)| range.start);
        edits
    }

    /// The hole for one of the document's paths; `None` if its file is not stored.
    fn hole(&mut self, token: &Node, owner: &str) -> Option<Hole> {
        match self.index.by_span.remove(&token.span)? {
            PathTarget::File(file_use) => self.file(&file_use, owner).map(Hole::Path),
            PathTarget::Series(id, variables) => {
                let members = std::mem::take(&mut self.index.series[id]).into_iter();
                let files: Vec<_> = members
                    .filter_map(|(numbers, file_use)| Some((numbers, self.file(&file_use, owner)?)))
                    .collect();
                let is_read = *self.series_are_read.entry(id).or_insert(!files.is_empty());
                is_read.then_some(Hole::Series(Series { id, variables, files }))
            }
        }
    }

    fn file(&mut self, FileUse { path, form }: &FileUse, owner: &str) -> Option<File> {
        if let Some(index) = self.source.layers.iter().position(|layer| layer.path == *path)
            && self.source.layers.iter().any(|layer| layer.path == *path && layer.name == *form)
        {
            let is_document = self.source.layers[index].source.is_some();
            return Some(File::Piece { layer: Id::new(index), is_document });
        }
        match self.source.blob(path, form) {
            Some(bytes) => {
                let blob = *self.by_contents.get(&ByContents(Cow::Borrowed(&**bytes)))?;
                Some(self.blob_file(path, blob))
            }
            None => self.text_file(path, owner),
        }
    }

    fn text_file(&mut self, path: &str, owner: &str) -> Option<File> {
        let (path, text) = self.source.texts.get_key_value(path)?;
        Some(*self.files.entry((path.clone(), None)).or_insert_with(|| {
            let owner = if owner.is_empty() { "common" } else { owner };
            self.texts.push(TextFile { path, owner: owner.into(), text });
            File::Text(self.texts.len())
        }))
    }

    /// The file for a path that became `blob`.
    pub fn blob_file(&mut self, path: &str, blob: Id<Blob>) -> File {
        *self.files.entry((path.into(), Some(blob))).or_insert_with(|| {
            let copies = self.copies.entry(blob).or_default();
            *copies += 1;
            File::Blob(blob, *copies - 1)
        })
    }
}

/// What takes the place of a path that was never read, such as one in a snippet that nothing includes. It keeps a
/// shader's extension, by which a graph decides which of its passes include the file.
fn unread(path: &Node) -> Segment {
    match path.string().and_then(Language::of_file) {
        Some(language) => Segment::Text(format!("unused.{}", language.extension())),
        None => literal("unused"),
    }
}
