//! Turns the author's files into templates, by cutting out what must not travel and what travels already.
//!
//! Drafting what `unpack` gives back yields the same templates again, so that it packs to the same file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::comments::{self, Comments};
use super::edits::{Edit, apply, literal};
use super::paths::{Paths, TextFile};
use super::readers::{paths_in, reads_model};
use super::record::Source;
use super::repeats;
use super::template::{Hole, Piece, TEXT_EXTENSIONS, Template};
use crate::compile::bare_document;
use crate::decompile::Excerpts;
use crate::program::{Element, FormId, Forms, Kind, Meta};
use crate::sjon::{self, Form, Node};

/// `None` if the source cannot travel.
pub fn templates(forms: &Forms, source: &Source, comments: Comments) -> Option<Vec<Template>> {
    let written = source.document.as_deref()?;
    let text = &match bare_document(&source.name) {
        Some(document) => inlined(document, written)?,
        None => written.into(),
    };
    let nodes = sjon::parse(text).nodes;
    let mut draft = Draft {
        forms,
        text,
        paths: Paths::new(forms, source),
        excerpts: Excerpts::new(forms, ""),
        has_model: nodes.iter().flat_map(repeats::copied).filter_map(Node::form).any(reads_model),
        indices: BTreeSet::new(),
        edits: Vec::new(),
    };
    if comments == Comments::Omit {
        let removals = comments::removals(text, &nodes).into_iter();
        draft.edits.extend(removals.map(|(gap, left)| (gap, vec![Piece::Text(left)])));
    }
    nodes.iter().try_for_each(|node| draft.top_level(node))?;
    // The compiler numbers the data of `:index-of` after all other data, so that is where it goes.
    for id in std::mem::take(&mut draft.indices) {
        let pieces = [vec![literal("\n")], draft.expanded(id), vec![literal("\n")]];
        draft.edits.push((text.len()..text.len(), pieces.concat()));
    }

    let Draft { mut paths, edits, .. } = draft;
    let mut templates = vec![Template { label: String::new(), pieces: apply(text, edits) }];
    // A file may include others, which join the end of the list.
    while let Some(TextFile { path, owner, text }) = paths.texts.get(templates.len() - 1).cloned() {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase();
        let edits =
            if extension == "wgsl" { Vec::new() } else { paths.includes(text, 0..text.len(), path, &owner) };
        let extension = if TEXT_EXTENSIONS.contains(&&*extension) { &extension } else { "txt" };
        templates.push(Template { label: format!("{owner}.{extension}"), pieces: apply(text, edits) });
    }
    Some(templates)
}

/// The document that a bare shader stands for, with `code` written in it in place of the file's name.
fn inlined(document: Node, code: &str) -> Option<String> {
    let printed = sjon::print(&[document]);
    let (before, path) = printed.split_once("-file")?;
    let after = &path[path.rfind('"')? + 1..];
    let is_raw = !code.contains("\"\"\"") && !code.ends_with('"');
    let escaped = || format!("\"{}\"", code.replace('\\', "\\\\").replace('"', "\\\""));
    Some(format!("{before} {}{after}", if is_raw { format!("\"\"\"{code}\"\"\"") } else { escaped() }))
}

struct Draft<'a> {
    forms: &'a Forms,
    /// The document.
    text: &'a str,
    paths: Paths<'a>,
    excerpts: Excerpts<'a>,
    /// Whether the document reads a model, so that no `:index-of` can stay.
    has_model: bool,
    /// The data that those keys made.
    indices: BTreeSet<FormId>,
    edits: Vec<Edit>,
}

