//! Turns the author's files into templates. It cuts out paths, which may be private, and what the program already
//! holds.
//!
//! The text that `unpack` restores must give the same templates again, so that it packs to the same file.

use std::collections::{BTreeSet, HashMap};

use super::SourceError;
use super::comments::{self, Comments};
use super::edits::{Edit, apply, literal, replace};
use super::paths::{Paths, TextFile};
use super::queries::{head, name, paths_in, reads_model};
use super::reach::paths_of_dropped;
use super::repeats;
use super::series::Index;
use super::template::{Hole, Segment, Template, text_extension};
use crate::compile::{Source, bare_document, unroll};
use crate::decompile::Excerpts;
use crate::limits::SOURCE_BYTES;
use crate::program::{Element, FormId, Forms, Kind, Meta};
use crate::sjon::{self, Node};

/// The templates of the document, and then of the text files that it uses.
pub fn templates(forms: &Forms, source: &Source, comments: Comments) -> Result<Vec<Template>, SourceError> {
    if source.texts.values().chain([&source.document]).map(String::len).sum::<usize>() > SOURCE_BYTES {
        return Err(SourceError::TooLarge);
    }
    let bare = bare_document(&source.name).and_then(|document| inlined(document, &source.document));
    let mut text = bare.unwrap_or_else(|| source.document.clone());
    if comments == Comments::Omit {
        text = replace(&text, comments::removals(&text, &sjon::parse(&text).nodes));
    }
    let unrolled = unroll(&sjon::parse(&text).nodes);
    let policy = Policy::new(forms, &unrolled);
    let left_behind = paths_of_dropped(&unrolled, |form| {
        head(form) == "shader-module" && matches!(policy.treatment(form), Treatment::Drop)
    });
    let mut source = source.clone();
    source.texts.retain(|path, _| !left_behind.contains(path.as_str()));
    let source = &source;

    text = repeats::write_out(&text, |_, copy| !matches!(policy.treatment(copy), Treatment::Keep));
    let index = Index::new(&text, source).unwrap_or_else(|| {
        // The series cannot be renamed, so each of their files gets a form of its own.
        let has_variable = |path: &Node| path.string().is_some_and(|path| path.contains('$'));
        text = repeats::write_out(&text, |written, _| paths_in(written).any(has_variable));
        Index::new(&text, source).unwrap_or_default()
    });

    let mut draft = Draft {
        forms,
        text: &text,
        policy,
        paths: Paths::new(forms, source, index),
        excerpts: Excerpts::new(forms, ""),
        indices: BTreeSet::new(),
        edits: Vec::new(),
    };
    sjon::parse(&text).nodes.iter().for_each(|node| draft.top_level(node));
    // The compiler numbers the data of `:index-of` after all other written data, so it goes at the end of the text.
    for id in std::mem::take(&mut draft.indices) {
        let segments = [vec![literal("\n")], draft.expanded(id), vec![literal("\n")]];
        draft.edits.push((text.len()..text.len(), segments.concat()));
    }

    let Draft { mut paths, edits, .. } = draft;
    let mut templates = vec![Template { label: String::new(), segments: apply(&text, edits) }];
    // A file may include others, which join the end of the list.
    while let Some(TextFile { path, owner, text }) = paths.texts.get(templates.len() - 1).cloned() {
        let label = format!("{owner}.{}", text_extension(path));
        templates.push(Template { label, segments: apply(text, paths.includes(text, path, &owner)) });
    }
    Ok(templates)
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

/// How `unpack` restores a top-level form.
enum Treatment {
    /// As it was written, with new paths.
    Keep,
    /// Not at all: nothing used it, so its file is not in the program.
    Drop,
    /// As the decompiler prints this form of the program, since the program does not hold the model that it read.
    Expand(FormId),
}

/// Decides the treatment of a document's forms.
struct Policy<'a> {
    by_name: HashMap<&'a str, FormId>,
    /// Whether the document reads a model. Every form with `:index-of` is then expanded too.
    has_model: bool,
}

impl<'a> Policy<'a> {
    fn new(forms: &'a Forms, unrolled: &[Node]) -> Self {
        Self {
            by_name: forms.ids().map(|id| (forms.name(id), id)).collect(),
            has_model: unrolled.iter().filter_map(Node::form).any(reads_model),
        }
    }

    fn treatment(&self, node: &Node) -> Treatment {
        let Some(form) = node.form() else { return Treatment::Keep };
        match (head(node), self.by_name.get(name(node))) {
            ("image-bitmap" | "wasm-call", None) => Treatment::Drop,
            ("shader-module", None) if paths_in(node).next().is_some() => Treatment::Drop,
            ("data", None) if paths_in(node).next().is_some() || reads_model(form) => Treatment::Drop,
            (_, Some(&id)) if reads_model(form) || self.has_model && form.pair("index-of").is_some() => {
                Treatment::Expand(id)
            }
            _ => Treatment::Keep,
        }
    }
}

struct Draft<'a> {
    forms: &'a Forms,
    /// The document.
    text: &'a str,
    policy: Policy<'a>,
    paths: Paths<'a>,
    excerpts: Excerpts<'a>,
    /// The data that the `:index-of` keys of expanded buffers made.
    indices: BTreeSet<FormId>,
    edits: Vec<Edit>,
}

impl Draft<'_> {
    fn top_level(&mut self, node: &Node) {
        if head(node) == "meta"
            && let Some(form) = node.form()
        {
            for (index, (key, ..)) in Meta::default().parts_mut().into_iter().enumerate() {
                let value = form.value(key).map(|value| value.span.range());
                self.edits.extend(value.map(|range| (range, vec![Segment::Hole(Hole::Credit(index))])));
            }
            return;
        }
        let replacement = match (self.policy.treatment(node), self.printed_numbers(node)) {
            (Treatment::Drop, _) => Vec::new(),
            (Treatment::Expand(id), _) => {
                if id.kind == Kind::Buffer {
                    self.indices.extend(self.forms.buffers[id.typed()].data.map(FormId::from));
                }
                self.expanded(id)
            }
            (Treatment::Keep, Some(id)) => self.expanded(id),
            (Treatment::Keep, None) => return self.paths.replace(self.text, node, "", &mut self.edits),
        };
        self.edits.push((node.span.range(), replacement));
    }

    /// The data that `node` is, if its text is just what the decompiler would print for its numbers.
    fn printed_numbers(&mut self, node: &Node) -> Option<FormId> {
        let id = *self.policy.by_name.get(name(node))?;
        (self.has_numbers(id) && self.excerpts.form(id).0 == self.text[node.span.range()]).then_some(id)
    }

    fn has_numbers(&self, id: FormId) -> bool {
        id.kind == Kind::Data && self.forms.data[id.typed()].element != Element::Byte
    }

    /// A form of the program, as the decompiler prints it.
    fn expanded(&mut self, id: FormId) -> Vec<Segment> {
        if self.has_numbers(id) {
            return vec![Segment::Hole(Hole::Numbers(id.typed()))];
        }
        let (text, form) = self.excerpts.form(id);
        let file = form.value("file").and_then(Node::string).zip(self.forms.blob_of(id));
        let edit = file.and_then(|(name, blob)| {
            let start = text.rfind(name)?;
            // The line break keeps this name apart from the author's paths, none of which has one.
            let file = self.paths.blob_file(&format!("\n{name}"), blob);
            Some((start..start + name.len(), vec![Segment::Hole(Hole::Path(file))]))
        });
        apply(&text, Vec::from_iter(edit))
    }
}
