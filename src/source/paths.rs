//! Replaces each of the author's paths by a hole for the file that it named.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::edits::{Edit, literal};
use super::includes;
use super::readers::path_tokens;
use super::record::{File, Source};
use super::template::{Hole, Piece};
use crate::formats::Format;
use crate::images::{self, Colors};
use crate::program::{Blob, ByContents, FormId, Forms, Id, Kind};
use crate::sjon::{Form, Node};

/// Takes the place of a path that was never read, such as one in a snippet that nothing includes.
const UNREAD: &str = "unused";

/// A text file that some path names.
#[derive(Clone)]
pub struct TextFile<'a> {
    pub path: &'a str,
    /// The name of the form that reads it.
    pub owner: String,
    pub text: &'a str,
}

pub struct Paths<'a> {
    forms: &'a Forms,
    source: &'a Source,
    pub by_name: HashMap<&'a str, FormId>,
    by_contents: BTreeMap<ByContents<Cow<'a, [u8]>>, Id<Blob>>,
    /// The paths of the text files, by their plainest spelling.
    by_place: HashMap<String, &'a str>,
    /// What stands for each path that has been met.
    holes: HashMap<String, Hole>,
    /// How many paths each blob has had.
    copies: HashMap<Id<Blob>, u32>,
    /// The text files that have been met, in order. The first is template 1.
    pub texts: Vec<TextFile<'a>>,
}

impl<'a> Paths<'a> {
    pub fn new(forms: &'a Forms, source: &'a Source) -> Self {
        let texts = source.files.iter().filter(|(_, file)| matches!(file, File::Text(_)));
        let mut paths: Vec<_> = texts.map(|(path, _)| path).collect();
        paths.sort_unstable();
        Self {
            forms,
            source,
            by_name: forms.ids().map(|id| (forms.name(id), id)).collect(),
            by_contents: forms.blobs.entries().map(|(id, blob)| (ByContents(blob.unpacked()), id)).collect(),
            by_place: paths.into_iter().map(|path| (includes::resolve("", path), &**path)).collect(),
            holes: HashMap::new(),
            copies: HashMap::new(),
            texts: Vec::new(),
        }
    }

    /// Adds an edit for each path in `form` and its children, which are written in `text`. `owner` is the name of
    /// the nearest form that has one. `None` if some file cannot be given back.
    pub fn replace(&mut self, text: &str, form: &Form, owner: &str, edits: &mut Vec<Edit>) -> Option<()> {
        let owner = form.value("name").and_then(Node::symbol).unwrap_or(owner);
        if let Some(glsl) = form.value("glsl") {
            edits.extend(self.includes(text, glsl.span.range(), "", owner));
        }
        for node in path_tokens(form) {
            edits.push((
                node.span.range(),
                vec![literal("\""), self.path(node.string()?, owner)?, literal("\"")],
            ));
        }
        form.children().filter_map(Node::form).try_for_each(|child| self.replace(text, child, owner, edits))
    }

    /// The edits for each `#include` in a part of `text`, which is the file at `including`.
    pub fn includes(&mut self, text: &str, part: Range<usize>, including: &str, owner: &str) -> Vec<Edit> {
        let edit = |range: Range<usize>| {
            let range = part.start + range.start..part.start + range.end;
            let path = self.by_place.get(&includes::resolve(including, &text[range.clone()])).copied();
            (range, vec![path.and_then(|path| self.path(path, owner)).unwrap_or_else(|| literal(UNREAD))])
        };
        includes::paths(&text[part.clone()]).map(edit).collect()
    }

    fn path(&mut self, path: &str, owner: &str) -> Option<Piece> {
        if let Some(hole) = self.holes.get(path) {
            return Some(Piece::Hole(hole.clone()));
        }
        let Some((path, file)) = self.source.files.get_key_value(path) else {
            // With a `$` in it, it stood for other paths.
            return (!path.contains('$')).then(|| literal(UNREAD));
        };
        let find = |bytes: &[u8]| self.by_contents.get(&ByContents(bytes.into())).copied();
        let blob = match file {
            File::Text(text) => {
                self.texts.push(TextFile {
                    path,
                    owner: if owner.is_empty() { "common" } else { owner }.into(),
                    text,
                });
                self.holes.insert(path.clone(), Hole::TextPath(self.texts.len()));
                return self.path(path, owner);
            }
            File::Bytes(bytes) if Format::of(bytes).is_some_and(Format::is_picture) => {
                find(bytes).or_else(|| {
                    let (prepared, _) = images::prepare(bytes, Colors::Heed).ok()?;
                    find(&prepared)
                        .or_else(|| find(self.source.deep_images.get(&ByContents(prepared.into()))?))
                })?
            }
            // Any other file that the compiler changed is found through the form that holds it.
            File::Bytes(bytes) => find(bytes).or_else(|| self.blob_of(owner))?,
        };
        Some(self.blob_path(path, blob))
    }

    /// The hole for a path that names `blob`.
    pub fn blob_path(&mut self, path: &str, blob: Id<Blob>) -> Piece {
        let hole = self.holes.entry(path.into()).or_insert_with(|| {
            let copies = self.copies.entry(blob).or_default();
            Hole::BlobPath(blob, std::mem::replace(copies, *copies + 1))
        });
        Piece::Hole(hole.clone())
    }

    /// The blob that the form called `name` refers to.
    pub fn blob_of(&self, name: &str) -> Option<Id<Blob>> {
        let mut blob = None;
        // An `audio` gives its own name to its texture, and its file to a track.
        let form = self.by_name.get(&*format!("{name}__track")).or_else(|| self.by_name.get(name))?;
        self.forms.value(*form).each_id(&mut |kind, index| {
            if kind == Kind::Blob {
                blob = Some(Id::new(*index as usize));
            }
        });
        blob
    }
}