impl Draft<'_> {
    fn top_level(&mut self, node: &Node) -> Option<()> {
        let Some(form) = node.form() else { return Some(()) };
        let name = form.value("name").and_then(Node::symbol);
        let whole = node.span.range();
        let replacement =
            match (form.head_in("pngine"), name.and_then(|name| self.paths.by_name.get(name).copied())) {
                ("meta", _) => {
                    for (index, (key, ..)) in Meta::default().parts_mut().into_iter().enumerate() {
                        let value = form.value(key).map(|value| value.span.range());
                        self.edits.extend(value.map(|range| (range, vec![Piece::Hole(Hole::Credit(index))])));
                    }
                    return Some(());
                }
                ("repeat", _) => return self.repeat(node),
                // Nothing used it, so its file did not travel.
                ("image-bitmap" | "wasm-call", None) => Vec::new(),
                ("data", None) if !paths_in(form).is_empty() || reads_model(form) => Vec::new(),
                (_, Some(id)) if self.needs_expanding(form) => self.expanded_from(id, form),
                ("data", Some(id))
                    if self.has_numbers(id) && self.excerpts.form(id).0 == self.text[whole.clone()] =>
                {
                    self.expanded(id)
                }
                _ => return self.paths.replace(self.text, form, "", &mut self.edits),
            };
        self.edits.push((whole, replacement));
        Some(())
    }

    fn needs_expanding(&self, form: &Form) -> bool {
        reads_model(form) || self.has_model && form.pair("index-of").is_some()
    }

    fn has_numbers(&self, id: FormId) -> bool {
        id.kind == Kind::Data && self.forms.data[id.typed()].element != Element::Byte
    }

    /// As [`Self::expanded`], for a form that came of `written`.
    fn expanded_from(&mut self, id: FormId, written: &Form) -> Vec<Piece> {
        if id.kind == Kind::Buffer && written.pair("index-of").is_some() {
            self.indices.extend(self.forms.buffers[id.typed()].data.map(FormId::from));
        }
        self.expanded(id)
    }

    /// A form of the program, as the decompiler prints it.
    fn expanded(&mut self, id: FormId) -> Vec<Piece> {
        if self.has_numbers(id) {
            return vec![Piece::Hole(Hole::Numbers(id.typed()))];
        }
        let (text, form) = self.excerpts.form(id);
        let file = paths_in(&form).first().copied().zip(self.paths.blob_of(self.forms.name(id)));
        let edit = file.and_then(|(name, blob)| {
            let start = text.rfind(name)?;
            // No path that was read has a line break, so this is not taken for one of the author's.
            Some((start..start + name.len(), vec![self.paths.blob_path(&format!("\n{name}"), blob)]))
        });
        apply(&text, Vec::from_iter(edit))
    }

    /// A form that reads another file in each copy cannot stay in a `repeat`. Its copies are written out before
    /// the `repeat`, and so are those of the other forms of its kind, since their order counts.
    fn repeat(&mut self, node: &Node) -> Option<()> {
        let copied = repeats::copied(node);
        let varies =
            |form: &Form| self.needs_expanding(form) || paths_in(form).iter().any(|it| it.contains('$'));
        let leaving = copied.iter().filter(|node| node.form().is_some_and(varies));
        let kinds: BTreeSet<_> = leaving.map(|node| repeats::kind(node)).collect::<Option<_>>()?;
        let (leaving, staying): (Vec<_>, Vec<_>) = copied
            .into_iter()
            .partition(|node| repeats::kind(node).is_some_and(|kind| kinds.contains(&kind)));

        let mut copies = BTreeMap::new();
        for node in &leaving {
            let (form, kind) = node.form().zip(repeats::kind(node))?;
            let ids = repeats::copies(self.forms, kind, form.value("name")?.symbol()?);
            copies.extend(ids.into_iter().map(|id| (id, form)));
            self.edits.push((node.span.range(), Vec::new()));
        }
        let pieces =
            copies.into_iter().flat_map(|(id, form)| [self.expanded_from(id, form), vec![literal("\n")]]);
        let (pieces, Range { start, end }) = (pieces.flatten().collect(), node.span.range());
        self.edits.push((start..if staying.is_empty() { end } else { start }, pieces));
        let mut staying = staying.into_iter().filter_map(Node::form);
        staying.try_for_each(|form| self.paths.replace(self.text, form, "", &mut self.edits))
    }
}
