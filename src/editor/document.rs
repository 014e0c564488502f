//! A document as the editor's features see it: its tree, the names that it declares, and its shaders.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::Excerpt;
use super::shader::{self, Language, Shader};
use super::walk::{self, Key, Owner, Site};
use crate::compile::Converted;
use crate::compile::sources::{SourceFile, Sources};
use crate::diagnostic::Span;
use crate::files::Files;
use crate::program::schema::Spelling;
use crate::sjon::{self, Node};

/// A form that has a name.
pub struct Named {
    pub name: String,
    pub head: &'static str,
    /// The span of the name.
    pub span: Span,
    /// The span of the whole form.
    pub form: Span,
    /// Whether it has `:feedback true`.
    pub has_feedback: bool,
}

pub struct Document {
    /// The document, then the shader files that it names.
    pub sources: Sources,
    /// Empty for a bare shader.
    pub nodes: Vec<Node>,
    /// The forms in the document's one namespace, in written order.
    pub named: Vec<Named>,
    by_name: HashMap<String, usize>,
    /// The `uniform` forms. Their names belong to the shaders, not to the document's namespace.
    pub settings: Vec<Named>,
    pub shaders: Vec<Shader>,
    /// Each place that names a shader file, with the span of all of that file.
    pub links: Vec<(Span, Span)>,
    /// The name of the file that was opened. For another tool's file, the document is generated from that one.
    pub root: String,
    /// The names of the sources that no author wrote: what an import has generated, and another tool's declarations.
    generated: Vec<String>,
}

impl Document {
    pub fn new(name: &str, text: &str, files: &dyn Files) -> Self {
        Self::converted(name, text, files).unwrap_or_else(|| Self::plain(name, text, files))
    }

    /// Another tool's shader, as a part of the document that it stands for, which declares what that tool provides.
    /// `None` if it cannot be converted, as while its header is half typed.
    fn converted(name: &str, text: &str, files: &dyn Files) -> Option<Self> {
        let file = Converted::open(name, text.as_bytes(), files)?.ok()?;
        let document = Self::plain(&file.document_name(), &file.document, &file);
        document.sources.whole(name)?;
        let names = document.sources.0.iter().map(|source| source.name.clone());
        let generated =
            names.filter(|name| file.has_generated(name) || document.generated.contains(name)).collect();
        Some(Self { root: name.into(), generated, ..document })
    }

    fn plain(name: &str, text: &str, files: &dyn Files) -> Self {
        let mut sources = Sources::default();
        // Adding fails only for bytes that are not text.
        let whole = sources.add(name.into(), text.as_bytes()).unwrap_or_default();
        let bare = Language::of_file(name);
        let nodes = if bare.is_some() { Vec::new() } else { sjon::parse(sources.text(whole)).nodes };

        let mut named = Vec::new();
        let mut settings = Vec::new();
        walk::walk(&nodes, &mut |span, site| {
            let Site::Value { owner, key: Key { word: "name", field, .. }, node, .. } = site else { return };
            let Some(name) = node.symbol() else { return };
            let has_feedback =
                owner.form.value("feedback").is_some_and(|value| value.kind == sjon::Kind::Bool(true));
            let form = Named {
                name: name.into(),
                head: owner.production.head,
                span,
                form: owner.node.span,
                has_feedback,
            };
            match field.spelling {
                Spelling::Foreign if form.head == "uniform" => settings.push(form),
                Spelling::Foreign => {}
                _ => named.push(form),
            }
        });
        // If two forms have the same name, it means the first.
        let by_name =
            named.iter().enumerate().rev().map(|(index, form)| (form.name.clone(), index)).collect();

        let (mut shaders, links) =
            shader::find(&nodes, bare.map(|language| (language, whole)), &mut sources, files);
        let sliders: Vec<_> = settings.iter().map(|setting| setting.name.clone()).collect();
        let generated = shader::include_declarations(&mut shaders, &sliders, &mut sources);
        Self { sources, nodes, named, by_name, settings, shaders, links, root: name.into(), generated }
    }

    /// The files that the author can open, with the root first.
    pub fn written_files(&self) -> impl Iterator<Item = &SourceFile> {
        let files = || self.sources.0.iter().filter(|file| !self.generated.contains(&file.name));
        files().filter(|file| file.name == self.root).chain(files().filter(|file| file.name != self.root))
    }

    pub fn is_generated(&self, span: Span) -> bool {
        self.generated.contains(&self.sources.0[self.sources.find(span)].name)
    }

    /// Where the author wrote the names at `spans`, in order. A name in generated text comes from the strings in the
    /// root that spell it, as in an ISF header, or else from nowhere.
    pub fn as_written(&self, spans: impl IntoIterator<Item = Span>) -> BTreeSet<Span> {
        let (generated, mut written): (BTreeSet<_>, BTreeSet<_>) =
            spans.into_iter().partition(|span| self.is_generated(*span));
        let root = self.sources.whole(&self.root).unwrap_or_default();
        let names: BTreeSet<_> = generated.into_iter().map(|span| self.sources.text(span)).collect();
        let text = self.sources.text(root);
        // An input is often called after its type, as in `"NAME": "color", "TYPE": "color"`.
        let is_type =
            |at: usize| text[..at].trim_end().trim_end_matches(':').trim_end().ends_with("\"TYPE\"");
        for name in names.into_iter().filter(|name| !name.is_empty()) {
            let quoted = format!("\"{name}\"");
            for (quote, _) in text.match_indices(&quoted).filter(|(quote, _)| !is_type(*quote)) {
                let start = root.range().start + quote + 1;
                written.insert((start..start + name.len()).into());
            }
        }
        written
    }

    pub fn find(&self, name: &str) -> Option<&Named> {
        self.by_name.get(name).map(|index| &self.named[*index])
    }

    /// The span of the `:module` of `owner`, or of the form that holds it.
    pub fn module_of(&self, owner: Owner<'_, '_>) -> Option<Span> {
        let module =
            [&owner].into_iter().chain(owner.parent).find_map(|holder| holder.form.value("module"))?;
        Some(self.find(module.symbol()?)?.form)
    }

    /// The shader that `cursor` is in. Shared source is seen as a part of the first shader that includes it.
    pub fn shader_at(&self, cursor: u32) -> Option<&Shader> {
        let holders = self.shaders.iter().filter(|shader| shader.offset(cursor).is_some());
        holders.min_by_key(|shader| shader.head == "snippet")
    }

    /// Converts an offset in a file to one in all the sources, which is what spans use.
    pub fn cursor(&self, file: &str, offset: usize) -> Option<u32> {
        let whole = self.sources.whole(file)?;
        Some(whole.start + self.sources.text(whole).floor_char_boundary(offset) as u32)
    }

    /// Converts a span to offsets in its own file.
    pub fn bytes(&self, span: Span) -> Range<usize> {
        let base = self.sources.0[self.sources.find(span)].base;
        span.range().start - base..span.range().end - base
    }

    /// The span of an excerpt, if it is of one of this document's files.
    pub fn span(&self, Excerpt { file, bytes }: &Excerpt) -> Option<Span> {
        Some(Span { start: self.cursor(file, bytes.start)?, end: self.cursor(file, bytes.end)? })
    }

    pub fn excerpt(&self, span: Span) -> Excerpt {
        Excerpt { file: self.sources.0[self.sources.find(span)].name.clone(), bytes: self.bytes(span) }
    }
}
