//! A document as the editor's features see it: its tree, the names that it declares, and its shaders.

use std::collections::HashMap;
use std::ops::Range;

use super::Excerpt;
use super::shader::{self, Language, Shader};
use super::walk::{self, Key, Owner, Site};
use crate::compile::sources::Sources;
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
}

impl Document {
    pub fn new(name: &str, text: &str, files: &dyn Files) -> Self {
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

        let (shaders, links) =
            shader::find(&nodes, bare.map(|language| (language, whole)), &mut sources, files);
        Self { sources, nodes, named, by_name, settings, shaders, links }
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
