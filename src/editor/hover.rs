//! Explains the word under the pointer.

use std::ops::Range;

use pngine_wgsl::syntax::Role;

use super::describe::{self, paragraphs, quote};
use super::document::Document;
use super::index::Index;
use super::provided;
use super::shader::{Code, Shader};
use super::walk::{self, Site};
use crate::diagnostic::Span;

/// An explanation of one word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// Where the word is in its file.
    pub bytes: Range<usize>,
    /// The author's own text appears in it only as code or with its punctuation escaped.
    pub markdown: String,
}

pub fn hover(document: &Document, cursor: u32) -> Option<Hover> {
    let (span, markdown) = match document.shader_at(cursor) {
        Some(shader) => in_shader(document, shader, cursor)?,
        None => walk::at(&document.nodes, cursor, |span, site| Some((span, in_form(document, span, site)?)))?,
    };
    Some(Hover { bytes: document.bytes(span), markdown })
}

fn in_form(document: &Document, span: Span, site: Site<'_, '_>) -> Option<String> {
    let titled = |title: String, text: String| Some(paragraphs([quote("sjon", &title), text]));
    match site {
        Site::Head(owner) => {
            titled(format!("({} …)", owner.production.head), describe::form(owner.production))
        }
        Site::Key { owner, word } => {
            let head = owner.production.head;
            let key = walk::key(owner.production, word)?;
            titled(format!("({head} :{word} …)"), describe::key(key))
        }
        Site::Function(name) => titled(format!("({name} …)"), describe::function(name)?),
        Site::Value { key, .. } if key.words().contains(&document.sources.text(span)) => {
            let word = document.sources.text(span);
            let meaning = describe::member(key, word).or_else(|| describe::meaning(key.field));
            titled(format!(":{} {word}", key.word), meaning?)
        }
        Site::Value { .. } | Site::Operand { .. } => declaration(document, span),
        Site::UnknownHead { .. } | Site::Stray(_) => None,
    }
}

/// Shows the declaration that the name at `span` refers to.
fn declaration(document: &Document, span: Span) -> Option<String> {
    let target = Index::new(document).definitions(span.end).into_iter().find(|target| *target != span)?;
    if target.start < target.end
        && let Some(shader) = document.shader_at(target.start)
    {
        let text = shader.text(&document.sources);
        let code = Code::new(shader.language, &text);
        return Some(declared(shader, &code, code.declaration(code.word_at(shader.offset(target.start)?)?)?));
    }
    let form = document.named.iter().chain(&document.settings).find(|form| form.span == target)?;
    Some(quote("sjon", document.sources.text(form.form)))
}

fn declared(shader: &Shader, code: &Code<'_>, name: usize) -> String {
    paragraphs([
        quote(shader.language.extension(), code.header(name)),
        describe::literal(&code.comment(name)),
    ])
}

fn in_shader(document: &Document, shader: &Shader, cursor: u32) -> Option<(Span, String)> {
    let text = shader.text(&document.sources);
    let code = Code::new(shader.language, &text);
    let at = code.word_at(shader.offset(cursor)?)?;
    let span = shader.span(code.tokens[at].range());
    if let Some(name) = code.declaration(at) {
        return Some((span, declared(shader, &code, name)));
    }
    let candidates = match code.roles[at] {
        Role::Member if provided::sees_forms(shader) => {
            provided::members(document, code.word(at.wrapping_sub(2)))
        }
        Role::Free => provided::in_pass(document, shader)
            .into_iter()
            .chain(provided::language(shader.language))
            .collect(),
        _ => Vec::new(),
    };
    let explained = declaration(document, span).or_else(|| {
        let found = candidates.into_iter().find(|it| it.name == code.word(at) && !it.detail.is_empty())?;
        Some(paragraphs([quote(shader.language.extension(), &found.detail), found.meaning]))
    });
    Some((span, explained?))
}
